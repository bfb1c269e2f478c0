// One leaf against a background, for every pattern at once.
//
// With each player present with probability t, a pair of rows reaches the leaf with a product of
// one factor per player: 1 if both meet its conditions, t if only the explained row does, 1 - t if
// only the background row does, and 0 otherwise. One butterfly per player therefore turns the
// background's histogram into G[N], the leaf's expected output for a row that fails the players N.
// Its derivative by player j is (G[N] - G[N with j] / (1 - t)) / t.
#pragma once

#include "kernels/kernels.h"
#include "kernels/leaf_fails.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

template <size_t Step>
struct Neighbour {
  static constexpr size_t of(size_t i) { return i ^ Step; }
};

/// The butterflies at one point t.
class Butterflies {
 public:
  explicit Butterflies(double t) : t_(t) {
    for (int bit = 0; 1 << bit < kWidth; ++bit) {
      for (int lane = 0; lane < kWidth; ++lane) {
        const bool fails = (lane >> bit & 1) != 0;
        own_[bit][lane] = fails ? 0 : 1;
        other_[bit][lane] = fails ? 1 - t : t;
      }
    }
  }

  void transform(const double* histogram, double* out, size_t size) const {
    for (size_t i = 0; i < size; i += kWidth) store(out + i, within_vector<0>(load(histogram + i)));
    size_t step = kWidth;
    for (; 8 * step <= size; step *= 8) across_vectors<3>(out, size, step);
    if (4 * step <= size) return across_vectors<2>(out, size, step);
    if (2 * step <= size) across_vectors<1>(out, size, step);
  }

 private:
  using V = Vec<double>;
  static constexpr int kWidth = kLanes<double>;

  template <int Bit>
  [[nodiscard]] SWIFTSHAP_INLINE V within_vector(V vector) const {
    if constexpr (1 << Bit < kWidth) {
      const V other =
          shuffle<Neighbour<1 << Bit>>(vector, vector, std::make_index_sequence<kWidth>());
      return within_vector<Bit + 1>(own_[Bit] * vector + other_[Bit] * other);
    }
    return vector;
  }

  /// Does `Players` players in one pass over memory.
  template <int Players>
  SWIFTSHAP_INLINE void across_vectors(double* data, size_t size, size_t step) const {
    constexpr int kCount = 1 << Players;
    const double t = t_;
    for (double* group = data; group < data + size; group += kCount * step) {
      for (double* at = group; at < group + step; at += kWidth) {
        V v[kCount];
        SWIFTSHAP_UNROLL
        for (int i = 0; i < kCount; ++i) v[i] = load(at + i * step);
        SWIFTSHAP_UNROLL
        for (int player = 0; player < Players; ++player) {
          SWIFTSHAP_UNROLL
          for (int i = 0; i < kCount; ++i) {
            if ((i >> player & 1) != 0) continue;
            const V meets = v[i];
            v[i] = meets + t * v[i + (1 << player)];
            v[i + (1 << player)] = (1 - t) * meets;
          }
        }
        SWIFTSHAP_UNROLL
        for (int i = 0; i < kCount; ++i) store(at + i * step, v[i]);
      }
    }
  }

  double t_;
  V own_[3] = {};
  V other_[3] = {};
};

/// Adds G, divided by t (1 - t)^m for m = 0 and 1, and then by t^2 (1 - t)^m for m = 0 to 2, to
/// the first `Count` of those five arrays.
template <int Count>
SWIFTSHAP_INLINE void integrate(const double* g, size_t size, double t, double weight,
                                double* integrals) {
  const double a = 1 / t;
  const double b = 1 / (1 - t);
  const double scales[] = {weight * a, weight * a * b, weight * a * a, weight * a * a * b,
                           weight * a * a * b * b};
  for (size_t i = 0; i < size; i += kLanes<double>) {
    const Vec<double> vector = load(g + i);
    SWIFTSHAP_UNROLL
    for (int m = 0; m < Count; ++m) add_to(integrals + m * size + i, scales[m] * vector);
  }
}

/// Adds the derivatives by `Count` players from `first`, which may run past the last.
template <int Count, class T>
SWIFTSHAP_INLINE void add_dense_values(const LeafGame<T>& game, int first,
                                       const double* __restrict integrals, size_t size) {
  const LeafFails fails_of(game);
  Pattern bits[Count];
  for (int j = 0; j < Count; ++j) bits[j] = Pattern{1} << (first + j) & (size - 1);
  T* line = game.lines + first;
  const size_t line_size = game.line_size;
  const Pattern* end = game.keys + game.n_keys;
  for (const Pattern* key = game.keys; key < end; ++key, line += line_size) {
    const Pattern fails = fails_of(*key);
    SWIFTSHAP_UNROLL
    for (int j = 0; j < Count; j += 2) {
      const Vec<T, 2> pair = {
          static_cast<T>(integrals[fails] - integrals[size + (fails | bits[j])]),
          static_cast<T>(integrals[fails] - integrals[size + (fails | bits[j + 1])])};
      add_to(line + j, pair);
    }
  }
}

template <class T>
void add_dense_pairs(const LeafGame<T>& game, const double* integrals, size_t size) {
  const LeafFails fails_of(game);
  const double* once = integrals + size;
  const double* twice = once + size;
  for (size_t i = 0; i < game.n_keys; ++i) {
    const Pattern fails = fails_of(game.keys[i]);
    T* line = game.lines + i * game.line_size + game.first_pair;
    for (size_t pair = 0; pair < game.n_pairs; ++pair) {
      const Pattern a = fails | Pattern{1} << game.pairs[pair].first;
      const Pattern b = fails | Pattern{1} << game.pairs[pair].second;
      line[pair] += static_cast<T>(integrals[fails] - once[a] - once[b] + twice[a | b]);
    }
  }
}

template <class T>
void solve_densely(const LeafGame<T>& game, const Points* passes, size_t n_passes,
                   double* scratch) {
  // Spare players, whom no row fails, fill the first vector.
  const size_t size = size_t{1} << (game.n_players < 3 ? 3 : game.n_players);
  double* g = scratch;
  double* histogram = g + size;
  double* integrals = histogram + size;
  std::memset(histogram, 0, (game.n_pairs > 0 ? 6 : 3) * size * sizeof(double));
  const LeafFails fails_of(game);
  for (size_t i = 0; i < game.n_background_keys; ++i) {
    histogram[fails_of(game.background_keys[i])] += game.background_weights[i];
  }
  for (const Points* points = passes; points < passes + n_passes; ++points) {
    for (int q = 0; q < points->count; ++q) {
      const double weight = game.value * points->weight[q];
      Butterflies(points->t[q]).transform(histogram, g, size);
      if (game.n_pairs > 0) {
        integrate<5>(g, size, points->t[q], weight, integrals);
      } else {
        integrate<2>(g, size, points->t[q], weight, integrals);
      }
    }
  }
  for (int first = 0; first < game.n_players; first += kLineWidth) {
    const int remaining = game.n_players - first;
    if (remaining > 6) {
      add_dense_values<8>(game, first, integrals, size);
    } else if (remaining > 4) {
      add_dense_values<6>(game, first, integrals, size);
    } else if (remaining > 2) {
      add_dense_values<4>(game, first, integrals, size);
    } else {
      add_dense_values<2>(game, first, integrals, size);
    }
  }
  if (game.n_pairs > 0) add_dense_pairs(game, integrals + 2 * size, size);
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
