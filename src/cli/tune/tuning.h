// The search for one problem's fastest valid strategy.
#pragma once

#include <nlohmann/json.hpp>

#include "bench/config/config.h"
#include "bench/job/progress_meter.h"
#include "support/error.h"

namespace fftbench {

class Job;

struct Tuned {
  std::optional<Error> refusal;      // The first, if no candidate can run.
  double disturbance = 0;            // During the search.
  ExitCode code = ExitCode::passed;  // Of the validations that didn't pass.
  std::string report;
  Json ranking;

  std::optional<Config> winner;  // The fastest that passed validation.
  double time_s = 0;
  std::optional<double> default_s;
  bool default_is_tied = false;  // With the leader.
};

// Collective, and the same on every rank. The requests differ only in tuned keys. Validating the winner comes
// on top of the budget.
Tuned tune_problem(const std::vector<Config>& requests, Job& job, double budget_s, ProgressMeter& meter);

}  // namespace fftbench
