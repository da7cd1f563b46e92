// First and last stages that read or write a field themselves. That saves the panel a pass through the cache,
// and gives the CPU something to compute while it waits for memory.
#pragma once

#include "cpu/native/simd/vector.h"

namespace fftbench::simd::FFTBENCH_ISA {

FFTBENCH_INLINE void prefetch_element(const std::byte* element) {
  for (Size byte = 0; byte < element_bytes; byte += cache_line_bytes)
    __builtin_prefetch(element + byte, 0, 2);
}

// Stands in for the rows in a panel's last line, where they end within it.
template <int Radix>
struct RowEnds {
  alignas(vector_bytes) std::byte elements[Radix][element_bytes];
  std::byte* rows[Radix];

  FFTBENCH_INLINE RowEnds() {
    for (int j = 0; j < Radix; j++) rows[j] = elements[j];
  }

  // Copies the ends of butterfly m's rows, if they have any, and prefetches those of the rows ahead. They
  // begin after that many scalars.
  template <class Real>
  FFTBENCH_INLINE bool take(const StageRows& source, Size m, Size whole_scalars) {
    const Size whole_bytes = whole_scalars * sizeof(Real);
    const Size rest = source.scalars - whole_scalars;
    std::byte* const* ahead = source.ahead + m * Radix;
    for (int j = 0; j < Radix; j++) __builtin_prefetch(ahead[j] + source.scalars * sizeof(Real) - 1, 0, 2);
    if (rest == 0) return false;
    for (int j = 0; j < Radix; j++) {
      prefetch_element(ahead[j] + whole_bytes - cache_line_bytes);
      store(rows[j], load_some<Real>(source.rows[m * Radix + j] + whole_bytes, rest));
    }
    return true;
  }
};

template <class Real, int Radix>
__attribute__((noinline)) void enter_lines(std::byte* const* rows, std::byte* const* ahead, Size row_bytes,
                                           std::byte* to, Size stride, Size line_bytes,
                                           const Complex<Real>* twiddles, Real scale,
                                           const Complex<Real>* factors) {
  for (Size at = 0; at < row_bytes; at += element_bytes, to += line_bytes) {
    Complex<Vector<Real>> v[Radix];
#pragma GCC unroll 16
    for (int j = 0; j < Radix; j++) {
      prefetch_element(ahead[j] + at);
      v[j] = deinterleave<Real>(load<Real>(rows[j] + at));
    }
    if (factors != nullptr) {
#pragma GCC unroll 16
      for (int j = 0; j < Radix; j++) v[j] = multiply(v[j], factors[j]);
    } else if (scale != 1) {
#pragma GCC unroll 16
      for (int j = 0; j < Radix; j++) v[j] = {v[j].re * scale, v[j].im * scale};
    }
    kernels::butterfly<Real, Radix>(v);
    store(to, v[0]);
#pragma GCC unroll 16
    for (int k = 1; k < Radix; k++) store(to + k * stride, multiply(v[k], twiddles[k - 1]));
  }
}

template <class Real, int Radix>
void enter_stage(const Stage& stage, const StageRows& rows, const Panel& panel, Real scale) {
  const Size full = rows.scalars / (2 * lanes<Real>);
  RowEnds<Radix> ends;
  for (Size m = 0; m < stage.count; m++) {
    std::byte* const to = panel.first + stage.offsets[m];
    const auto* twiddles = static_cast<const Complex<Real>*>(stage.twiddles) + m * (Radix - 1);
    const auto* factors =
        rows.factors != nullptr ? static_cast<const Complex<Real>*>(rows.factors) + m * Radix : nullptr;
    enter_lines<Real, Radix>(rows.rows + m * Radix, rows.ahead + m * Radix, full * element_bytes, to,
                             stage.stride, panel.line_bytes, twiddles, scale, factors);
    if (!ends.template take<Real>(rows, m, full * 2 * lanes<Real>)) continue;
    enter_lines<Real, Radix>(ends.rows, ends.rows, element_bytes, to + full * panel.line_bytes, stage.stride,
                             0, twiddles, scale, factors);
  }
}

template <class Real, int Radix>
__attribute__((noinline)) void leave_lines(const std::byte* from, Size line_bytes, std::byte* const* rows,
                                           std::byte* const* ahead, Size row_bytes) {
  for (Size at = 0; at < row_bytes; at += element_bytes, from += line_bytes) {
    Complex<Vector<Real>> v[Radix];
#pragma GCC unroll 16
    for (int j = 0; j < Radix; j++) v[j] = load<Real>(from + j * element_bytes);
    kernels::butterfly<Real, Radix>(v);
#pragma GCC unroll 16
    for (int k = 0; k < Radix; k++) {
      prefetch_element(ahead[k] + at);
      store(rows[k] + at, interleave<Real>(v[k]));
    }
  }
}

template <class Real, int Radix>
void leave_stage(const Stage& stage, const Panel& panel, const StageRows& rows) {
  const Size full = rows.scalars / (2 * lanes<Real>);
  const Size rest = rows.scalars % (2 * lanes<Real>);
  RowEnds<Radix> ends;
  for (Size m = 0; m < stage.count; m++) {
    std::byte* const* to = rows.rows + m * Radix;
    std::byte* const* ahead = rows.ahead + m * Radix;
    const std::byte* const from = panel.first + stage.offsets[m];
    leave_lines<Real, Radix>(from, panel.line_bytes, to, ahead, full * element_bytes);
    for (int k = 0; k < Radix; k++) __builtin_prefetch(ahead[k] + rows.scalars * sizeof(Real) - 1, 0, 2);
    if (rest == 0) continue;
    leave_lines<Real, Radix>(from + full * panel.line_bytes, 0, ends.rows, ends.rows, element_bytes);
    for (int k = 0; k < Radix; k++) {
      prefetch_element(ahead[k] + full * element_bytes - cache_line_bytes);
      store_some<Real>(to[k] + full * element_bytes, load<Real>(ends.rows[k]), rest);
    }
  }
}

template <class Real, class Radices = Count<largest_unrolled_radix - 1>>
struct Edges;

template <class Real, int... I>
struct Edges<Real, Indices<I...>> {
  static void enter(const Stage& stage, const StageRows& rows, const Panel& panel, double scale) {
    static constexpr decltype(&enter_stage<Real, 2>) by_radix[] = {enter_stage<Real, I + 2>...};
    by_radix[stage.radix - 2](stage, rows, panel, static_cast<Real>(scale));
  }

  static void leave(const Stage& stage, const Panel& panel, const StageRows& rows) {
    static constexpr decltype(&leave_stage<Real, 2>) by_radix[] = {leave_stage<Real, I + 2>...};
    by_radix[stage.radix - 2](stage, panel, rows);
  }
};

}  // namespace fftbench::simd::FFTBENCH_ISA
