// A typed box of a global array, and ways to walk one. It owns nothing.
#pragma once

#include <complex>
#include <type_traits>

#include "geometry/host_block.h"

namespace fftbench::validation {

template <class Value>
struct Block {
  Value* data = nullptr;  // The element at box.lo.
  Box box;
  Coord strides{};  // In elements; the inner one is 1.

  Value* at(const Coord& index) const { return data + offset_of(box, strides, index); }

  Block clip(const Box& to) const {
    const Box part = intersect(box, to);
    return {part.empty() ? data : at(part.lo), part, strides};
  }
};

template <class Value>
struct ScalarOf {
  using Type = Value;
};
template <class Real>
struct ScalarOf<std::complex<Real>> {
  using Type = Real;
};
template <class Value>
using RealOf = typename ScalarOf<Value>::Type;

template <class Value>
constexpr bool is_complex = !std::is_same_v<Value, RealOf<Value>>;

// The precision in which results of that precision are judged. Its range holds their squares too.
template <class Real>
using Wider = std::conditional_t<std::is_same_v<Real, float>, double, long double>;

template <class Value>
Block<Value> typed(const HostBlock& block) {
  return {reinterpret_cast<Value*>(block.data), block.box, block.strides};
}

// Calls visit with the block as real or complex values of a known precision.
template <class Real, class Visit>
void visit_as(const HostBlock& block, const Visit& visit) {
  if (block.element.complex) {
    visit(typed<std::complex<Real>>(block));
  } else {
    visit(typed<Real>(block));
  }
}

template <class Visit>
void visit_typed(const HostBlock& block, const Visit& visit) {
  if (block.element.scalar == Scalar::float32) {
    visit_as<float>(block, visit);
  } else {
    visit_as<double>(block, visit);
  }
}

template <class Real, class Value>
std::complex<Real> as_complex(const Value& value) {
  return {static_cast<Real>(std::real(value)), static_cast<Real>(std::imag(value))};
}

template <class Real>
Real squared(const std::complex<Real>& value) {
  return value.real() * value.real() + value.imag() * value.imag();
}

// One cell for each of the box's lines along `dim`.
inline Box cross_section(const Box& box, int dim) { return with_range(box, dim, 0, box.empty() ? 0 : 1); }

}  // namespace fftbench::validation
