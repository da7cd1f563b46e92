// The middle of a convolution. A last butterfly's bins are the inputs of a first one of the same radix, so
// the spectrum never leaves the registers.
#pragma once

#include "cpu/native/simd/edges.h"
#include "cpu/native/simd/pointwise.h"

namespace fftbench::simd::FFTBENCH_ISA {

// Butterfly m of the lines from `first` to `end`. The factor's rows begin at line `first`.
template <class Real, int Radix>
__attribute__((noinline)) void turn_lines(const Turn& turn, Size m, Size first, Size end,
                                          std::byte* const* rows, std::byte* const* ahead) {
  const Size from_bytes = turn.from.line_bytes;
  const Size to_bytes = turn.to.line_bytes;
  const Size stride = turn.first.stride;
  const std::byte* from = turn.from.first + turn.last.offsets[m] + first * from_bytes;
  std::byte* to = turn.to.first + turn.first.offsets[m] + first * to_bytes;
  const auto* twiddles = static_cast<const Complex<Real>*>(turn.first.twiddles) + m * (Radix - 1);
  const auto* across = static_cast<const std::byte*>(turn.across) + first * vector_bytes;
  Real squares[Radix];
  for (int k = 0; k < Radix && rows == nullptr; k++)
    squares[k] = static_cast<const Real*>(turn.squares)[m + k * turn.last.count];
  const auto* slopes = static_cast<const Complex<Real>*>(turn.slopes);
  const bool has_real_factors = turn.has_real_factors;
  const Real sign = turn.conjugates ? -1 : 1;
  for (Size line = 0; line < end - first; line++, from += from_bytes, to += to_bytes) {
    Complex<Vector<Real>> v[Radix];
#pragma GCC unroll 16
    for (int j = 0; j < Radix; j++) v[j] = load<Real>(from + j * element_bytes);
    kernels::butterfly<Real, Radix>(v);
    if (has_real_factors) {
#pragma GCC unroll 16
      for (int k = 0; k < Radix; k++) {
        __builtin_prefetch(ahead[k] + line * vector_bytes, 0, 2);
        const auto factor = read<Vector<Real>>(rows[k] + line * vector_bytes);
        v[k] = {v[k].re * factor, v[k].im * factor};
      }
    } else if (rows != nullptr) {
#pragma GCC unroll 16
      for (int k = 0; k < Radix; k++) {
        prefetch_element(ahead[k] + line * element_bytes);
        const auto factor = deinterleave<Real>(load<Real>(rows[k] + line * element_bytes));
        v[k] = multiply(v[k], Complex<Vector<Real>>{factor.re, factor.im * sign});
      }
    } else {
      const auto base = read<Vector<Real>>(across + line * vector_bytes);
#pragma GCC unroll 16
      for (int k = 0; k < Radix; k++) {
        const Vector<Real> factor = minus_reciprocal<Real>(base + squares[k], k == 0);
        v[k] = {v[k].re * factor, v[k].im * factor};
      }
    }
    if (slopes != nullptr) {
#pragma GCC unroll 16
      for (int k = 0; k < Radix; k++) {
        const Real slope = slopes[m + k * turn.last.count].im;
        v[k] = {v[k].im * -slope, v[k].re * slope};
      }
    }
    kernels::butterfly<Real, Radix>(v);
    store(to, v[0]);
#pragma GCC unroll 16
    for (int k = 1; k < Radix; k++) store(to + k * stride, multiply(v[k], twiddles[k - 1]));
  }
}

template <class Real, int Radix>
void turn_stage(const Turn& turn) {
  const StageRows& factors = turn.factors;
  const Size in_line = turn.has_real_factors ? lanes<Real> : 2 * lanes<Real>;
  const Size full = factors.scalars / in_line;
  const Size rest = factors.scalars % in_line;
  RowEnds<Radix> ends;
  for (Size m = 0; m < turn.last.count; m++) {
    if (factors.rows == nullptr) {
      turn_lines<Real, Radix>(turn, m, 0, full + (rest > 0 ? 1 : 0), nullptr, nullptr);
      continue;
    }
    turn_lines<Real, Radix>(turn, m, 0, full, factors.rows + m * Radix, factors.ahead + m * Radix);
    if (ends.template take<Real>(factors, m, full * in_line))
      turn_lines<Real, Radix>(turn, m, full, full + 1, ends.rows, ends.rows);
  }
}

template <class Real, int... I>
FFTBENCH_INLINE void turn_by_radix(const Turn& turn, Indices<I...> /*radices*/) {
  static constexpr decltype(&turn_stage<Real, 2>) by_radix[] = {turn_stage<Real, I + 2>...};
  by_radix[turn.last.radix - 2](turn);
}

template <class Real>
void turn(const Turn& turn) {
  turn_by_radix<Real>(turn, Count<largest_unrolled_radix - 1>{});
}

}  // namespace fftbench::simd::FFTBENCH_ISA
