// What an array holds. Complex values are interleaved, real part first.
#pragma once

#include "geometry/box.h"

namespace fftbench {

enum class Scalar { float32, float64 };

constexpr Index bytes_of(Scalar scalar) { return scalar == Scalar::float32 ? 4 : 8; }

struct Element {
  Scalar scalar = Scalar::float32;
  bool complex = false;

  constexpr Index components() const { return complex ? 2 : 1; }
  constexpr Index bytes() const { return bytes_of(scalar) * components(); }
  bool operator==(const Element&) const = default;
};

}  // namespace fftbench
