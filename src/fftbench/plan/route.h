// The order of the passes, and where each is computed. It is the same on every rank.
#pragma once

#include <vector>

#include "geometry/problem.h"
#include "plan/distribution.h"
#include "plan/step.h"

namespace fftbench {

// One trip through memory. If the data is split along its dimension, the ranks that share lines redistribute
// them, and afterwards either send them back (`after` is as before) or keep them (`after` is `work`).
struct Leg {
  int dim = inner_dim;       // Of the first pass.
  std::vector<Pass> passes;  // None in the transpose workload.
  Engine engine = Engine::native;
  Distribution work;
  Distribution after;
};

// Whether the first trip loads the field from the caller's boxes, and the last one stores it there.
inline bool loads_bricks(const Problem& problem, const Strategy& strategy) {
  return !problem.input.boxes.empty() && strategy.backend == Backend::peer && !problem.in_place &&
         problem.has_transform() && problem.input.is_shared &&
         (problem.has_spectrum() || problem.output.is_shared);
}

// From the input to the spectrum. It is never empty. Where a factor is applied, the last leg has one pass.
std::vector<Leg> find_route(const Problem& problem, const Strategy& strategy);

// That of the result on the grid.
Distribution result_distribution(const Problem& problem, const Strategy& strategy);

}  // namespace fftbench
