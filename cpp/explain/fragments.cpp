#include "explain/fragments.h"

#include <algorithm>
#include <utility>

namespace swiftshap {
namespace {

/// The position of `item`, which is appended if it is new.
template <class Item>
int position_in(std::vector<Item>& items, const Item& item) {
  const auto position = std::find(items.begin(), items.end(), item) - items.begin();
  if (position == std::ssize(items)) items.push_back(item);
  return static_cast<int>(position);
}

/// A split with that share, which goes right when the key has that bit.
Split key_split(int bit, double share, int cell) {
  Split split{};
  split.condition = {0, static_cast<uint8_t>(1 << bit), 0};
  split.share = share;
  split.cell = cell;
  split.child[0] = split.child[1] = -1;
  return split;
}

class Partitioner {
 public:
  Partitioner(const ScalarTree& tree, TreeBuilder& builder)
      : splits_(tree.splits), builder_(builder), rest_(splits_), open_(splits_.size()) {}

  Partition run() {
    for (auto i = static_cast<int32_t>(splits_.size()) - 1; i >= 0; --i) grow(i);
    close(0);
    return {std::move(fragments_), builder_.build(rest_)};
  }

 private:
  [[nodiscard]] int players_above(int32_t i) const {
    return splits_[i].parent < 0 ? 0 : splits_[splits_[i].parent / 2].n_players;
  }

  [[nodiscard]] size_t open_size(int32_t i) const { return i < 0 ? 0 : open_[i].size(); }

  /// Joins split `i` to its children's open fragments, closing the larger ones that do not fit.
  void grow(int32_t i) {
    const Split& split = splits_[i];
    const bool has_leaf = split.leaf[0] != 0 || split.leaf[1] != 0;
    while (players_above(i) < kKeyBits) {
      const auto [left, right] = split.child;
      if (!has_leaf && open_size(left) + open_size(right) == 0) return;
      std::vector<Condition> conditions{split.condition};
      for (const int32_t child : split.child) {
        if (child < 0) continue;
        for (const Condition& condition : open_[child]) position_in(conditions, condition);
      }
      if (players_above(i) + std::ssize(conditions) <= kKeyBits) {
        open_[i] = std::move(conditions);
        return;
      }
      close(open_size(left) >= open_size(right) ? left : right);
    }
  }

  void close(int32_t top) {
    if (open_[top].empty()) return;
    Fragment& fragment = fragments_.emplace_back();
    std::vector<Split> draft = path_to(top, fragment);
    add_open_splits(top, fragment, draft);
    fragment.tree = builder_.build(draft);
    open_[top].clear();
  }

  /// One split per player above `top`. Its bit is set for rows that leave the path on that player.
  std::vector<Split> path_to(int32_t top, Fragment& fragment) const {
    const int n_players = players_above(top);
    std::vector<Split> chain;
    for (int slot = 0; slot < n_players; ++slot) {
      chain.push_back(key_split(slot, 1, slot));
      chain.back().child[0] = slot + 1;
    }
    fragment.cells.resize(n_players);
    for (int32_t edge = splits_[top].parent; edge >= 0; edge = splits_[edge / 2].parent) {
      const Split& split = splits_[edge / 2];
      fragment.tests.push_back({split.condition, static_cast<uint8_t>(1 - edge % 2),
                                static_cast<uint8_t>(1 << split.slot)});
      fragment.cells[split.slot] = split.cell;
      chain[split.slot].share *= share_of(split, edge % 2);
    }
    fragment.n_bits = fragment.n_path_bits = n_players;
    return chain;
  }

  /// Moves the leaves of the open fragment at `top` out of the rest and into `draft`.
  void add_open_splits(int32_t top, Fragment& fragment, std::vector<Split>& draft) {
    const int first_bit = fragment.n_bits;
    for (const Condition& condition : open_[top]) {
      fragment.tests.push_back({condition, 1, static_cast<uint8_t>(1 << fragment.n_bits++)});
    }
    const size_t first = draft.size();
    std::vector<int32_t> members{top};
    for (size_t next = 0; next < members.size(); ++next) {
      const Split& split = splits_[members[next]];
      Split copy = key_split(first_bit + position_in(open_[top], split.condition), split.share,
                             position_in(fragment.cells, split.cell));
      for (const int side : {0, 1}) {
        copy.leaf[side] = std::exchange(rest_[members[next]].leaf[side], 0);
        if (open_size(split.child[side]) == 0) continue;
        copy.child[side] = static_cast<int32_t>(first + members.size());
        members.push_back(split.child[side]);
      }
      draft.push_back(copy);
    }
  }

  const std::vector<Split>& splits_;
  TreeBuilder& builder_;
  std::vector<Split> rest_;
  /// Per split: the distinct conditions of the unfinished fragment from there down, if any.
  std::vector<std::vector<Condition>> open_;
  std::vector<Fragment> fragments_;
};

}  // namespace

Partition partition(const ScalarTree& tree, TreeBuilder& builder) {
  // Each fragment repeats the tests on its path, which would be quadratic in a very deep tree.
  constexpr int kMaxLevels = 256;
  if (tree.n_levels > kMaxLevels) return {{}, tree};
  return Partitioner(tree, builder).run();
}

}  // namespace swiftshap
