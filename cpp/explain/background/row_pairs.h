// Values against a background, one pair of rows at a time: for paths too long to have patterns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "explain/background/background.h"
#include "explain/pairs.h"
#include "explain/quadrature.h"
#include "explain/scalar_forest.h"

namespace swiftshap {

/// Descends a tree with an explained row and a background row, following both where they part.
class RowPairs {
 public:
  /// @param pairs  The interactions to sum, or null.
  RowPairs(const Background& background, size_t n_cells, Index index, const Pairs* pairs,
           Worker& worker);

  template <class T>
  void add(const ScalarTree& tree, const Block<T>& block);

 private:
  /// Which row a player follows on the current path.
  enum Owner : int8_t { kBackground = -1, kNobody = 0, kExplained = 1 };

  /// A player at which the rows parted, and the state of the path after it.
  struct Choice {
    int32_t cell;
    int n_explained, n_background;
    double integral;
  };

  /// The background row's side of a parting, still to be visited.
  struct Pending {
    int32_t edge;
    size_t n_choices;
  };

  void descend(const ScalarTree& tree, const Codes& row, const Codes& other, double weight);
  void choose(int32_t cell, Owner owner);
  void undo_choices(size_t n_kept);
  void add_leaf(double value);

  const Background& background_;
  Index index_;
  const Pairs* pairs_;
  Worker& worker_;
  std::vector<double> sums_;
  std::vector<Owner> owners_;  // per cell
  std::vector<Choice> choices_{{-1, 0, 0, 1}};
  std::vector<Pending> pending_;
};

}  // namespace swiftshap
