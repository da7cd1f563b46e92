// Vectors of the widest registers that the including file is compiled for, and their loads, stores and
// shuffles. That file names its namespace in FFTBENCH_ISA.
#pragma once

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "cpu/native/simd/kernels.h"
#include "kernels/butterfly.h"

// For kernels with lambdas, which must not stay calls.
#define FFTBENCH_FLAT __attribute__((flatten))

namespace fftbench::simd::FFTBENCH_ISA {

using kernels::Complex;
using kernels::Count;
using kernels::Indices;

#if defined(__AVX512F__)
constexpr int vector_bytes = 64;
constexpr int register_count = 32;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
constexpr int register_count = 16;
#elif defined(__aarch64__)
constexpr int vector_bytes = 16;
constexpr int register_count = 32;
#else
constexpr int vector_bytes = 16;
constexpr int register_count = 16;
#endif

constexpr Size cache_line_bytes = 64;
constexpr Size element_bytes = Size{2} * vector_bytes;

template <class Real>
struct Simd;
template <>
struct Simd<float> {
  using Vector = float __attribute__((vector_size(vector_bytes)));
  using Mask = std::int32_t __attribute__((vector_size(vector_bytes)));
};
template <>
struct Simd<double> {
  using Vector = double __attribute__((vector_size(vector_bytes)));
  using Mask = std::int64_t __attribute__((vector_size(vector_bytes)));
};

template <class Real>
using Vector = typename Simd<Real>::Vector;
template <class Real>
constexpr int lanes = vector_bytes / sizeof(Real);
template <class Real>
constexpr int block_lanes = 16 / sizeof(Real);  // In 128 bits.

template <class Value>
FFTBENCH_INLINE Value read(const std::byte* from) {
  Value value;
  __builtin_memcpy(&value, from, sizeof(value));
  return value;
}

template <class Value>
FFTBENCH_INLINE void write(std::byte* to, const Value& value) {
  __builtin_memcpy(to, &value, sizeof(value));
}

template <class Real>
FFTBENCH_INLINE Complex<Vector<Real>> load(const std::byte* from) {
  return {read<Vector<Real>>(from), read<Vector<Real>>(from + vector_bytes)};
}

template <class Lane>
FFTBENCH_INLINE void store(std::byte* to, const Complex<Lane>& value) {
  write(to, value.re);
  write(to + vector_bytes, value.im);
}

FFTBENCH_INLINE void prefetch_some(Prefetch& ahead, int lines) {
  if (ahead.rows <= 0) return;
  for (int i = 0; i < lines; i++)
    __builtin_prefetch(ahead.row + ahead.done_in_row + i * cache_line_bytes, 0, 2);
  ahead.done_in_row += lines * cache_line_bytes;
  if (ahead.done_in_row < ahead.row_bytes) return;
  ahead.row += ahead.pitch;
  ahead.done_in_row = 0;
  ahead.rows--;
}

// The first `count` scalars, where count may be anything; the other lanes are zero.
template <class Real>
FFTBENCH_INLINE Vector<Real> read_some(const std::byte* from, Size count) {
  const int words = static_cast<int>(count < 0             ? 0
                                     : count > lanes<Real> ? lanes<Real>
                                                           : count) *
                    sizeof(Real) / 4;
#if defined(__AVX512F__)
  return __builtin_bit_cast(Vector<Real>, _mm512_maskz_loadu_ps((1U << words) - 1, from));
#elif defined(__AVX2__)
  const __m256i mask =
      _mm256_cmpgt_epi32(_mm256_set1_epi32(words), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  return __builtin_bit_cast(Vector<Real>, _mm256_maskload_ps(reinterpret_cast<const float*>(from), mask));
#else
  Vector<Real> value{};
  __builtin_memcpy(&value, from, Size{4} * words);
  return value;
#endif
}

template <class Real>
FFTBENCH_INLINE void write_some(std::byte* to, Vector<Real> value, Size count) {
  const int words = static_cast<int>(count < 0             ? 0
                                     : count > lanes<Real> ? lanes<Real>
                                                           : count) *
                    sizeof(Real) / 4;
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, (1U << words) - 1, __builtin_bit_cast(__m512, value));
#else
  // AVX2's masked store is microcoded on AMD.
  __builtin_memcpy(to, &value, Size{4} * words);
#endif
}

template <class Real>
FFTBENCH_INLINE Complex<Vector<Real>> load_some(const std::byte* from, Size count) {
  return {read_some<Real>(from, count), read_some<Real>(from + vector_bytes, count - lanes<Real>)};
}

template <class Real>
FFTBENCH_INLINE void store_some(std::byte* to, const Complex<Vector<Real>>& value, Size count) {
  write_some<Real>(to, value.re, count);
  if (count > lanes<Real>) write_some<Real>(to + vector_bytes, value.im, count - lanes<Real>);
}

// Lane i is lane Pattern::at(i) of a followed by b.
template <class Real, class Pattern, int... I>
FFTBENCH_INLINE Vector<Real> shuffle(Vector<Real> a, Vector<Real> b, Indices<I...> /*lanes*/) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, Pattern::at(I, lanes<Real>)...);
#else
  return __builtin_shuffle(a, b, typename Simd<Real>::Mask{Pattern::at(I, lanes<Real>)...});
