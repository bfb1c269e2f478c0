// The one definition of routing: which way a value goes at a split.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "forest/condition.h"
#include "forest/rows.h"

namespace swiftshap {

/// Bits of SplitRule::flags; python/swiftshap/_forest.py has the same values.
enum SplitFlag : uint8_t { kMissingGoesLeft = 1, kZeroIsMissing = 2, kCategorical = 4 };

/// A split as a loader states it: left when `value <= threshold`, or when its category is listed.
struct SplitRule {
  int32_t feature;
  uint8_t flags;
  double threshold;
  std::span<const int32_t> categories;
};

/// How a model reads its input. python/swiftshap/_forest.py describes each field.
struct InputRules {
  bool float32_input = false;
  double missing_value = 0;
  double zero_band = 0;
  bool negative_fraction_is_category_zero = false;
};

/// Encodes rows as columns of bytes, on which every split is one Condition.
///
/// Each value is searched for once among its feature's thresholds or categories. A numeric column
/// holds the resulting rank, relative to a run of 255 thresholds. A categorical column holds the
/// outcomes of eight splits, one per bit. Missing values are resolved here, so no kernel sees them.
class Router {
 public:
  Router() = default;

  /// Writes each rule's condition to `conditions`, which has the length of `rules`.
  Router(std::span<const SplitRule> rules, const InputRules& input,
         std::span<Condition> conditions);

  [[nodiscard]] size_t n_columns() const { return columns_.size(); }

  /// Writes the code of row `first + i` in column `c` to `codes[c * pitch + i]`, for i < count.
  void encode(const Rows& rows, size_t first, size_t count, uint8_t* codes, size_t pitch) const;

 private:
  /// A feature, read either as a number or as a category.
  struct Source {
    int32_t feature;
    bool is_categorical;
    std::vector<double> bounds;  // its distinct thresholds or categories, ascending
    size_t first_column = 0;
    size_t end_column = 0;
  };

  struct Column {
    bool zero_is_missing;
    uint8_t code_if_missing;
    int32_t first_rank;                 // numeric: the rank that has code 0
    std::vector<uint8_t> code_of_rank;  // categorical: the last entry is for unlisted values

    /// `is_missing` is null if no value is.
    void write(const int32_t* ranks, const uint8_t* is_missing, int count, uint8_t* out) const;
  };

  void add_numeric(std::span<const SplitRule> rules, std::span<const size_t> members,
                   std::span<Condition> conditions);
  void add_categorical(std::span<const SplitRule> rules, std::span<const size_t> members,
                       std::span<Condition> conditions);
  void encode_tile(const Rows& rows, size_t first, int count, uint8_t* codes, size_t pitch) const;
  void read(const Rows& rows, size_t first, int count, int feature, double* values) const;
  void rank_categories(const Source& source, const double* values, int count, int32_t* ranks) const;

  InputRules input_;
  std::vector<Source> sources_;
  std::vector<Column> columns_;
  size_t category_bytes_ = 0;
  bool has_zero_as_missing_ = false;
};

}  // namespace swiftshap
