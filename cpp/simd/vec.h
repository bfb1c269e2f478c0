// The vector type, at the native width of the instruction set being compiled.
//
// Only kernels include this. Everything is in the target's own namespace, because the linker
// keeps one copy of an inline function, and an AVX-512 copy would crash an older CPU.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "simd/inline.h"

#if !defined(__GNUC__) && !defined(SWIFTSHAP_PLAIN_VECTORS)
#define SWIFTSHAP_PLAIN_VECTORS
#endif

#if defined(__SSE2__) && !defined(SWIFTSHAP_PLAIN_VECTORS)
#define SWIFTSHAP_X86_INTRINSICS
#include <immintrin.h>
#endif

namespace swiftshap::SWIFTSHAP_TARGET {

#ifdef __AVX512F__
constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

template <class T>
constexpr int kLanes = kVectorBytes / sizeof(T);

#ifdef SWIFTSHAP_PLAIN_VECTORS
template <class T, int N>
struct PlainVec {
  T lanes[N];

  T& operator[](int i) { return lanes[i]; }
  T operator[](int i) const { return lanes[i]; }

#define SWIFTSHAP_LANEWISE(op)                                                \
  friend PlainVec& operator op## = (PlainVec & a, PlainVec b) {               \
    for (int i = 0; i < N; ++i) a[i] op## = b[i];                             \
    return a;                                                                 \
  }                                                                           \
  friend PlainVec operator op(PlainVec a, PlainVec b) { return a op## = b; }  \
  friend PlainVec operator op(PlainVec a, T b) { return a op## = filled(b); } \
  friend PlainVec operator op(T a, PlainVec b) { return filled(a) op b; }
  SWIFTSHAP_LANEWISE(+)
  SWIFTSHAP_LANEWISE(-)
  SWIFTSHAP_LANEWISE(*)
  SWIFTSHAP_LANEWISE(/)
  SWIFTSHAP_LANEWISE(&)
  SWIFTSHAP_LANEWISE(|)
  SWIFTSHAP_LANEWISE(^)
#undef SWIFTSHAP_LANEWISE

  static PlainVec filled(T value) {
    PlainVec result;
    for (T& lane : result.lanes) lane = value;
    return result;
  }
};

template <class T, int N = kLanes<T>>
using Vec = PlainVec<T, N>;
#else
template <class T, int N>
struct NativeVec {
  typedef T Type __attribute__((vector_size(sizeof(T) * N)));  // NOLINT(modernize-use-using)
};

template <class T, int N = kLanes<T>>
using Vec = NativeVec<T, N>::Type;
#endif

template <class T, int N = kLanes<T>>
SWIFTSHAP_INLINE Vec<T, N> load(const T* from) {
  Vec<T, N> result;
  std::memcpy(&result, from, sizeof result);
  return result;
}

template <class T, class V>
SWIFTSHAP_INLINE void store(T* to, V vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class T, class V>
SWIFTSHAP_INLINE void add_to(T* sums, V vector) {
  store(sums, load<T, sizeof(V) / sizeof(T)>(sums) + vector);
}

template <class T>
SWIFTSHAP_INLINE Vec<T> splat(T value) {
  return value - Vec<T>{};
}

template <class T>
SWIFTSHAP_INLINE Vec<T, kLanes<double>> convert(Vec<double> vector) {
#ifdef SWIFTSHAP_PLAIN_VECTORS
  Vec<T, kLanes<double>> result;
  for (int i = 0; i < kLanes<double>; ++i) result[i] = static_cast<T>(vector[i]);
  return result;
#else
  return __builtin_convertvector(vector, Vec<T, kLanes<double>>);
#endif
}

/// Lane i comes from `if_set` when bit i is set. Higher bits are ignored.
template <class T>
SWIFTSHAP_INLINE Vec<T> select(uint64_t bits, Vec<T> if_set, Vec<T> if_clear) {
#ifdef SWIFTSHAP_PLAIN_VECTORS
  for (int i = 0; i < kLanes<T>; ++i) {
    if ((bits >> i & 1) != 0) if_clear[i] = if_set[i];
  }
  return if_clear;
#elif defined(__AVX512F__)
  if constexpr (sizeof(T) == sizeof(double)) {
    return _mm512_mask_mov_pd(if_clear, static_cast<__mmask8>(bits), if_set);
  } else {
    return _mm512_mask_mov_ps(if_clear, static_cast<__mmask16>(bits), if_set);
  }
#else
  using Words = Vec<int32_t>;
  struct Masks {
    alignas(Words) int32_t words[1 << kLanes<T>][kLanes<int32_t>];
  };
  static constexpr Masks kMasks = [] {
    Masks masks{};
    for (int pattern = 0; pattern < 1 << kLanes<T>; ++pattern) {
      for (int i = 0; i < kLanes<int32_t>; ++i) {
        masks.words[pattern][i] = -(pattern >> (i * kLanes<T> / kLanes<int32_t>)&1);
      }
    }
    return masks;
  }();
  const Words mask = load(kMasks.words[bits % (1 << kLanes<T>)]);
  return reinterpret_cast<Vec<T>>((mask & reinterpret_cast<Words>(if_set)) |
                                  (~mask & reinterpret_cast<Words>(if_clear)));
#endif
}

using Bytes = Vec<uint8_t>;

/// All ones in the lanes that exceed `bound`, and 0 in the others.
template <class T = uint8_t>
SWIFTSHAP_INLINE Vec<T> exceeds(Vec<T> vector, uint8_t bound) {
#ifdef SWIFTSHAP_PLAIN_VECTORS
  for (T& lane : vector.lanes) lane = lane > bound ? static_cast<T>(-1) : 0;
  return vector;
#else
  return reinterpret_cast<Vec<T>>(vector > T{bound});
#endif
}

/// One bit for each lane, which must be 0 or 0xFF.
SWIFTSHAP_INLINE uint64_t pack_bits(Bytes flags) {
#ifndef SWIFTSHAP_X86_INTRINSICS
  uint64_t bits = 0;
  for (int i = 0; i < kVectorBytes; ++i) bits |= static_cast<uint64_t>(flags[i] & 1) << i;
  return bits;
#elif defined(__AVX512F__)
  return _mm512_movepi8_mask(reinterpret_cast<__m512i>(flags));
#elif defined(__AVX2__)
  return static_cast<uint32_t>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(flags)));
#else
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(flags));
#endif
}

