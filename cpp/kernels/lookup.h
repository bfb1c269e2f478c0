// Applies tables: finds each row's key, and adds that line to the row's sums.
#pragma once

#include "kernels/kernels.h"
#include "kernels/keys.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// Brings the next table into the cache a little at a time, while the current one is applied.
struct Prefetcher {
  const char* next = nullptr;
  size_t step = 0;

  SWIFTSHAP_INLINE void advance() {
    prefetch(next);
    prefetch(next + step / 2);
    next += step;
  }
};

struct NoPrefetcher {
  SWIFTSHAP_INLINE void advance() {}
};

/// How many rows, and how many numbers of their lines, are handled at once.
template <class T>
constexpr int kSide = kLanes<T> < kLineWidth ? kLanes<T> : kLineWidth;

/// Adds the first `Count` numbers of each row's line to its sums. A square of lines is transposed
/// in registers, which turns lanes of players into lanes of rows.
template <class T, int Count, class Key, class Ahead>
SWIFTSHAP_INLINE void add_squares(const T* lines, size_t line_size, const int32_t* cells,
                                  const Key* keys, const Block<T>& block, Ahead ahead) {
  constexpr int kRows = kSide<T>;
  size_t offsets[Count];
  for (int i = 0; i < Count; ++i) offsets[i] = cells[i] * block.pitch;
  const T* end = block.sums + block.n_rows;
  for (T* sums = block.sums; sums < end; sums += kRows, keys += kRows) {
    ahead.advance();
    Vec<T, kRows> square[kRows];
    SWIFTSHAP_UNROLL
    for (int i = 0; i < kRows; ++i) square[i] = load<T, kRows>(lines + keys[i] * line_size);
    transpose<kRows>(square);
    SWIFTSHAP_UNROLL
    for (int i = 0; i < Count; ++i) add_to(sums + offsets[i], square[i]);
  }
}

template <class T, int Count, class... Arguments>
SWIFTSHAP_INLINE void add_up_to(int count, const Arguments&... arguments) {
  if constexpr (Count > 1) {
    if (count < Count) return add_up_to<T, Count - 1>(count, arguments...);
  }
  add_squares<T, Count>(arguments...);
}

template <class T, class Key, class Ahead>
SWIFTSHAP_INLINE void add_lines(const Table<T>& table, size_t line_size, const Key* keys,
                                const Block<T>& block, Ahead ahead) {
  for (int first = 0; first < table.n_cells; first += kSide<T>) {
    add_up_to<T, kSide<T>>(table.n_cells - first, table.lines + first, line_size,
                           table.cells + first, keys, block, ahead);
  }
}

template <class T>
void add_numbered_lines(const Table<T>& table, size_t line_size, const ShortKey* line_of_row,
                        const Block<T>& block) {
  // A line's later chunks are used while its first is still in the cache.
  constexpr size_t kRowsAtOnce = 256;
  for (size_t first = 0; first < block.n_rows; first += kRowsAtOnce) {
    add_lines(table, line_size, line_of_row + first, block.slice(first, kRowsAtOnce),
              NoPrefetcher{});
  }
}

/// A few rows read little of each table, so their own lines are fetched, some tables ahead.
template <class T>
void look_up_few(const KeyedTable<T>* tables, size_t n_tables, const Block<T>& block) {
  constexpr size_t kAhead = 16;
  alignas(kTileRows) uint8_t keys[kAhead][kTileRows];
  for (size_t i = 0; i < n_tables + kAhead; ++i) {
    uint8_t* own = keys[i % kAhead];
    if (i >= kAhead) add_lines(tables[i - kAhead].table, kLineWidth, own, block, NoPrefetcher{});
    if (i >= n_tables) continue;
    find_keys(tables[i].tests, tables[i].n_tests, block, own);
    // The lanes past the last row all read the line that follows it here.
    for (size_t row = 0; row <= block.n_rows; ++row) {
      prefetch(tables[i].table.lines + own[row] * kLineWidth);
    }
  }
}

template <class T>
void look_up(const KeyedTable<T>* tables, size_t n_tables, const Block<T>& block) {
  if (block.n_rows <= kTileRows / 2) return look_up_few(tables, n_tables, block);
  alignas(kTileRows) uint8_t keys[kMaxLookupRows];
  const size_t n_squares = (block.n_rows + kSide<T> - 1) / kSide<T>;
  const size_t step_per_line = sizeof(T) * kLineWidth * 256 / n_squares;  // in 256ths of a byte
  for (const KeyedTable<T>* keyed = tables; keyed < tables + n_tables; ++keyed) {
    find_keys(keyed->tests, keyed->n_tests, block, keys);
    const KeyedTable<T>& next = keyed[keyed + 1 < tables + n_tables ? 1 : 0];
    add_lines(keyed->table, kLineWidth, keys, block,
              Prefetcher{reinterpret_cast<const char*>(next.table.lines),
                         next.n_lines * step_per_line / 256});
  }
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
