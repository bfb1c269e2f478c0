// One leaf against a background, for each pair of patterns that occur.
//
// A pair counts only if no player is failed by both. If the explained row fails `a` players and
// the background row `b`, the pair reaches the leaf with probability (1 - t)^a t^b, whose
// derivatives are integrals of the same form.
#pragma once

#include "kernels/kernels.h"
#include "kernels/leaf_fails.h"
#include "kernels/route.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// The background's patterns, indexed so that 64 of them are ruled out at a time.
class BackgroundIndex {
 public:
  template <class T>
  BackgroundIndex(const LeafGame<T>& game, uint64_t* scratch)
      : weights_(game.background_weights),
        count_(game.n_background_keys),
        stride_(static_cast<size_t>(game.n_players + 3) / 4 * kSubsets),
        fails_(scratch),
        clashes_(scratch + count_) {
    const LeafFails fails_of(game);
    for (size_t i = 0; i < count_; ++i) fails_[i] = fails_of(game.background_keys[i]);
    for (size_t first = 0; first < count_; first += 64) index_word(first);
  }

  /// Calls `visit(fails, weight)` for each pattern that has no player in common with `fails`.
  template <class Action>
  SWIFTSHAP_INLINE void for_each(Pattern fails, Action visit) const {
    const uint64_t* clashes = clashes_;
    for (size_t first = 0; first < count_; first += 64) {
      uint64_t ruled_out = 0;
      Pattern rest = fails;
      for (const uint64_t* end = clashes + stride_; clashes < end;
           clashes += kSubsets, rest >>= 4) {
        ruled_out |= clashes[rest % kSubsets];
      }
      for (uint64_t live = ~ruled_out; live != 0; live &= live - 1) {
        const size_t i = first + lowest_bit(live);
        visit(fails_[i], weights_[i]);
      }
    }
  }

 private:
  static constexpr size_t kSubsets = 16;

  /// For each subset of each four players, marks those of 64 patterns that fail any of them.
  void index_word(size_t first) {
    const size_t count = count_ - first < 64 ? count_ - first : 64;
    uint64_t* clashes = clashes_ + first / 64 * stride_;
    for (size_t shift = 0; shift < stride_ / 4; shift += 4, clashes += kSubsets) {
      uint8_t nibbles[64] = {};
      for (size_t i = 0; i < count; ++i)
        nibbles[i] = static_cast<uint8_t>(fails_[first + i] >> shift);
      clashes[0] = count == 64 ? 0 : ~uint64_t{0} << count;
      for (uint8_t bit = 1; bit < kSubsets; bit *= 2) {
        const uint64_t failing = right_bits({0, bit, 0}, nibbles, 0);
        for (size_t others = 0; others < bit; ++others)
          clashes[bit + others] = clashes[others] | failing;
      }
    }
  }

  const double* weights_;
  size_t count_, stride_;
  Pattern* fails_;
  uint64_t* clashes_;
};

/// Handles up to `Chunks * kLineWidth` players, whose sums stay in registers.
template <int Chunks, class T>
void add_sparse_values(const LeafGame<T>& game, const BackgroundIndex& background,
                       const Integrals& integrals) {
  constexpr int kWidth = kLanes<double>;
  constexpr int kVectors = Chunks * kLineWidth / kWidth;
  const LeafFails fails_of(game);
  for (size_t key = 0; key < game.n_keys; ++key) {
    const Pattern fails = fails_of(game.keys[key]);
    const double* if_gained = integrals.of[count_bits(fails) + 2] + 1;
    const double* if_lost = integrals.of[count_bits(fails) + 1] + 2;
    Vec<double> gains[kVectors] = {};
    double loss = 0;
    background.for_each(fails, [&](Pattern gainers, double weight) {
      const int count = count_bits(gainers);
      const Vec<double> gain = splat(weight * if_gained[count]);
      loss += weight * if_lost[count];
      SWIFTSHAP_UNROLL
      for (int i = 0; i < kVectors; ++i) {
        gains[i] = select<double>(gainers >> i * kWidth, gains[i] + gain, gains[i]);
      }
    });
    T* line = game.lines + key * game.line_size;
    SWIFTSHAP_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      if (i * kWidth >= game.n_players) break;
      const Vec<double> values =
          game.value * select<double>(fails >> i * kWidth, splat(-loss), gains[i]);
      add_to(line + i * kWidth, convert<T>(values));
    }
  }
}

template <class T>
void add_sparse_pairs(const LeafGame<T>& game, const BackgroundIndex& background,
                      const Integrals& integrals) {
  const LeafFails fails_of(game);
  const size_t n_players = game.n_players;
  double both_gain[kMaxPatternPlayers * kMaxPatternPlayers];
  for (size_t key = 0; key < game.n_keys; ++key) {
    const Pattern fails = fails_of(game.keys[key]);
    const auto* rows = &integrals.of[count_bits(fails)];
    double both_lose = 0;
    double one_gains[kMaxPatternPlayers] = {};
    std::memset(both_gain, 0, n_players * n_players * sizeof(double));
    background.for_each(fails, [&](Pattern gainers, double weight) {
      const int count = count_bits(gainers);
      both_lose += weight * rows[0][count + 2];
      while (gainers != 0) {
        const int i = lowest_bit(gainers);
        gainers &= gainers - 1;
        one_gains[i] += weight * rows[1][count + 1];
        for (Pattern later = gainers; later != 0; later &= later - 1) {
          both_gain[i * n_players + lowest_bit(later)] += weight * rows[2][count];
        }
      }
    });
    T* line = game.lines + key * game.line_size + game.first_pair;
    for (size_t pair = 0; pair < game.n_pairs; ++pair) {
      const auto [i, j] = game.pairs[pair];
      const double by_failures[] = {both_gain[i * n_players + j], -one_gains[j], -one_gains[i],
                                    both_lose};
      line[pair] +=
          static_cast<T>(game.value * by_failures[(fails >> i & 1) + 2 * (fails >> j & 1)]);
    }
  }
}

template <class T>
void solve_sparsely(const LeafGame<T>& game, const Integrals& integrals, uint64_t* scratch) {
  const BackgroundIndex background(game, scratch);
  if (game.n_pairs > 0) add_sparse_pairs(game, background, integrals);
  if (game.n_players <= kLineWidth) return add_sparse_values<1>(game, background, integrals);
  if (game.n_players <= 2 * kLineWidth) return add_sparse_values<2>(game, background, integrals);
  if (game.n_players <= 4 * kLineWidth) return add_sparse_values<4>(game, background, integrals);
  add_sparse_values<8>(game, background, integrals);
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