#endif
}

template <class Real, class Pattern>
FFTBENCH_INLINE Vector<Real> shuffle(Vector<Real> a, Vector<Real> b) {
  return shuffle<Real, Pattern>(a, b, Count<lanes<Real>>{});
}

template <int Part>
struct EverySecond {
  static consteval int at(int i, int /*width*/) { return 2 * i + Part; }
};

template <int Half>
struct Interleave {
  static consteval int at(int i, int width) { return Half * width / 2 + i / 2 + i % 2 * width; }
};

template <int Half>
struct InterleaveInFours {
  static consteval int at(int i, int width) { return i / 4 * 4 + Half * 2 + i % 4 / 2 + i % 2 * width; }
};

template <int Block, int Half>
struct SwapBlocks {
  static consteval int at(int i, int width) {
    return (i & Block) != 0 ? width + i - Block * (1 - Half) : i + Block * Half;
  }
};

// Between two vectors of a complex row, and its real and imaginary parts.
template <class Real>
FFTBENCH_INLINE Complex<Vector<Real>> deinterleave(const Complex<Vector<Real>>& row) {
  return {shuffle<Real, EverySecond<0>>(row.re, row.im), shuffle<Real, EverySecond<1>>(row.re, row.im)};
}

template <class Real>
FFTBENCH_INLINE Complex<Vector<Real>> interleave(const Complex<Vector<Real>>& parts) {
  return {shuffle<Real, Interleave<0>>(parts.re, parts.im), shuffle<Real, Interleave<1>>(parts.re, parts.im)};
}

template <class Real, int Block>
FFTBENCH_INLINE void swap_blocks(Vector<Real>* v) {
  if constexpr (Block < lanes<Real>) {
#pragma GCC unroll 16
    for (int i = 0; i < lanes<Real>; i++) {
      if ((i & Block) != 0) continue;
      const Vector<Real> low = shuffle<Real, SwapBlocks<Block, 0>>(v[i], v[i + Block]);
      v[i + Block] = shuffle<Real, SwapBlocks<Block, 1>>(v[i], v[i + Block]);
      v[i] = low;
    }
    swap_blocks<Real, 2 * Block>(v);
  }
}

// Transposes within each 128 bits of four vectors, or two of doubles. Every instruction set has these
// shuffles.
template <class Real>
FFTBENCH_INLINE void transpose_blocks(Vector<Real>* v) {
  if constexpr (sizeof(Real) == 4) {
    const Vector<Real> a = shuffle<Real, InterleaveInFours<0>>(v[0], v[1]);
    const Vector<Real> b = shuffle<Real, InterleaveInFours<1>>(v[0], v[1]);
    const Vector<Real> c = shuffle<Real, InterleaveInFours<0>>(v[2], v[3]);
    const Vector<Real> d = shuffle<Real, InterleaveInFours<1>>(v[2], v[3]);
    v[0] = shuffle<Real, SwapBlocks<2, 0>>(a, c);
    v[1] = shuffle<Real, SwapBlocks<2, 1>>(a, c);
    v[2] = shuffle<Real, SwapBlocks<2, 0>>(b, d);
    v[3] = shuffle<Real, SwapBlocks<2, 1>>(b, d);
  } else {
    const Vector<Real> low = shuffle<Real, SwapBlocks<1, 0>>(v[0], v[1]);
    v[1] = shuffle<Real, SwapBlocks<1, 1>>(v[0], v[1]);
    v[0] = low;
  }
}

template <class Real>
FFTBENCH_INLINE void transpose(Vector<Real>* v) {
#pragma GCC unroll 4
  for (int i = 0; i < lanes<Real>; i += block_lanes<Real>) transpose_blocks<Real>(v + i);
  swap_blocks<Real, block_lanes<Real>>(v);
}

}  // namespace fftbench::simd::FFTBENCH_ISA
