// Path-dependent values and interactions of one row, with quadrature points in lanes.
//
// The arithmetic is that of walk.h. Steps are in level order, so neighbours do not wait for each
// other, and no branch depends on the row.
#pragma once

#include "kernels/kernels.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// Differentiates each step's term once more, by each other player on its path.
inline void sweep_pairs(const SweepBatch& batch, int pass, const SweepScratch& scratch) {
  using V = Vec<double>;
  constexpr ptrdiff_t kWidth = kLanes<double>;
  double* __restrict slopes = scratch.slopes;
  double* __restrict sums = scratch.sums;
  const double* __restrict terms = scratch.terms;
  const V t = load(batch.points + pass * kWidth);
  for (int i = 0; i < batch.n_inner; ++i) {
    const SweepStep& step = batch.steps[i];
    for (int side = 0; side < 2; ++side) {
      const ptrdiff_t edge = 2 * (kFirstSlot + i) + side;
      const double below = step.reach * (side == 0 ? step.share : 1 - step.share);
      const double took = scratch.took[edge];
      // d log(t * took + (1 - t) * below) / dt. If the edge is not taken, `below` cancels, and
      // must not be used: it may be 0.
      const double absent = took * below + (1 - took);
      store(slopes + edge * kWidth, (took - absent) / (absent + t * (took - absent)));
    }
  }
  for (const SweepPair *pair = batch.pairs, *end = pair + batch.n_pairs; pair < end; ++pair) {
    add_to(sums + pair->sum * kWidth,
           load(terms + pair->step * kWidth) * load(slopes + pair->edge * kWidth));
  }
}

template <bool WithPairs>
void sweep_batch(const SweepBatch& batch, const uint8_t* codes, size_t pitch,
                 const SweepScratch& scratch) {
  using V = Vec<double>;
  constexpr ptrdiff_t kWidth = kLanes<double>;
  const SweepStep* __restrict steps = batch.steps;
  double* __restrict slots = scratch.slots;
  double* __restrict own = slots + kFirstSlot * kWidth;
  double* __restrict deviations = scratch.deviation;
  double* __restrict sums = scratch.sums;
  uint8_t* __restrict took = scratch.took;
  const int n_inner = batch.n_inner;
  const int n_steps = batch.n_steps;

  const auto route = [&](const SweepStep& step, ptrdiff_t i) {
    static constexpr double kFlag[2] = {0, 1};
    const int arrived = took[step.above];
    const int right = goes_right(step.condition, codes[step.condition.column * pitch]) ? 1 : 0;
    const int left = arrived & ~right;
    took[2 * (kFirstSlot + i)] = left;
    took[2 * (kFirstSlot + i) + 1] = arrived & right;
    return kFlag[left] - step.share * kFlag[arrived];
  };

  const auto add_term = [&](ptrdiff_t i, V term) {
    add_to(sums + steps[i].cell * kWidth, term);
    if constexpr (WithPairs) store(scratch.terms + i * kWidth, term);
  };

  took[0] = 1;
  store(slots + kZeroSlot * kWidth, V{});
  for (int pass = 0; pass < batch.n_passes; ++pass) {
    const double* __restrict lams = batch.lams + pass * kWidth;
    const V root_weight = load(batch.root_weights + pass * kWidth);
    for (int i = 0; i < batch.n_roots; ++i)
      store(slots + batch.root_slots[i] * kWidth, root_weight);

    for (int i = 0; i < n_inner; ++i) {  // down
      const SweepStep& step = steps[i];
      const double deviation = deviations[i] = route(step, i);
      const V weight = load(own + i * kWidth);
      const V to_left = weight * (step.share + load(lams + step.lam * kWidth) * deviation);
      store(slots + (step.child[0] == kZeroSlot ? kSpareSlot : step.child[0]) * kWidth, to_left);
      store(slots + (step.child[1] == kZeroSlot ? kSpareSlot : step.child[1]) * kWidth,
            weight - to_left);
    }
    for (int i = n_inner; i < n_steps; ++i) {  // twigs: down and up at once
      const SweepStep& step = steps[i];
      const double difference = step.leaf[0] - step.leaf[1];
      const V lam = load(lams + step.lam * kWidth);
      const V change = lam * (route(step, i) * difference);
      add_term(i, change * (lam * step.reach) * load(own + i * kWidth));
      store(own + i * kWidth, step.leaf[1] + step.share * difference + change);
    }
    for (int i = n_inner - 1; i >= 0; --i) {  // up
      const SweepStep& step = steps[i];
      const V right_value = load(slots + step.child[1] * kWidth) + step.leaf[1];
      const V difference = load(slots + step.child[0] * kWidth) + step.leaf[0] - right_value;
      const V lam = load(lams + step.lam * kWidth);
      const V change = lam * deviations[i];
      add_term(i, change * (lam * step.reach) * load(own + i * kWidth) * difference);
      store(own + i * kWidth, right_value + (step.share + change) * difference);
    }
    if constexpr (WithPairs) sweep_pairs(batch, pass, scratch);
  }
}

inline void sweep(const SweepBatch& batch, const uint8_t* codes, size_t pitch,
                  const SweepScratch& scratch) {
  (batch.n_pairs > 0 ? sweep_batch<true> : sweep_batch<false>)(batch, codes, pitch, scratch);
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
