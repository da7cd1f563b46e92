#include "bench/result/case_result.h"

#include <array>

#include "bench/measure/disturbance.h"

namespace fftbench {

bool CaseResult::was_busy() const { return is_busy(disturbance.value_or(0)); }

std::string name_of(Status value) {
  return std::array{
      "passed", "failed", "unvalidated", "skipped", "error", "inconclusive"}[static_cast<int>(value)];
}

std::string name_of(Direction value) {
  return std::array{"forward", "inverse", "apply"}[static_cast<int>(value)];
}

const Timing* find_timing(const Timings& timings, Direction direction) {
  for (const auto& entry : timings) {
    if (entry.first == direction) return &entry.second;
  }
  return nullptr;
}

double total_median_s(const Timings& timings) {
  double total_s = 0;
  for (const auto& entry : timings) total_s += entry.second.median_s;
  return total_s;
}

const BaselineResult* best_baseline(const CaseResult& result) {
  const BaselineResult* best = nullptr;
  for (const BaselineResult& baseline : result.baselines) {
    if (baseline.timing.empty() || baseline.status == Status::failed) continue;
    if (best == nullptr || total_median_s(baseline.timing) < total_median_s(best->timing)) best = &baseline;
  }
  return best;
}

ExitCode graver(ExitCode a, ExitCode b) {
  for (const ExitCode code :
       {ExitCode::bad_input, ExitCode::failed, ExitCode::machine, ExitCode::inconclusive}) {
    if (a == code || b == code) return code;
  }
  return ExitCode::passed;
}

}  // namespace fftbench
