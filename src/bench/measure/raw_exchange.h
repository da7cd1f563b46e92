// What the transpose workload, and any case on several nodes, is set against: the same bytes between the same
// ranks, each message contiguous, with nothing to compute, pack or unpack.
#pragma once

#include "plan/plan.h"

namespace fftbench {

class Communicator;

// Collective. A plan whose forward program has one such exchange for each phase of `plan` that exchanges.
// `strategy` is the one that will carry it.
Plan raw_exchange_plan(const Plan& plan, const Strategy& strategy, const Communicator& world);

}  // namespace fftbench
