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
  size_t tree;

  [[nodiscard]] bool is_twig() const { return split->child[0] < 0 && split->child[1] < 0; }
  [[nodiscard]] int32_t level() const { return is_twig() ? INT32_MAX : split->depth; }
};

std::vector<Entry> in_level_order(const ScalarForest& forest, std::span<const size_t> trees) {
  std::vector<Entry> entries;
  for (const size_t tree : trees) {
    const auto first = static_cast<int32_t>(entries.size());
    for (const Split& split : forest.trees[tree].splits) {
      entries.push_back({&split, first, static_cast<int32_t>(entries.size()), tree});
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

SweepPlan::SweepPlan(const ScalarForest& forest, int lanes, const Pairs* pairs)
    : lanes_(lanes), n_sums_(forest.cells.size() + (pairs != nullptr ? pairs->cells().size() : 0)) {
  std::map<int, std::vector<size_t>> trees_by_passes;
  for (size_t i = 0; i < forest.trees.size(); ++i) {
    trees_by_passes[(points_needed(forest.trees[i].n_players) + lanes - 1) / lanes].push_back(i);
  }
  for (const auto& [n_passes, trees] : trees_by_passes) {
    const Rule rule = gauss_legendre(n_passes * lanes, lanes);
    for (auto end = trees.begin(); end != trees.end();) {
      const auto begin = end;
      for (size_t n_splits = 0; end != trees.end() && n_splits < kBatchSplits; ++end) {
        n_splits += forest.trees[*end].splits.size();
      }
      add_batch(forest, {begin, end}, rule, pairs);
    }
  }
}

void SweepPlan::add_batch(const ScalarForest& forest, std::span<const size_t> trees,
                          const Rule& rule, const Pairs* pairs) {
  const std::vector<Entry> entries = in_level_order(forest, trees);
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
    const auto edge_of = [&](int32_t edge) { return 2 * slots[edge / 2] + edge % 2; };
    SweepStep step{
        split.share, split.reach, {split.leaf[0], split.leaf[1]}, split.condition, split.cell,
        0,           0,           {kZeroSlot, kZeroSlot}};
    for (const int side : {0, 1}) {
      if (split.child[side] >= 0) step.child[side] = slots[split.child[side]];
    }
    if (split.above >= 0) {
      step.above = edge_of(split.above);
      step.lam = static_cast<int32_t>(reaches.size() * rule.size());
      reaches.push_back(split.reach);
    }
    if (split.parent < 0) batch.root_slots.push_back(slots[0]);
    if (!entry.is_twig()) ++n_inner;
    if (pairs != nullptr) {
      for (const Partner& partner :
           pairs->partners(entry.tree).of(entry.position - entry.first_of_tree)) {
        batch.pairs.push_back(
            {static_cast<int32_t>(batch.steps.size()), edge_of(partner.edge), partner.sum});
      }
    }
    batch.steps.push_back(step);
  }
  batch.lams = tabulate(reaches.size(), rule, lanes_,
                        [&](size_t i, double t, double) { return t / (reaches[i] * (1 - t) + t); });
  batch.root_weights =
      tabulate(1, rule, lanes_, [](size_t, double t, double weight) { return weight / (t * t); });
  batch.points = tabulate(1, rule, lanes_, [](size_t, double t, double) { return t; });
  batch.view = {.steps = batch.steps.data(),
                .n_steps = static_cast<int>(entries.size()),
                .n_inner = n_inner,
                .root_slots = batch.root_slots.data(),
                .n_roots = static_cast<int>(trees.size()),
                .n_passes = static_cast<int>(rule.size()),
                .lams = batch.lams.data(),
                .root_weights = batch.root_weights.data(),
                .points = batch.points.data(),
                .pairs = batch.pairs.data(),
                .n_pairs = batch.pairs.size()};
  n_slots_ = std::max(n_slots_, kFirstSlot + entries.size());
}

template <class T>
void SweepPlan::add(const Kernels<T>& kernels, const Block<T>& block, Worker& worker) const {
  const size_t per_slot = n_slots_ * lanes_;
  const Buffer<double> numbers(n_sums_ * lanes_ + 4 * per_slot + n_slots_);
  const Buffer<uint8_t> took(2 * n_slots_);
  double* sums = numbers.data();
  double* slots = sums + n_sums_ * lanes_;
  const SweepScratch scratch{.slots = slots,
                             .deviation = slots + 4 * per_slot,
                             .took = took.data(),
                             .sums = sums,
                             .terms = slots + per_slot,
                             .slopes = slots + 2 * per_slot};
  for (size_t row = 0; row < block.n_rows; ++row) {
    std::fill_n(sums, n_sums_ * lanes_, 0.0);
    for (const Batch& batch : batches_) {
      kernels.sweep(batch.view, block.codes + row, block.pitch, scratch);
      worker.checkpoint(kCyclesPerStep *
                        static_cast<double>(batch.steps.size() + batch.pairs.size()));
    }
    for (size_t sum = 0; sum < n_sums_; ++sum) {
      const double* lanes = sums + sum * lanes_;
      block.sums[sum * block.pitch + row] += static_cast<T>(std::reduce(lanes, lanes + lanes_));
    }
  }
}

template void SweepPlan::add(const Kernels<float>&, const Block<float>&, Worker&) const;
template void SweepPlan::add(const Kernels<double>&, const Block<double>&, Worker&) const;

}  // namespace swiftshap
