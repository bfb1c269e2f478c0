#include "explain/background/background.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "explain/blocks.h"

namespace swiftshap {
namespace {

constexpr size_t kRowsPerTask = 1024;

}  // namespace

Background::Background(std::shared_ptr<const Forest> forest, size_t n_rows,
                       std::span<const double> weights)
    : forest_(std::move(forest)),
      n_rows_(n_rows),
      pitch_(pitch_for(n_rows)),
      weights_(weights.begin(), weights.end()),
      total_weight_(weights.empty() ? static_cast<double>(n_rows)
                                    : std::reduce(weights.begin(), weights.end())) {
  const bool fit = weights.empty() || weights.size() == n_rows;
  const bool has_negative =
      std::any_of(weights.begin(), weights.end(), [](double w) { return w < 0; });
  if (n_rows > INT32_MAX || !fit || has_negative || !std::isnormal(total_weight_)) {
    throw std::invalid_argument("a background needs 1 to 2^31 - 1 rows, and a positive weight");
  }
  codes_ = Buffer<uint8_t>(forest_->router().n_columns() * pitch_ + kCountedRows, 0);
}

void Background::append(const Rows& rows, const Control& control) {
  if (rows.n_rows > n_rows_ - n_appended_) throw std::invalid_argument("the background is full");
  constexpr double kCyclesPerColumn = 20;
  const Router& router = forest_->router();
  const double cycles = kCyclesPerColumn * static_cast<double>(rows.n_rows * router.n_columns());
  const size_t n_tasks = (rows.n_rows + kRowsPerTask - 1) / kRowsPerTask;
  run_ranges(n_tasks, 1, control.threads_for(cycles), control, [&](Worker&) {
    return [&](size_t task) {
      const size_t first = task * kRowsPerTask;
      router.encode(rows, first, std::min(kRowsPerTask, rows.n_rows - first),
                    codes_.data() + n_appended_ + first, pitch_);
    };
  });
  n_appended_ += rows.n_rows;
}

std::vector<double> Background::covers(Target target, const Control& control) const {
  constexpr double kCyclesPerRow = 10;
  const auto count_leaves = kernels_for<double>(target).count_leaves;
  const std::vector<Tree>& trees = forest_->trees();
  const std::vector<Node>& nodes = forest_->nodes();
  std::vector<double> covers(nodes.size());
  const double cycles = kCyclesPerRow * static_cast<double>(n_rows_ * trees.size());
  run_ranges(trees.size(), 1, control.threads_for(cycles), control, [&](Worker& worker) {
    return [&, stack = Buffer<Visit>()](size_t i) mutable {
      const Tree& tree = trees[i];
      stack.reserve((tree.end - tree.root) / 2 + 1);
      for (size_t first = 0; first < n_rows_; first += kRowsPerTask) {
        count_leaves({nodes.data(), tree.root, weights(first), covers.data(), stack.data()},
                     rows().part(first, kRowsPerTask));
        worker.checkpoint(kCyclesPerRow * kRowsPerTask);
      }
      for (int32_t node = tree.end - 1; node >= tree.root; --node) {
        const auto [left, right] = nodes[node].child;
        if (left != node) covers[node] = covers[left] + covers[right];
      }
    };
  });
  return covers;
}

}  // namespace swiftshap
