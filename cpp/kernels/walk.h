// Path-dependent values and interactions, with rows in lanes.
//
// With each player present with probability t, a tree becomes a tree of soft splits. The walk
// carries each node's weight down and its expected value up, at a few quadrature points t, and
// each split adds its part of the derivative to its player's sum. Control flow depends only on
// the tree, and the stack is explicit, so any depth works.
#pragma once

#include "kernels/kernels.h"
#include "kernels/route.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// A split's constants are four runs of kMaxPoints numbers.
constexpr int kLam = 0;                     // how far a row's own side shifts the split
constexpr int kGain = kMaxPoints;           // lam's derivative in t, times t squared
constexpr int kEdgeSlope = 2 * kMaxPoints;  // per side: d log(weight) / dt, for rows that took it
constexpr size_t kConstants = 4 * kMaxPoints;

template <class T>
void prepare_walk(const Walk<T>& walk) {
  constexpr int kStep = kLanes<T> < kMaxPoints ? kLanes<T> : kMaxPoints;
  T points[kMaxPoints];
  for (int q = 0; q < kMaxPoints; ++q) points[q] = static_cast<T>(walk.points.t[q]);
  for (int i = 0; i < walk.n_splits; ++i) {
    const Split& split = walk.splits[i];
    T* constants = walk.constants + i * kConstants;
    const auto reach = static_cast<T>(split.reach);
    for (int q = 0; q < walk.points.count; q += kStep) {
      const auto t = load<T, kStep>(points + q);
      const auto lam = t / (reach * (T{1} - t) + t);
      store(constants + kLam + q, lam);
      store(constants + kGain + q, reach * lam * lam);
      if (walk.partner_starts == nullptr) continue;
      for (int side = 0; side < 2; ++side) {
        const auto below =
            static_cast<T>(split.reach * (side == 0 ? split.share : 1 - split.share));
        store(constants + kEdgeSlope + side * kMaxPoints + q,
              (T{1} - below) / (below * (T{1} - t) + t));
      }
    }
  }
}

/// Sets bit r of `took[edge]` when row r takes that edge and every edge above on the same player.
template <class T>
void route(const Walk<T>& walk, const uint8_t* codes, size_t pitch) {
  uint64_t* took = walk.took;
  for (ptrdiff_t i = 0; i < walk.n_splits; ++i) {
    const Split& split = walk.splits[i];
    const uint64_t right = right_bits(split.condition, codes, pitch);
    const uint64_t arrived = split.above < 0 ? ~uint64_t{0} : took[split.above];
    took[2 * i] = arrived & ~right;
    took[2 * i + 1] = arrived & right;
  }
}

/// Walks one tree with a run of rows, `U` vectors at a time.
///
/// Each level of the stack has a slot for each side. A slot holds the child's weights on the way
/// down, and is overwritten with its expected values on the way up.
template <class T, int U, bool WithPairs>
class TreeWalk {
 public:
  TreeWalk(const Walk<T>& walk, T* sums, size_t pitch, int first_row, int end_row)
      : walk_(walk),
        sums_(sums),
        pitch_(pitch),
        first_row_(first_row),
        end_row_(end_row),
        n_points_(walk.points.count),
        slot_size_(static_cast<size_t>(walk.width) * n_points_) {
    for (int q = 0; q < n_points_; ++q)
      miss_slope_[q] = static_cast<T>(-1 / (1 - walk.points.t[q]));
  }

  void run() const {
    start_at_root();
    for (int i = 0; i >= 0; i = ascend_from(i)) {
      while (has_subtree(i, 0) || has_subtree(i, 1)) {
        descend(i);
        i = walk_.splits[i].child[has_subtree(i, 0) ? 0 : 1];
      }
    }
  }

 private:
  using V = Vec<T>;
  static constexpr int kRows = U * kLanes<T>;

  /// One side of a split: where its expected values come from, by its kind.
  template <ChildKind Kind>
  struct Child;

  /// A split's routing and constants, read once so that stores cannot force a reload.
  struct Fork {
    Fork(const TreeWalk& tree, ptrdiff_t i, double scale)
        : share(static_cast<T>(tree.walk_.splits[i].share)),
          if_left(static_cast<T>(scale * (1 - tree.walk_.splits[i].share))),
          if_right(static_cast<T>(-scale * tree.walk_.splits[i].share)),
          left(tree.walk_.took[2 * i]),
          right(tree.walk_.took[2 * i + 1]),
          constants(tree.walk_.constants + i * kConstants),
          sums(tree.sums_ + tree.walk_.splits[i].cell * tree.pitch_) {}

    /// How each row's side differs from the share; 0 once the row has left the player's path.
    [[nodiscard]] SWIFTSHAP_INLINE V deviation(int row) const {
      return select<T>(left >> row, splat(if_left), select<T>(right >> row, splat(if_right), V{}));
    }

    T share, if_left, if_right;
    uint64_t left, right;
    const T* constants;
    T* sums;
  };

