#include "explain/background/background_method.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "explain/background/descent.h"
#include "explain/background/leaf_solver.h"

namespace swiftshap {
namespace {

/// Roughly what tables cost, however few the explained rows.
double cycles_to_count_leaves(const ScalarForest& forest, double n_background_rows) {
  const double per_leaf = 500 + n_background_rows * forest.n_players_on_a_path / 6;
  return per_leaf * static_cast<double>(forest.n_splits);
}

}  // namespace

template <class T>
BackgroundMethod<T>::BackgroundMethod(const ScalarForest& forest,
                                      std::shared_ptr<const Background> background,
                                      const Kernels<T>& kernels)
    : background_(std::move(background)),
      context_{forest, *background_, kernels, Quadrature(kMaxDensePlayers)} {}

template <class T>
Job<T> BackgroundMethod<T>::job(size_t n_rows, Index index, const Pairs* pairs,
                                const Control& control) const {
  // A small forest's tables are quick to make, and then serve single rows far faster.
  if (pairs == nullptr && !has_small_tables(context_.forest)) {
    const auto m = static_cast<double>(background_->rows().n_rows);
    const double per_row = m * descent_cycles_.get([&] { return descent_cycles(context_.forest); });
    if (per_row * static_cast<double>(n_rows) < cycles_to_count_leaves(context_.forest, m)) {
      return descent_job(context_, index, per_row);
    }
  }
  const bool is_tabulated = has_small_tables(context_.forest) ||
                            tables_suit(context_.forest, n_rows + background_->rows().n_rows);
  if (pairs != nullptr || !is_tabulated) return whole_trees().job(n_rows, index, pairs, control);

  const Tabulated& tabulated = tabulated_[static_cast<size_t>(index)].get(
      [&] { return Tabulated(context_, index, control); });
  Job<T> job = tabulated.rest.job(n_rows, index, nullptr, control);
  job.cycles_per_row += tabulated.tables.cycles_per_row();
  job.start = [this, &tables = tabulated.tables, n_parts = job.n_parts,
               start_rest = std::move(job.start)](Worker& worker) {
    return [this, &tables, n_parts, &worker, add_rest = start_rest(worker)](const Block<T>& block,
                                                                            int part) {
      tables.add(context_.kernels, block, worker, part, n_parts);
      add_rest(block, part);
    };
  };
  return job;
}

template <class T>
const PassingTables<T>& BackgroundMethod<T>::whole_trees() const {
  return whole_trees_.get([&] {
    std::vector<const ScalarTree*> trees;
    trees.reserve(context_.forest.trees.size());
    for (const ScalarTree& tree : context_.forest.trees) trees.push_back(&tree);
    return PassingTables<T>(context_, trees);
  });
}

template <class T>
BackgroundMethod<T>::Tabulated::Tabulated(const BackgroundContext<T>& context, Index index,
                                          const Control& control)
    : tables(
          context.forest.trees, [](const ScalarTree&, const Partition&) { return true; }, control),
      rest(context, tables.rest()) {
  std::array<Pattern, 1 << kKeyBits> keys{};
  std::iota(keys.begin(), keys.end(), 0);
  const Background& background = context.background;
  const std::vector<Fragment>& fragments = tables.fragments();
  const double per_table = 5000 + static_cast<double>(background.rows().n_rows);
  const int n_threads = control.threads_for(per_table * static_cast<double>(fragments.size()));
  run_ranges(fragments.size(), 16, n_threads, control, [&](Worker& worker) {
    return [&, group = LeafGroup(), counter = KeyCounter(background, context.kernels.keys),
            solver = LeafSolver<T>(context.kernels, context.quadrature, index,
                                   background.total_weight(), worker)](size_t i) mutable {
      group.assign(fragments[i]);
      solver.fill(group, counter.count(group), std::span(keys).first(fragments[i].n_lines()), {},
                  tables.lines(i));
      worker.checkpoint(per_table);
    };
  });
}

template class BackgroundMethod<float>;
template class BackgroundMethod<double>;

}  // namespace swiftshap
