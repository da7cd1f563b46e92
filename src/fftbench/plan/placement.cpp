#include "plan/placement.h"

#include "plan/callers_grid.h"
#include "plan/route.h"

namespace fftbench {

Box input_box(const Problem& problem, const Strategy& strategy, int rank) {
  if (!problem.input.boxes.empty()) return problem.input.boxes[rank];
  return natural_distribution(on_grid(problem, strategy), strategy.grid).box(problem.shape, rank);
}

Box output_box(const Problem& asked, const Strategy& strategy, int rank) {
  if (asked.workload == Workload::halo) return input_box(asked, strategy, rank);
  const Problem problem = on_grid(asked, strategy);
  if (!problem.output.boxes.empty())
    return with_range(problem.output.boxes[rank], batch_dim, 0, output_shape(problem)[batch_dim]);
  return result_distribution(problem, strategy).box(output_shape(problem), rank);
}

}  // namespace fftbench
