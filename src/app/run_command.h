// fftbench run: validates, then times, every case of a config.
#pragma once

#include "app/options.h"
#include "support/error.h"

namespace fftbench {

class Job;

ExitCode run_command(const Options& options, Job& job);

}  // namespace fftbench
