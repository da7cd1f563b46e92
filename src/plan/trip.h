// A workload as a chain of trips between arrays, with the arrays placed in buffers. It is the same on every
// rank.
#pragma once

#include <optional>
#include <vector>

#include "plan/array.h"
#include "plan/route.h"

namespace fftbench {

struct Trip {
  Action action = Action::forward;
  Leg leg;  // Without passes, the trip only copies.
  Array from;
  Array to;
  std::optional<Array> factor;  // For convolve.
  double scale = 1;

  bool fetches() const { return from.distribution != leg.work; }
  bool returns() const { return to.distribution != leg.work; }
};

using Chain = std::vector<Trip>;

struct Chains {
  Chain setup;
  Chain forward;
  Chain inverse;
};

// For every workload but halo.
Chains make_chains(const Problem& problem, const Strategy& strategy);

}  // namespace fftbench
