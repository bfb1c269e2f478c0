// What the sampler hands to its kernels. The rules of kernels.h apply.
//
// A *chain* goes from a background row to the explained row, switching one player per step.
// Kernels handle kChains of them at once, one in each lane. An array "by step" has kChains numbers
// for each of the steps 0 to n_players + 1, of which the last only takes writes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "forest/condition.h"

namespace swiftshap {

constexpr int kChains = kTileRows;
/// A quad is two chains that mirror each other, and then two more. Chain `i` of quad `q` is in
/// lane `i * kQuads + q`.
constexpr int kQuads = kChains / 4;

/// What is made of a forest's raw outputs. The losses also take a label for each output.
enum class Transform : uint8_t {
  kIdentity,
  kLogistic,
  kSoftmax,
  kExp,
  kSoftplus,
  kSignedSquare,
  kLogisticLoss,
  // These have one result for all the outputs.
  kSoftmaxLoss,
  kProbabilityLoss,
};

/// Applies a transform to `count` cases. Output `k` of case `i` is at `[k * stride + i]`.
struct Transformation {
  Transform transform;
  double scale;  // multiplies the raw outputs first
  int n_outputs;
  const double* labels;
  const double* raw;
  double* results;
  size_t count, stride;
};

/// A node that some chains reach.
struct Reached {
  uint64_t chains;
  int32_t node;
  int32_t output;  // the first that its tree feeds
};

/// A list of reached nodes. Chain `c` is at entry `i` from step `steps[2 * i * kChains + c]` until
/// just before step `steps[(2 * i + 1) * kChains + c]`.
struct ReachedList {
  Reached* entries;
  void* steps;
};

/// Follows some trees along the chains of one row. Steps are numbers of one or of two bytes.
struct Trace {
  const Node* nodes;
  const int32_t* players;  // per node
  const double* values;    // leaf_width per node
  int leaf_width;
  int n_players;

  const void* ranks;             // kChains per player: the step at which it switches
  const void* background_codes;  // kChains per column, as wide as steps
  const uint8_t* row_codes;
  size_t row_pitch;

  const Reached* roots;
  size_t n_roots;
  /// Each with room for every leaf of those trees, and one more.
  ReachedList splits, leaves;

  /// By output and step: how much the raw output changes there. Added to.
  double* changes;
};

/// The sums over quads that an estimate and its variance are made from. `gain` is a player's
/// effect on the result and `control` that on the raw output. A `gap` is the difference between
/// the two halves of a quad.
enum Moment : uint8_t {
  kGain,
  kControl,
  kGainGaps,
  kCrossGaps,
  kControlGaps,
  kGainGapFourths,
  kMoments
};

struct SamplingKernels {
  void (*trace[2])(const Trace& trace);  // by the bytes in a step, less one
  /// Turns `n_steps` changes into totals that begin at `first`.
  void (*accumulate)(double* by_step, int n_steps, double first);
  void (*transform)(const Transformation& task);
  /// Adds one player's kMoments sums, which are `pitch` apart.
  /// @param ranks    Per chain.
  /// @param weights  Per quad.
  void (*add_moments)(const double* results, const double* raw, const uint16_t* ranks,
                      const double* weights, double* sums, size_t pitch);
};

}  // namespace swiftshap
