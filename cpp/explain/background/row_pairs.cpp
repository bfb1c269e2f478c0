#include "explain/background/row_pairs.h"

#include <utility>

namespace swiftshap {
namespace {

int side_of(const Split& split, const Codes& row) {
  return goes_right(split.condition, row.codes[split.condition.column * row.pitch]) ? 1 : 0;
}

}  // namespace

RowPairs::RowPairs(const Background& background, size_t n_cells, Index index, const Pairs* pairs,
                   Worker& worker)
    : background_(background),
      index_(index),
      pairs_(pairs),
      worker_(worker),
      sums_(n_cells + (pairs != nullptr ? pairs->cells().size() : 0)),
      owners_(n_cells, kNobody) {}

template <class T>
void RowPairs::add(const ScalarTree& tree, const Block<T>& block) {
  const Codes others = background_.rows();
  const double* weights = background_.weights(0);
  for (size_t row = 0; row < block.n_rows; ++row) {
    for (size_t i = 0; i < others.n_rows; ++i) {
      descend(tree, block.part(row, 1), others.part(i, 1), weights != nullptr ? weights[i] : 1);
    }
    for (size_t i = 0; i < sums_.size(); ++i) {
      block.sums[i * block.pitch + row] +=
          static_cast<T>(std::exchange(sums_[i], 0) / background_.total_weight());
    }
  }
}

void RowPairs::descend(const ScalarTree& tree, const Codes& row, const Codes& other,
                       double weight) {
  constexpr double kCyclesPerSplit = 10;
  for (int32_t i = 0; true;) {
    worker_.checkpoint(kCyclesPerSplit);
    const Split& split = tree.splits[i];
    const int own_side = side_of(split, row);
    const int other_side = side_of(split, other);
    if (own_side != other_side && owners_[split.cell] == kNobody) {
      pending_.push_back({2 * i + other_side, choices_.size()});
      choose(split.cell, kExplained);
    }
    int32_t edge = 2 * i + (owners_[split.cell] == kBackground ? other_side : own_side);
    while ((i = tree.splits[edge / 2].child[edge % 2]) < 0) {
      add_leaf(weight * tree.splits[edge / 2].leaf[edge % 2]);
      if (pending_.empty()) return undo_choices(1);
      edge = pending_.back().edge;
      undo_choices(pending_.back().n_choices);
      pending_.pop_back();
      choose(tree.splits[edge / 2].cell, kBackground);
    }
  }
}

void RowPairs::choose(int32_t cell, Owner owner) {
  Choice next = choices_.back();
  next.cell = cell;
  next.integral /= owner == kExplained
                       ? one_factor_fewer(index_, ++next.n_explained, next.n_background)
                       : one_factor_fewer(index_, ++next.n_background, next.n_explained);
  owners_[cell] = owner;
  choices_.push_back(next);
}

void RowPairs::undo_choices(size_t n_kept) {
  for (; choices_.size() > n_kept; choices_.pop_back()) owners_[choices_.back().cell] = kNobody;
}

void RowPairs::add_leaf(double value) {
  if (value == 0) return;
  // Takes one player's factor out of the product, and leaves its derivative in its place.
  const auto differentiate = [&](Choice path, int32_t cell) {
    path.integral *= owners_[cell] == kExplained
                         ? one_factor_fewer(index_, path.n_explained--, path.n_background)
                         : -one_factor_fewer(index_, path.n_background--, path.n_explained);
    return path;
  };
  for (size_t i = 1; i < choices_.size(); ++i) {
    const Choice once = differentiate(choices_.back(), choices_[i].cell);
    sums_[choices_[i].cell] += value * once.integral;
    for (size_t j = 1; pairs_ != nullptr && j < i; ++j) {
      const int32_t sum = pairs_->sum_of(choices_[i].cell, choices_[j].cell);
      if (sum >= 0) sums_[sum] += value * differentiate(once, choices_[j].cell).integral;
    }
    worker_.checkpoint(pairs_ != nullptr ? 20.0 * static_cast<double>(i) : 10);
  }
}

template void RowPairs::add(const ScalarTree&, const Block<float>&);
template void RowPairs::add(const ScalarTree&, const Block<double>&);

}  // namespace swiftshap
