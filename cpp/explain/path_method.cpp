#include "explain/path_method.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "explain/walker.h"

namespace swiftshap {
namespace {

constexpr size_t kMaxSweptRows = 3, kMaxSweptRowsWithPairs = 2;
// A tree is tabulated if the tables repay their cost within this many rows.
constexpr double kPaybackRows = 8192;

bool tables_pay(const ScalarTree& tree, const Partition& parts) {
  double cycles = walk_cycles(parts.rest);
  for (const Fragment& fragment : parts.fragments) {
    const double to_build = walk_cycles(fragment.tree) + 20;
    constexpr double kToFetch = 4;
    cycles +=
        kLookupCycles + fragment.n_lines() * (to_build / kPaybackRows + kToFetch / kMaxLookupRows);
  }
  return cycles < walk_cycles(tree);
}

/// Fills a fragment's table by walking its tree with every key as a row.
template <class T>
class KeyWalker {
 public:
  KeyWalker(const Kernels<T>& kernels, Worker& worker) : walker_(kernels, worker) {
    std::iota(keys_.begin(), keys_.end(), 0);
  }

  void fill(const Fragment& fragment, const Rule& rule, T* lines) {
    const size_t n_lines = fragment.n_lines();
    const size_t pitch = std::max<size_t>(n_lines, kTileRows);
    std::fill_n(sums_.begin(), pitch * kLineWidth, T{0});
    walker_.add(fragment.tree, rule, {{keys_.data(), pitch, n_lines}, sums_.data()});
    for (size_t key = 0; key < n_lines; ++key) {
      for (size_t i = 0; i < kLineWidth; ++i) *lines++ = sums_[i * pitch + key];
    }
  }

 private:
  Walker<T> walker_;
  std::array<uint8_t, 1 << kKeyBits> keys_{};
  alignas(kCacheLine) std::array<T, kLineWidth << kKeyBits> sums_{};
};

}  // namespace

template <class T>
PathMethod<T>::PathMethod(const ScalarForest& forest, const Kernels<T>& kernels)
    : forest_(forest), kernels_(kernels), quadrature_(forest.n_players_on_a_path) {}

template <class T>
Job<T> PathMethod<T>::job(size_t n_rows, Index index, const Pairs* pairs,
                          const Control& control) const {
  if (pairs == nullptr && tables_suit(forest_, n_rows)) return lookup_job(index, control);
  const size_t most_swept = pairs == nullptr ? kMaxSweptRows : kMaxSweptRowsWithPairs;
  const bool is_few = n_rows <= std::min<size_t>(most_swept, kernels_.lanes / 2);
  const bool has_plan = index == Index::kShapley && (pairs == nullptr || pairs->is_complete());
  return is_few && has_plan && SweepPlan::suits(forest_) ? sweep_job(pairs)
                                                         : walk_job(index, pairs);
}

template <class T>
Job<T> PathMethod<T>::sweep_job(const Pairs* pairs) const {
  const SweepPlan& plan = sweeps_[pairs != nullptr ? 1 : 0].get(
      [&] { return SweepPlan(forest_, kernels_.double_lanes, pairs); });
  return {.start = [this, &plan](Worker& worker) {
    return
        [this, &plan, &worker](const Block<T>& block, int) { plan.add(kernels_, block, worker); };
  }};
}

template <class T>
Job<T> PathMethod<T>::walk_job(Index index, const Pairs* pairs) const {
  Job<T> job{.lanes = kernels_.lanes};
  for (const ScalarTree& tree : forest_.trees) {
    job.cycles_per_row += walk_cycles(tree, pairs != nullptr);
  }
  job.start = [this, index, pairs](Worker& worker) {
    return [this, index, pairs, walker = std::make_shared<Walker<T>>(kernels_, worker)](
               const Block<T>& block, int) {
      for (size_t i = 0; i < forest_.trees.size(); ++i) {
        const ScalarTree& tree = forest_.trees[i];
        walker->add(tree, quadrature_.rule(index, tree.n_players), block,
                    pairs != nullptr ? &pairs->partners(i) : nullptr);
      }
    };
  };
  return job;
}

template <class T>
Job<T> PathMethod<T>::lookup_job(Index index, const Control& control) const {
  const LineTables<T>& tables =
      tables_[static_cast<size_t>(index)].get([&] { return build_tables(index, control); });
  Job<T> job{.cycles_per_row = tables.cycles_per_row(),
             .lanes = kernels_.lanes,
             .max_block_rows = kMaxLookupRows};
  for (const ScalarTree* tree : tables.rest()) job.cycles_per_row += walk_cycles(*tree);
  job.start = [this, index, &tables](Worker& worker) {
    return [this, index, &tables, &worker, walker = std::make_shared<Walker<T>>(kernels_, worker)](
               const Block<T>& block, int) {
      tables.add(kernels_, block, worker);
      for (const ScalarTree* tree : tables.rest()) {
        walker->add(*tree, quadrature_.rule(index, tree->n_players), block);
      }
    };
  };
  return job;
}

template <class T>
LineTables<T> PathMethod<T>::build_tables(Index index, const Control& control) const {
  LineTables<T> tables(forest_.trees, tables_pay, control);
  constexpr double kCyclesPerTable = 5000;
  const std::vector<Fragment>& fragments = tables.fragments();
  const int n_threads =
      control.threads_for(kCyclesPerTable * static_cast<double>(fragments.size()));
  run_ranges(fragments.size(), 64, n_threads, control, [&](Worker& worker) {
    return [&, keys = KeyWalker<T>(kernels_, worker)](size_t i) mutable {
      const Fragment& fragment = fragments[i];
      keys.fill(fragment, quadrature_.rule(index, fragment.tree.n_players), tables.lines(i));
    };
  });
  return tables;
}

template class PathMethod<float>;
template class PathMethod<double>;

}  // namespace swiftshap
