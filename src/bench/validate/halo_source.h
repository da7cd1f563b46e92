// A field as its halos see it.
#pragma once

#include "geometry/host_block.h"
#include "geometry/problem.h"

namespace fftbench::validation {

// The field at any index, in range or not: repeated along periodic dimensions, and zero past the other edges.
Source halo_source(Source field, const Problem& problem);

// The field with each value as often as the padded `blocks` mirror it, which is what halos that add make of
// those.
Source summed_source(Source field, const Problem& problem, std::vector<Box> blocks);

}  // namespace fftbench::validation
