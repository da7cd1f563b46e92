// A solve works in a unit of length in which its wave numbers are near 1, so that their squares fit the
// precision whatever the caller's unit. It is a power of two, and so adds no error.
#pragma once

#include "geometry/problem.h"

namespace fftbench {

// The unit is 2 to this power, which is even, times the caller's.
int unit_exponent(const Problem& problem);

// Along a pass, with its padding, in that unit.
Waves waves_in_unit(const Problem& problem, int dim);

// The root of what turns a result in that unit into the caller's. The first and the last trip each multiply
// by it, which keeps the values between them as far as can be from both ends of the precision's range.
double unit_scale(const Problem& problem);

}  // namespace fftbench