  /// Twigs are handled inside their parent's step, unless they have pairs to add.
  [[nodiscard]] ChildKind kind(int i, int side) const {
    const ChildKind stored = walk_.splits[i].kind[side];
    return WithPairs && stored == ChildKind::kTwig ? ChildKind::kSubtree : stored;
  }

  [[nodiscard]] bool has_subtree(int i, int side) const {
    return kind(i, side) == ChildKind::kSubtree;
  }

  [[nodiscard]] T* slot(int depth, int side) const {
    return walk_.stack + (2 * depth + side) * slot_size_;
  }

  [[nodiscard]] T* slot_of(const Split& split) const { return slot(split.depth, split.parent & 1); }

  void start_at_root() const {
    T* weights = slot_of(walk_.splits[0]);
    for (int row = first_row_; row < end_row_; row += kRows) {
      for (int q = 0; q < n_points_; ++q) {
        const double t = walk_.points.t[q];
        const V weight = splat(static_cast<T>(walk_.points.weight[q] / (t * t)));
        for (int u = 0; u < U; ++u, weights += kLanes<T>) store(weights, weight);
      }
    }
  }

  void descend(int i) const {
    if (!has_subtree(i, 1)) return descend<true, false>(i);
    return has_subtree(i, 0) ? descend<true, true>(i) : descend<false, true>(i);
  }

  template <bool ToLeft, bool ToRight>
  void descend(int i) const {
    const Split& split = walk_.splits[i];
    const Fork fork(*this, i, 1);
    const T* weights = slot_of(split);
    T* left_weights = slot(split.depth + 1, 0);
    T* right_weights = slot(split.depth + 1, 1);
    const int n_points = n_points_;
    size_t at = 0;
    for (int row = first_row_, end = end_row_; row < end; row += kRows) {
      V deviation[U];
      SWIFTSHAP_UNROLL
      for (int u = 0; u < U; ++u) deviation[u] = fork.deviation(row + u * kLanes<T>);
      for (int q = 0; q < n_points; ++q) {
        const T lam = fork.constants[kLam + q];
        SWIFTSHAP_UNROLL
        for (int u = 0; u < U; ++u, at += kLanes<T>) {
          const V weight = load(weights + at);
          const V to_left = weight * (fork.share + lam * deviation[u]);
          if constexpr (ToLeft) store(left_weights + at, to_left);
          if constexpr (ToRight) store(right_weights + at, weight - to_left);
        }
      }
    }
  }

  /// Finishes split `i` and the ancestors that it completes. Returns the next split, or -1.
  [[nodiscard]] int ascend_from(int i) const {
    while (true) {
      switch (kind(i, 0)) {
        case ChildKind::kLeaf:
          ascend<ChildKind::kLeaf>(i);
          break;
        case ChildKind::kTwig:
          if constexpr (!WithPairs) ascend<ChildKind::kTwig>(i);
          break;
        case ChildKind::kSubtree:
          ascend<ChildKind::kSubtree>(i);
      }
      const int edge = walk_.splits[i].parent;
      if (edge < 0) return -1;
      i = edge / 2;
      if (edge % 2 == 0 && has_subtree(i, 1)) return walk_.splits[i].child[1];
    }
  }

  template <ChildKind Left>
  void ascend(int i) const {
    switch (kind(i, 1)) {
      case ChildKind::kLeaf:
        return ascend<Left, ChildKind::kLeaf>(i);
      case ChildKind::kTwig:
        if constexpr (!WithPairs) ascend<Left, ChildKind::kTwig>(i);
        return;
      case ChildKind::kSubtree:
        return ascend<Left, ChildKind::kSubtree>(i);
    }
  }

  template <ChildKind Left, ChildKind Right>
  void ascend(int i) const {
    const Split& split = walk_.splits[i];
    const Fork fork(*this, i, 1);
    Child<Left> left(*this, i, 0);
    Child<Right> right(*this, i, 1);
    T* own = slot_of(split);
    const int n_points = n_points_;
    size_t at = 0;
    for (int row = first_row_, end = end_row_; row < end; row += kRows) {
      V deviation[U];
      V sum[U] = {};
      V terms[WithPairs ? kMaxPoints : 1][U];
      SWIFTSHAP_UNROLL
      for (int u = 0; u < U; ++u) deviation[u] = fork.deviation(row + u * kLanes<T>);
      left.start(row);
      right.start(row);
      for (int q = 0; q < n_points; ++q) {
        const T lam = fork.constants[kLam + q];
        const T gain = fork.constants[kGain + q];
        left.start_point(q);
        right.start_point(q);
        SWIFTSHAP_UNROLL
        for (int u = 0; u < U; ++u, at += kLanes<T>) {
          const V weight = load(own + at);
          const V share = fork.share + lam * deviation[u];
          const V to_left = weight * share;
          const V right_value = right.value(u, at, weight - to_left);
          const V difference = left.value(u, at, to_left) - right_value;
          store(own + at, right_value + share * difference);
          if constexpr (WithPairs) {
            terms[q][u] = gain * deviation[u] * (weight * difference);
            sum[u] += terms[q][u];
          } else {
            sum[u] += gain * (weight * difference);
          }
        }
      }
      SWIFTSHAP_UNROLL
      for (int u = 0; u < U; ++u) {
        add_to(fork.sums + row + u * kLanes<T>, WithPairs ? sum[u] : deviation[u] * sum[u]);
      }
      left.finish(row);
      right.finish(row);
      if constexpr (WithPairs) add_pairs(i, row, terms);
    }
  }

