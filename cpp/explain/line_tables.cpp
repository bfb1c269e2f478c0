#include "explain/line_tables.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace swiftshap {
namespace {

constexpr size_t kMaxTableBytes = size_t{128} << 20;

template <class T>
size_t bytes_needed(const Partition& parts) {
  size_t bytes = 0;
  for (const Fragment& fragment : parts.fragments) {
    bytes +=
        fragment.n_lines() * sizeof(T) * kLineWidth + fragment.tree.splits.size() * sizeof(Split);
  }
  return bytes;
}

}  // namespace

template <class T>
LineTables<T>::LineTables(const std::vector<ScalarTree>& trees, const Choice& is_worthwhile,
                          const Control& control) {
  size_t size = 0;
  std::atomic<size_t> bytes_left = kMaxTableBytes;
  const auto take = [&](Partition& parts) {
    const size_t bytes = bytes_needed<T>(parts);
    if (bytes == 0 || bytes > bytes_left.exchange(bytes_left - std::min<size_t>(bytes, bytes_left)))
      return false;
    for (Fragment& fragment : parts.fragments) {
      line_starts_.push_back(size);
      size += static_cast<size_t>(fragment.n_lines()) * kLineWidth;
      tests_.insert(tests_.end(), fragment.tests.begin(), fragment.tests.end());
      cells_.insert(cells_.end(), fragment.cells.begin(), fragment.cells.end());
      fragments_.push_back(std::move(fragment));
    }
    if (!parts.rest.splits.empty())
      rest_.push_back(&remainders_.emplace_back(std::move(parts.rest)));
    return true;
  };
  // Threads cut the trees, and then take them in order.
  constexpr size_t kTreesPerTask = 8;
  constexpr double kCyclesPerTree = 5e4;
  const int n_threads = control.threads_for(kCyclesPerTree * static_cast<double>(trees.size()));
  run_tasks(
      (trees.size() + kTreesPerTask - 1) / kTreesPerTask, n_threads, control, [&](Worker& worker) {
        TreeBuilder builder;
        while (const auto task = worker.next_task()) {
          const ScalarTree* some = &trees[*task * kTreesPerTask];
          std::vector<Partition> cut(std::min(kTreesPerTask, trees.size() - *task * kTreesPerTask));
          for (size_t i = 0; i < cut.size() && bytes_left != 0; ++i) {
            cut[i] = partition(some[i], builder);
            if (!is_worthwhile(some[i], cut[i])) cut[i] = {};
            worker.checkpoint(1000.0 * static_cast<double>(some[i].splits.size()));
          }
          worker.wait_for_earlier_tasks();
          for (size_t i = 0; i < cut.size(); ++i) {
            if (!take(cut[i])) rest_.push_back(&some[i]);
          }
        }
      });
  lines_.reserve(size);
  const KeyTest* tests = tests_.data();
  const int32_t* cells = cells_.data();
  for (size_t i = 0; i < fragments_.size(); ++i) {
    const auto n_tests = static_cast<int>(fragments_[i].tests.size());
    const auto n_cells = static_cast<int>(fragments_[i].cells.size());
    tables_.push_back({tests, n_tests, fragments_[i].n_lines(), {lines(i), cells, n_cells}});
    tests += n_tests;
    cells += n_cells;
  }
}

template <class T>
void LineTables<T>::add(const Kernels<T>& kernels, const Block<T>& block, Worker& worker,
                        size_t part, size_t n_parts) const {
  constexpr size_t kTablesPerCheck = 1024;
  const size_t end = tables_.size() * (part + 1) / n_parts;
  for (size_t first = tables_.size() * part / n_parts; first < end; first += kTablesPerCheck) {
    const size_t count = std::min(kTablesPerCheck, end - first);
    for (size_t row = 0; row < block.n_rows; row += kMaxLookupRows) {
      const Block<T> some = block.slice(row, kMaxLookupRows);
      kernels.look_up(&tables_[first], count, some);
      worker.checkpoint(kLookupCycles * static_cast<double>(count * some.n_rows));
    }
  }
}

template class LineTables<float>;
template class LineTables<double>;

}  // namespace swiftshap
