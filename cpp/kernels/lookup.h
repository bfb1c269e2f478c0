// Applies tables: finds each row's key, and adds that line to the row's sums.
#pragma once

#include "kernels/kernels.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// Writes one tile's keys.
SWIFTSHAP_INLINE void tile_keys(const KeyTest* tests, int n_tests, const uint8_t* codes,
                                size_t pitch, uint8_t* keys) {
  uint8_t result[kTileRows] = {};
  for (const KeyTest* test = tests; test < tests + n_tests; ++test) {
    const Condition condition = test->condition;
    const uint8_t* column = codes + condition.column * pitch;
    const uint8_t if_right = test->side == 1 ? test->bit : 0;
    const uint8_t if_left = test->bit ^ if_right;
    for (int row = 0; row < kTileRows; ++row) {
      result[row] |= goes_right(condition, column[row]) ? if_right : if_left;
    }
  }
  std::memcpy(keys, result, kTileRows);
}

/// Adds the first `Count` numbers of each row's line to its sums. A square of lines is transposed
/// in registers, which turns lanes of players into lanes of rows.
template <class T, int N, int Count, class Key>
SWIFTSHAP_INLINE void add_squares(const T* lines, size_t line_size, const int32_t* cells,
                                  const Key* keys, const Block<T>& block) {
  size_t offsets[Count];
  for (int i = 0; i < Count; ++i) offsets[i] = static_cast<size_t>(cells[i]) * block.pitch;
  const size_t stride = block.sums_stride;
  T* tile = block.sums;
  for (int remaining = block.n_rows; remaining > 0; remaining -= kTileRows, tile += stride) {
    const T* end = tile + (remaining < kTileRows ? remaining : kTileRows);
    for (T* sums = tile; sums < end; sums += N, keys += N) {
      Vec<T, N> square[N];
      SWIFTSHAP_UNROLL
      for (int i = 0; i < N; ++i) square[i] = load<T, N>(lines + keys[i] * line_size);
      transpose<N>(square);
      SWIFTSHAP_UNROLL
      for (int i = 0; i < Count; ++i) add_to(sums + offsets[i], square[i]);
    }
  }
}

template <class T, int N, int Count = N, class Key>
SWIFTSHAP_INLINE void add_up_to(int count, const T* lines, size_t line_size, const int32_t* cells,
                                const Key* keys, const Block<T>& block) {
  if constexpr (Count > 1) {
    if (count < Count) return add_up_to<T, N, Count - 1>(count, lines, line_size, cells, keys, block);
  }
  add_squares<T, N, Count>(lines, line_size, cells, keys, block);
}

template <class T, class Key>
SWIFTSHAP_INLINE void add_lines(const Table<T>& table, size_t line_size, const Key* keys,
                                const Block<T>& block) {
  constexpr int kSide = kLanes<T> < kLineWidth ? kLanes<T> : kLineWidth;
  for (int first = 0; first < table.n_cells; first += kSide) {
    add_up_to<T, kSide>(table.n_cells - first, table.lines + first, line_size, table.cells + first,
                        keys, block);
  }
}

template <class T>
void look_up(const KeyedTable<T>* tables, size_t n_tables, const Block<T>& block) {
  alignas(kTileRows) uint8_t keys[kMaxLookupRows];
  for (const KeyedTable<T>* keyed = tables; keyed < tables + n_tables; ++keyed) {
    for (int row = 0; row < block.n_rows; row += kTileRows) {
      tile_keys(keyed->tests, keyed->n_tests, block.codes + row / kTileRows * block.codes_stride,
                block.pitch, keys + row);
    }
    add_lines(keyed->table, kLineWidth, keys, block);
  }
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
