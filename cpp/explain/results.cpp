#include "explain/results.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <type_traits>

namespace swiftshap {

template <class T>
void scatter(const Block<T>& block, std::span<const Placement> placements, T* out,
             size_t row_size) {
  // A few rows at a time use up each cache line read, while the rows written stay in the cache.
  constexpr size_t kRowsAtOnce = 8;
  for (size_t row = 0; row < block.n_rows; row += kRowsAtOnce) {
    const size_t count = std::min(kRowsAtOnce, block.n_rows - row);
    T* rows_out = out + row * row_size;
    for (const auto& [sum, offset] : placements) {
      const T* from = block.sums + sum * block.pitch + row;
      for (size_t i = 0; i < count; ++i) rows_out[i * row_size + offset] = from[i];
    }
  }
}

template <class T>
void add_magnitudes(const Block<T>& block, std::span<double> totals) {
  const T* sums = block.sums;
  for (double& total : totals) {
    total += std::transform_reduce(sums, sums + block.n_rows, 0.0, std::plus(),
                                   [](double sum) { return std::abs(sum); });
    sums += block.pitch;
  }
}

template <class T>
void share_out_interactions(const Block<T>& block, const Pairs& pairs, size_t n_cells) {
  T* __restrict pair = block.sums + n_cells * block.pitch;
  for (const auto& [cell, other_cell] : pairs.cells()) {
    T* __restrict first = block.sums + cell * block.pitch;
    T* __restrict second = block.sums + other_cell * block.pitch;
    for (size_t row = 0; row < block.n_rows; ++row) {
      pair[row] /= 2;
      first[row] -= pair[row];
      second[row] -= pair[row];
    }
    pair += block.pitch;
  }
}

template <class T>
void check_additivity(const Block<T>& block, const Forest& forest, const ScalarForest& scalar,
                      std::span<const double> expected) {
  // Relative to the largest possible prediction; far above what rounding accumulates.
  constexpr double kTolerance = std::is_same_v<T, float> ? 1e-3 : 1e-9;
  constexpr size_t kRowsPerCheck = 256;
  const size_t n_outputs = expected.size();
  std::vector<double> both(2 * n_outputs);
  double* totals = both.data();
  double* predictions = totals + n_outputs;
  for (size_t row = 0; row < block.n_rows; row += kRowsPerCheck) {
    const T* sums = block.sums + row;
    std::copy(expected.begin(), expected.end(), totals);
    for (const Cell& cell : scalar.cells) {
      totals[cell.output] += *sums;
      sums += block.pitch;
    }
    forest.predict(block.codes + row, block.pitch, 1, predictions);
    for (size_t k = 0; k < n_outputs; ++k) {
      const double allowed = kTolerance * scalar.magnitude[k] + std::numeric_limits<T>::min();
      if (std::abs(totals[k] - predictions[k]) <= allowed) continue;
      std::ostringstream message;
      message.precision(12);
      message << "The values of row " << block.first_row + row << " and the base value add up to "
              << totals[k] << ", but the model predicts " << predictions[k] << ". "
              << (std::is_same_v<T, float> ? "Use dtype=np.float64."
                                           : "Please report this as a bug in swiftshap.");
      throw std::runtime_error(message.str());
    }
  }
}

#define SWIFTSHAP_INSTANTIATE(T)                                                      \
  template void scatter(const Block<T>&, std::span<const Placement>, T*, size_t);     \
  template void add_magnitudes(const Block<T>&, std::span<double>);                   \
  template void share_out_interactions(const Block<T>&, const Pairs&, size_t);        \
  template void check_additivity(const Block<T>&, const Forest&, const ScalarForest&, \
                                 std::span<const double>);
SWIFTSHAP_INSTANTIATE(float)
SWIFTSHAP_INSTANTIATE(double)

}  // namespace swiftshap
