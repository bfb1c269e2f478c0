// Tables too large to keep: each is built for the keys of one block, applied, and dropped.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "explain/background/background.h"
#include "explain/background/key_counter.h"
#include "explain/blocks.h"
#include "explain/pairs.h"
#include "explain/quadrature.h"
#include "explain/scalar_forest.h"
#include "parallel/lazy.h"

namespace swiftshap {

/// What explaining a forest against a background draws on.
template <class T>
struct BackgroundContext {
  const ScalarForest& forest;
  const Background& background;
  Kernels<T> kernels;
  Quadrature quadrature;
};

/// Explains some trees with a table for each split that has a leaf.
template <class T>
class PassingTables {
 public:
  /// Both arguments' referents must outlive this.
  PassingTables(const BackgroundContext<T>& context, std::span<const ScalarTree* const> trees);

  [[nodiscard]] Job<T> job(size_t n_rows, Index index, const Pairs* pairs,
                           const Control& control) const;

 private:
  struct Site {
    const ScalarTree* tree;
    int32_t split;
  };
  class Scratch;

  [[nodiscard]] std::vector<Histogram> count_background(const Control& control) const;

  const BackgroundContext<T>& context_;
  std::vector<Site> sites_;
  std::vector<const ScalarTree*> long_trees_;
  /// Per site; empty where there was no room.
  Lazy<std::vector<Histogram>> histograms_;
  mutable std::atomic<bool> has_run_ = false;
};

}  // namespace swiftshap
