// Cuts a tree into pieces small enough to tabulate.
//
// Values are linear in the leaves, so a tree's values are the sum of those of any partition of its
// leaves. A row affects a few neighbouring leaves only through a handful of yes-or-no answers:
// whether it stays on the path for each player above them, and its side at the splits among them.
#pragma once

#include <cstdint>
#include <vector>

#include "explain/scalar_forest.h"
#include "kernels/kernels.h"

namespace swiftshap {

/// Some leaves of a tree, whose values depend on a row only through a one-byte key.
struct Fragment {
  /// These make the key.
  std::vector<KeyTest> tests;
  int n_bits = 0;
  /// The low bits, one per player above the fragment: set for rows that leave its path there.
  int n_path_bits = 0;
  /// The players involved; no more than there are bits.
  std::vector<int32_t> cells;
  /// An equivalent tree. It reads the key as column 0, and its cells are positions in `cells`.
  ScalarTree tree;

  [[nodiscard]] int n_lines() const { return 1 << n_bits; }
};

struct Partition {
  std::vector<Fragment> fragments;
  /// The leaves whose paths have too many players.
  ScalarTree rest;
};

/// Makes as few fragments as it can, greedily from the leaves up.
Partition partition(const ScalarTree& tree, TreeBuilder& builder);

}  // namespace swiftshap
