#pragma once

#include <array>

#include "explain/line_tables.h"
#include "explain/method.h"
#include "explain/sweep_plan.h"
#include "parallel/lazy.h"

namespace swiftshap {

/// Path-dependent values: at a split on an absent player, the covers weigh the two sides.
///
/// A few rows are swept one by one. Many rows are looked up in tables where that pays. Everything
/// else is walked.
template <class T>
class PathMethod final : public Method<T> {
 public:
  /// `forest` must outlive this.
  PathMethod(const ScalarForest& forest, const Kernels<T>& kernels);

  [[nodiscard]] Job<T> job(size_t n_rows, Index index, const Pairs* pairs,
                           const Control& control) const override;

 private:
  [[nodiscard]] Job<T> sweep_job(const Pairs* pairs) const;
  [[nodiscard]] Job<T> walk_job(Index index, const Pairs* pairs) const;
  [[nodiscard]] Job<T> lookup_job(Index index, const Control& control) const;
  [[nodiscard]] LineTables<T> build_tables(Index index, const Control& control) const;

  const ScalarForest& forest_;
  Kernels<T> kernels_;
  Quadrature quadrature_;
  std::array<Lazy<SweepPlan>, 2> sweeps_;      // without pairs, and with all of them
  std::array<Lazy<LineTables<T>>, 2> tables_;  // by Index
};

}  // namespace swiftshap
