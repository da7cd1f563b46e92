#include "bench/case/expectations.h"

#include "bench/measure/disturbance.h"
#include "bench/result/judgement.h"
#include "support/text.h"

namespace fftbench {
namespace {

// A limit that was not clearly met.
struct Shortfall {
  std::string reason;
  std::optional<Finding> doubt;  // Unset if it was clearly missed.
};

using Shortfalls = std::vector<Shortfall>;

std::optional<Finding> doubt_of(const CaseResult& result, bool is_within_noise) {
  if (result.was_busy()) return busy_finding(*result.disturbance);
  if (!is_within_noise) return std::nullopt;
  return Finding{Cause::noise, "The limit lies within the noise.", "Run it again with more iterations."};
}

// Waiting only adds time, so a busy machine can still show that this limit is met.
void judge_medians(const CaseResult& result, double limit_s, Shortfalls& shortfalls) {
  for (const auto& [direction, timing] : result.timing) {
    if (timing.ci95_s[1] <= limit_s) continue;
    shortfalls.push_back(
        {fmt::format("the {} median is {}, {} max_median_s of {} s", name_of(direction),
                     text::seconds(timing.median_s), timing.median_s > limit_s ? "above" : "near", limit_s),
         doubt_of(result, timing.ci95_s[0] <= limit_s)});
  }
}

void judge_speedups(const CaseResult& result, double limit, Shortfalls& shortfalls) {
  const BaselineResult* best = best_baseline(result);
  if (best == nullptr) return shortfalls.push_back({"min_speedup can't be met, since no baseline ran"});
  for (const auto& [direction, ours] : result.timing) {
    const Timing& theirs = *find_timing(best->timing, direction);
    if (theirs.ci95_s[0] / ours.ci95_s[1] >= limit && !result.was_busy()) continue;
    const double speedup = theirs.median_s / ours.median_s;
    shortfalls.push_back(
        {fmt::format("the {} speed-up over {} is {:.3g}, {} min_speedup of {}", name_of(direction),
                     best->asked.name, speedup, speedup < limit ? "below" : "against", limit),
         doubt_of(result, theirs.ci95_s[1] / ours.ci95_s[0] >= limit)});
  }
}

void judge_drift(const std::vector<Window>& all, double limit, Shortfalls& shortfalls) {
  if (all.size() < 2) {
    return shortfalls.push_back(
        {"max_drift can't be judged",
         Finding{Cause::budget, "The burn-in had too few rounds.", "Raise duration_s."}});
  }
  const std::vector<Window> quiet = quiet_windows(all);
  const bool is_missed = drift(quiet) > limit;
  // Where every window is busy, they may all be slowed alike.
  if (!is_missed && drift(all) <= limit && quiet.size() >= 2) return;
  const std::vector<Window>& windows = is_missed ? quiet : all;
  const Window worst = std::ranges::max(windows, std::less(), &Window::round_s);
  const Window busiest = std::ranges::max(all, std::less(), &Window::disturbance);
  shortfalls.push_back(
      {fmt::format(
           "the burn-in's drift is {:.3g}, {} max_drift of {}; it was slowest at {:.1f} s, on rank {}",
           drift(windows), drift(windows) > limit ? "above" : "against", limit, worst.start_s,
           worst.slowest_rank),
       is_missed ? std::nullopt : std::optional(busy_finding(busiest.disturbance))});
}

void judge_rank_spread(const CaseResult& result, double limit, Shortfalls& shortfalls) {
  const double spread = *result.rank_spread;
  if (spread <= limit && !result.was_busy()) return;
  shortfalls.push_back(
      {fmt::format("the slowest rank's spread over the median is {:.3g}, {} max_rank_spread of {}", spread,
                   spread > limit ? "above" : "against", limit),
       doubt_of(result, false)});
}

Shortfalls shortfalls_of(const CaseResult& result) {
  const Expectations& expect = result.config.expect;
  Shortfalls shortfalls;
  if (expect.max_median_s) judge_medians(result, *expect.max_median_s, shortfalls);
  if (expect.min_speedup) judge_speedups(result, *expect.min_speedup, shortfalls);
  if (expect.max_drift && result.burn_in) judge_drift(result.burn_in->windows, *expect.max_drift, shortfalls);
  if (expect.max_rank_spread && result.rank_spread)
    judge_rank_spread(result, *expect.max_rank_spread, shortfalls);
  return shortfalls;
}

}  // namespace

void check_expectations(const Config& config) {
  if (config.expect.min_speedup && config.baselines.empty())
    throw InputError(R"(expect: min_speedup needs a baseline. Set baselines, such as to "all")");
  if (config.expect.max_drift && config.duration_s.value_or(0) < 1)
    throw InputError("expect: max_drift needs a burn-in. Set duration_s to 1 or more");
}

std::string missed_expectation(const CaseResult& result) {
  for (const Shortfall& shortfall : shortfalls_of(result)) {
    if (!shortfall.doubt) return "expect: " + shortfall.reason;
  }
  return {};
}

void doubt_expectations(CaseResult& result) {
  if (result.status != Status::passed && result.status != Status::unvalidated) return;
  for (const Shortfall& shortfall : shortfalls_of(result)) {
    if (!shortfall.doubt) continue;
    result.status = Status::inconclusive;
    result.code = ExitCode::inconclusive;
    result.reason = fmt::format("expect: {}. {}", shortfall.reason, shortfall.doubt->reason);
    result.next = shortfall.doubt->next;
    return;
  }
}

}  // namespace fftbench
