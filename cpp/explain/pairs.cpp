#include "explain/pairs.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace swiftshap {
namespace {

constexpr size_t kMaxPartners = size_t{1} << 30;

uint64_t key_of(int32_t cell, int32_t other_cell) {
  const auto [low, high] = std::minmax(cell, other_cell);
  return static_cast<uint64_t>(low) << 32 | static_cast<uint64_t>(high);
}

}  // namespace

Pairs::Pairs(const ScalarForest& forest, const Filter& wanted) : is_complete_(!wanted) {
  size_t n_partners = 0;
  for (const ScalarTree& tree : forest.trees) {
    for (const Split& split : tree.splits) n_partners += split.n_players - 1;
  }
  if (n_partners > kMaxPartners) {
    throw std::invalid_argument("The model has " + std::to_string(n_partners) +
                                " pairs of a split and a feature above it. Interactions are "
                                "limited to " +
                                std::to_string(kMaxPartners) + ".");
  }
  for (const ScalarTree& tree : forest.trees)
    partners_.push_back(find_partners(forest, tree, wanted));
}

TreePartners Pairs::find_partners(const ScalarForest& forest, const ScalarTree& tree,
                                  const Filter& wanted) {
  const std::vector<Split>& splits = tree.splits;
  // Per slot: the nearest edge that leaves a split on that player.
  std::vector<int32_t> path(tree.n_players);
  TreePartners found;
  found.starts.push_back(0);
  for (int32_t i = 0; i < static_cast<int32_t>(splits.size()); ++i) {
    const Split& split = splits[i];
    for (int32_t left = i - 1; left != split.parent >> 1; left = splits[left].parent >> 1) {
      path[splits[left].slot] = splits[left].above;
    }
    if (split.parent >= 0) path[splits[split.parent / 2].slot] = split.parent;
    for (int slot = 0; slot < split.n_players; ++slot) {
      if (slot == split.slot) continue;
      const int32_t other = splits[path[slot] / 2].cell;
      if (wanted && !wanted(forest.cells[split.cell].player, forest.cells[other].player)) continue;
      const auto next_sum = static_cast<int32_t>(forest.cells.size() + cells_.size());
      const auto [entry, is_new] = sums_.try_emplace(key_of(split.cell, other), next_sum);
      if (is_new) cells_.push_back({split.cell, other});
      found.partners.push_back({path[slot], entry->second});
    }
    found.starts.push_back(static_cast<int32_t>(found.partners.size()));
  }
  return found;
}

int32_t Pairs::sum_of(int32_t cell, int32_t other_cell) const {
  const auto entry = sums_.find(key_of(cell, other_cell));
  return entry == sums_.end() ? -1 : entry->second;
}

}  // namespace swiftshap
