// Moves data between a field's rows and vectors of lines.
#pragma once

#include "cpu/simd/vector.h"

namespace fftbench::simd::FFTBENCH_ISA {

template <class Real, bool IsComplex>
FFTBENCH_INLINE void put_element(std::byte* to, Vector<Real> a, Vector<Real> b, Real scale) {
  write(to, (IsComplex ? shuffle<Real, EverySecond<0>>(a, b) : a) * scale);
  write(to + vector_bytes, (IsComplex ? shuffle<Real, EverySecond<1>>(a, b) : b) * scale);
}

template <class Real, bool IsComplex>
void gather_rows(const Rows rows, const Panel panel, Real scale) {
  const Size full = rows.scalars / (2 * lanes<Real>);
  const Size rest = rows.scalars % (2 * lanes<Real>);
  // Hardware prefetchers don't follow the jump from one row to the next.
  const Size ahead = rows.pitch * (1 + 4096 / (rows.scalars * Size{sizeof(Real)} + cache_line_bytes));
  for (Size i = 0; i < rows.count; i++) {
    const std::byte* from = rows.first + i * rows.pitch;
    std::byte* to = panel.first + panel.slots[i];
    for (Size tile = 0; tile < full; tile++, from += element_bytes, to += panel.line_bytes) {
      for (Size byte = 0; byte < element_bytes; byte += cache_line_bytes)
        __builtin_prefetch(from + ahead + byte);
      put_element<Real, IsComplex>(to, read<Vector<Real>>(from), read<Vector<Real>>(from + vector_bytes),
                                   scale);
    }
    __builtin_prefetch(from + ahead - 1);
    if (rest == 0) continue;
    __builtin_prefetch(from + ahead + rest * sizeof(Real) - 1);
    put_element<Real, IsComplex>(to, read_some<Real>(from, rest),
                                 read_some<Real>(from + vector_bytes, rest - lanes<Real>), scale);
  }
}

template <class Real>
void gather(const Rows& rows, const Panel& panel, bool complex, double scale) {
  (complex ? gather_rows<Real, true> : gather_rows<Real, false>)(rows, panel, static_cast<Real>(scale));
}

template <class Real, bool IsComplex>
FFTBENCH_INLINE Complex<Vector<Real>> row_halves(const std::byte* element) {
  const auto re = read<Vector<Real>>(element);
  const auto im = read<Vector<Real>>(element + vector_bytes);
  if constexpr (!IsComplex) return {re, im};
  return {shuffle<Real, Interleave<0>>(re, im), shuffle<Real, Interleave<1>>(re, im)};
}

template <class Real, bool IsComplex>
void scatter_rows(const Panel panel, const Rows rows) {
  const Size full = rows.scalars / (2 * lanes<Real>);
  const Size rest = rows.scalars % (2 * lanes<Real>);
  for (Size i = 0; i < rows.count; i++) {
    std::byte* to = rows.first + i * rows.pitch;
    const std::byte* from = panel.first + panel.slots[i];
    for (Size tile = 0; tile < full; tile++, to += element_bytes, from += panel.line_bytes) {
      store({to, to + vector_bytes}, 0, row_halves<Real, IsComplex>(from));
    }
    if (rest == 0) continue;
    const auto halves = row_halves<Real, IsComplex>(from);
    write_some<Real>(to, halves.re, rest);
    write_some<Real>(to + vector_bytes, halves.im, rest - lanes<Real>);
  }
}

template <class Real>
void scatter(const Panel& panel, const Rows& rows, bool complex) {
  (complex ? scatter_rows<Real, true> : scatter_rows<Real, false>)(panel, rows);
}

// Where scalar `first + c` of a row lies in the line; `first` is even.
template <bool IsComplex>
FFTBENCH_INLINE std::byte* scalar_place(Slotted line, Size first, int c) {
  if constexpr (!IsComplex) return line.line.re + line.slots[first + c];
  return (c % 2 == 0 ? line.line.re : line.line.im) + line.slots[first / 2 + c / 2];
}

// Lanes without a row repeat the first, which keeps them finite.
template <class Real, bool IsComplex>
void rows_to_lanes(const LaneRows rows, const Slotted line, Real scale) {
  constexpr int width = lanes<Real>;
  const std::byte* from[width];
  for (int lane = 0; lane < width; lane++) from[lane] = rows.rows[lane < rows.count ? lane : 0];
  Size first = 0;
  Size offset = 0;
  for (; first + width <= rows.scalars; first += width, offset += rows.step) {
    Vector<Real> v[width];
#pragma GCC unroll 16
    for (int lane = 0; lane < width; lane++) v[lane] = read<Vector<Real>>(from[lane] + offset) * scale;
    transpose<Real>(v);
#pragma GCC unroll 16
    for (int c = 0; c < width; c++) write(scalar_place<IsComplex>(line, first, c), v[c]);
  }
  const Size rest = rows.scalars - first;
  if (rest == 0) return;
  Vector<Real> v[width];
#pragma GCC unroll 16
  for (int lane = 0; lane < width; lane++) v[lane] = read_some<Real>(from[lane] + offset, rest) * scale;
  transpose<Real>(v);
  for (int c = 0; c < rest; c++) write(scalar_place<IsComplex>(line, first, c), v[c]);
}

template <class Real>
void to_lanes(const LaneRows& rows, Slotted line, bool complex, double scale) {
  (complex ? rows_to_lanes<Real, true> : rows_to_lanes<Real, false>)(rows, line, static_cast<Real>(scale));
}

template <class Real, bool IsComplex>
void lanes_to_rows(const Slotted line, const LaneRows rows) {
  constexpr int width = lanes<Real>;
  Size first = 0;
  Size offset = 0;
  for (; first + width <= rows.scalars; first += width, offset += rows.step) {
    Vector<Real> v[width];
#pragma GCC unroll 16
    for (int c = 0; c < width; c++) v[c] = read<Vector<Real>>(scalar_place<IsComplex>(line, first, c));
    transpose<Real>(v);
#pragma GCC unroll 16
    for (int lane = 0; lane < width; lane++) {
      if (lane < rows.count) write(rows.rows[lane] + offset, v[lane]);
    }
  }
  const Size rest = rows.scalars - first;
  if (rest == 0) return;
  Vector<Real> v[width];
#pragma GCC unroll 16
  for (int c = 0; c < width; c++) {
    v[c] = c < rest ? read<Vector<Real>>(scalar_place<IsComplex>(line, first, c)) : Vector<Real>{};
  }
  transpose<Real>(v);
  // A panel has room for whole vectors, and its spare lanes must not keep stale values.
  const Size room = rows.step > vector_bytes ? width : rest;
  for (int lane = 0; lane < rows.count; lane++) write_some<Real>(rows.rows[lane] + offset, v[lane], room);
}

template <class Real>
void from_lanes(Slotted line, const LaneRows& rows, bool complex) {
  (complex ? lanes_to_rows<Real, true> : lanes_to_rows<Real, false>)(line, rows);
}

inline void stream(std::byte* to, const std::byte* from, Size bytes) {
  const auto head = static_cast<Size>(-reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes);
  Size done = head < bytes ? head : bytes;
  if (done > 0) __builtin_memcpy(to, from, done);
#if defined(__SSE2__)
  for (; done + cache_line_bytes <= bytes; done += cache_line_bytes) {
    for (Size part = done; part < done + cache_line_bytes; part += vector_bytes) {
      auto* place = reinterpret_cast<float*>(to + part);
#if defined(__AVX512F__)
      _mm512_stream_ps(place, read<Vector<float>>(from + part));
#elif defined(__AVX2__)
      _mm256_stream_ps(place, read<Vector<float>>(from + part));
#else
      _mm_stream_ps(place, read<Vector<float>>(from + part));
#endif
    }
  }
#endif
  if (done < bytes) __builtin_memcpy(to + done, from + done, bytes - done);
}

inline void drain() {
#if defined(__SSE2__)
  _mm_sfence();
#endif
}

}  // namespace fftbench::simd::FFTBENCH_ISA
