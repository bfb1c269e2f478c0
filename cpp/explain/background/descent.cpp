#include "explain/background/descent.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "explain/background/leaf_solver.h"

namespace swiftshap {
namespace {

constexpr int kMaxLevels = 128;  // the descent is recursive
constexpr size_t kRowsAtOnce = 2048;
constexpr size_t kMaxParts = 16;

/// A background row, and the players on which it has left the path.
struct Follower {
  Pattern fails;
  uint32_t row;
  uint32_t n_fails;
};

class Descent {
 public:
  Descent(const Background& background, size_t n_cells, Index index, Worker& worker)
      : background_(background),
        integrals_(integrals_for(index)),
        worker_(worker),
        sums_(n_cells),
        lists_((kMaxLevels + 1) * kRowsAtOnce) {
    weights_.fill(1);
  }

  template <class T>
  void add(const ScalarTree& tree, const Block<T>& block) {
    splits_ = tree.splits.data();
    for (size_t row = 0; row < block.n_rows; ++row) {
      row_ = block.part(row, 1);
      for (size_t first = 0; first < background_.rows().n_rows; first += kRowsAtOnce) {
        start(first);
      }
      for (size_t cell = 0; cell < sums_.size(); ++cell) {
        block.sums[cell * block.pitch + row] +=
            static_cast<T>(std::exchange(sums_[cell], 0) / background_.total_weight());
      }
    }
  }

 private:
  using List = std::span<Follower>;

  void start(size_t first) {
    others_ = background_.rows().part(first, kRowsAtOnce);
    const List all(lists_.data(), others_.n_rows);
    for (uint32_t row = 0; row < all.size(); ++row) all[row] = {0, row, 0};
    std::fill_n(gains_.begin(), all.size(), 0);
    if (const double* weights = background_.weights(first)) {
      std::copy_n(weights, all.size(), weights_.begin());
    }
    visit(splits_[0], all, 0, 0);
  }

  /// Returns what the leaves below take from each player that the explained row fails. It uses up
  /// `list`, and the lists of the levels below.
  // NOLINTNEXTLINE(misc-no-recursion)
  double visit(const Split& split, List list, Pattern fails, int n_fails) {
    worker_.checkpoint(20 + 5 * static_cast<double>(list.size()));
    const Condition condition = split.condition;
    const uint8_t* codes = others_.codes + condition.column * others_.pitch;
    const bool side = goes_right(condition, row_.codes[condition.column * row_.pitch]);
    const Pattern player = Pattern{1} << split.slot;
    Follower* parting = lists_.data() + (split.depth + 1) * kRowsAtOnce;
    size_t n_parting = 0;
    if ((fails & player) != 0) {  // each background row goes its own way
      size_t n_staying = 0;
      for (const Follower follower : list) {
        const size_t parts = goes_right(condition, codes[follower.row]) != side ? 1 : 0;
        parting[n_parting] = list[n_staying] = follower;
        n_parting += parts;
        n_staying += 1 - parts;
      }
      return enter(split, side, list.first(n_staying), fails, n_fails) +
             enter(split, !side, {parting, n_parting}, fails, n_fails);
    }
    for (Follower& follower : list) {
      const size_t parts = static_cast<size_t>(goes_right(condition, codes[follower.row]) != side) &
                           static_cast<size_t>((follower.fails & player) == 0);
      parting[n_parting] = follower;
      n_parting += parts;
      follower.fails |= player * parts;
      follower.n_fails += parts;
    }
    const double before = gains_of({parting, n_parting});
    const double own_loss = enter(split, side, list, fails, n_fails);
    sums_[split.cell] += gains_of({parting, n_parting}) - before;
    const double other_loss =
        enter(split, !side, {parting, n_parting}, fails | player, n_fails + 1);
    sums_[split.cell] -= other_loss;
    return own_loss + other_loss;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  double enter(const Split& split, bool right, List list, Pattern fails, int n_fails) {
    const int side = right ? 1 : 0;
    if (list.empty()) return 0;
    if (split.child[side] >= 0) return visit(splits_[split.child[side]], list, fails, n_fails);
    const double* if_gained = integrals_.of[n_fails + 2] + 1;
    const double* if_lost = integrals_.of[n_fails + 1] + 2;
    double loss = 0;
    for (const Follower& follower : list) {
      const double worth = split.leaf[side] * weights_[follower.row];
      gains_[follower.row] += worth * if_gained[follower.n_fails];
      loss += worth * if_lost[follower.n_fails];
    }
    return loss;
  }

  [[nodiscard]] double gains_of(List list) const {
    return std::transform_reduce(list.begin(), list.end(), 0.0, std::plus(),
                                 [&](const Follower& follower) { return gains_[follower.row]; });
  }

  const Background& background_;
  const Integrals& integrals_;
  Worker& worker_;
  std::vector<double> sums_;
  Buffer<Follower> lists_;  // one for each level
  const Split* splits_ = nullptr;
  Codes row_{}, others_{};
  /// Per background row: what the leaves so far give to each player that it fails there.
  std::array<double, kRowsAtOnce> gains_{};
  std::array<double, kRowsAtOnce> weights_{};
};

/// How many splits two rows drawn from the covers can be expected to reach between them.
double expected_visits(const ScalarTree& tree) {
  // For each player on the path, one of the two must meet all the conditions.
  const auto either = [](double reach) { return reach * (2 - reach); };
  std::vector<double> chances(tree.splits.size(), 1);
  for (size_t i = 1; i < chances.size(); ++i) {
    const int32_t edge = tree.splits[i].parent;
    const Split& parent = tree.splits[edge / 2];
    const double after = either(parent.reach * share_of(parent, edge % 2));
    chances[i] = after > 0 ? chances[edge / 2] * after / either(parent.reach) : 0;
  }
  return std::reduce(chances.begin(), chances.end());
}

}  // namespace

double descent_cycles(const ScalarForest& forest) {
  constexpr double kCyclesPerVisit = 10;
  double visits = 0;
  for (const ScalarTree& tree : forest.trees) {
    if (tree.n_players > kMaxPatternPlayers || tree.n_levels > kMaxLevels) {
      return std::numeric_limits<double>::infinity();
    }
    visits += expected_visits(tree);
  }
  return kCyclesPerVisit * visits;
}

template <class T>
Job<T> descent_job(const BackgroundContext<T>& context, Index index, double cycles_per_row) {
  const std::vector<ScalarTree>& trees = context.forest.trees;
  const size_t n_parts = std::clamp<size_t>(trees.size(), 1, kMaxParts);
  const auto start = [&context, &trees, index, n_parts](Worker& worker) {
    const auto descent =
        std::make_shared<Descent>(context.background, context.forest.cells.size(), index, worker);
    return [&trees, n_parts, descent](const Block<T>& block, int part) {
      for (size_t i = part; i < trees.size(); i += n_parts) descent->add(trees[i], block);
    };
  };
  return {.start = start, .cycles_per_row = cycles_per_row, .n_parts = static_cast<int>(n_parts)};
}

template Job<float> descent_job(const BackgroundContext<float>&, Index, double);
template Job<double> descent_job(const BackgroundContext<double>&, Index, double);

}  // namespace swiftshap
