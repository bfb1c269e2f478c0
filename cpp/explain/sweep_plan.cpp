#include "explain/sweep_plan.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "explain/quadrature.h"

namespace swiftshap {
namespace {

// Enough splits to fill each level with independent work, and few enough to stay in the L1 cache.
constexpr size_t kBatchSplits = 256;
constexpr int kMaxPlayers = 64;
constexpr double kCyclesPerStep = 12;

/// A split's place in a batch, before and after sorting.
struct Entry {
  const Split* split;
  int32_t first_of_tree;  // position of its tree's root, before sorting
  int32_t position;

  [[nodiscard]] bool is_twig() const { return split->child[0] < 0 && split->child[1] < 0; }
  [[nodiscard]] int32_t level() const { return is_twig() ? INT32_MAX : split->depth; }
};

std::vector<Entry> in_level_order(std::span<const ScalarTree* const> trees) {
  std::vector<Entry> entries;
  for (const ScalarTree* tree : trees) {
    const auto first = static_cast<int32_t>(entries.size());
    for (const Split& split : tree->splits) {
      entries.push_back({&split, first, static_cast<int32_t>(entries.size())});
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.level() < b.level(); });
  return entries;
}

/// Calls `value(row, t, weight)` for each lane of each pass, and stores the results as vectors.
template <class Value>
Buffer<double> tabulate(size_t n_rows, const Rule& rule, size_t lanes, Value value) {
  Buffer<double> table(n_rows * rule.size() * lanes);
  double* out = table.data();
  for (size_t row = 0; row < n_rows; ++row) {
    for (const Points& pass : rule) {
      for (size_t q = 0; q < lanes; ++q) *out++ = value(row, pass.t[q], pass.weight[q]);
    }
  }
  return table;
}

}  // namespace

bool SweepPlan::suits(const ScalarForest& forest) {
  return forest.n_players_on_a_path <= kMaxPlayers;
}

SweepPlan::SweepPlan(const ScalarForest& forest, int lanes)
    : lanes_(lanes), n_cells_(forest.cells.size()) {
  std::map<int, std::vector<const ScalarTree*>> trees_by_passes;
  for (const ScalarTree& tree : forest.trees) {
    trees_by_passes[(points_needed(tree.n_players) + lanes - 1) / lanes].push_back(&tree);
  }
  for (const auto& [n_passes, trees] : trees_by_passes) {
    const Rule rule = gauss_legendre(n_passes * lanes, lanes);
    for (auto end = trees.begin(); end != trees.end();) {
      const auto begin = end;
      for (size_t n_splits = 0; end != trees.end() && n_splits < kBatchSplits; ++end) {
        n_splits += (*end)->splits.size();
      }
      add_batch({begin, end}, rule);
    }
  }
}

void SweepPlan::add_batch(std::span<const ScalarTree* const> trees, const Rule& rule) {
  const std::vector<Entry> entries = in_level_order(trees);
  std::vector<int32_t> slot_at(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    slot_at[entries[i].position] = static_cast<int32_t>(kFirstSlot + i);
  }
  Batch& batch = batches_.emplace_back();
  std::vector<double> reaches{1};  // shared by each player's first split on a path
  int n_inner = 0;
  for (const Entry& entry : entries) {
    const Split& split = *entry.split;
    const int32_t* slots = &slot_at[entry.first_of_tree];
    SweepStep step{
        split.share, split.reach, {split.leaf[0], split.leaf[1]}, split.condition, split.cell,
        0,           0,           {kZeroSlot, kZeroSlot}};
    for (const int side : {0, 1}) {
      if (split.child[side] >= 0) step.child[side] = slots[split.child[side]];
    }
    if (split.above >= 0) {
      step.above = 2 * slots[split.above / 2] + split.above % 2;
      step.lam = static_cast<int32_t>(reaches.size() * rule.size());
      reaches.push_back(split.reach);
    }
    if (split.parent < 0) batch.root_slots.push_back(slots[0]);
    if (!entry.is_twig()) ++n_inner;
    batch.steps.push_back(step);
  }
  batch.lams = tabulate(reaches.size(), rule, lanes_,
                        [&](size_t i, double t, double) { return t / (reaches[i] * (1 - t) + t); });
  batch.root_weights =
      tabulate(1, rule, lanes_, [](size_t, double t, double weight) { return weight / (t * t); });
  batch.view = {.steps = batch.steps.data(),
                .n_steps = static_cast<int>(entries.size()),
                .n_inner = n_inner,
                .root_slots = batch.root_slots.data(),
                .n_roots = static_cast<int>(trees.size()),
                .n_passes = static_cast<int>(rule.size()),
                .lams = batch.lams.data(),
                .root_weights = batch.root_weights.data()};
  n_slots_ = std::max(n_slots_, kFirstSlot + entries.size());
}

template <class T>
void SweepPlan::add(const Kernels<T>& kernels, const Block<T>& block, Worker& worker) const {
  const Buffer<double> numbers((n_cells_ + n_slots_) * lanes_ + n_slots_);
  const Buffer<uint8_t> took(2 * n_slots_);
  double* sums = numbers.data();
  double* slots = sums + n_cells_ * lanes_;
  const SweepScratch scratch{slots, slots + n_slots_ * lanes_, took.data(), sums};
  for (size_t row = 0; row < block.n_rows; ++row) {
    std::fill_n(sums, n_cells_ * lanes_, 0.0);
    for (const Batch& batch : batches_) {
      kernels.sweep(batch.view, block.codes + row, block.pitch, scratch);
      worker.checkpoint(kCyclesPerStep * batch.view.n_steps);
    }
    for (size_t cell = 0; cell < n_cells_; ++cell) {
      const double* lanes = sums + cell * lanes_;
      block.sums[cell * block.pitch + row] += static_cast<T>(std::reduce(lanes, lanes + lanes_));
    }
  }
}

template void SweepPlan::add(const Kernels<float>&, const Block<float>&, Worker&) const;
template void SweepPlan::add(const Kernels<double>&, const Block<double>&, Worker&) const;

}  // namespace swiftshap
