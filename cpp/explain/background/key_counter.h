// Finds which keys occur in some rows. The work after that follows the keys, not the rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "explain/background/background.h"
#include "explain/background/leaf_group.h"
#include "kernels/kernels.h"
#include "simd/buffer.h"

namespace swiftshap {

/// Numbers keys of any width in the order in which they first occur.
class HashedNumbers {
 public:
  /// Forgets earlier keys, and prepares for up to `n_rows`.
  void reset(size_t n_rows);
  /// Replaces each key by its number.
  void number(std::span<Pattern> keys);
  [[nodiscard]] std::span<const Pattern> distinct() const { return {distinct_.data(), count_}; }

 private:
  std::vector<uint32_t> numbers_;  // a key's number plus one, or 0
  Buffer<Pattern> distinct_;
  size_t count_ = 0;
};

/// One thread's means of giving each row a line in a table of the keys that occur.
class LineFinder {
 public:
  static constexpr size_t kMaxRows = size_t{1} << kShortKeyBits;

  explicit LineFinder(const KeyKernels& kernels) : kernels_(kernels) {}

  /// Returns the key of each line. With many rows, that is every possible key.
  /// Both results last until the next call.
  std::span<const Pattern> find(const LeafGroup& group, const Codes& rows);
  /// Padded with zeros to a whole tile.
  [[nodiscard]] const ShortKey* line_of_row() const { return line_of_row_.data(); }

 private:
  KeyKernels kernels_;
  Buffer<ShortKey> line_of_row_, numbers_;
  Buffer<Pattern> patterns_;
  std::vector<uint8_t> seen_;
  std::vector<Pattern> every_key_;
  HashedNumbers hashed_;
};

/// The keys that occur in a background, and the total weight of each.
struct Histogram {
  std::vector<Pattern> keys;
  std::vector<double> weights;
};

/// One thread's means of making histograms.
class KeyCounter {
 public:
  KeyCounter(const Background& background, const KeyKernels& kernels)
      : background_(background), kernels_(kernels), finder_(kernels) {}

  /// The result lasts until the next call.
  const Histogram& count(const LeafGroup& group);

 private:
  template <class Weight>
  void count_every_key(const LeafGroup& group, std::vector<Weight>& totals);
  void count_wide_keys(const LeafGroup& group);
  template <class Line>
  void add_rows(std::span<const Pattern> keys, const Line* line_of_row, size_t first, size_t count);

  const Background& background_;
  KeyKernels kernels_;
  LineFinder finder_;
  HashedNumbers hashed_;
  std::vector<uint32_t> counts_;
  std::vector<double> weights_;
  Histogram result_;
};

}  // namespace swiftshap
