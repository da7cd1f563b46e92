// The options and workloads that `fftbench verify` tries, each as a change to a plain config.
#pragma once

#include <functional>
#include <vector>

#include "cli/verify/cases.h"

namespace fftbench {

struct Variant {
  const char* name;
  VerifyGroup group;
  std::function<void(Config&)> apply;
};

std::vector<Variant> variants();

// For a request with a shape of three axes, or with `axes`.
void set_kinds(Request& request, std::vector<AxisKind> kinds);

// As many as the grid has ranks, and split first along the axis that it leaves whole.
void set_bricks(Request& request);

}  // namespace fftbench
