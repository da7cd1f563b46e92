// Copies and multiplications between boxes with any strides. Shapes are run-time values here:
// one plan has many, and memory bounds the kernel anyway.
#pragma once

#include "kernels/gpu/element_arguments.h"
#include "kernels/gpu/wave_numbers.h"

namespace fftbench::kernels::gpu {

struct Position {
  unsigned at[4];
};

FFTBENCH_DEVICE Position position_of(const ElementArguments& arguments, unsigned flat) {
  Position position{};
  FFTBENCH_UNROLL
  for (int d = 3; d > 0; d--) {
    const Divisor& divisor = arguments.inner[d - 1];
    const auto rest =
        static_cast<unsigned>(static_cast<unsigned long long>(flat) * divisor.magic >> divisor.shift);
    position.at[d] = flat - rest * divisor.extent;
    flat = rest;
  }
  position.at[0] = flat;
  return position;
}

FFTBENCH_DEVICE char* address_of(const ElementSide& side, const Position& position) {
  Long bytes = 0;
  FFTBENCH_UNROLL
  for (int d = 0; d < 4; d++) bytes += position.at[d] * side.strides[d];
  return side.data + bytes;
}

template <class Real>
FFTBENCH_DEVICE Complex<Real> load_element(const ElementSide& side, const Position& position) {
  return load_value<Real>(address_of(side, position), side.complex != 0, false);
}

template <class Real>
FFTBENCH_DEVICE Complex<Real> mapped_element(const ElementArguments& arguments, const Position& position) {
  const char* factors = nullptr;
  int first = 0;
  FFTBENCH_UNROLL
  for (int d = 0; d < 4; d++) {
    if (arguments.tables[d] == nullptr) continue;
    factors = arguments.tables[d];
    first = 2 * static_cast<int>(position.at[d]);
  }
  const ElementSide& source = arguments.source;
  Complex<Real> sum{0, 0};
  FFTBENCH_UNROLL
  for (int term = first; term < first + 2; term++) {
    const char* address = address_of(source, position) + read_table<Long>(arguments.offsets, term);
    sum = sum + multiply(load_value<Real>(address, source.complex != 0, false),
                         read_table<Complex<Real>>(factors, term));
  }
  return sum;
}

// Loads what a stored value is made from. Nothing here waits for a load, so a thread has several in flight.
template <class Real>
FFTBENCH_DEVICE void load_operands(const ElementArguments& arguments, const Position& position,
                                   Complex<Real>& value, Complex<Real>& factor) {
  const ElementAction action = arguments.action;
  value = factor = {0, 0};
  if (action == ElementAction::clear) return;
  if (action == ElementAction::map) {
    value = mapped_element<Real>(arguments, position);
    factor.re = 1;
    return;
  }
  value = load_element<Real>(action == ElementAction::copy ? arguments.source : arguments.target, position);
  if (action == ElementAction::copy) {
    factor.re = static_cast<Real>(arguments.scale);
  } else if (action == ElementAction::add || action == ElementAction::multiply) {
    factor = load_element<Real>(arguments.source, position);
  } else {
    Real sum = 0;
    FFTBENCH_UNROLL
    for (int d = 0; d < 4; d++) {
      if (arguments.tables[d] != nullptr)
        sum += read_table<Real>(arguments.tables[d], static_cast<int>(position.at[d]));
    }
    factor =
        action == ElementAction::poisson ? Complex<Real>{inverse_laplacian(sum), 0} : Complex<Real>{0, sum};
  }
}

template <class Real>
FFTBENCH_DEVICE Complex<Real> combined(const ElementArguments& arguments, const Complex<Real>& value,
                                       const Complex<Real>& factor) {
  const ElementAction action = arguments.action;
  if (action == ElementAction::add) return value + factor;
  if (action == ElementAction::multiply || action == ElementAction::differentiate)
    return multiply(value, Complex<Real>{factor.re, arguments.conjugates ? -factor.im : factor.im});
  return {value.re * factor.re, value.im * factor.re};
}

// Of two mirror images, the one at the lower address does both.
template <class Real>
FFTBENCH_DEVICE void make_hermitian(const ElementArguments& arguments, const Position& position) {
  Long distance = 0;
  FFTBENCH_UNROLL
  for (int d = 0; d < 4; d++) {
    if (arguments.tables[d] != nullptr)
      distance += read_table<Long>(arguments.tables[d], static_cast<int>(position.at[d]));
  }
  if (distance < 0) return;
  char* const place = address_of(arguments.target, position);
  const Complex<Real> own = load_value<Real>(place, true, false);
  const Complex<Real> mirror = load_value<Real>(place + distance, true, false);
  const Real half = 0.5;
  const Complex<Real> mean{half * own.re + half * mirror.re,
                           distance == 0 ? 0 : half * own.im - half * mirror.im};
  store_value<Real>(place + distance, true, false, {mean.re, -mean.im});
  store_value<Real>(place, true, false, mean);
}

template <class Real>
FFTBENCH_DEVICE void run_elementwise(const ElementArguments& arguments) {
  each_thread(element_threads, [&](int thread) {
    const unsigned first = block_index() * (element_threads * elements_per_thread) + thread;
    if (arguments.action == ElementAction::hermitian) {
      for (int i = 0; i < elements_per_thread; i++) {
        const unsigned flat = first + i * element_threads;
        if (flat < arguments.count) make_hermitian<Real>(arguments, position_of(arguments, flat));
      }
      return;
    }
    Complex<Real> values[elements_per_thread];
    Complex<Real> factors[elements_per_thread];
    FFTBENCH_UNROLL
    for (int i = 0; i < elements_per_thread; i++) {
      const unsigned flat = first + i * element_threads;
      if (flat < arguments.count)
        load_operands(arguments, position_of(arguments, flat), values[i], factors[i]);
    }
    const ElementSide& target = arguments.target;
    FFTBENCH_UNROLL
    for (int i = 0; i < elements_per_thread; i++) {
      const unsigned flat = first + i * element_threads;
      if (flat >= arguments.count) continue;
      store_value(address_of(target, position_of(arguments, flat)), target.complex != 0, false,
                  combined(arguments, values[i], factors[i]));
    }
  });
}

}  // namespace fftbench::kernels::gpu
