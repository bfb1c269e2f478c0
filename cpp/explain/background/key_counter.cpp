#include "explain/background/key_counter.h"

#include <algorithm>
#include <bit>
#include <type_traits>

namespace swiftshap {
namespace {

constexpr int kMaxDirectBits = 18;

}  // namespace

void KeyNumbers::reset(int n_bits, size_t n_rows) {
  if (!is_hashed_) {
    for (const Pattern key : distinct()) direct_[key] = 0;
  }
  count_ = 0;
  distinct_.reserve(n_rows + 1);
  is_hashed_ = n_bits > kMaxDirectBits;
  if (is_hashed_) {
    hashed_.assign(std::bit_ceil(3 * n_rows), 0);
  } else if (direct_.size() >> n_bits == 0) {
    direct_.resize(size_t{1} << n_bits);
  }
}

void KeyNumbers::number(std::span<Pattern> keys) {
  return is_hashed_ ? number_by_hash(keys) : number_directly(keys);
}

void KeyNumbers::number_directly(std::span<Pattern> keys) {
  // Branches here would be unpredictable, and one pass would chain each step to the last.
  uint32_t* numbers = direct_.data();
  Pattern* distinct = distinct_.data();
  size_t count = count_;
  for (const Pattern key : keys) {
    const uint32_t number = numbers[key];
    numbers[key] = std::max(number, 1U);
    distinct[count] = key;
    count += number == 0 ? 1 : 0;
  }
  for (size_t i = count_; i < count; ++i) numbers[distinct[i]] = i + 1;
  for (Pattern& key : keys) key = numbers[key] - 1;
  count_ = count;
}

void KeyNumbers::number_by_hash(std::span<Pattern> keys) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const size_t mask = hashed_.size() - 1;
  const int shift = std::countl_zero(uint64_t{mask});
  uint32_t* numbers = hashed_.data();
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

const Histogram& KeyCounter::count(const LeafGroup& group) {
  result_.keys.clear();
  result_.weights.clear();
  if (group.n_bits > kMaxDirectBits || background_.rows().n_rows >> group.n_bits == 0) {
    count_distinct_keys(group);
  } else if (background_.weights(0) == nullptr) {
    count_every_key(group, counts_);  // integers are faster to increment
  } else {
    count_every_key(group, weights_);
  }
  return result_;
}

/// Calls `visit(keys, weights)` on consecutive rows.
template <class Visit>
void KeyCounter::for_each_chunk(const LeafGroup& group, Visit visit) {
  const Codes rows = background_.rows();
  for (size_t first = 0; first < rows.n_rows; first += kMaxLookupRows) {
    const Codes chunk = rows.part(first, kMaxLookupRows);
    find_patterns_(group.tests.data(), group.tests.size(), chunk, keys_.data());
    visit(std::span(keys_.data(), chunk.n_rows), background_.weights(first));
  }
}

template <class Weight>
void KeyCounter::count_every_key(const LeafGroup& group, std::vector<Weight>& totals) {
  totals.assign(size_t{1} << group.n_bits, 0);
  for_each_chunk(group, [out = totals.data()](std::span<Pattern> keys,
                                              [[maybe_unused]] const double* weights) {
    const size_t n_rows = keys.size();
    SWIFTSHAP_UNROLL
    for (size_t i = 0; i < n_rows; ++i) {
      if constexpr (std::is_integral_v<Weight>) {
        ++out[keys[i]];
      } else {
        out[keys[i]] += weights[i];
      }
    }
  });
  result_.keys.resize(totals.size());
  size_t count = 0;
  for (Pattern key = 0; key < totals.size(); ++key) {
    result_.keys[count] = key;
    count += totals[key] != 0 ? 1 : 0;
  }
  result_.keys.resize(count);
  result_.weights.resize(count);
  for (size_t i = 0; i < count; ++i) result_.weights[i] = totals[result_.keys[i]];
}

void KeyCounter::count_distinct_keys(const LeafGroup& group) {
  numbers_.reset(group.n_bits, background_.rows().n_rows);
  for_each_chunk(group, [&](std::span<Pattern> keys, const double* weights) {
    numbers_.number(keys);
    result_.weights.resize(numbers_.distinct().size());
    double* totals = result_.weights.data();
    for (size_t i = 0; i < keys.size(); ++i) totals[keys[i]] += weights != nullptr ? weights[i] : 1;
  });
  result_.keys.assign(numbers_.distinct().begin(), numbers_.distinct().end());
}

}  // namespace swiftshap
