// Divides rows into blocks and blocks among threads. Memory follows the threads, not the rows.
#pragma once

#include <cstddef>
#include <functional>

#include "forest/router.h"
#include "kernels/kernels.h"
#include "parallel/tasks.h"

namespace swiftshap {

/// Something to compute for every row.
template <class T>
struct Job {
  /// Adds one part of the work to a block's sums.
  using Add = std::function<void(const Block<T>&, int part)>;

  /// Called once per thread; the result owns that thread's scratch.
  std::function<Add(Worker&)> start;
  double cycles_per_row = 0;
  /// A block's pitch is a multiple of this.
  int lanes = 1;
  size_t max_block_rows = size_t{4} * kTileRows;
  /// More than one lets threads share a block. Parts are summed in order.
  int n_parts = 1;
  /// Set if a row's sums can depend, by rounding, on the other rows of its block.
  bool needs_fixed_blocks = false;
};

/// Where finished blocks go.
template <class T>
struct Sink {
  size_t n_sums = 0;
  /// May alter the sums.
  std::function<void(const Block<T>&)> write;
  /// Blocks arrive one at a time, in order, and are the same for any number of threads.
  bool is_sequential = false;
};

/// A pitch for that many rows: an odd number of tiles, so columns fall in different cache sets.
constexpr size_t pitch_for(size_t n_rows) {
  return ((n_rows + kTileRows - 1) / kTileRows | 1) * kTileRows;
}

/// Encodes each block, runs the job on zeroed sums, and hands them to the sink.
/// What the sink receives for a row does not depend on the number of threads.
template <class T>
void run_blocks(const Router& router, const Rows& rows, const Job<T>& job, const Sink<T>& sink,
                const Control& control);

}  // namespace swiftshap
