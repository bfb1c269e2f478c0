#include "explain/background/passing_tables.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "explain/background/leaf_solver.h"
#include "explain/background/row_pairs.h"

namespace swiftshap {
namespace {

// Long blocks spread the cost of building a table over many rows.
constexpr size_t kBlockRows = LineFinder::kMaxRows / 2;
constexpr size_t kMaxParts = 16;
constexpr size_t kMaxHistogramBytes = size_t{80} << 20;
// Each table repeats the tests on its path, which would be quadratic in a deeper tree.
constexpr int kMaxLevels = 1024;
constexpr double kCyclesToCountRow = 2;
constexpr double kCyclesToBuild = 2000;

}  // namespace

/// One thread's memory.
template <class T>
class PassingTables<T>::Scratch {
 public:
  Scratch(const BackgroundContext<T>& context, Index index, const Pairs* pairs, Worker& worker)
      : kernels_(context.kernels),
        pairs_(pairs),
        worker_(worker),
        n_background_rows_(context.background.rows().n_rows),
        finder_(kernels_.keys),
        counter_(context.background, kernels_.keys),
        solver_(kernels_, context.quadrature, index, context.background.total_weight(), worker) {}

  /// @param known  The background's histogram, or null if it has to be counted.
  void add(const Site& site, const Histogram* known, const Block<T>& block) {
    group_.assign(*site.tree, site.split);
    const std::span<const Pattern> keys = finder_.find(group_, block);
    if (pairs_ != nullptr) list_pairs();
    const size_t first_pair = padded(group_.cells.size());
    const size_t line_size = first_pair + padded(slot_pairs_.size());
    T* lines = lines_.reserve(keys.size() * line_size);
    solver_.fill(group_, known != nullptr ? *known : counter_.count(group_), keys, slot_pairs_,
                 lines);
    const auto apply = [&](const T* first, const std::vector<int32_t>& sums) {
      kernels_.add_lines({first, sums.data(), static_cast<int>(sums.size())}, line_size,
                         finder_.line_of_row(), block);
    };
    apply(lines, group_.cells);
    if (!pair_sums_.empty()) apply(lines + first_pair, pair_sums_);
    worker_.checkpoint(static_cast<double>(block.n_rows * line_size + n_background_rows_));
  }

 private:
  void list_pairs() {
    slot_pairs_.clear();
    pair_sums_.clear();
    for (size_t second = 0; second < group_.cells.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const int32_t sum = pairs_->sum_of(group_.cells[first], group_.cells[second]);
        if (sum < 0) continue;
        slot_pairs_.push_back({static_cast<uint8_t>(first), static_cast<uint8_t>(second)});
        pair_sums_.push_back(sum);
      }
    }
  }

  const Kernels<T>& kernels_;
  const Pairs* pairs_;
  Worker& worker_;
  size_t n_background_rows_;
  LineFinder finder_;
  KeyCounter counter_;
  LeafSolver<T> solver_;
  LeafGroup group_;
  Buffer<T> lines_;
  std::vector<SlotPair> slot_pairs_;
  std::vector<int32_t> pair_sums_;
};

template <class T>
PassingTables<T>::PassingTables(const BackgroundContext<T>& context,
                                std::span<const ScalarTree* const> trees)
    : context_(context) {
  for (const ScalarTree* tree : trees) {
    if (tree->n_players > kMaxPatternPlayers || tree->n_levels > kMaxLevels) {
      long_trees_.push_back(tree);
      continue;
    }
    for (int32_t i = 0; const Split& split : tree->splits) {
      if (split.leaf[0] != 0 || split.leaf[1] != 0) sites_.push_back({tree, i});
      ++i;
    }
  }
}

template <class T>
Job<T> PassingTables<T>::job(size_t n_rows, Index index, const Pairs* pairs,
                             const Control& control) const {
  // Histograms are kept once they are needed a second time. They are the same either way.
  const bool is_repeated = has_run_.exchange(true) || n_rows > kBlockRows;
  const Histogram* known =
      is_repeated ? histograms_.get([&] { return count_background(control); }).data() : nullptr;
  const size_t n_cells = context_.forest.cells.size();
  const auto n_background = static_cast<double>(context_.background.rows().n_rows);
  const double per_site =
      3 * kLineWidth / 2.0 +
      (kCyclesToBuild + kCyclesToCountRow * n_background) / static_cast<double>(n_rows);
  // Each part costs a pass over the block's sums.
  const size_t n_parts =
      std::clamp<size_t>(sites_.size() / (n_cells + 1) + long_trees_.size(), 1, kMaxParts);
  Job<T> job{.cycles_per_row = per_site * static_cast<double>(sites_.size()) +
                               1000 * n_background * static_cast<double>(long_trees_.size()),
             .lanes = context_.kernels.lanes,
             .max_block_rows = n_parts > 1 ? kBlockRows : kMaxLookupRows,
             .n_parts = static_cast<int>(n_parts),
             .needs_fixed_blocks = !sites_.empty()};
  job.start = [=, this](Worker& worker) {
    return [=, this, &worker, scratch = std::make_shared<Scratch>(context_, index, pairs, worker)](
               const Block<T>& block, int part) {
      // Interleaved, because later trees differ from earlier ones; in runs, to share the cache.
      constexpr size_t kRun = 16;
      for (size_t first = part * kRun; first < sites_.size(); first += n_parts * kRun) {
        for (size_t i = first; i < std::min(first + kRun, sites_.size()); ++i) {
          const bool is_known = known != nullptr && !known[i].keys.empty();
          scratch->add(sites_[i], is_known ? &known[i] : nullptr, block);
        }
      }
      for (size_t i = part; i < long_trees_.size(); i += n_parts) {
        RowPairs(context_.background, n_cells, index, pairs, worker).add(*long_trees_[i], block);
      }
    };
  };
  return job;
}

template <class T>
std::vector<Histogram> PassingTables<T>::count_background(const Control& control) const {
  std::vector<Histogram> histograms(sites_.size());
  std::atomic<size_t> bytes = 0;
  const double per_site =
      kCyclesToCountRow * static_cast<double>(context_.background.rows().n_rows);
  const int n_threads = control.threads_for(per_site * static_cast<double>(sites_.size()));
  run_ranges(sites_.size(), 64, n_threads, control, [&](Worker& worker) {
    return [&, counter = KeyCounter(context_.background, context_.kernels.keys),
            group = LeafGroup()](size_t i) mutable {
      if (bytes > kMaxHistogramBytes) return;
      group.assign(*sites_[i].tree, sites_[i].split);
      histograms[i] = counter.count(group);
      bytes += histograms[i].keys.size() * (sizeof(Pattern) + sizeof(double));
      worker.checkpoint(per_site);
    };
  });
  return histograms;
}

template class PassingTables<float>;
template class PassingTables<double>;

}  // namespace swiftshap
