// The one kernel of the cufft baseline: the plain multiplication that a user of cuFFT writes between its
// calls.
#pragma once

#include "kernels/gpu/intrinsics.h"

namespace fftbench::kernels::gpu {

constexpr Long no_factor = 0;
constexpr Long stored_factor = 1;
constexpr Long poisson_factor = 2;

// Each value of a dense array is multiplied by a scale and by the factor.
struct Multiplication {
  Long factor;
  Long complex;
  Long extents[4];
  Long factor_strides[4];
  Long periods[4];  // As in a Transform.
};

struct MultiplicationArguments {
  char* data;
  const char* factor;
  double scale;
};

constexpr int multiplication_threads = 256;
constexpr int multiplications_per_thread = 4;

template <class Real, const Multiplication& M, class Unsigned>
FFTBENCH_DEVICE Complex<Real> factor_at(const MultiplicationArguments& arguments, Unsigned flat) {
  Long offset = 0;
  Real k_squared = 0;
  FFTBENCH_UNROLL
  for (int d = 3; d >= 0; d--) {
    const auto period = static_cast<Unsigned>(M.periods[d]);
    const Unsigned at = flat % static_cast<Unsigned>(M.extents[d]);
    flat /= static_cast<Unsigned>(M.extents[d]);
    offset += at * M.factor_strides[d];
    const auto k = static_cast<Real>(period == 0 ? 0 : at < period - at ? at : period - at);
    k_squared += k * k;
  }
  if (M.factor == stored_factor)
    return read_table<Complex<Real>>(arguments.factor + offset * 2 * sizeof(Real), 0);
  if (M.factor == poisson_factor) return {k_squared == 0 ? 0 : -1 / k_squared, 0};
  return {1, 0};
}

template <class Real, const Multiplication& M>
FFTBENCH_DEVICE void run_multiplication(const MultiplicationArguments& arguments) {
  FFTBENCH_FIXED Long count = M.extents[0] * M.extents[1] * M.extents[2] * M.extents[3];
  FFTBENCH_FIXED Long bytes = sizeof(Real) * (M.complex != 0 ? 2 : 1);
  each_thread(multiplication_threads, [&](int thread) {
    const Long first = Long{block_index()} * multiplication_threads * multiplications_per_thread + thread;
    Complex<Real> values[multiplications_per_thread];
    Complex<Real> factors[multiplications_per_thread];
    FFTBENCH_UNROLL
    for (int i = 0; i < multiplications_per_thread; i++) {
      const Long flat = first + i * multiplication_threads;
      if (flat >= count) continue;
      values[i] = load_value<Real>(arguments.data + flat * bytes, M.complex != 0, false);
      factors[i] = count < (Long{1} << 32) ? factor_at<Real, M>(arguments, static_cast<unsigned>(flat))
                                           : factor_at<Real, M>(arguments, flat);
    }
    const auto scale = static_cast<Real>(arguments.scale);
    FFTBENCH_UNROLL
    for (int i = 0; i < multiplications_per_thread; i++) {
      const Long flat = first + i * multiplication_threads;
      if (flat >= count) continue;
      const Complex<Real> value = multiply(values[i], factors[i]);
      store_value<Real>(arguments.data + flat * bytes, M.complex != 0, false,
                        {value.re * scale, value.im * scale});
    }
  });
}

}  // namespace fftbench::kernels::gpu
