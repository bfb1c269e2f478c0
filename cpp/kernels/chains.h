// Evaluates a forest at every step of many chains.
//
// A chain is at a node for one interval of its steps. A split that the background row fails can be
// passed only once its player has switched, which delays the start. One that the explained row
// fails can be passed only until then, which brings the end forward.
#pragma once

#include "kernels/sampling.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// Visits nodes breadth first and files them without branches, so that the visits overlap.
template <class Step>
class ChainTracer {
 public:
  explicit ChainTracer(const Trace& trace) : trace_(trace) {}

  SWIFTSHAP_INLINE void run() {
    Intervals whole;
    for (int i = 0; i < kVectors; ++i) {
      whole.start[i] = Steps{};
      whole.end[i] = Steps{} + static_cast<Step>(trace_.n_players + 1);
    }
    for (size_t i = 0; i < trace_.n_roots; ++i) {
      file(trace_.roots[i].node, trace_.roots[i].output, whole);
    }
    for (size_t i = 0; i < n_splits_; ++i) divide(i);
    for (int entry = 0; entry < trace_.leaf_width; ++entry) add_leaves(entry);
  }

 private:
  using Steps = Vec<Step>;
  static constexpr int kWidth = kLanes<Step>;
  static constexpr int kVectors = kChains / kWidth;

  struct Intervals {
    Steps start[kVectors], end[kVectors];
  };

  SWIFTSHAP_INLINE void file(int32_t node, int32_t output, const Intervals& intervals) {
    uint64_t chains = 0;
    SWIFTSHAP_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      chains |= bits_below<Step>(intervals.start[i], intervals.end[i]) << i * kWidth;
    }
    const size_t is_leaf = trace_.nodes[node].child[0] == node ? 1 : 0;
    const size_t is_reached = chains != 0 ? 1 : 0;
    const ReachedList& list = lists_[is_leaf];
    const size_t at = n_splits_ + ((n_leaves_ - n_splits_) & -is_leaf);
    list.entries[at] = {chains, node, output};
    Step* steps = static_cast<Step*>(list.steps) + 2 * kChains * at;
    SWIFTSHAP_UNROLL
    for (int i = 0; i < kVectors; ++i, steps += kWidth) {
      store(steps, intervals.start[i]);
      store(steps + kChains, intervals.end[i]);
    }
    n_leaves_ += is_reached & is_leaf;
    n_splits_ += is_reached & ~is_leaf;
  }

  SWIFTSHAP_INLINE void divide(size_t at) {
    const Reached reached = trace_.splits.entries[at];
    const Node node = trace_.nodes[reached.node];
    const uint8_t code = trace_.row_codes[node.condition.column * trace_.row_pitch];
    const int own_side = goes_right(node.condition, code) ? 1 : 0;
    const Step* codes = static_cast<const Step*>(trace_.background_codes) +
                        kChains * static_cast<ptrdiff_t>(node.condition.column);
    const Step* steps = static_cast<const Step*>(trace_.splits.steps) + 2 * kChains * at;
    const Step* ranks =
        static_cast<const Step*>(trace_.ranks) + kChains * trace_.players[reached.node];
    Intervals own, other;
    SWIFTSHAP_UNROLL
    for (int i = 0; i < kVectors; ++i, steps += kWidth, ranks += kWidth, codes += kWidth) {
      // From this step on, a chain takes the explained row's side.
      const Steps parting =
          exceeds<Step>(load(codes) & Step{node.condition.mask}, node.condition.cut) ^
          static_cast<Step>(-own_side);
      const Steps arrival = parting & load(ranks);
      other.start[i] = load(steps);
      own.end[i] = load(steps + kChains);
      own.start[i] = larger<Step>(other.start[i], arrival);
      other.end[i] = smaller<Step>(own.end[i], arrival);
    }
    const int32_t* children = trace_.nodes[reached.node].child;
    file(children[own_side], reached.output, own);
    file(children[1 - own_side], reached.output, other);
  }

  SWIFTSHAP_INLINE void add_leaves(int entry) const {
    const size_t output_size = static_cast<size_t>(trace_.n_players + 2) * kChains;
    const auto* steps = static_cast<const Step*>(trace_.leaves.steps);
    for (size_t i = 0; i < n_leaves_; ++i, steps += 2 * kChains) {
      const Reached leaf = trace_.leaves.entries[i];
      const double value =
          trace_.values[static_cast<size_t>(leaf.node) * trace_.leaf_width + entry];
      double* changes = trace_.changes + (leaf.output + entry) * output_size;
      for (uint64_t chains = leaf.chains; chains != 0; chains &= chains - 1) {
        const size_t chain = lowest_bit(chains);
        const size_t start = steps[chain], end = steps[kChains + chain];
        changes[start * kChains + chain] += value;
        changes[end * kChains + chain] -= value;
      }
    }
  }

  const Trace trace_;
  const ReachedList lists_[2] = {trace_.splits, trace_.leaves};
  size_t n_splits_ = 0, n_leaves_ = 0;
};

template <class Step>
void trace_chains(const Trace& trace) {
  ChainTracer<Step>(trace).run();
}

inline void accumulate(double* by_step, int n_steps, double first) {
  for (int chain = 0; chain < kChains; ++chain) by_step[chain] += first;
  for (ptrdiff_t i = kChains; i < n_steps * kChains; ++i) by_step[i] += by_step[i - kChains];
}

inline void add_moments(const double* results, const double* raw, const uint16_t* ranks,
                        const double* weights, double* sums, size_t pitch) {
  double totals[kMoments] = {};
  for (int quad = 0; quad < kQuads; ++quad) {
    double gains[2] = {}, controls[2] = {};
    SWIFTSHAP_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int chain = i * kQuads + quad;
      const ptrdiff_t after = ranks[chain] * kChains + chain;
      gains[i / 2] += results[after] - results[after - kChains];
      controls[i / 2] += raw[after] - raw[after - kChains];
    }
    const double weight = weights[quad] / 4;
    const double gain_gap = weight * (gains[0] - gains[1]);
    const double control_gap = weight * (controls[0] - controls[1]);
    totals[kGain] += weight * (gains[0] + gains[1]);
    totals[kControl] += weight * (controls[0] + controls[1]);
    totals[kGainGaps] += gain_gap * gain_gap;
    totals[kCrossGaps] += gain_gap * control_gap;
    totals[kControlGaps] += control_gap * control_gap;
    totals[kGainGapFourths] += (gain_gap * gain_gap) * (gain_gap * gain_gap);
  }
  for (size_t moment = 0; moment < kMoments; ++moment) sums[moment * pitch] += totals[moment];
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
