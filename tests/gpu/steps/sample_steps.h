// Steps for carries_out: plain ones of a chosen size, and seeded ones with everything that plan/step.h
// allows.
#pragma once

#include <string>

#include "plan/step.h"

namespace fftbench::testing {

// Out of place, between dense arrays. `extents` is the field's; along the passes their lengths count.
Transform dense_step(Action action, Scalar precision, const std::vector<Pass>& passes, Coord extents,
                     Engine engine = Engine::native);

// A native step has one or two passes, a vendor step up to three.
Transform random_transform(Engine engine, int passes, unsigned seed);

Step random_copy_or_clear(unsigned seed);

std::vector<Index> smooth_lengths(Index limit);

std::string describe(const Transform& step);

}  // namespace fftbench::testing
