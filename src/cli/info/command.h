// `fftbench info`: the ranks, their devices, the libraries, and which backends work.
#pragma once

#include "cli/options.h"
#include "support/error.h"

namespace fftbench {

class Job;

// Collective. What --output writes.
std::string info_json(Job& job);

ExitCode info_command(const Options& options, Job& job);

}  // namespace fftbench
