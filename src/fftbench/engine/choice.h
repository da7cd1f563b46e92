// The engine's front door: from a request to a plan on a job. Every function is collective, and what it
// throws, it throws on every rank.
#pragma once

#include "engine/job.h"
#include "engine/resolve.h"

namespace fftbench {

// A request with every auto decided, and this rank's plan for it.
struct Choice {
  Problem problem;
  Strategy strategy;
  Plan plan;
  std::vector<std::string> warnings;
};

// resolve_strategy on this job. Where the engine is auto on a GPU, it also times both briefly.
Choice choose(const Request& request, const Problem& problem, Job& job);

// For a strategy that is settled.
Choice plan_for(const Problem& problem, const Strategy& strategy, const Job& job);

}  // namespace fftbench
