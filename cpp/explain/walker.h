#pragma once

#include "explain/pairs.h"
#include "explain/quadrature.h"
#include "explain/scalar_forest.h"
#include "kernels/kernels.h"
#include "parallel/tasks.h"
#include "simd/buffer.h"

namespace swiftshap {

/// Roughly the cycles that the walk spends on one row, with the widest vectors.
double walk_cycles(const ScalarTree& tree, bool with_pairs = false);

/// One thread's means of running the walk kernel; owns its scratch.
template <class T>
class Walker {
 public:
  Walker(const Kernels<T>& kernels, Worker& worker) : kernels_(kernels), worker_(worker) {}

  /// Adds the tree's path-dependent values to the block, and interactions if given partners.
  void add(const ScalarTree& tree, const Rule& rule, const Block<T>& block,
           const TreePartners* partners = nullptr);

 private:
  const Kernels<T>& kernels_;
  Worker& worker_;
  Buffer<T> constants_, stack_;
  Buffer<uint64_t> took_;
};

}  // namespace swiftshap
