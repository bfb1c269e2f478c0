// Turns a finished block's sums into results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "explain/pairs.h"
#include "explain/scalar_forest.h"
#include "forest/forest.h"
#include "kernels/kernels.h"

namespace swiftshap {

/// Where one sum goes within a row of the result.
struct Placement {
  int32_t sum;
  size_t offset;
};

/// Copies sums to `out`, which has a row of `row_size` for each of the block's.
template <class T>
void scatter(const Block<T>& block, std::span<const Placement> placements, T* out, size_t row_size);

/// Adds the magnitude of each sum, over the block's rows, to `totals`.
template <class T>
void add_magnitudes(const Block<T>& block, std::span<double> totals);

/// Turns sums into cells of the interaction matrix: each pair's is halved, since it appears twice,
/// and each player's own keeps what the pairs leave of its value.
template <class T>
void share_out_interactions(const Block<T>& block, const Pairs& pairs, size_t n_cells);

/// Compares the first row, and one in 256 after it, with a plain descent of the trees.
/// @throws std::runtime_error if its values do not add up to its prediction, beyond rounding.
template <class T>
void check_additivity(const Block<T>& block, const Forest& forest, const ScalarForest& scalar,
                      std::span<const double> expected);

}  // namespace swiftshap
