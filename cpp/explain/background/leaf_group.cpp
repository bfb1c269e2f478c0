#include "explain/background/leaf_group.h"

#include <algorithm>
#include <array>
#include <bit>

namespace swiftshap {
namespace {

KeyTest test_for(const Split& split, int side, int bit) {
  return {split.condition, static_cast<uint8_t>(side), static_cast<uint8_t>(1 << bit % 8),
          static_cast<uint8_t>(bit / 8)};
}

}  // namespace

void LeafGroup::assign(const Fragment& fragment) {
  tests = fragment.tests;
  n_bits = fragment.n_bits;
  n_path_bits = fragment.n_path_bits;
  cells = fragment.cells;
  values.clear();
  all_own_fails.clear();
  // The fragment's tree starts with one split for each path bit.
  const std::vector<Split>& splits = fragment.tree.splits;
  for (int32_t leaf = 2 * n_path_bits; leaf < 2 * std::ssize(splits); ++leaf) {
    if (splits[leaf / 2].leaf[leaf % 2] == 0) continue;
    values.push_back(splits[leaf / 2].leaf[leaf % 2]);
    // What the leaf's own splits make of each key bit, when it is clear and when it is set.
    std::array<std::array<Pattern, 2>, kKeyBits> fails{};
    for (int32_t edge = leaf; edge >= 2 * n_path_bits; edge = splits[edge / 2].parent) {
      const Split& split = splits[edge / 2];
      fails[std::countr_zero(split.condition.mask)][1 - edge % 2] |= Pattern{1} << split.cell;
    }
    all_own_fails.resize(values.size() << (n_bits - n_path_bits));
    Pattern* table = &all_own_fails[(values.size() - 1) << (n_bits - n_path_bits)];
    for (int bit = n_path_bits, size = 1; bit < n_bits; ++bit, size *= 2) {
      for (int key = 0; key < size; ++key) {
        table[size + key] = table[key] | fails[bit][1];
        table[key] |= fails[bit][0];
      }
    }
  }
}

void LeafGroup::assign(const ScalarTree& tree, int32_t split) {
  const Split& last = tree.splits[split];
  n_path_bits = last.above < 0 ? last.n_players - 1 : last.n_players;
  n_bits = n_path_bits + 1;
  cells.resize(last.n_players);
  cells[last.slot] = last.cell;
  tests.assign(1, test_for(last, 1, n_path_bits));
  for (int32_t edge = last.parent; edge >= 0; edge = tree.splits[edge / 2].parent) {
    const Split& above = tree.splits[edge / 2];
    tests.push_back(test_for(above, 1 - edge % 2, above.slot));
    cells[above.slot] = above.cell;
  }
  if (n_bits > 8) {
    const auto rest = std::partition(tests.begin(), tests.end(),
                                     [](const KeyTest& test) { return test.byte > 0; });
    if (n_bits > 16) {
      std::sort(tests.begin(), rest, [](const auto& a, const auto& b) { return a.byte > b.byte; });
    }
  }
  values.clear();
  all_own_fails.clear();
  for (const Pattern side : {0, 1}) {
    if (last.leaf[side] == 0) continue;
    values.push_back(last.leaf[side]);
    all_own_fails.push_back(side << last.slot);
    all_own_fails.push_back((1 - side) << last.slot);
  }
}

}  // namespace swiftshap
