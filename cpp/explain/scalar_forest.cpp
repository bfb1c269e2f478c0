#include "explain/scalar_forest.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

namespace swiftshap {
namespace {

/// Whether each split has a leaf other than zero below it.
std::vector<uint8_t> find_live(std::span<const Split> draft) {
  std::vector<uint8_t> live(draft.size());
  for (size_t i = draft.size(); i-- > 0;) {
    for (const int side : {0, 1}) {
      const int32_t child = draft[i].child[side];
      if (child < 0 ? draft[i].leaf[side] != 0 : live[child] != 0) live[i] = 1;
    }
  }
  return live;
}

void mark_kinds(std::vector<Split>& splits) {
  for (Split& split : splits) {
    split.kind[0] = split.kind[1] = ChildKind::kLeaf;
    if (split.parent < 0) continue;
    const bool is_twig = split.child[0] < 0 && split.child[1] < 0;
    splits[split.parent / 2].kind[split.parent % 2] =
        is_twig ? ChildKind::kTwig : ChildKind::kSubtree;
  }
}

/// Numbers each (player, output) in order of first use.
class CellNumbers {
 public:
  explicit CellNumbers(std::vector<Cell>& cells) : cells_(cells) {}

  int32_t of(Cell cell) {
    const auto key = static_cast<uint64_t>(cell.output) << 32 | static_cast<uint64_t>(cell.player);
    const auto [entry, is_new] = numbers_.try_emplace(key, static_cast<int32_t>(cells_.size()));
    if (is_new) cells_.push_back(cell);
    return entry->second;
  }

 private:
  std::vector<Cell>& cells_;
  std::unordered_map<uint64_t, int32_t> numbers_;
};

}  // namespace

ScalarTree TreeBuilder::build(std::span<const Split> draft) {
  const std::vector<uint8_t> live = find_live(draft);
  ScalarTree tree;
  if (draft.empty() || live[0] == 0) return tree;
  std::vector<Split>& splits = tree.splits;
  splits.reserve(std::count(live.begin(), live.end(), 1));
  const auto leave_until = [&](int32_t ancestor) {
    for (auto i = static_cast<int32_t>(splits.size()) - 1; i != ancestor;
         i = splits[i].parent >> 1) {
      nearest_edge_[splits[i].cell] = splits[i].above;
    }
  };

  std::vector<std::pair<int32_t, int32_t>> pending{{0, -1}};  // draft split, edge leading to it
  while (!pending.empty()) {
    Split split = draft[pending.back().first];
    split.parent = pending.back().second;
    pending.pop_back();
    leave_until(split.parent >> 1);
    link(split, splits);
    for (const int side : {1, 0}) {
      const int32_t child = std::exchange(split.child[side], -1);
      if (child < 0) continue;
      split.leaf[side] = 0;
      if (live[child] != 0) pending.emplace_back(child, 2 * splits.size() + side);
    }
    splits.push_back(split);
    tree.n_players = std::max(tree.n_players, split.n_players);
    tree.n_levels = std::max(tree.n_levels, split.depth + 1);
  }
  leave_until(-1);
  mark_kinds(splits);
  return tree;
}

/// Fills in what a split owes to its place below `splits`, which it is about to join.
void TreeBuilder::link(Split& split, std::vector<Split>& splits) {
  if (std::cmp_less_equal(nearest_edge_.size(), split.cell))
    nearest_edge_.resize(split.cell + 1, -1);
  split.depth = split.n_players = 0;
  if (split.parent >= 0) {
    Split& parent = splits[split.parent / 2];
    parent.child[split.parent % 2] = static_cast<int32_t>(splits.size());
    nearest_edge_[parent.cell] = split.parent;
    split.depth = parent.depth + 1;
    split.n_players = parent.n_players;
  }
  split.above = nearest_edge_[split.cell];
  if (split.above < 0) {
    split.reach = 1;
    split.slot = split.n_players++;
  } else {
    const Split& above = splits[split.above / 2];
    split.reach = above.reach * share_of(above, split.above % 2);
    split.slot = above.slot;
  }
}

ScalarForest::ScalarForest(const Forest& forest, std::span<const int32_t> player_of_feature,
                           std::span<const double> covers)
    : expected(forest.intercept()) {
  for (const double intercept : expected) magnitude.push_back(std::abs(intercept));
  CellNumbers cell_numbers(cells);
  TreeBuilder builder;
  std::vector<Split> draft;
  struct Summary {
    int32_t split;  // -1 for a leaf
    double mean;
  };
  std::vector<Summary> below;  // finished subtrees whose parent is still to come
  for (const Tree& tree : forest.trees()) {
    for (int entry = 0; entry < forest.leaf_width(); ++entry) {
      const int32_t output = tree.first_output + entry;
      int32_t position = (tree.end - tree.root) / 2;
      draft.resize(position);
      below.clear();
      double largest = 0;
      for (int32_t i = tree.end - 1; i >= tree.root; --i) {  // children first, right before left
        if (forest.is_leaf(i)) {
          below.push_back({-1, forest.leaf_values(i)[entry]});
          largest = std::max(largest, std::abs(below.back().mean));
          continue;
        }
        const Node& node = forest.nodes()[i];
        const int32_t feature = forest.feature(i);
        Split& split = draft[--position];
        split.condition = node.condition;
        split.share = left_share(covers[node.child[0]], covers[node.child[1]]);
        split.cell = cell_numbers.of(
            {player_of_feature.empty() ? feature : player_of_feature[feature], output});
        double mean = 0;
        for (const int side : {0, 1}) {
          split.child[side] = below.back().split;
          split.leaf[side] = below.back().mean;
          mean += share_of(split, side) * below.back().mean;
          below.pop_back();
        }
        below.push_back({position, mean});
      }
      expected[output] += below.back().mean;
      magnitude[output] += largest;
      ScalarTree built = builder.build(draft);
      n_players_on_a_path = std::max(n_players_on_a_path, built.n_players);
      n_splits += built.splits.size();
      if (!built.splits.empty()) trees.push_back(std::move(built));
    }
  }
  if (n_players_on_a_path > kMaxPathPlayers) {
    throw std::invalid_argument(
        "One path of the model splits on " + std::to_string(n_players_on_a_path) +
        " different features, which is past the limit of " + std::to_string(kMaxPathPlayers) + ".");
  }
}

}  // namespace swiftshap
