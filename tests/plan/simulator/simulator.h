// Runs all ranks of a job in one process, on the CPU engines, GPU plans too. Ranks advance in a random legal
// order, messages arrive at any legal moment, and all memory starts as NaN: a missing wait, fence or copy
// shows.
#pragma once

#include <string>

#include "exec/device.h"

namespace fftbench::testing {

struct Outcome {
  double output_error = 0;   // Relative L2, against the workload's definition.
  double input_error = 0;    // After the inverse, or after a workload that must keep its input.
  double adjoint_error = 0;  // Of <A x, y> = <x, B y>, which is tried too if the problem says `adjoint`.
};

// Throws std::logic_error if a plan breaks the rules of plan/step.h, or deadlocks.
// `device`, if given, takes the place of the CPU engines; it must work on host memory.
Outcome simulate(Problem problem, const Strategy& strategy, const Topology& topology, unsigned seed,
                 Device* device = nullptr);

// What a narrow wire may add to either error.
double wire_error(const Problem& problem);

std::string describe(const Problem& problem, const Strategy& strategy);

// Gives the factor of multiply the one shape that it can have.
void fit_factor(Problem& problem);

}  // namespace fftbench::testing
