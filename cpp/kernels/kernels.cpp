// Compiled once per instruction set, with SWIFTSHAP_TARGET naming the namespace.
#include "kernels/kernels.h"

#include "kernels/lookup.h"
#include "kernels/sweep.h"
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
  };
}

template Kernels<float> kernels();
template Kernels<double> kernels();

}  // namespace swiftshap::SWIFTSHAP_TARGET
