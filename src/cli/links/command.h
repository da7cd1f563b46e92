// `fftbench links`: bandwidth and latency between the ranks, and which links are slow.
#pragma once

#include "cli/options.h"
#include "support/error.h"

namespace fftbench {

class Job;
struct Config;
struct LinksReport;

// Collective. Of the settings it reads device, backend and inject.
LinksReport measure_links(const Config& settings, Job& job, double limit_s);

ExitCode links_command(const Options& options, Job& job);

}  // namespace fftbench
