#include "explain/background/leaf_solver.h"

#include <algorithm>
#include <array>
#include <limits>

namespace swiftshap {
namespace {

constexpr Integrals tabulate_integrals(Index index) {
  Integrals integrals{};
  double first = 1;
  for (int a = 0; a <= kMaxPatternPlayers; first /= one_factor_fewer(index, ++a, 0)) {
    double integral = first;
    for (int b = 0; b <= kMaxPatternPlayers; integral /= one_factor_fewer(index, ++b, a)) {
      integrals.of[a + 2][b + 2] = integral;
    }
  }
  return integrals;
}

constexpr std::array kIntegrals{tabulate_integrals(Index::kShapley),
                                tabulate_integrals(Index::kBanzhaf)};

// Cycle counts, fitted roughly to AVX-512. They decide speed only.

template <class T>
double dense_cycles(const LeafGame<T>& game, Index index) {
  const int k = game.n_players;
  if (k > kMaxDensePlayers) return std::numeric_limits<double>::infinity();
  const int n_points = index == Index::kBanzhaf ? 1 : points_needed(k);
  return n_points * (40 + (1 << k) * (k + 4) / 16.0) +
         static_cast<double>(game.n_keys * (k + 2 * game.n_pairs));
}

template <class T>
double sparse_cycles(const LeafGame<T>& game) {
  const double k = game.n_players;
  const auto n_background = static_cast<double>(game.n_background_keys);
  const double share_live = 4 / (4 + k * k / 4);
  const double per_live = game.n_pairs > 0 ? 30 + k * k / 4 : 3;
  const double per_key =
      25 + static_cast<double>(3 * game.n_pairs) + n_background * (0.2 + share_live * per_live);
  return n_background * k / 4 + static_cast<double>(game.n_keys) * per_key;
}

}  // namespace

const Integrals& integrals_for(Index index) { return kIntegrals[static_cast<size_t>(index)]; }

template <class T>
void LeafSolver<T>::fill(const LeafGroup& group, const Histogram& background,
                         std::span<const Pattern> keys, std::span<const SlotPair> pairs, T* lines) {
  const size_t first_pair = padded(group.cells.size());
  LeafGame<T> game{.value = 0,
                   .n_players = static_cast<int>(group.cells.size()),
                   .n_path_bits = group.n_path_bits,
                   .own_fails = nullptr,
                   .background_keys = background.keys.data(),
                   .background_weights = background.weights.data(),
                   .n_background_keys = background.keys.size(),
                   .pairs = pairs.data(),
                   .n_pairs = pairs.size(),
                   .keys = keys.data(),
                   .n_keys = keys.size(),
                   .lines = lines,
                   .line_size = first_pair + padded(pairs.size()),
                   .first_pair = first_pair};
  std::fill_n(lines, keys.size() * game.line_size, T{0});
  const double dense = dense_cycles(game, index_);
  const double sparse = sparse_cycles(game);
  for (size_t leaf = 0; leaf < group.values.size(); ++leaf) {
    game.value = group.values[leaf] / total_weight_;
    game.own_fails = group.own_fails(leaf);
    if (sparse < dense) {
      solve_sparsely(game, sparse);
      continue;
    }
    const Rule& rule = quadrature_.rule(index_, game.n_players);
    const size_t size = std::max<size_t>(size_t{1} << game.n_players, kLineWidth);
    kernels_.solve_densely(game, rule.data(), rule.size(),
                           dense_scratch_.reserve(size * (pairs.empty() ? 4 : 7)));
    worker_.checkpoint(dense);
  }
}

/// Takes the keys in slices, since many keys against a large background can take seconds.
template <class T>
void LeafSolver<T>::solve_sparsely(LeafGame<T> game, double cycles) {
  constexpr double kCyclesPerSlice = 2e7;
  uint64_t* scratch = sparse_scratch_.reserve(5 * (game.n_background_keys + 64));
  const double per_key = cycles / static_cast<double>(game.n_keys);
  const auto slice = static_cast<size_t>(kCyclesPerSlice / per_key) + 16;
  for (size_t remaining = game.n_keys; remaining > 0; remaining -= game.n_keys) {
    game.n_keys = std::min(slice, remaining);
    kernels_.solve_sparsely(game, integrals_for(index_), scratch);
    worker_.checkpoint(per_key * static_cast<double>(game.n_keys));
    game.keys += game.n_keys;
    game.lines += game.n_keys * game.line_size;
  }
}

template class LeafSolver<float>;
template class LeafSolver<double>;

}  // namespace swiftshap
