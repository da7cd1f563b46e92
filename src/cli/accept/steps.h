// The steps of `accept`. Each is collective, and decides only on figures that all ranks share.
#pragma once

#include <filesystem>

#include "cli/accept/judge.h"
#include "cli/accept/record.h"
#include "cli/options.h"
#include "engine/job.h"
#include "support/clock.h"

namespace fftbench {

struct TimedCube {
  Index edge = 0;
  double cost_s = 0;  // Of one whole case.
};

// What the steps share.
struct AcceptRun {
  const Options& options;
  Job& job;
  AcceptRecord record;
  Stopwatch watch;
  double deadline_s = 0;  // Of the present step.

  Config settings;               // The user's, from the first step on.
  std::vector<TimedCube> cubes;  // Ascending.

  double elapsed_s() const { return job.world().max(watch.seconds()); }
  double left_s() const { return deadline_s - elapsed_s(); }

  std::string path_of(const std::string& file) const { return std::filesystem::path(*options.output) / file; }
  void write(const std::string& file, const std::string& text) const;
  void warn(const std::string& warning);

  // None yet. The step's file is named after it.
  StepCases cases_of(StepRecord& step) const;
};

// Throws for wrong settings, or if the job lacks what they ask for.
void describe_machine(AcceptRun& run, StepRecord& step);
void verify_backends(AcceptRun& run, StepRecord& step);
void check_links(AcceptRun& run, StepRecord& step);

void time_cubes(AcceptRun& run, StepRecord& step);
// These take the cubes that were timed, and need one.
void tune_cubes(AcceptRun& run, StepRecord& step);
void time_peers(AcceptRun& run, StepRecord& step);
void burn_in(AcceptRun& run, StepRecord& step);

}  // namespace fftbench
