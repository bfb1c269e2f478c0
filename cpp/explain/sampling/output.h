// A link or a loss applied to a forest's raw outputs.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/sampling.h"
#include "parallel/tasks.h"

namespace swiftshap {

/// What differs from row to row: `n_outputs` numbers each. `labels` is null unless for a loss.
struct RowTerms {
  const double* shifts;  // added to the raw outputs
  const double* labels;
};

class Output {
 public:
  Output(Transform transform, double scale, int n_outputs, const SamplingKernels& kernels)
      : transform_(transform), scale_(scale), n_outputs_(n_outputs), kernels_(kernels) {}

  [[nodiscard]] int n_outputs() const { return n_outputs_; }
  [[nodiscard]] int n_results() const {
    return transform_ >= Transform::kSoftmaxLoss ? 1 : n_outputs_;
  }
  [[nodiscard]] bool needs_labels() const { return transform_ >= Transform::kLogisticLoss; }
  [[nodiscard]] const SamplingKernels& kernels() const { return kernels_; }

  /// `raw` and `results` have room for `n_outputs` runs of `count` cases, `stride` apart.
  void apply(const RowTerms& terms, size_t row, const double* raw, double* results, size_t count,
             size_t stride) const;

  /// For each of `n_rows`, the weighted sum of the results of some cases under that row's terms.
  /// @param raw  (n_outputs, weights.size())
  /// @param out  (n_rows, n_results)
  void means(const double* raw, std::span<const double> weights, const RowTerms& terms,
             size_t n_rows, double* out, const Control& control) const;

 private:
  Transform transform_;
  double scale_;
  int n_outputs_;
  SamplingKernels kernels_;
};

}  // namespace swiftshap
