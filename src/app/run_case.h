// The way from one config to its result: plan, bind, fill, validate, sample.
#pragma once

#include "io/case_result.h"

namespace fftbench {

class Job;

// What to do beyond the config. To time without validating, set the config's `validate` to none.
struct CaseOptions {
  bool may_skip = false;    // A case that can't run on this job is skipped; otherwise it is an error.
  bool details = true;      // Measure the phases, each rank's share and the copy limit too.
  bool progress = true;     // Report long stages on standard error.
  double sampling_s = 3.0;  // About the longest that automatic iterations go on.
  int fewest_samples = 6;   // That they take, however long each lasts.
  bool preview = false;  // Keep a corner of the result in the checks, at some cost to the distributed method.
};

// Collective. It prints no result and no error: a refusal or a failure is in `status`, `reason` and `code`,
// and the job can go on. It throws only what the ranks couldn't agree on, after which the job can't. A case
// whose first check fails is not timed.
CaseResult run_case(const Config& requested, Job& job, const CaseOptions& options = {});

}  // namespace fftbench
