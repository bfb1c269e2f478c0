// The pairs of players whose interactions are summed. Only those that share a path can interact.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "explain/scalar_forest.h"

namespace swiftshap {

/// For each split of one tree, the other players on its path; see Walk::partners.
struct TreePartners {
  std::vector<int32_t> starts;
  std::vector<Partner> partners;

  [[nodiscard]] std::span<const Partner> of(size_t split) const {
    return {partners.data() + starts[split], partners.data() + starts[split + 1]};
  }
};

/// Gives each pair of cells a sum, numbered after the cells' own sums.
class Pairs {
 public:
  using Filter = std::function<bool(int32_t player, int32_t other_player)>;

  /// Keeps the pairs that `wanted` accepts, or all if it is empty. Takes O(splits * depth).
  explicit Pairs(const ScalarForest& forest, const Filter& wanted = {});

  /// Whether it was made without a filter.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

  /// The sum of two cells' interaction, or -1 if they have none.
  [[nodiscard]] int32_t sum_of(int32_t cell, int32_t other_cell) const;

  /// Pair `i` has sum `n_cells + i`.
  [[nodiscard]] const std::vector<std::array<int32_t, 2>>& cells() const { return cells_; }
  [[nodiscard]] const TreePartners& partners(size_t tree) const { return partners_[tree]; }

 private:
  TreePartners find_partners(const ScalarForest& forest, const ScalarTree& tree,
                             const Filter& wanted);

  bool is_complete_;
  std::unordered_map<uint64_t, int32_t> sums_;
  std::vector<std::array<int32_t, 2>> cells_;
  std::vector<TreePartners> partners_;
};

}  // namespace swiftshap
