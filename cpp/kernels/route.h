// goes_right of forest/condition.h, for many rows at once.
#pragma once

#include "forest/condition.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// 0xFF for each row that goes right, in the `vector`-th vector of rows.
SWIFTSHAP_INLINE Bytes right_flags(Condition condition, const uint8_t* codes, size_t pitch,
                                   ptrdiff_t vector) {
  const Bytes column = load(codes + condition.column * pitch + vector * kVectorBytes);
  return exceeds(column & condition.mask, condition.cut);
}

/// One bit for each row of a tile, set if it goes right.
SWIFTSHAP_INLINE uint64_t right_bits(Condition condition, const uint8_t* codes, size_t pitch) {
  uint64_t bits = 0;
  SWIFTSHAP_UNROLL
  for (int i = 0; i < kTileRows / kVectorBytes; ++i) {
    bits |= pack_bits(right_flags(condition, codes, pitch, i)) << i * kVectorBytes;
  }
  return bits;
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
