// What happens to a line's bins between transforms.
#pragma once

#include "cpu/simd/vector.h"

namespace fftbench::simd::FFTBENCH_ISA {

template <class Real>
void split(Slotted both, Size length, Line a, Line b) {
  for (Size k = 0; k <= length / 2; k++) {
    const auto z = load<Real>(both.line, both.slots[k]);
    const auto mirror = load<Real>(both.line, both.slots[k == 0 ? 0 : length - k]);
    store<Vector<Real>>(a, k * element_bytes, {z.re + mirror.re, z.im - mirror.im});
    store<Vector<Real>>(b, k * element_bytes, {z.im + mirror.im, mirror.re - z.re});
  }
}

template <class Real>
void merge(Line a, Line b, Size length, Slotted both) {
  for (Size k = 0; k <= length / 2; k++) {
    const auto x = load<Real>(a, k * element_bytes);
    const auto y = load<Real>(b, k * element_bytes);
    if (k == 0 || 2 * k == length) {
      store<Vector<Real>>(both.line, both.slots[k], {x.re, y.re});
    } else {
      store<Vector<Real>>(both.line, both.slots[k], {x.re - y.im, x.im + y.re});
      store<Vector<Real>>(both.line, both.slots[length - k], {x.re + y.im, y.re - x.im});
    }
  }
}

template <class Real>
void multiply_lines(Slotted from, Slotted to, Size count, Line factors) {
  for (Size i = 0; i < count; i++) {
    store(to.line, to.slots[i],
          multiply(load<Real>(from.line, from.slots[i]), load<Real>(factors, i * element_bytes)));
  }
}

template <class Real>
void multiply_all(Slotted from, Slotted to, Size count, const std::byte* factors, Size stride) {
  for (Size i = 0; i < count; i++) {
    store(to.line, to.slots[i],
          multiply(load<Real>(from.line, from.slots[i]), read<Complex<Real>>(factors + i * stride)));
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
    const auto bin = load<Real>(from.line, from.slots[i]);
    store<Vector<Real>>(to.line, to.slots[i], {bin.re * factor, bin.im * factor});
  }
}

}  // namespace fftbench::simd::FFTBENCH_ISA
