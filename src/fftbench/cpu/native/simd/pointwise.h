// What happens to a line's bins between transforms.
#pragma once

#include "cpu/native/simd/vector.h"

namespace fftbench::simd::FFTBENCH_ISA {

template <class Lane>
struct BinPair {
  Complex<Lane> a;
  Complex<Lane> b;
};

template <class Real>
FFTBENCH_INLINE BinPair<Vector<Real>> split_bin(Slotted both, Size length, Size k) {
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
    const auto pair = split_bin<Real>(both, length, k);
    store(a + k * element_bytes, pair.a);
    if (b != nullptr) store(b + k * element_bytes, pair.b);
  }
}

template <class Real>
void merge(const std::byte* a, const std::byte* b, Size length, Slotted both) {
  for (Size k = 0; k <= length / 2; k++) {
    const auto second = b != nullptr ? load<Real>(b + k * element_bytes) : Complex<Vector<Real>>{};
    merge_bin<Real>(load<Real>(a + k * element_bytes), second, length, k, both);
  }
}

// With s and d the sum and difference of a and conj(b), gives scale s + twiddle d and conj(scale s - twiddle
// d).
template <class Lane, class Factor, class Real>
FFTBENCH_INLINE BinPair<Lane> mix_opposites(const BinPair<Lane>& bins, const Complex<Factor>& twiddle,
                                            Real scale) {
  const auto [a, b] = bins;
  const Complex<Lane> sum{a.re + b.re, a.im - b.im};
  const auto turned = multiply(Complex<Lane>{a.re - b.re, a.im + b.im}, twiddle);
  return {{sum.re * scale + turned.re, sum.im * scale + turned.im},
          {sum.re * scale - turned.re, turned.im - sum.im * scale}};
}

template <class Real, bool Forward>
FFTBENCH_INLINE void mix_inner_bins(Slotted from, Slotted to, Size length, const void* twiddles,
                                    Prefetch& prefetch) {
  Prefetch ahead = prefetch;
  for (Size k = 1; 2 * k <= length; k++) {
    const auto [low, high] =
        mix_opposites(BinPair<Vector<Real>>{load<Real>(from.line + from.slots[k]),
                                            load<Real>(from.line + from.slots[length - k])},
                      static_cast<const Complex<Real>*>(twiddles)[k], Real{Forward ? 0.5 : 1});
    store(to.line + to.slots[k], low);
    store(to.line + to.slots[length - k], high);
    prefetch_some(ahead, 1);
  }
  prefetch = ahead;
}

template <class Real>
void separate(Slotted pairs, Slotted bins, Size length, const void* twiddles, Prefetch& prefetch) {
  const auto first = load<Real>(pairs.line + pairs.slots[0]);
  store<Vector<Real>>(bins.line + bins.slots[0], {first.re + first.im, Vector<Real>{}});
  store<Vector<Real>>(bins.line + bins.slots[length], {first.re - first.im, Vector<Real>{}});
  mix_inner_bins<Real, true>(pairs, bins, length, twiddles, prefetch);
}

template <class Real>
void combine(Slotted bins, Slotted pairs, Size length, const void* twiddles, Prefetch& prefetch) {
  const Vector<Real> first = load<Real>(bins.line + bins.slots[0]).re;
  const Vector<Real> last = load<Real>(bins.line + bins.slots[length]).re;
  store<Vector<Real>>(pairs.line + pairs.slots[0], {first + last, first - last});
  mix_inner_bins<Real, false>(bins, pairs, length, twiddles, prefetch);
}

inline void clear(Slotted line, Size count) {
  for (Size i = 0; i < count; i++) write(line.line + line.slots[i], Vector<float>{});
}

template <class Lane>
FFTBENCH_INLINE Complex<Lane> conjugate_if(bool conjugates, const Complex<Lane>& value) {
  return {value.re, conjugates ? -value.im : value.im};
}

template <class Real>
void multiply_lines(Slotted from, Slotted to, Size count, const std::byte* factors, bool conjugates) {
  for (Size i = 0; i < count; i++) {
    store(to.line + to.slots[i], multiply(load<Real>(from.line + from.slots[i]),
                                          conjugate_if(conjugates, load<Real>(factors + i * element_bytes))));
  }
}

template <class Real>
void multiply_all(Slotted from, Slotted to, Size count, const std::byte* factors, Size stride,
                  bool conjugates) {
  for (Size i = 0; i < count; i++) {
    store(to.line + to.slots[i],
          multiply(load<Real>(from.line + from.slots[i]),
                   conjugate_if(conjugates, read<Complex<Real>>(factors + i * stride))));
  }
}

// -1 / divisor, or 0 where the divisor is 0. No lane divides by zero, since the caller may trap that.
template <class Real>
FFTBENCH_INLINE Vector<Real> minus_reciprocal(Vector<Real> divisor, bool may_be_zero) {
  if (!may_be_zero) return Real{-1} / divisor;
  const Vector<Real> is_zero = divisor > 0 ? Vector<Real>{} : Vector<Real>{} + 1;
  return (is_zero - 1) / (divisor + is_zero);
}

template <class Real>
void divide_by_wave_numbers(Slotted from, Slotted to, Size count, const void* squares, const double* across) {
  Complex<Vector<Real>> base{};
  bool differ = false;
  for (int lane = 0; lane < lanes<Real>; lane++) {
    base.re[lane] = static_cast<Real>(across[lane]);
    base.im[lane] = static_cast<Real>(across[most_lanes + lane]);
    differ = differ || across[lane] != across[most_lanes + lane];
  }
  for (Size i = 0; i < count; i++) {
    const Real square = static_cast<const Real*>(squares)[i];
    const auto bin = load<Real>(from.line + from.slots[i]);
    const Vector<Real> factor = minus_reciprocal<Real>(base.re + square, i == 0);
    store<Vector<Real>>(
        to.line + to.slots[i],
        {bin.re * factor, bin.im * (differ ? minus_reciprocal<Real>(base.im + square, i == 0) : factor)});
  }
}

template <class Real>
void mix(std::byte* line, const void* mixtures, Size count, Prefetch& prefetch) {
  Prefetch ahead = prefetch;
  const auto* const first = static_cast<const Mixture<Real>*>(mixtures);
  for (const Mixture<Real>* each = first; each != first + count; each++) {
    Vector<Real> v[mixed_scalars];
#pragma GCC unroll 4
    for (int i = 0; i < mixed_scalars; i++) v[i] = read<Vector<Real>>(line + each->from[i]);
#pragma GCC unroll 4
    for (int i = 0; i < mixed_scalars; i++) {
      const Real* const f = each->factors[i];
      write(line + each->to[i], v[0] * f[0] + v[1] * f[1] + v[2] * f[2] + v[3] * f[3]);
    }
    prefetch_some(ahead, 1);
  }
  prefetch = ahead;
}

}  // namespace fftbench::simd::FFTBENCH_ISA
