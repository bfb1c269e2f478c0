#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "explain/fragments.h"
#include "kernels/kernels.h"
#include "parallel/tasks.h"
#include "simd/buffer.h"

namespace swiftshap {

/// Roughly the cycles that one table costs one row.
constexpr double kLookupCycles = 2.5;

inline bool has_small_tables(const ScalarForest& forest) { return forest.n_splits < 16384; }

/// Whether that many rows justify building tables. Those of a large forest take long to write, and
/// save less where paths are long.
inline bool tables_suit(const ScalarForest& forest, size_t n_rows) {
  if (has_small_tables(forest)) return n_rows >= 3;
  return n_rows >= (forest.n_players_on_a_path < kKeyBits ? 512 : 4096);
}

/// A table for each fragment of the trees that gain from them, and whatever is left of the forest.
/// What a line holds is the owner's choice.
template <class T>
class LineTables {
 public:
  /// Whether to tabulate a tree, given how it would be cut.
  using Choice = std::function<bool(const ScalarTree&, const Partition&)>;

  /// Leaves the lines unwritten. Takes trees in order until the tables reach their memory limit.
  LineTables(const std::vector<ScalarTree>& trees, const Choice& is_worthwhile,
             const Control& control);

  [[nodiscard]] const std::vector<Fragment>& fragments() const { return fragments_; }
  /// Shape (fragment.n_lines(), kLineWidth).
  [[nodiscard]] T* lines(size_t fragment) { return lines_.data() + line_starts_[fragment]; }
  /// The trees, and parts of trees, that have no tables.
  [[nodiscard]] const std::vector<const ScalarTree*>& rest() const { return rest_; }

  [[nodiscard]] double cycles_per_row() const {
    return kLookupCycles * static_cast<double>(tables_.size());
  }

  /// Adds each row's lines to the block, from one of `n_parts` equal shares of the tables.
  void add(const Kernels<T>& kernels, const Block<T>& block, Worker& worker, size_t part = 0,
           size_t n_parts = 1) const;

 private:
  std::vector<Fragment> fragments_;
  std::vector<size_t> line_starts_;
  Buffer<T> lines_;
  std::vector<KeyTest> tests_;  // those of all fragments, in the order they are read
  std::vector<int32_t> cells_;
  std::vector<KeyedTable<T>> tables_;
  std::deque<ScalarTree> remainders_;
  std::vector<const ScalarTree*> rest_;
};

}  // namespace swiftshap
