#pragma once

#include <cstddef>
#include <span>

#include "explain/background/key_counter.h"
#include "explain/background/leaf_group.h"
#include "explain/quadrature.h"
#include "kernels/kernels.h"
#include "parallel/tasks.h"
#include "simd/buffer.h"

namespace swiftshap {

/// The most players for which every pattern is solved at once, which takes 28 MB.
constexpr int kMaxDensePlayers = 19;

/// The room that a run of numbers takes in a line.
constexpr size_t padded(size_t count) { return (count + kLineWidth - 1) / kLineWidth * kLineWidth; }

const Integrals& integrals_for(Index index);

/// One thread's means of filling tables against a background, each the cheaper way.
template <class T>
class LeafSolver {
 public:
  LeafSolver(const Kernels<T>& kernels, const Quadrature& quadrature, Index index,
             double total_weight, Worker& worker)
      : kernels_(kernels),
        quadrature_(quadrature),
        index_(index),
        total_weight_(total_weight),
        worker_(worker) {}

  /// Writes a line for each key: the players' values, then the pairs' interactions, both padded.
  void fill(const LeafGroup& group, const Histogram& background, std::span<const Pattern> keys,
            std::span<const SlotPair> pairs, T* lines);

 private:
  void solve_sparsely(LeafGame<T> game, double cycles);

  const Kernels<T>& kernels_;
  const Quadrature& quadrature_;
  Index index_;
  double total_weight_;
  Worker& worker_;
  Buffer<double> dense_scratch_;
  Buffer<uint64_t> sparse_scratch_;
};

}  // namespace swiftshap
