#pragma once

#include <array>
#include <memory>

#include "explain/background/background.h"
#include "explain/background/passing_tables.h"
#include "explain/line_tables.h"
#include "explain/method.h"
#include "parallel/lazy.h"

namespace swiftshap {

/// Values against a background: an absent player takes its value from each background row.
///
/// The leaves on short paths get lasting tables, after which the background is not read again.
/// The others get passing ones. A few rows in a large forest may be cheaper with neither.
template <class T>
class BackgroundMethod final : public Method<T> {
 public:
  /// `forest` must outlive this.
  BackgroundMethod(const ScalarForest& forest, std::shared_ptr<const Background> background,
                   const Kernels<T>& kernels);

  [[nodiscard]] Job<T> job(size_t n_rows, Index index, const Pairs* pairs,
                           const Control& control) const override;

 private:
  struct Tabulated {
    Tabulated(const BackgroundContext<T>& context, Index index, const Control& control);

    LineTables<T> tables;
    PassingTables<T> rest;
  };

  [[nodiscard]] const PassingTables<T>& whole_trees() const;

  std::shared_ptr<const Background> background_;
  BackgroundContext<T> context_;
  Lazy<double> descent_cycles_;
  Lazy<PassingTables<T>> whole_trees_;
  std::array<Lazy<Tabulated>, 2> tabulated_;  // by Index
};

}  // namespace swiftshap
