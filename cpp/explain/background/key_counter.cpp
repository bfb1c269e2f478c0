#include "explain/background/key_counter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

namespace swiftshap {

void HashedNumbers::reset(size_t n_rows) {
  count_ = 0;
  distinct_.reserve(n_rows);
  numbers_.assign(std::bit_ceil(3 * n_rows), 0);
}

void HashedNumbers::number(std::span<Pattern> keys) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const size_t mask = numbers_.size() - 1;
  const int shift = std::countl_zero(uint64_t{mask});
  uint32_t* numbers = numbers_.data();
  Pattern* distinct = distinct_.data();
  size_t count = count_;
  for (Pattern& key : keys) {
    size_t at = key * kGoldenRatio >> shift;
    while (numbers[at] != 0 && distinct[numbers[at] - 1] != key) at = (at + 1) & mask;
    if (numbers[at] == 0) {
      distinct[count] = key;
      numbers[at] = ++count;
    }
    key = numbers[at] - 1;
  }
  count_ = count;
}

std::span<const Pattern> LineFinder::find(const LeafGroup& group, const Codes& rows) {
  ShortKey* lines = line_of_row_.reserve(rows.n_rows + kTileRows);
  std::fill_n(lines + rows.n_rows, kTileRows, 0);
  Pattern* patterns = patterns_.reserve(rows.n_rows);
  const size_t n_keys = size_t{1} << std::min(group.n_bits, kShortKeyBits);
  if (group.n_bits > kShortKeyBits || n_keys > 256 * rows.n_rows) {
    kernels_.find(group.tests.data(), group.tests.size(), rows, patterns);
    hashed_.reset(rows.n_rows);
    hashed_.number({patterns, rows.n_rows});
    std::copy_n(patterns, rows.n_rows, lines);
    return hashed_.distinct();
  }
  kernels_.find_short(group.tests.data(), group.tests.size(), rows, lines);
  // With this many rows, solving every key is cheaper than finding out which occur.
  if (rows.n_rows / 16 >= n_keys) {
    while (every_key_.size() < n_keys) every_key_.push_back(every_key_.size());
    return {every_key_.data(), n_keys};
  }
  seen_.resize(std::max(seen_.size(), n_keys + kTileRows));
  const Numbering numbering{seen_.data(), numbers_.reserve(n_keys), patterns};
  return {patterns, kernels_.number(lines, rows.n_rows, group.n_bits, numbering)};
}

const Histogram& KeyCounter::count(const LeafGroup& group) {
  result_.keys.clear();
  result_.weights.clear();
  const Codes rows = background_.rows();
  if (group.n_bits <= kShortKeyBits && rows.n_rows >> group.n_bits != 0) {
    // Integers are faster to increment.
    background_.weights(0) == nullptr ? count_every_key(group, counts_)
                                      : count_every_key(group, weights_);
  } else if (rows.n_rows <= LineFinder::kMaxRows) {
    const std::span<const Pattern> keys = finder_.find(group, rows);
    add_rows(keys, finder_.line_of_row(), 0, rows.n_rows);
  } else {
    count_wide_keys(group);
  }
  return result_;
}

template <class Weight>
void KeyCounter::count_every_key(const LeafGroup& group, std::vector<Weight>& totals) {
  // Neighbouring rows often have the same key. Separate copies keep them from waiting in line.
  constexpr size_t kCopies = 4;
  const Codes rows = background_.rows();
  const size_t n_keys = size_t{1} << group.n_bits;
  const size_t stride = n_keys * kCopies * 4 <= rows.n_rows ? n_keys + 16 : 0;
  totals.assign(n_keys + (kCopies - 1) * stride, 0);
  Weight* out = totals.data();
  std::array<ShortKey, kMaxLookupRows> keys;  // NOLINT(*-member-init): written before it is read
  for (size_t first = 0; first < rows.n_rows; first += keys.size()) {
    const Codes some = rows.part(first, keys.size());
    kernels_.find_short(group.tests.data(), group.tests.size(), some, keys.data());
    const double* weights = background_.weights(first);
    const auto add = [&](size_t row, size_t copy) {
      (out + copy * stride)[keys[row]] += std::is_integral_v<Weight> ? 1 : Weight(weights[row]);
    };
    size_t row = 0;
    for (; row + 2 * kCopies <= some.n_rows; row += 2 * kCopies) {
      SWIFTSHAP_UNROLL
      for (size_t i = 0; i < 2 * kCopies; ++i) add(row + i, i % kCopies);
    }
    for (; row < some.n_rows; ++row) add(row, 0);
  }
  for (size_t copy = 1; stride != 0 && copy < kCopies; ++copy) {
    std::transform(out, out + n_keys, out + copy * stride, out, std::plus());
  }
  result_.keys.resize(n_keys);
  size_t count = 0;
  for (Pattern key = 0; key < n_keys; ++key) {
    result_.keys[count] = key;
    count += out[key] != 0 ? 1 : 0;
  }
  result_.keys.resize(count);
  result_.weights.resize(count);
  for (size_t i = 0; i < count; ++i) result_.weights[i] = out[result_.keys[i]];
}

void KeyCounter::count_wide_keys(const LeafGroup& group) {
  const Codes rows = background_.rows();
  hashed_.reset(rows.n_rows);
  std::array<Pattern, kMaxLookupRows> keys{};
  for (size_t first = 0; first < rows.n_rows; first += keys.size()) {
    const Codes some = rows.part(first, keys.size());
    kernels_.find(group.tests.data(), group.tests.size(), some, keys.data());
    hashed_.number({keys.data(), some.n_rows});
    add_rows(hashed_.distinct(), keys.data(), first, some.n_rows);
  }
}

/// @param keys  Those of the result so far, and then any new ones.
template <class Line>
void KeyCounter::add_rows(std::span<const Pattern> keys, const Line* line_of_row, size_t first,
                          size_t count) {
  result_.keys.insert(result_.keys.end(), keys.begin() + result_.keys.size(), keys.end());
  result_.weights.resize(keys.size());
  double* totals = result_.weights.data();
  const double* weights = background_.weights(first);
  for (size_t i = 0; i < count; ++i) totals[line_of_row[i]] += weights != nullptr ? weights[i] : 1;
}

}  // namespace swiftshap
