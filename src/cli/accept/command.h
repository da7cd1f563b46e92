// `fftbench accept`: checks, times and burns in a machine within a budget, and gives one verdict.
#pragma once

#include "cli/options.h"
#include "support/error.h"

namespace fftbench {

class Job;

ExitCode accept_command(const Options& options, Job& job);

}  // namespace fftbench
