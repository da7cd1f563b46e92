// What `accept` runs. It follows from the job and the budget, and from no clock, so two runs can be compared.
#pragma once

#include <functional>

#include "cli/verify/cases.h"

namespace fftbench {

// The edges of three cubes, ascending. `fits` says whether there is room for so many points on each rank.
std::vector<Index> cube_edges(DeviceKind device, int ranks, double budget_s,
                              const std::function<bool(Index)>& fits);

struct OrderedSuite {
  std::vector<VerifyCase> cases;
  std::size_t needed = 0;  // So many of the first suffice for a verdict.
};

// The cells of verify's table take turns, so that a suite which the budget cuts has met each of them.
OrderedSuite in_turns(const std::vector<VerifyCase>& cases);

}  // namespace fftbench
