#include "explain/background/leaf_group.h"

#include <algorithm>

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
    for (int key = 0; key < fragment.n_lines(); key += 1 << n_path_bits) {
      Pattern fails = 0;
      for (int32_t edge = leaf; edge >= 2 * n_path_bits; edge = splits[edge / 2].parent) {
        const Split& split = splits[edge / 2];
        const bool leaves_path = goes_right(split.condition, key) != (edge % 2 == 1);
        fails |= static_cast<Pattern>(leaves_path) << split.cell;
      }
      all_own_fails.push_back(fails);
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
    std::sort(tests.begin(), tests.end(),
              [](const KeyTest& a, const KeyTest& b) { return a.byte > b.byte; });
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
