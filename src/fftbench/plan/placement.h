// A rank's boxes, without the cost of its whole plan.
#pragma once

#include "geometry/problem.h"
#include "plan/strategy.h"

namespace fftbench {

Box input_box(const Problem& problem, const Strategy& strategy, int rank);
Box output_box(const Problem& asked, const Strategy& strategy, int rank);

}  // namespace fftbench