template <class T>
SWIFTSHAP_INLINE Vec<T> larger(Vec<T> a, Vec<T> b) {
#ifdef SWIFTSHAP_PLAIN_VECTORS
  for (int i = 0; i < kLanes<T>; ++i) a[i] = a[i] > b[i] ? a[i] : b[i];
  return a;
#else
  return a > b ? a : b;
#endif
}

template <class T>
SWIFTSHAP_INLINE Vec<T> smaller(Vec<T> a, Vec<T> b) {
#ifdef SWIFTSHAP_PLAIN_VECTORS
  for (int i = 0; i < kLanes<T>; ++i) a[i] = a[i] < b[i] ? a[i] : b[i];
  return a;
#else
  return a < b ? a : b;
#endif
}

/// One bit for each lane, set where `a < b`.
template <class T>
SWIFTSHAP_INLINE uint64_t bits_below(Vec<T> a, Vec<T> b) {
#ifndef SWIFTSHAP_PLAIN_VECTORS
  const auto flags = __builtin_convertvector(a < b, Vec<uint8_t, kLanes<T>>);
  Bytes bytes{};
  std::memcpy(&bytes, &flags, sizeof flags);
  return pack_bits(bytes);
#else
  uint64_t bits = 0;
  for (int i = 0; i < kLanes<T>; ++i) bits |= static_cast<uint64_t>(a[i] < b[i]) << i;
  return bits;
#endif
}

// <bit> has these, but its templates could be shared with another instruction set's.
SWIFTSHAP_INLINE int count_bits(uint64_t bits) {
#ifdef __GNUC__
  return __builtin_popcountll(bits);
#else
  return std::popcount(bits);
#endif
}

SWIFTSHAP_INLINE int lowest_bit(uint64_t bits) {
#ifdef __GNUC__
  return __builtin_ctzll(bits);
#else
  return std::countr_zero(bits);
#endif
}

SWIFTSHAP_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// Lane i of the result is lane `Index::of(i)` of `a` followed by `b`.
template <class Index, class V, size_t... I>
SWIFTSHAP_INLINE V shuffle(V a, V b, std::index_sequence<I...> /*lanes*/) {
#if !defined(SWIFTSHAP_PLAIN_VECTORS) && (defined(__clang__) || __GNUC__ >= 12)
  return __builtin_shufflevector(a, b, Index::of(I)...);
#else
  constexpr size_t kSize = sizeof...(I);
  return V{(Index::of(I) < kSize ? a : b)[Index::of(I) % kSize]...};
#endif
}

/// Picks, from each of two N-lane vectors, the lanes whose index has bit `Step` equal to `Half`.
template <size_t N, size_t Step, size_t Half>
struct Interleave {
  static constexpr size_t of(size_t i) { return (i & ~Step) + Half * Step + (i & Step) / Step * N; }
};

/// Transposes a square of vectors in registers.
template <int N, int Step = 1, class V>
SWIFTSHAP_INLINE void transpose(V* square) {
  if constexpr (Step < N) {
    SWIFTSHAP_UNROLL
    for (int i = 0; i < N; ++i) {
      if ((i & Step) != 0) continue;
      const V a = square[i];
      const V b = square[i + Step];
      square[i] = shuffle<Interleave<N, Step, 0>>(a, b, std::make_index_sequence<N>());
      square[i + Step] = shuffle<Interleave<N, Step, 1>>(a, b, std::make_index_sequence<N>());
    }
    transpose<N, 2 * Step>(square);
  }
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
