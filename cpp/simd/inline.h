// A function that is always inlined has no copy for the linker to share between instruction sets.
#pragma once

#ifdef __GNUC__
#define SWIFTSHAP_INLINE [[gnu::always_inline]] inline
#define SWIFTSHAP_UNROLL _Pragma("GCC unroll 16")
#else
#define SWIFTSHAP_INLINE inline
#define SWIFTSHAP_UNROLL
#endif
