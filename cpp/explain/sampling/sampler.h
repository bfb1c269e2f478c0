// The engine's entry point for outputs that are not linear in the trees.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "explain/background/background.h"
#include "explain/sampling/output.h"
#include "forest/forest.h"

namespace swiftshap {

/// Steps are numbered in two bytes.
constexpr int kMaxSampledPlayers = 65534;

/// The chains to follow, four to a quad; see kernels/sampling.h.
struct Chains {
  std::span<const double> weights;  // per quad
  const int32_t* background_rows;   // per chain
  /// (chains, players): the step, from 1, at which each player switches.
  const uint16_t* ranks;
  /// Null for a random sample. Otherwise each chain stands for the coalitions from this many
  /// players to all but this many, and a background row's chains cover every coalition once.
  const int32_t* least_sizes;
};

/// Follows chains through a forest. Its methods may be called from many threads at once.
class Sampler {
 public:
  /// @param player_of_feature  Empty if each feature is its own player.
  /// @throws std::invalid_argument if the trees use more than kMaxSampledPlayers.
  Sampler(std::shared_ptr<const Background> background, std::span<const int32_t> player_of_feature,
          const Output& output);

  [[nodiscard]] const Background& background() const { return *background_; }
  [[nodiscard]] const Output& output() const { return output_; }
  /// Those that some split uses. Chains order these alone.
  [[nodiscard]] const std::vector<int32_t>& players() const { return players_; }

  /// With `least_sizes`, the moment kGain is a part of the exact values, and the others are 0.
  /// Results are the same for any number of threads.
  /// @param out  (n_rows, kMoments, players, n_results)
  void moments(const Rows& rows, const RowTerms& terms, const Chains& chains, double* out,
               const Control& control) const;

 private:
  class Scratch;

  std::shared_ptr<const Background> background_;
  Output output_;
  std::vector<int32_t> players_;
  std::vector<int32_t> player_of_node_;  // a position in `players_`
  std::vector<Reached> roots_;
  /// Trees are traced a few at a time, so that their lists stay in the L1 cache.
  std::vector<size_t> batch_starts_{0};
  size_t most_leaves_ = 0;  // in a batch
};

}  // namespace swiftshap
