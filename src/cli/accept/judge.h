// From the cases of a step of `accept` to its judgement. Nothing here measures.
#pragma once

#include "bench/result/judgement.h"

namespace fftbench {

struct StepCases {
  std::vector<CaseResult> cases;
  std::string file;                // That holds them.
  std::vector<std::string> hosts;  // Of each rank.
};

// Their wrong results and errors, with a finding for each device and backend.
Judgement judge_results(const StepCases& step);

// The same, and whether the machine was busy in most of them.
Judgement judge_times(const StepCases& step);

// The same, and each rank that was slow in all the quiet repeats of a size. That takes two at least.
Judgement judge_repeats(const StepCases& step);

// For one case with a burn-in. A short slow spell is no fault.
Judgement judge_burn_in(const StepCases& step);

Finding budget_finding(const std::string& step);
Finding error_finding(const std::string& step, const std::string& message);

}  // namespace fftbench
