// The form that every split takes inside the engine.
#pragma once

#include <cstdint>

namespace swiftshap {

/// The most rows that are encoded or routed together: one cache line of codes, one word of bits.
constexpr int kTileRows = 64;

/// A test on one byte of an encoded row. Router turns numeric and categorical splits, with
/// their rules for missing values, into this.
struct Condition {
  int32_t column = 0;
  uint8_t mask = 0;
  uint8_t cut = 0;

  bool operator==(const Condition&) const = default;
};

struct Node {
  Condition condition;
  /// A leaf is its own child, so rows that arrive early can keep stepping with the others.
  int32_t child[2];
};

/// Internal linkage keeps each instruction set's copy to itself.
static inline bool goes_right(const Condition& condition, uint8_t code) {
  return static_cast<uint8_t>(code & condition.mask) > condition.cut;
}

}  // namespace swiftshap
