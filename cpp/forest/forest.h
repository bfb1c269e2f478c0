// The validated forest. Nothing downstream of its constructor checks an index.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "forest/condition.h"
#include "forest/router.h"

namespace swiftshap {

/// A loader's arrays, untrusted. python/swiftshap/_forest.py describes each field.
struct ForestArrays {
  std::span<const int32_t> left, right, feature;
  std::span<const double> threshold;
  std::span<const uint8_t> flags;
  std::span<const double> cover, value;
  size_t leaf_width = 1;
  std::span<const int64_t> category_starts;
  std::span<const int32_t> categories;
  std::span<const int64_t> tree_starts;
  std::span<const int32_t> tree_output;
  std::span<const double> intercept;
  double leaf_scale = 1;
  int n_features = 0;
  InputRules input;
};

/// Nodes `root` to `end - 1`, in preorder.
struct Tree {
  int32_t root, end;
  int32_t first_output;
};

class Forest {
 public:
  /// Copies the nodes that the roots reach.
  /// @throws std::invalid_argument naming the first fault: a wrong length, an index out of range,
  ///         a node reached twice, or a threshold, cover or leaf that is not a usable number.
  explicit Forest(const ForestArrays& arrays);

  [[nodiscard]] int n_features() const { return n_features_; }
  [[nodiscard]] int n_outputs() const { return static_cast<int>(intercept_.size()); }
  [[nodiscard]] int leaf_width() const { return leaf_width_; }
  [[nodiscard]] const std::vector<double>& intercept() const { return intercept_; }
  [[nodiscard]] const std::vector<Tree>& trees() const { return trees_; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<double>& covers() const { return covers_; }
  [[nodiscard]] const Router& router() const { return router_; }
  [[nodiscard]] bool is_leaf(int32_t node) const { return nodes_[node].child[0] == node; }
  [[nodiscard]] int32_t feature(int32_t node) const { return features_[node]; }
  [[nodiscard]] const double* leaf_values(int32_t node) const {
    return &values_[static_cast<size_t>(node) * leaf_width_];
  }

  /// Calls `visit(row, tree, leaf)` for `count` rows laid out as Router::encode leaves them.
  /// Each row sees the trees in order.
  template <class Visit>
  void for_each_leaf(const uint8_t* codes, size_t pitch, int count, Visit visit) const;

  /// Writes the raw output of `count` encoded rows to `out`, shape (count, n_outputs).
  void predict(const uint8_t* codes, size_t pitch, int count, double* out) const;

 private:
  void copy_tree(const ForestArrays& arrays, size_t tree, std::vector<SplitRule>& rules);

  int n_features_;
  int leaf_width_;
  std::vector<double> intercept_;
  std::vector<Tree> trees_;
  std::vector<Node> nodes_;
  std::vector<int32_t> features_;
  std::vector<double> covers_;
  std::vector<double> values_;
  Router router_;
};

template <class Visit>
void Forest::for_each_leaf(const uint8_t* codes, size_t pitch, int count, Visit visit) const {
  // Several trees are descended in step, so that their loads overlap.
  constexpr size_t kTogether = 8;
  const Node* nodes = nodes_.data();
  for (size_t first = 0; first < trees_.size(); first += kTogether) {
    const size_t n_trees = std::min(kTogether, trees_.size() - first);
    for (int row = 0; row < count; ++row) {
      std::array<int32_t, kTogether> at{};
      for (size_t i = 0; i < kTogether; ++i) at[i] = trees_[first + std::min(i, n_trees - 1)].root;
      for (int32_t moved = 1; moved != 0;) {
        moved = 0;
        for (int32_t& index : at) {
          const Node& node = nodes[index];
          const uint8_t code = codes[node.condition.column * pitch + row];
          const int32_t next = node.child[goes_right(node.condition, code) ? 1 : 0];
          moved |= next ^ index;
          index = next;
        }
      }
      for (size_t i = 0; i < n_trees; ++i) visit(row, trees_[first + i], at[i]);
    }
  }
}

}  // namespace swiftshap
