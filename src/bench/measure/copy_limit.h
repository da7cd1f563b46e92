// The physical limit: a 3D transform too large for the cache needs two trips through memory, and each costs a
// copy of the field.
#pragma once

#include "bench/measure/called_plan.h"
#include "bench/measure/statistics.h"

namespace fftbench {

class Communicator;

// Collective. Times one copy of each rank's input, all ranks at once. It works in the plan's own buffers, and
// destroys their contents.
Timing time_copy(CalledPlan& called, int threads, const Communicator& world);

// Collective. This rank's share of the last-level cache that it runs on, or 0 if the system doesn't say.
Index cpu_cache_share_bytes(const Communicator& node);

}  // namespace fftbench
