// Checks one contender's rounds, and keeps the worst that it has seen. Every call is collective.
#pragma once

#include <vector>

#include "bench/measure/sampler.h"
#include "bench/result/case_result.h"

namespace fftbench {

class CalledPlan;

class RoundChecker {
 public:
  // Without a validator, rounds are run and nothing is checked. The arguments must outlive it.
  RoundChecker(Validator* validator, const Communicator& world, StageTimes& stages)
      : validator_(validator), world_(world), stages_(stages) {}

  struct Round {
    std::string when;  // For the reason of a failure; empty for the first round.
    bool keep_samples = false;
    CalledPlan* halo_plan = nullptr;                  // Its padded block is checked too.
    std::function<void(const HostBlock&)> on_output;  // Sees the output, and may change it, before the check.
  };

  // Runs one round from wiped buffers. Returns whether all checks in `result` have passed.
  bool checked_round(Series& series, const Round& round, ValidationResult& result);

 private:
  void check(std::optional<Check>& worst, const std::string& when, const std::function<Check()>& work);

  Validator* validator_;
  const Communicator& world_;
  StageTimes& stages_;
  std::vector<std::byte> spare_;
};

// Why the validation failed.
std::string failure_reason(const ValidationResult& validation);

}  // namespace fftbench
