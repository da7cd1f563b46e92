// The narrow wire in a plan: steps that encode messages before their exchange, and decode them after it.
// kernels/wire.h has the format.
#pragma once

#include "kernels/wire.h"
#include "plan/plan.h"

namespace fftbench {

// Rewrites the forward and the inverse program of a finished plan. A message stays exact if coding wouldn't
// shorten it, as where it has only a few values of each independent transform.
void code_messages(Plan& plan, const Problem& problem);

// It is the same at both ends of a message, but for the strides.
kernels::wire::Walk walk_of(const Coding& step);

}  // namespace fftbench
