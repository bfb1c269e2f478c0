// The engine's entry point for exact values.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "explain/background/background.h"
#include "explain/method.h"
#include "explain/results.h"
#include "forest/forest.h"
#include "parallel/lazy.h"

namespace swiftshap {

/// Which features act together. Without groups, each feature is a player.
struct Players {
  int count;
  std::span<const int32_t> of_feature;  // empty without groups
};

/// What stands in for an absent player.
struct Absence {
  /// If null, the model's own covers weigh the sides of each split.
  std::shared_ptr<const Background> background;
  /// Whether the background only replaces those covers. Otherwise its rows supply the values.
  bool only_covers = false;
};

/// One call's input.
struct Request {
  Rows rows;
  /// Each player's position along a player axis of the result; null to keep their order.
  const int32_t* positions = nullptr;
  bool check_additivity = false;
  Control control;
};

/// Exact values of a forest's raw output, summed in T.
///
/// Its methods may be called from many threads at once. Results are the same for any number of
/// threads. Each `out` is C-contiguous and must hold zeros: cells that no split affects are not
/// written. Methods throw what the request's poll throws, and leave the explainer usable.
template <class T>
class Explainer {
 public:
  /// @pre A background is ready for `forest`.
  Explainer(std::shared_ptr<const Forest> forest, Players players, const Absence& absence,
            Target target, const Control& control);

  [[nodiscard]] const Forest& forest() const { return *forest_; }
  [[nodiscard]] int n_players() const { return n_players_; }
  [[nodiscard]] const std::vector<double>& expected() const { return scalar_.expected; }

  /// @param out  (n_rows, n_players, n_outputs)
  void values(const Request& request, Index index, T* out) const;

  /// @param out  (n_rows, n_players, n_players, n_outputs)
  void interactions(const Request& request, T* out) const;

  /// Chosen cells of the interaction matrix.
  /// @param wanted  Two positions per pair.
  /// @param out     (n_rows, n_pairs, n_outputs)
  void pair_values(const Request& request, std::span<const int32_t> wanted, T* out) const;

  /// Adds each cell's magnitude, over all rows, to `out`, which need not hold zeros.
  /// @param out  (n_players, n_players, n_outputs)
  void add_interaction_magnitudes(const Request& request, double* out) const;

 private:
  void run(const Request& request, Index index, const Pairs* pairs, Sink<T> sink) const;
  [[nodiscard]] Sink<T> scattering(std::vector<Placement> placements, T* out, size_t n_cells) const;
  [[nodiscard]] std::vector<Placement> matrix_placements(const Request& request,
                                                         const Pairs& pairs) const;
  [[nodiscard]] const Pairs& all_pairs() const;

  std::shared_ptr<const Forest> forest_;
  int n_players_;
  ScalarForest scalar_;
  std::unique_ptr<const Method<T>> method_;
  Lazy<Pairs> all_pairs_;
};

}  // namespace swiftshap
