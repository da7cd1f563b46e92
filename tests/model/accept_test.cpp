// The verdicts of `accept` and `expect`, on made-up measurements.
#include <gmock/gmock.h>

#include "bench/case/expectations.h"
#include "cli/accept/choices.h"
#include "cli/accept/judge.h"

namespace fftbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

CaseResult timed_cube(Index edge, std::vector<int> slow = {}, double disturbance = 0) {
  CaseResult result;
  result.requested.request.shape = {edge, edge, edge};
  result.status = Status::passed;
  result.slow_ranks = std::move(slow);
  result.disturbance = disturbance;
  return result;
}

// `round_s` and `disturbance` hold for the windows from `first` to `end`, of 100.
CaseResult burnt_cube(int first, int end, double round_s, double disturbance = 0) {
  CaseResult result = timed_cube(64);
  result.burn_in.emplace();
  for (int i = 0; i < 100; i++) {
    const bool is_within = i >= first && i < end;
    result.burn_in->windows.push_back(
        {i * 1.0, i + 1.0, 9, is_within ? round_s : 1, 1, is_within ? disturbance : 0});
  }
  return result;
}

StepCases step_of(std::vector<CaseResult> cases) { return {std::move(cases), "step.json", {"n1", "n2"}}; }

std::vector<Cause> causes_of(const Judgement& judgement) {
  std::vector<Cause> causes;
  for (const Finding& finding : judgement.findings()) causes.push_back(finding.cause);
  return causes;
}

TEST(Accept, ARankIsSlowOnlyIfEveryQuietRepeatOfASizeSaysSo) {
  const Judgement slow =
      judge_repeats(step_of({timed_cube(64, {1}), timed_cube(64, {}, 0.5), timed_cube(64, {1})}));
  ASSERT_THAT(causes_of(slow), ElementsAre(Cause::slow_rank));
  EXPECT_THAT(slow.findings()[0].reason, HasSubstr("rank 1 on n2"));
  EXPECT_EQ(slow.code(), ExitCode::failed);
  EXPECT_THAT(
      causes_of(judge_repeats(step_of({timed_cube(64, {1}), timed_cube(64, {0}), timed_cube(64, {1})}))),
      IsEmpty());
}

TEST(Accept, TooFewQuietRepeatsAreInconclusive) {
  EXPECT_THAT(causes_of(judge_repeats(step_of({timed_cube(32, {1}), timed_cube(64, {1})}))),
              ElementsAre(Cause::budget));
  EXPECT_THAT(causes_of(judge_repeats(step_of({timed_cube(32), timed_cube(64), timed_cube(32, {}, 0.5)}))),
              ElementsAre(Cause::noise));
  EXPECT_THAT(
      causes_of(judge_repeats(step_of({timed_cube(32, {}, 0.9), timed_cube(32, {}, 0.9), timed_cube(32)}))),
      ElementsAre(Cause::busy));
}

TEST(Accept, AWrongResultFailsOnABusyMachineToo) {
  CaseResult wrong = timed_cube(64, {}, 0.9);
  wrong.status = Status::failed;
  const Judgement judgement = judge_repeats(step_of({wrong}));
  EXPECT_THAT(causes_of(judgement), ElementsAre(Cause::busy, Cause::wrong_result));
  EXPECT_EQ(judgement.code(), ExitCode::failed);
}

TEST(Accept, OnlyALastingSlowSpellOnAQuietMachineFails) {
  const auto causes = [](const CaseResult& result) { return causes_of(judge_burn_in(step_of({result}))); };
  EXPECT_THAT(causes(burnt_cube(40, 50, 5)), IsEmpty());
  EXPECT_THAT(causes(burnt_cube(40, 100, 1.6)), IsEmpty());
  EXPECT_THAT(causes(burnt_cube(40, 70, 3)), ElementsAre(Cause::slow_spell));
  EXPECT_THAT(causes(burnt_cube(5, 100, 3)), ElementsAre(Cause::slow_spell));
  EXPECT_THAT(causes(burnt_cube(40, 70, 3, 0.6)), IsEmpty());
  EXPECT_THAT(causes(burnt_cube(5, 100, 3, 0.6)), ElementsAre(Cause::busy));
}

TEST(Accept, CubesGrowWithTheRanksAndTheBudgetAsFarAsTheyFit) {
  const auto always = [](Index) { return true; };
  EXPECT_THAT(cube_edges(DeviceKind::cpu, 2, 60, always), ElementsAre(64, 128, 256));
  EXPECT_THAT(cube_edges(DeviceKind::cpu, 2, 600, always), ElementsAre(128, 256, 512));
  EXPECT_THAT(cube_edges(DeviceKind::gpu, 32, 600, always), ElementsAre(512, 1024, 2048));
  EXPECT_THAT(cube_edges(DeviceKind::gpu, 32, 600, [](Index points) { return points < 1 << 24; }),
              ElementsAre(128, 256, 512));
}

TEST(Accept, ASuiteThatIsCutHasMetEveryBackend) {
  VerifyScope scope{.ranks = 2,
                    .targets = {{DeviceKind::cpu, Backend::mpi}, {DeviceKind::cpu, Backend::peer}}};
  const std::vector<VerifyCase> cases = verify_cases(scope);
  const OrderedSuite suite = in_turns(cases);
  EXPECT_EQ(suite.cases.size(), cases.size());
  EXPECT_LT(suite.needed, cases.size() / 2);
  for (const VerifyCase& entry : cases) {
    EXPECT_TRUE(std::ranges::any_of(std::span(suite.cases).first(suite.needed), [&](const VerifyCase& early) {
      return early.group == entry.group && early.config.request.backend == entry.config.request.backend;
    }));
  }
}

Status status_under(const Expectations& expect, CaseResult result) {
  result.config.expect = expect;
  result.timing = {{Direction::forward, summarize({0.9, 1.0, 1.1})}};
  if (!missed_expectation(result).empty()) return Status::failed;
  doubt_expectations(result);
  return result.status;
}

TEST(Expect, ALimitWithinTheNoiseOrOnABusyMachineIsNotMissed) {
  EXPECT_EQ(status_under({.max_median_s = 1.2}, timed_cube(8)), Status::passed);
  EXPECT_EQ(status_under({.max_median_s = 1.05}, timed_cube(8)), Status::inconclusive);
  EXPECT_EQ(status_under({.max_median_s = 0.95}, timed_cube(8)), Status::inconclusive);
  EXPECT_EQ(status_under({.max_median_s = 0.8}, timed_cube(8)), Status::failed);
  EXPECT_EQ(status_under({.max_median_s = 0.8}, timed_cube(8, {}, 0.9)), Status::inconclusive);
  EXPECT_EQ(status_under({.max_median_s = 1.2}, timed_cube(8, {}, 0.9)), Status::passed);
}

TEST(Expect, OnlyQuietWindowsCanMissTheDrift) {
  EXPECT_EQ(status_under({.max_drift = 1}, burnt_cube(40, 50, 1.5)), Status::passed);
  EXPECT_EQ(status_under({.max_drift = 1}, burnt_cube(40, 50, 3)), Status::failed);
  EXPECT_EQ(status_under({.max_drift = 1}, burnt_cube(40, 50, 3, 0.6)), Status::inconclusive);
  EXPECT_EQ(status_under({.max_drift = 1}, burnt_cube(0, 100, 3, 0.6)), Status::inconclusive);
}

}  // namespace
}  // namespace fftbench
