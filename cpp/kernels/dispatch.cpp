// Chooses among the compiled copies of kernels.cpp.
#include "kernels/kernels.h"

namespace swiftshap {

namespace baseline {
template <class T>
Kernels<T> kernels();
}
namespace avx2 {
template <class T>
Kernels<T> kernels();
}
namespace avx512 {
template <class T>
Kernels<T> kernels();
}

template <class T>
Kernels<T> kernels_for([[maybe_unused]] Target target) {
#ifdef SWIFTSHAP_X86_TARGETS
  if (target == Target::kAvx512) return avx512::kernels<T>();
  if (target == Target::kAvx2) return avx2::kernels<T>();
#endif
  return baseline::kernels<T>();
}

template Kernels<float> kernels_for(Target);
template Kernels<double> kernels_for(Target);

}  // namespace swiftshap
