#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "explain/pairs.h"
#include "explain/quadrature.h"
#include "explain/scalar_forest.h"
#include "kernels/kernels.h"
#include "parallel/tasks.h"
#include "simd/buffer.h"

namespace swiftshap {

/// A forest laid out for the sweep kernel, which explains one row at a time.
class SweepPlan {
 public:
  /// Whether the plan stays within a small multiple of the forest's size.
  static bool suits(const ScalarForest& forest);

  /// @param lanes  Doubles per vector in the kernels that will run it.
  /// @param pairs  Null for values alone.
  SweepPlan(const ScalarForest& forest, int lanes, const Pairs* pairs);

  /// Adds each row's values to the block.
  template <class T>
  void add(const Kernels<T>& kernels, const Block<T>& block, Worker& worker) const;

 private:
  struct Batch {
    std::vector<SweepStep> steps;
    std::vector<int32_t> root_slots;
    std::vector<SweepPair> pairs;
    Buffer<double> lams, root_weights, points;
    SweepBatch view;
  };

  /// @param trees  Positions in the forest.
  void add_batch(const ScalarForest& forest, std::span<const size_t> trees, const Rule& rule,
                 const Pairs* pairs);

  size_t lanes_;
  size_t n_sums_;
  size_t n_slots_ = kFirstSlot;
  std::vector<Batch> batches_;
};

}  // namespace swiftshap
