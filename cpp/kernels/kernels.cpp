// Compiled once per instruction set, with SWIFTSHAP_TARGET naming the namespace.
#include "kernels/kernels.h"

#include "kernels/chains.h"
#include "kernels/covers.h"
#include "kernels/dense_leaf.h"
#include "kernels/keys.h"
#include "kernels/lookup.h"
#include "kernels/sparse_leaf.h"
#include "kernels/sweep.h"
#include "kernels/transform.h"
#include "kernels/walk.h"

namespace swiftshap::SWIFTSHAP_TARGET {

template <class T>
Kernels<T> kernels() {  // NOLINT(misc-use-internal-linkage): dispatch.cpp declares it
  return {
      .lanes = kLanes<T>,
      .double_lanes = kLanes<double>,
      .prepare_walk = prepare_walk<T>,
      .walk = walk_tile<T>,
      .sweep = sweep,
      .look_up = look_up<T>,
      .count_leaves = count_leaves,
      .keys = {find_wider_keys<Pattern>, find_wider_keys<ShortKey>, number_keys},
      .solve_densely = solve_densely<T>,
      .solve_sparsely = solve_sparsely<T>,
      .add_lines = add_numbered_lines<T>,
      .sampling = {{trace_chains<uint8_t>, trace_chains<uint16_t>},
                   accumulate,
                   transform,
                   add_moments},
  };
}

template Kernels<float> kernels();
template Kernels<double> kernels();

}  // namespace swiftshap::SWIFTSHAP_TARGET
