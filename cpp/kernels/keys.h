// Finds each row's key: its answers to some tests, as bits.
#pragma once

#include "kernels/kernels.h"
#include "kernels/route.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// Writes the keys of the first `Vectors` vectors of rows.
template <int Vectors>
SWIFTSHAP_INLINE void find_some_keys(const KeyTest* tests, int n_tests, const uint8_t* codes,
                                     size_t pitch, uint8_t* keys) {
  Bytes found[Vectors] = {};
  for (const KeyTest* test = tests; test < tests + n_tests; ++test) {
    const uint8_t if_left = test->side == 0 ? test->bit : 0;
    SWIFTSHAP_UNROLL
    for (int i = 0; i < Vectors; ++i) {
      found[i] |= (right_flags(test->condition, codes, pitch, i) & test->bit) ^ if_left;
    }
  }
  SWIFTSHAP_UNROLL
  for (int i = 0; i < Vectors; ++i, keys += kVectorBytes) store(keys, found[i]);
}

/// Writes whole vectors of keys.
SWIFTSHAP_INLINE void find_keys(const KeyTest* tests, int n_tests, const Codes& rows,
                                uint8_t* keys) {
  constexpr size_t kTogether = 4;
  size_t row = 0;
  for (; row + (kTogether - 1) * kVectorBytes < rows.n_rows; row += kTogether * kVectorBytes) {
    find_some_keys<kTogether>(tests, n_tests, rows.codes + row, rows.pitch, keys + row);
  }
  for (; row < rows.n_rows; row += kVectorBytes) {
    find_some_keys<1>(tests, n_tests, rows.codes + row, rows.pitch, keys + row);
  }
}

template <class Key>
void find_wider_keys(const KeyTest* tests, size_t n_tests, const Codes& rows, Key* keys) {
  alignas(kTileRows) uint8_t bytes[kMaxLookupRows];
  const KeyTest* end = tests + n_tests;
  for (size_t first = 0; first < rows.n_rows; first += kMaxLookupRows) {
    const Codes some = rows.part(first, kMaxLookupRows);
    Key* __restrict out = keys + first;
    for (const KeyTest *run = tests, *next = tests; run < end; run = next) {
      while (next < end && next->byte == run->byte) ++next;
      find_keys(run, static_cast<int>(next - run), some, bytes);
      const auto scale = static_cast<Key>(Key{1} << 8 * run->byte);
      if (run == tests) {
        for (size_t i = 0; i < some.n_rows; ++i) out[i] = static_cast<Key>(bytes[i] * scale);
      } else {
        for (size_t i = 0; i < some.n_rows; ++i) out[i] |= static_cast<Key>(bytes[i] * scale);
      }
    }
  }
}

inline size_t number_keys(ShortKey* __restrict keys, size_t n_rows, int n_bits,
                          const Numbering& numbering) {
  uint8_t* __restrict seen = numbering.seen;
  ShortKey* __restrict numbers = numbering.numbers;
  SWIFTSHAP_UNROLL
  for (size_t i = 0; i < n_rows; ++i) seen[keys[i]] = 1;
  size_t count = 0;
  for (size_t first = 0; first < size_t{1} << n_bits; first += kTileRows) {
    for (uint64_t bits = right_bits({0, 1, 0}, seen + first, 0); bits != 0; bits &= bits - 1) {
      const Pattern key = first + lowest_bit(bits);
      numbers[key] = static_cast<ShortKey>(count);
      numbering.distinct[count++] = key;
    }
    std::memset(seen + first, 0, kTileRows);
  }
  SWIFTSHAP_UNROLL
  for (size_t i = 0; i < n_rows; ++i) keys[i] = numbers[keys[i]];
  return count;
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
