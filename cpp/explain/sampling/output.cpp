#include "explain/sampling/output.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace swiftshap {

void Output::apply(const RowTerms& terms, size_t row, const double* raw, double* results,
                   size_t count, size_t stride) const {
  const double* labels = terms.labels != nullptr ? terms.labels + row * n_outputs_ : nullptr;
  kernels_.transform({transform_, scale_, n_outputs_, labels, raw, results, count, stride});
}

void Output::means(const double* raw, std::span<const double> weights, const RowTerms& terms,
                   size_t n_rows, double* out, const Control& control) const {
  const size_t stride = std::min<size_t>(weights.size(), 256);
  const double cycles_per_case = 10.0 * n_outputs_;
  const int n_threads =
      control.threads_for(cycles_per_case * static_cast<double>(n_rows * weights.size()));
  run_ranges(n_rows, 256, n_threads, control, [&](Worker& worker) {
    return [&, shifted = std::vector<double>(n_outputs_ * stride),
            results = std::vector<double>(n_outputs_ * stride)](size_t row) mutable {
      double* totals = out + row * n_results();
      std::fill_n(totals, n_results(), 0.0);
      for (size_t first = 0; first < weights.size(); first += stride) {
        const size_t count = std::min(stride, weights.size() - first);
        for (int k = 0; k < n_outputs_; ++k) {
          const double* some = raw + k * weights.size() + first;
          std::transform(
              some, some + count, &shifted[k * stride],
              [shift = terms.shifts[row * n_outputs_ + k]](double x) { return x + shift; });
        }
        apply(terms, row, shifted.data(), results.data(), count, stride);
        for (int k = 0; k < n_results(); ++k) {
          const double* some = &results[k * stride];
          totals[k] += std::transform_reduce(some, some + count, &weights[first], 0.0);
        }
        worker.checkpoint(cycles_per_case * static_cast<double>(count));
      }
    };
  });
}

}  // namespace swiftshap
