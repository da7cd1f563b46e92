// Finds a grid in a caller's boxes, in any order of ranks and with any cuts, so that they need no reshaping.
#pragma once

#include <optional>

#include "geometry/problem.h"
#include "plan/strategy.h"

namespace fftbench {

// The grid that the input's boxes form, if they form one.
std::optional<Grid> grid_of_boxes(const Problem& problem);

// The problem without those boxes that the strategy's grid can stand for. Those of a result that is split
// like the field are spelled out.
Problem on_grid(Problem problem, const Strategy& strategy);

}  // namespace fftbench
