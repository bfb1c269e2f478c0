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

/// Numbers keys in the order in which they first occur.
class KeyNumbers {
 public:
  /// Forgets earlier keys, and prepares for up to `n_rows` keys of that many bits.
  void reset(int n_bits, size_t n_rows);
  /// Replaces each key by its number.
  void number(std::span<Pattern> keys);
  [[nodiscard]] std::span<const Pattern> distinct() const { return {distinct_.data(), count_}; }

 private:
  void number_directly(std::span<Pattern> keys);
  void number_by_hash(std::span<Pattern> keys);

  // Both tables hold a key's number plus one, or 0.
  std::vector<uint32_t> direct_, hashed_;
  bool is_hashed_ = false;
  Buffer<Pattern> distinct_;
  size_t count_ = 0;
};

/// The keys that occur in a background, and the total weight of each.
struct Histogram {
  std::vector<Pattern> keys;
  std::vector<double> weights;
};

/// One thread's means of making histograms.
class KeyCounter {
 public:
  using FindPatterns = decltype(Kernels<double>::find_patterns);

  KeyCounter(const Background& background, FindPatterns find_patterns)
      : background_(background), find_patterns_(find_patterns) {}

  /// The result lasts until the next call.
  const Histogram& count(const LeafGroup& group);

 private:
  template <class Visit>
  void for_each_chunk(const LeafGroup& group, Visit visit);
  template <class Weight>
  void count_every_key(const LeafGroup& group, std::vector<Weight>& totals);
  void count_distinct_keys(const LeafGroup& group);

  const Background& background_;
  FindPatterns find_patterns_;
  Buffer<Pattern> keys_{kMaxLookupRows};
  KeyNumbers numbers_;
  std::vector<uint32_t> counts_;
  std::vector<double> weights_;
  Histogram result_;
};

}  // namespace swiftshap
