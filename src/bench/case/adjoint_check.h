// Checks a plan's adjoints against its operations, which the validator has checked: Re<A x, y> = Re<x, B y>.
#pragma once

#include "bench/measure/called_plan.h"

namespace fftbench {

// Collective, and it overwrites the arrays. Says what is wrong, or nothing. `tolerance` is that of a result.
std::string adjoint_failure(CalledPlan& ours, double tolerance, const Communicator& world);

}  // namespace fftbench
