// The forest as the explaining kernels see it: one tree per output, in terms of players.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "forest/forest.h"
#include "kernels/kernels.h"

namespace swiftshap {

/// The most distinct players on one path. Finding its quadrature rule takes about a second.
constexpr int kMaxPathPlayers = 10000;

/// A tree with one number per leaf. It has no splits if it affects no player.
struct ScalarTree {
  std::vector<Split> splits;
  int n_players = 0;  // the most distinct ones on a path
  int n_levels = 0;   // of splits
};

inline double share_of(const Split& split, int side) {
  return side == 0 ? split.share : 1 - split.share;
}

/// The left child's share of two siblings' weight.
inline double left_share(double left, double right) {
  return left + right > 0 ? left / (left + right) : 0.5;
}

class TreeBuilder {
 public:
  /// Completes a draft, in which each split has its share, leaves, condition, cell and children,
  /// and comes before its children. Subtrees whose leaves are all zero are dropped.
  ScalarTree build(std::span<const Split> draft);

 private:
  void link(Split& split, std::vector<Split>& splits);

  std::vector<int32_t> nearest_edge_;  // per cell; all -1 between builds
};

/// One player's contribution to one output.
struct Cell {
  int32_t player;
  int32_t output;
};

struct ScalarForest {
  /// @param player_of_feature  Empty if each feature is its own player.
  /// @param covers             One per node of `forest`.
  /// @throws std::invalid_argument if a path has more than kMaxPathPlayers.
  ScalarForest(const Forest& forest, std::span<const int32_t> player_of_feature,
               std::span<const double> covers);

  std::vector<ScalarTree> trees;
  /// Only those that some split can affect; Split::cell indexes this.
  std::vector<Cell> cells;
  size_t n_splits = 0;
  int n_players_on_a_path = 0;
  /// Per output: the mean prediction under the covers, and a bound on any prediction's size.
  std::vector<double> expected, magnitude;
};

}  // namespace swiftshap
