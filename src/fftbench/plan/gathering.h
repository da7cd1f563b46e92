// Transforms need contiguous rows. Where a caller's are not, as in an interleaved batch, a part at a time is
// gathered into the cache before the transform, or scattered from there after it.
#pragma once

#include <string>

#include "plan/program_builder.h"

namespace fftbench {

// The step as it is, or with the copies that it needs.
void add_transform(Transform step, const std::string& phase, ProgramBuilder& builder);

// The step for the lines, or the planes, that lie in that range of a dimension which it doesn't transform.
Transform part_of_step(Transform step, int dim, Index lo, Index hi);

}  // namespace fftbench
