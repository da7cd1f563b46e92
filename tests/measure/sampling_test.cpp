// Sampling and checking, on every rank of the job.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <thread>

#include "bench/baselines/redistribute.h"
#include "bench/case/round_checker.h"
#include "bench/input/signals.h"
#include "bench/job/watchdog.h"
#include "bench/measure/plan_contender.h"

namespace fftbench {
namespace {

using namespace std::chrono_literals;

// Writes each call into a log: the contender's name, then r, f or i.
class Logger final : public Contender {
 public:
  Logger(char name, std::string& log) : name_(name), log_(log) {}
  void reset() override {}
  void restore() override { log_ += {name_, 'r'}; }
  void wipe_input() override {}
  void forward() override { log_ += 'f'; }
  void inverse() override { log_ += 'i'; }
  HostBlock output(std::vector<std::byte>& /*spare*/) override { return {}; }
  HostBlock roundtrip(std::vector<std::byte>& /*spare*/) override { return {}; }

 private:
  char name_;
  std::string& log_;
};

// Our plan, but a direction can be made to do nothing.
class Lazy final : public Contender {
 public:
  explicit Lazy(Contender& real) : real_(real) {}
  void reset() override { real_.reset(); }
  void restore() override { real_.restore(); }
  void wipe_input() override { real_.wipe_input(); }
  void forward() override { skip_forward ? void() : real_.forward(); }
  void inverse() override { skip_inverse ? void() : real_.inverse(); }
  HostBlock output(std::vector<std::byte>& spare) override { return real_.output(spare); }
  HostBlock roundtrip(std::vector<std::byte>& spare) override { return real_.roundtrip(spare); }

  bool skip_forward = false;
  bool skip_inverse = false;

