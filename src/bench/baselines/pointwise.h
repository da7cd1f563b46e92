// The plain loops that a library's user writes between its transforms, in the order of memory.
#pragma once

#include "geometry/problem.h"

namespace fftbench {

// One rank's part of a spectrum. Unlike a view's, the inner stride need not be the one that is 1.
struct Slab {
  Box box;
  Coord strides{};
};

template <class Real>
struct Pointwise {
  static void scale(Real* values, Index count, double factor);

  // Both arrays are complex. A stride of the factor is 0 where it is broadcast.
  static void multiply(Real* spectrum, const Slab& slab, const Real* factor, const Coord& factor_strides,
                       int threads);

  // The same with a real factor.
  static void multiply_by_reals(Real* spectrum, const Slab& slab, const Real* factor,
                                const Coord& factor_strides, int threads);

  // Multiplies by -1 / (N |k|^2), and by 0 at k = 0.
  static void solve_poisson(Real* spectrum, const Slab& slab, const Problem& problem, int threads);
};

}  // namespace fftbench
