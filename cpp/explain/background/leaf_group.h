#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "explain/fragments.h"
#include "explain/scalar_forest.h"
#include "kernels/kernels.h"

namespace swiftshap {

/// Leaves that share a key and a table. It is refilled for each, so its memory is reused.
struct LeafGroup {
  void assign(const Fragment& fragment);
  /// The leaves directly below one split, which has at most kMaxPatternPlayers.
  void assign(const ScalarTree& tree, int32_t split);

  /// See LeafGame::own_fails.
  [[nodiscard]] const Pattern* own_fails(size_t leaf) const {
    return &all_own_fails[leaf << (n_bits - n_path_bits)];
  }

  std::vector<KeyTest> tests;
  int n_bits = 0;
  int n_path_bits = 0;
  /// One per player, in the order of a pattern's bits.
  std::vector<int32_t> cells;
  /// Those of the leaves, except zeros.
  std::vector<double> values;
  std::vector<Pattern> all_own_fails;
};

}  // namespace swiftshap
