// The keys that have an entry for each transformed axis: kinds, cutoff, boundary and lengths. And bricks.
#pragma once

#include "config/request.h"

namespace fftbench {

// For a problem that has its shape, axes and workload. They spell the defaults out, and throw InputError.
void describe_axes(Request& request, Problem& problem);
void describe_bricks(const Request& request, Problem& problem);

// As the key `kinds` gives them, or as the walls ask for them. It may be empty, or have one entry for all.
std::vector<AxisKind> asked_kinds(const Request& request);

}  // namespace fftbench