  /// Differentiates a split's terms once more, by each other player on its path.
  SWIFTSHAP_INLINE void add_pairs(int i, int row, const V (*terms)[U]) const {
    const int n_points = n_points_;
    const auto integrate = [&](const T* slopes, V* sums) {
      for (int q = 0; q < n_points; ++q) {
        SWIFTSHAP_UNROLL
        for (int u = 0; u < U; ++u) sums[u] += slopes[q] * terms[q][u];
      }
    };
    V if_missed[U] = {};
    integrate(miss_slope_, if_missed);
    const Partner* end = walk_.partners + walk_.partner_starts[i + 1];
    for (const Partner* partner = walk_.partners + walk_.partner_starts[i]; partner < end;
         ++partner) {
      const int edge = partner->edge;
      V if_taken[U] = {};
      integrate(walk_.constants + edge / 2 * kConstants + kEdgeSlope + edge % 2 * kMaxPoints,
                if_taken);
      const uint64_t took = walk_.took[edge] >> row;
      T* sums = sums_ + partner->sum * pitch_ + row;
      SWIFTSHAP_UNROLL
      for (int u = 0; u < U; ++u) {
        add_to(sums + u * kLanes<T>, select<T>(took >> u * kLanes<T>, if_taken[u], if_missed[u]));
      }
    }
  }

  template <ChildKind Kind>
  struct Child {
    static constexpr bool kIsTwig = Kind == ChildKind::kTwig;

    // Only a twig uses `fork`. Its deviations are scaled by the gap between its leaves.
    SWIFTSHAP_INLINE Child(const TreeWalk& tree, int parent, int side)
        : split(tree.walk_.splits[kIsTwig ? tree.walk_.splits[parent].child[side] : parent]),
          fork(tree, &split - tree.walk_.splits, split.leaf[0] - split.leaf[1]),
          mean(static_cast<T>(kIsTwig
                                  ? split.leaf[1] + split.share * (split.leaf[0] - split.leaf[1])
                                  : split.leaf[side])),
          values(tree.slot(split.depth + 1, side)) {}

    SWIFTSHAP_INLINE void start(int row) {
      SWIFTSHAP_UNROLL
      for (int u = 0; kIsTwig && u < U; ++u) {
        deviation[u] = fork.deviation(row + u * kLanes<T>);
        sum[u] = V{};
      }
    }

    SWIFTSHAP_INLINE void start_point(int q) {
      lam = fork.constants[kLam + q];
      gain = fork.constants[kGain + q];
    }

    SWIFTSHAP_INLINE V value(int u, size_t at, V weight) {
      if constexpr (Kind == ChildKind::kLeaf) return splat(mean);
      if constexpr (Kind == ChildKind::kSubtree) return load(values + at);
      sum[u] += gain * weight;
      return mean + lam * deviation[u];
    }

    SWIFTSHAP_INLINE void finish(int row) {
      SWIFTSHAP_UNROLL
      for (int u = 0; kIsTwig && u < U; ++u) {
        add_to(fork.sums + row + u * kLanes<T>, deviation[u] * sum[u]);
      }
    }

    const Split& split;
    Fork fork;
    T mean;
    const T* values;
    T lam = 0;
    T gain = 0;
    V deviation[U] = {};
    V sum[U] = {};
  };

  const Walk<T>& walk_;
  T* sums_;
  size_t pitch_;
  int first_row_, end_row_;
  int n_points_;
  size_t slot_size_;
  T miss_slope_[kMaxPoints] = {};  // d log(weight) / dt, for rows that left a player's path
};

template <class T, bool WithPairs>
void walk_rows(const Walk<T>& walk, T* sums, size_t pitch, int n_rows) {
  // As many vectors as keep a split and two twigs in registers.
  constexpr int kUnroll = kVectorBytes == 64 ? 4 : 2;
  if (walk.width == kTileRows) {
    return TreeWalk<T, kUnroll, WithPairs>(walk, sums, pitch, 0, n_rows).run();
  }
  for (int row = 0; row < n_rows; row += walk.width) {
    const int end = row + walk.width < n_rows ? row + walk.width : n_rows;
    TreeWalk<T, 1, WithPairs>(walk, sums, pitch, row, end).run();
  }
}

template <class T>
void walk_tile(const Walk<T>& walk, const Block<T>& tile) {
  route(walk, tile.codes, tile.pitch);
  const auto n_rows = static_cast<int>(tile.n_rows);
  if (walk.partner_starts == nullptr)
    return walk_rows<T, false>(walk, tile.sums, tile.pitch, n_rows);
  walk_rows<T, true>(walk, tile.sums, tile.pitch, n_rows);
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
