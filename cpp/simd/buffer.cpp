#include "simd/buffer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace swiftshap {

std::align_val_t alignment_for(size_t bytes) {
  return std::align_val_t{bytes >= kHugePage ? kHugePage : kCacheLine};
}

void* allocate(size_t bytes) {
  void* memory = ::operator new(bytes, alignment_for(bytes));
#ifdef MADV_HUGEPAGE
  // Saves most page faults and TLB misses. It is only advice, so failure does not matter.
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace swiftshap
