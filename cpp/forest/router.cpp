#include "forest/router.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

namespace swiftshap {
namespace {

constexpr int kCutsPerColumn = 255;
constexpr size_t kMaxCategoryBytes = size_t{1} << 30;

/// Counts the bounds below each of N values. The searches run in step and without branches,
/// so their loads overlap.
template <int N>
void rank_together(const std::vector<double>& bounds, const double* values, int32_t* ranks) {
  std::array<const double*, N> at{};
  at.fill(bounds.data());
  for (size_t length = bounds.size(); length > 1;) {
    const size_t half = length / 2;
    for (int i = 0; i < N; ++i) at[i] = values[i] > at[i][half] ? at[i] + half : at[i];
    length -= half;
  }
  for (int i = 0; i < N; ++i) {
    ranks[i] = static_cast<int32_t>(at[i] - bounds.data()) + (values[i] > *at[i] ? 1 : 0);
  }
}

void rank(const std::vector<double>& bounds, const double* values, int count, int32_t* ranks) {
  constexpr int kTogether = 8;
  int i = 0;
  for (; i + kTogether <= count; i += kTogether) {
    rank_together<kTogether>(bounds, values + i, ranks + i);
  }
  for (; i < count; ++i) rank_together<1>(bounds, values + i, ranks + i);
}

template <class T>
void gather(const char* first, ptrdiff_t stride, int count, double* values) {
  for (int i = 0; i < count; ++i) {
    T value;
    std::memcpy(&value, first + i * stride, sizeof value);
    values[i] = value;
  }
}

/// Opposite infinities also count. A sum is much faster than a test of each value.
bool may_hold_nan(const double* values, int count) {
  return std::isnan(std::reduce(values, values + count));
}

double round_to_float32(double value) { return static_cast<float>(value); }

}  // namespace

Router::Router(std::span<const SplitRule> rules, const InputRules& input,
               std::span<Condition> conditions)
    : input_(input) {
  static_assert(std::numeric_limits<float>::is_iec559, "a large double must round to infinity");
  if (input_.float32_input) input_.missing_value = round_to_float32(input_.missing_value);
  std::map<std::pair<int32_t, bool>, std::vector<size_t>> rules_of_source;
  for (size_t i = 0; i < rules.size(); ++i) {
    rules_of_source[{rules[i].feature, (rules[i].flags & kCategorical) != 0}].push_back(i);
    has_zero_as_missing_ |= (rules[i].flags & kZeroIsMissing) != 0;
  }
  for (auto& [key, members] : rules_of_source) {
    const auto [feature, is_categorical] = key;
    sources_.push_back({feature, is_categorical, {}, columns_.size()});
    if (is_categorical) {
      add_categorical(rules, members, conditions);
    } else {
      add_numeric(rules, members, conditions);
    }
    sources_.back().end_column = columns_.size();
  }
}

void Router::add_numeric(std::span<const SplitRule> rules, std::span<const size_t> members,
                         std::span<Condition> conditions) {
  std::vector<std::pair<double, size_t>> ascending;
  ascending.reserve(members.size());
  for (const size_t i : members) ascending.emplace_back(rules[i].threshold, i);
  std::sort(ascending.begin(), ascending.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });

  std::vector<double>& bounds = sources_.back().bounds;
  std::array<int32_t, 4> open_column{-1, -1, -1, -1};  // by the two flags for missing values
  for (const auto& [threshold, i] : ascending) {
    if (bounds.empty() || bounds.back() != threshold) bounds.push_back(threshold);
    const auto rank = static_cast<int32_t>(bounds.size() - 1);
    const uint8_t flags = rules[i].flags;
    int32_t& column = open_column[flags & (kMissingGoesLeft | kZeroIsMissing)];
    if (column < 0 || rank - columns_[column].first_rank >= kCutsPerColumn) {
      column = static_cast<int32_t>(columns_.size());
      const uint8_t code_if_missing = (flags & kMissingGoesLeft) != 0 ? 0 : kCutsPerColumn;
      columns_.push_back({(flags & kZeroIsMissing) != 0, code_if_missing, rank, {}});
    }
    conditions[i] = {column, 0xFF, static_cast<uint8_t>(rank - columns_[column].first_rank)};
  }
}

