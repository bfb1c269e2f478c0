#include "explain/walker.h"

#include <algorithm>

namespace swiftshap {
namespace {

// Deeper trees carry one vector of rows at a time, which bounds the stack by the tree's own size.
constexpr int kMaxLevelsAtFullWidth = 1024;

}  // namespace

double walk_cycles(const ScalarTree& tree, bool with_pairs) {
  const double per_point = with_pairs ? 0.6 + 0.07 * tree.n_players : 0.35;
  return static_cast<double>(tree.splits.size()) *
         (0.6 + per_point * points_needed(tree.n_players));
}

template <class T>
void Walker<T>::add(const ScalarTree& tree, const Rule& rule, const Block<T>& block,
                    const TreePartners* partners) {
  const size_t n_splits = tree.splits.size();
  if (n_splits == 0) return;
  const int width = tree.n_levels > kMaxLevelsAtFullWidth
                        ? kernels_.lanes
                        : static_cast<int>(std::min<size_t>(block.pitch, kTileRows));
  Walk<T> walk{
      .splits = tree.splits.data(),
      .n_splits = static_cast<int>(n_splits),
      .points = {},
      .partner_starts = partners != nullptr ? partners->starts.data() : nullptr,
      .partners = partners != nullptr ? partners->partners.data() : nullptr,
      .width = width,
      .constants = constants_.reserve(n_splits * 4 * kMaxPoints),
      .took = took_.reserve(n_splits * 2),
      .stack = stack_.reserve(static_cast<size_t>(tree.n_levels + 1) * 2 * kMaxPoints * width),
  };
  const double cycles_per_tile =
      walk_cycles(tree, partners != nullptr) * kTileRows / static_cast<double>(rule.size());
  for (const Points& points : rule) {
    walk.points = points;
    kernels_.prepare_walk(walk);
    for (size_t row = 0; row < block.n_rows; row += kTileRows) {
      kernels_.walk(walk, block.slice(row, kTileRows));
      worker_.checkpoint(cycles_per_tile);
    }
  }
}

template class Walker<float>;
template class Walker<double>;

}  // namespace swiftshap
