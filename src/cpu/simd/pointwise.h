// What happens to a line's bins between transforms.
#pragma once

#include "cpu/simd/vector.h"

namespace fftbench::simd::FFTBENCH_ISA {

template <class Real>
struct BinPair {
  Complex<Vector<Real>> a;
  Complex<Vector<Real>> b;
};

template <class Real>
FFTBENCH_INLINE BinPair<Real> split_bin(Slotted both, Size length, Size k) {
  const auto z = load<Real>(both.line + both.slots[k]);
  const auto mirror = load<Real>(both.line + both.slots[k == 0 ? 0 : length - k]);
  return {{z.re + mirror.re, z.im - mirror.im}, {z.im + mirror.im, mirror.re - z.re}};
}

template <class Real>
FFTBENCH_INLINE void merge_bin(Complex<Vector<Real>> a, Complex<Vector<Real>> b, Size length, Size k,
                               Slotted both) {
  if (k == 0 || 2 * k == length) return store<Vector<Real>>(both.line + both.slots[k], {a.re, b.re});
  store<Vector<Real>>(both.line + both.slots[k], {a.re - b.im, a.im + b.re});
  store<Vector<Real>>(both.line + both.slots[length - k], {a.re + b.im, b.re - a.im});
}

template <class Real>
void split(Slotted both, Size length, std::byte* a, std::byte* b) {
  for (Size k = 0; k <= length / 2; k++) {
    const BinPair<Real> pair = split_bin<Real>(both, length, k);
    store(a + k * element_bytes, pair.a);
    store(b + k * element_bytes, pair.b);
  }
}

template <class Real>
void merge(const std::byte* a, const std::byte* b, Size length, Slotted both) {
  for (Size k = 0; k <= length / 2; k++) {
    merge_bin<Real>(load<Real>(a + k * element_bytes), load<Real>(b + k * element_bytes), length, k, both);
  }
}

template <class Real>
void multiply_lines(Slotted from, Slotted to, Size count, const std::byte* factors) {
  for (Size i = 0; i < count; i++) {
    store(to.line + to.slots[i],
          multiply(load<Real>(from.line + from.slots[i]), load<Real>(factors + i * element_bytes)));
  }
}

template <class Real>
void multiply_all(Slotted from, Slotted to, Size count, const std::byte* factors, Size stride) {
  for (Size i = 0; i < count; i++) {
    store(to.line + to.slots[i],
          multiply(load<Real>(from.line + from.slots[i]), read<Complex<Real>>(factors + i * stride)));
  }
}

template <class Real>
void divide_by_wave_numbers(Slotted from, Slotted to, Size count, Size period, const double* across) {
  Vector<Real> base{};
  for (int lane = 0; lane < lanes<Real>; lane++) base[lane] = static_cast<Real>(across[lane]);
  for (Size i = 0; i < count; i++) {
    const auto k = static_cast<Real>(2 * i <= period ? i : period - i);
    Vector<Real> factor = Real{-1} / (base + k * k);
    if (i == 0) factor = base > 0 ? factor : Vector<Real>{};
    const auto bin = load<Real>(from.line + from.slots[i]);
    store<Vector<Real>>(to.line + to.slots[i], {bin.re * factor, bin.im * factor});
  }
}

}  // namespace fftbench::simd::FFTBENCH_ISA