void Router::add_categorical(std::span<const SplitRule> rules, std::span<const size_t> members,
                             std::span<Condition> conditions) {
  // Equal splits share a bit. Their order here also brings equal flags together.
  const auto precedes = [&](size_t i, size_t j) {
    const SplitRule &a = rules[i], &b = rules[j];
    if (a.flags != b.flags) return a.flags < b.flags;
    if (a.categories.size() != b.categories.size())
      return a.categories.size() < b.categories.size();
    return std::lexicographical_compare(a.categories.begin(), a.categories.end(),
                                        b.categories.begin(), b.categories.end());
  };
  std::vector<size_t> sorted(members.begin(), members.end());
  std::sort(sorted.begin(), sorted.end(), precedes);
  std::unordered_map<int32_t, size_t> rank_of{{0, 0}};  // never empty, which the search relies on
  std::vector<size_t> distinct;
  for (const size_t i : sorted) {
    if (!distinct.empty() && !precedes(distinct.back(), i)) continue;
    distinct.push_back(i);
    for (const int32_t category : rules[i].categories) rank_of.try_emplace(category);
  }
  std::vector<double>& known = sources_.back().bounds;
  for (const auto& [category, _] : rank_of) known.push_back(category);
  std::sort(known.begin(), known.end());
  for (size_t rank = 0; rank < known.size(); ++rank)
    rank_of[static_cast<int32_t>(known[rank])] = rank;

  category_bytes_ += distinct.size() / 8 * known.size();
  if (category_bytes_ > kMaxCategoryBytes) {
    throw std::invalid_argument("feature " + std::to_string(sources_.back().feature) + " has " +
                                std::to_string(distinct.size()) + " different splits over " +
                                std::to_string(known.size()) +
                                " categories, which is past the limit of 1 GiB of category sets");
  }
  uint8_t bit = 0;
  auto member = sorted.begin();
  for (const size_t first : distinct) {
    const SplitRule& rule = rules[first];
    const bool zero_is_missing = (rule.flags & kZeroIsMissing) != 0;
    if (bit == 0 || columns_.back().zero_is_missing != zero_is_missing) {
      columns_.push_back({zero_is_missing, 0xFF, 0, std::vector<uint8_t>(known.size() + 1, 0xFF)});
      bit = 1;
    }
    Column& column = columns_.back();
    const auto go_left = static_cast<uint8_t>(~bit);
    if ((rule.flags & kMissingGoesLeft) != 0) column.code_if_missing &= go_left;
    for (const int32_t category : rule.categories)
      column.code_of_rank[rank_of[category]] &= go_left;
    for (; member != sorted.end() && !precedes(first, *member); ++member) {
      conditions[*member] = {static_cast<int32_t>(columns_.size() - 1), bit, 0};
    }
    bit = static_cast<uint8_t>(bit << 1);
  }
}

void Router::read(const Rows& rows, size_t first, int count, int feature, double* values) const {
  if (rows.is_float32) {
    gather<float>(rows.at(first, feature), rows.row_stride, count, values);
    return;
  }
  gather<double>(rows.at(first, feature), rows.row_stride, count, values);
  if (input_.float32_input) std::transform(values, values + count, values, round_to_float32);
}

void Router::rank_categories(const Source& source, const double* values, int count,
                             int32_t* ranks) const {
  const double lowest = input_.negative_fraction_is_category_zero ? std::nextafter(-1.0, 0.0) : 0;
  std::array<double, kTileRows> categories{};
  for (int i = 0; i < count; ++i) {
    const bool in_range = values[i] >= lowest && values[i] < 0x1p31;
    categories[i] = in_range ? static_cast<int32_t>(values[i]) : -1;
  }
  rank(source.bounds, categories.data(), count, ranks);
  const auto unlisted = static_cast<int32_t>(source.bounds.size());
  for (int i = 0; i < count; ++i) {
    const bool is_listed = source.bounds[std::min(ranks[i], unlisted - 1)] == categories[i];
    ranks[i] = is_listed ? ranks[i] : unlisted;
  }
}

inline void Router::Column::write(const int32_t* ranks, const uint8_t* is_missing, int count,
                                  uint8_t* __restrict out) const {
  if (code_of_rank.empty()) {
    for (int i = 0; i < count; ++i) {
      out[i] = static_cast<uint8_t>(std::clamp(ranks[i] - first_rank, 0, kCutsPerColumn));
    }
  } else {
    for (int i = 0; i < count; ++i) out[i] = code_of_rank[ranks[i]];
  }
  if (is_missing == nullptr) return;
  const uint8_t code = code_if_missing;
  for (int i = 0; i < count; ++i) out[i] = is_missing[i] != 0 ? code : out[i];
}

void Router::encode(const Rows& rows, size_t first, size_t count, uint8_t* codes,
                    size_t pitch) const {
  for (size_t done = 0; done < count; done += kTileRows) {
    const auto n_rows = static_cast<int>(std::min<size_t>(kTileRows, count - done));
    encode_tile(rows, first + done, n_rows, codes + done, pitch);
  }
}

void Router::encode_tile(const Rows& rows, size_t first, int count, uint8_t* codes,
                         size_t pitch) const {
  // NOLINTBEGIN(*-member-init): clearing these would cost more than encoding one row
  std::array<double, kTileRows> values;
  std::array<int32_t, kTileRows> ranks;
  std::array<std::array<uint8_t, kTileRows>, 2> is_missing;  // without and with zeros
  // NOLINTEND(*-member-init)
  const double missing_value = input_.missing_value;
  const double zero_band = input_.zero_band;
  const bool always_check = has_zero_as_missing_ || !std::isnan(missing_value);
  for (const Source& source : sources_) {
    read(rows, first, count, source.feature, values.data());
    if (source.is_categorical) {
      rank_categories(source, values.data(), count, ranks.data());
    } else {
      rank(source.bounds, values.data(), count, ranks.data());
    }
    const bool has_gaps = always_check || may_hold_nan(values.data(), count);
    for (int i = 0; has_gaps && i < count; ++i) {
      is_missing[0][i] = static_cast<uint8_t>(std::isnan(values[i])) |
                         static_cast<uint8_t>(values[i] == missing_value);
      is_missing[1][i] = is_missing[0][i] | static_cast<uint8_t>(std::abs(values[i]) <= zero_band);
    }
    for (size_t c = source.first_column; c < source.end_column; ++c) {
      const Column& column = columns_[c];
      const uint8_t* missing = is_missing[column.zero_is_missing ? 1 : 0].data();
      column.write(ranks.data(), has_gaps ? missing : nullptr, count, codes + c * pitch);
    }
  }
}

}  // namespace swiftshap