 private:
  Contender& real_;
};

TEST(Sampler, EverySampleHoldsTheLateRanksDelay) {
  const Communicator world(MPI_COMM_WORLD);
  const Timing timing = sample_briefly(world, 0, [&] {
    if (world.rank() == world.size() - 1) std::this_thread::sleep_for(50ms);
  });
  EXPECT_EQ(timing.samples_s.size(), 3U);
  EXPECT_GE(timing.min_s, 0.05);
}

TEST(Sampler, ContendersTakeTurnsAndAreRestoredBeforeEachRound) {
  const Communicator world(MPI_COMM_WORLD);
  std::string log;
  Logger a('A', log);
  Logger b('B', log);
  std::vector<Series> all{{&a, true}, {&b, true}};
  const SamplingRule rule{.warmup = 1, .iterations = 3, .brief_s = 0};
  EXPECT_EQ(warm_up(all, rule, world, [](int) {}), 1);
  EXPECT_TRUE(all[0].forward_s.empty());
  sample_all_but_last(all, rule, world, [](int) {});
  EXPECT_EQ(log, "ArfiBrfiArfiBrfiArfiBrfi");
  EXPECT_EQ(all[1].inverse_s.size(), 2U);

  log.clear();
  sample_all_but_last(all, {.iterations = 2, .brief_s = 1e9}, world, [](int) {});
  EXPECT_EQ(log, "ArfiArfiBrfiBrfi");
  EXPECT_EQ(all[1].inverse_s.size(), 3U);
}

TEST(Sampler, RanksWithUnlikeClocksStopTogether) {
  const Communicator world(MPI_COMM_WORLD);
  std::string log;
  Logger logger('A', log);
  std::vector<Series> all{{&logger, false}};
  std::this_thread::sleep_for(world.rank() * 10ms);
  sample_all_but_last(all, {.limit_s = 0.005}, world, [](int) { std::this_thread::sleep_for(1ms); });
  const auto count = static_cast<double>(all[0].forward_s.size());
  EXPECT_GE(count, 5);
  EXPECT_EQ(world.max(count), count);
}

TEST(RoundChecker, RightValuesOfAnEarlierRoundDoNotPass) {
  Job job(MPI_COMM_WORLD, {.owns_gpus = true});
  const Problem problem{.shape = {1, 6, 8, 10}};
  const Strategy strategy{.grid = {1, job.world().size()}};
  CalledPlan called(plan_for(problem, strategy, job), job);
  const Source input = random_source(problem.shape, 1);
  const auto validator = make_validator(
      {problem, ValidationMethod::gather, input, {}, called.input().box, called.output().box}, job.world());
  PlanContender ours({input}, called, job.world());
  StageTimes stages;
  RoundChecker judge(validator.get(), job.world(), stages);

  for (const bool forward : {true, false}) {
    Lazy lazy(ours);
    Series series{&lazy, true};
    ValidationResult result;
    EXPECT_TRUE(judge.checked_round(series, {}, result));
    (forward ? lazy.skip_forward : lazy.skip_inverse) = true;
    EXPECT_FALSE(judge.checked_round(series, {"late"}, result));
    EXPECT_EQ(result.forward->passed, !forward);
    EXPECT_TRUE(failure_reason(result).ends_with("(late)"));
    lazy.skip_forward = lazy.skip_inverse = false;
    EXPECT_FALSE(judge.checked_round(series, {}, result)) << "a later pass must not hide the failure";
  }
}

TEST(Redistribute, MovesAndScalesBlocksWithAnyStrides) {
  const Communicator world(MPI_COMM_WORLD);
  const Coord shape{1, 2, 5, 4};
  const auto value = [](const Coord& at) { return static_cast<double>(100 * at[1] + 10 * at[2] + at[3]); };
  const Box held = split(whole(shape), 1, world.size(), world.rank());
  std::vector<double> values(held.count());
  const HostBlock block{reinterpret_cast<std::byte*>(values.data()), {Scalar::float64}, held, {0, 20, 1, 5}};
  for_each_row(held, [&](Coord at) {
    for (; at[3] < shape[3]; at[3]++) values[offset_of(held, block.strides, at)] = value(at);
  });

  std::vector<std::byte> spare;
  const Box wanted = split(whole(shape), 2, world.size(), world.rank());
  const HostBlock moved = redistribute(block, 2, wanted, spare, world);
  EXPECT_EQ(moved.box, wanted);
  for_each_row(wanted, [&](Coord at) {
    for (; at[3] < shape[3]; at[3]++) EXPECT_EQ(*reinterpret_cast<double*>(moved.at(at)), 2 * value(at));
  });
}

TEST(Statistics, IntervalHasTheTabulatedRanks) {
  // From tables of the sign test: the ranks, counted from 1, that enclose the median at 95%.
  for (const auto& [count, low, high] : std::vector<std::array<int, 3>>{
           {1, 1, 1}, {5, 1, 5}, {6, 1, 6}, {10, 2, 9}, {20, 6, 15}, {100, 40, 61}}) {
    std::vector<double> samples(count);
    std::iota(samples.rbegin(), samples.rend(), 1);
    const Timing timing = summarize(samples);
    EXPECT_EQ(timing.ci95_s[0], low) << count;
    EXPECT_EQ(timing.ci95_s[1], high) << count;
    EXPECT_EQ(timing.median_s, (count + 1) / 2.0);
    EXPECT_EQ(timing.min_s, 1);
    EXPECT_EQ(timing.samples_s, samples);
  }
  EXPECT_TRUE(std::isnan(median({})));
}

TEST(Statistics, IntervalOfManySamplesFollowsTheNormalLaw) {
  std::vector<double> samples(10000);
  std::iota(samples.begin(), samples.end(), 1);
  EXPECT_NEAR(summarize(samples).ci95_s[0], 5000 - 1.96 * 50, 1.5);
}

TEST(Statistics, SteadinessIgnoresAnOutlierButNotASpread) {
  EXPECT_TRUE(is_steady({1, 1, 1, 1, 1, 1, 1, 1, 1, 9}, 0.02));
  EXPECT_FALSE(is_steady({1, 2, 1, 2, 1, 2, 1, 2, 1, 2}, 0.02));
  EXPECT_FALSE(is_steady({1, 1, 1}, 0.02));
}

}  // namespace
}  // namespace fftbench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fftbench::set_yielding(true);
  testing::InitGoogleTest(&argc, argv);
  const int code = RUN_ALL_TESTS();
  MPI_Finalize();
  return code;
}
