// Runs the cases of `fftbench verify` on a job. Both functions are collective.
#pragma once

#include "bench/result/case_result.h"
#include "cli/verify/cases.h"

namespace fftbench {

class Job;

struct UnusableTarget {
  std::string name;  // Such as "gpu", or "nccl on the gpu".
  std::string reason;
  bool is_backend = false;  // Of a device that is usable.
};

struct VerifyTargets {
  std::vector<VerifyTarget> usable;
  std::vector<UnusableTarget> unusable;
};

// Those that the request's device and backend allow. Throws MachineError if none is usable.
VerifyTargets find_targets(const Request& request, Job& job);

// One of the group `faults` passes if its validation fails.
CaseResult run_verify_case(const VerifyCase& entry, Job& job);

}  // namespace fftbench
