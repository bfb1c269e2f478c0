// Counts the rows that reach each leaf, carrying them down a tree as bits.
#pragma once

#include "kernels/kernels.h"
#include "kernels/route.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

constexpr size_t kCountedTiles = kCountedRows / kTileRows;

SWIFTSHAP_INLINE double weight_of(const Visit& visit, const double* weights) {
  int count = 0;
  if (weights == nullptr) {
    for (const uint64_t rows : visit.rows) count += count_bits(rows);
    return count;
  }
  double total = 0;
  for (uint64_t rows : visit.rows) {
    for (; rows != 0; rows &= rows - 1) total += weights[lowest_bit(rows)];
    weights += kTileRows;
  }
  return total;
}

inline void count_some_leaves(const LeafCount& count, const Codes& rows, const double* weights) {
  Visit* top = count.stack;
  top->node = count.root;
  for (size_t i = 0; i < kCountedTiles; ++i) {
    const size_t n_rows = rows.n_rows > i * kTileRows ? rows.n_rows - i * kTileRows : 0;
    top->rows[i] = n_rows >= kTileRows ? ~uint64_t{0} : (uint64_t{1} << n_rows) - 1;
  }
  for (++top; top != count.stack;) {
    const Visit visit = *--top;
    const Node node = count.nodes[visit.node];
    if (node.child[0] == visit.node) {
      count.covers[visit.node] += weight_of(visit, weights);
      continue;
    }
    uint64_t right[kCountedTiles];
    for (size_t i = 0; i < kCountedTiles; ++i) {
      right[i] = right_bits(node.condition, rows.codes + i * kTileRows, rows.pitch);
    }
    for (int side = 1; side >= 0; --side) {
      uint64_t any = 0;
      top->node = node.child[side];
      for (size_t i = 0; i < kCountedTiles; ++i) {
        any |= top->rows[i] = visit.rows[i] & (side == 1 ? right[i] : ~right[i]);
      }
      top += any != 0 ? 1 : 0;
    }
  }
}

inline void count_leaves(const LeafCount& count, const Codes& rows) {
  for (size_t first = 0; first < rows.n_rows; first += kCountedRows) {
    count_some_leaves(count, rows.part(first, kCountedRows),
                      count.weights != nullptr ? count.weights + first : nullptr);
  }
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
