// Random boxes, strides and other wishes of a caller, for a problem that is otherwise complete.
#pragma once

#include "geometry/problem.h"
#include "plan/strategy.h"

namespace fftbench::testing {

// The strategy's engines must suit the problem.
void add_callers_arrays(Problem& problem, const Strategy& strategy, unsigned seed);

}  // namespace fftbench::testing
