#include "bench/case/progress.h"

#include <fmt/core.h>

#include <cstdio>

#include "bench/job/progress_meter.h"
#include "bench/job/watchdog.h"

namespace fftbench {

void CaseProgress::stage(const std::string& what) {
  constexpr double patience_s = 3;
  stage_ = what;
  set_activity(fmt::format("case {}: {}", name_, what));
  if (ProgressMeter::show_detail(what)) return;
  if (long_ || elapsed_s() > patience_s) print(what);
}

void CaseProgress::note(const std::string& how_far) {
  constexpr double least_pause_s = 5;
  constexpr double most_lines_per_doubling = 10;  // So that a burn-in of days keeps a short log.
  if (ProgressMeter::show_detail(stage_ + ", " + how_far)) return;
  const double pause_s = std::max(least_pause_s, printed_s_ / most_lines_per_doubling);
  if (elapsed_s() > printed_s_ + pause_s) print(stage_ + ", " + how_far);
}

void CaseProgress::print(const std::string& what) {
  printed_s_ = elapsed_s();
  if (audible_) print_note(fmt::format("{} [{:.0f} s]: {}", name_, printed_s_, what));
}

}  // namespace fftbench
