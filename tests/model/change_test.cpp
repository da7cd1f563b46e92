#include "cli/compare/change.h"

#include <gtest/gtest.h>

#include <random>

namespace fftbench {
namespace {

// Log-normal noise between and within jobs, and now and then an interrupted sample.
struct NoisyMachine {
  int jobs;
  double between;
  double within;
  std::mt19937 random{7};

  std::vector<JobSamples> run(double time_s) {
    std::normal_distribution<double> normal;
    std::vector<JobSamples> all(jobs);
    for (JobSamples& samples : all) {
      const double job_s = time_s * std::exp(between * normal(random));
      for (int i = 0; i < 15; i++) {
        samples.times_s.push_back(job_s * std::exp(within * normal(random)) * (random() % 20 == 0 ? 5 : 1));
      }
    }
    return all;
  }

  int slower_in_1000(double factor, double threshold) { return in_1000(Trend::slower, factor, threshold); }

  int in_1000(Trend trend, double factor, double threshold) {
    int count = 0;
    for (int i = 0; i < 1000; i++) {
      const std::vector<JobSamples> before = run(1);
      count += trend_of(estimate_change(before, run(factor)), threshold) == trend ? 1 : 0;
    }
    return count;
  }
};

std::vector<JobSamples> jobs_of(const std::vector<double>& times_s) {
  std::vector<JobSamples> jobs;
  for (const double time_s : times_s) jobs.push_back({{time_s}});
  return jobs;
}

TEST(Change, NoiseSeldomPassesForASlowdown) {
  EXPECT_LT((NoisyMachine{1, 0, 0.3}.slower_in_1000(1, 0)), 50);
  EXPECT_LT((NoisyMachine{3, 0.15, 0.01}.slower_in_1000(1, 0)), 80);
  EXPECT_LT((NoisyMachine{8, 0.15, 0.01}.slower_in_1000(1, 0)), 70);
}

TEST(Change, ThirtyPercentIsFound) {
  EXPECT_GT((NoisyMachine{1, 0, 0.02}.slower_in_1000(1.3, 0.1)), 970);
  EXPECT_GT((NoisyMachine{3, 0, 0.1}.slower_in_1000(1.3, 0.1)), 970);
  EXPECT_GT((NoisyMachine{3, 0.05, 0.05}.slower_in_1000(1.3, 0.1)), 970);
}

// One job a side can't tell these two machines apart.
TEST(Change, ScatteredSamplesOfOneJobRaiseNoAlarmAndPassNoSlowdown) {
  EXPECT_LT((NoisyMachine{1, 0.1, 0.1}.slower_in_1000(1, 0.1)), 50);
  EXPECT_LT((NoisyMachine{1, 0, 0.1}.in_1000(Trend::same, 1.3, 0.1)), 10);
}

TEST(Change, TwiceAsSlowNeverPassesAndABusyMachineRaisesNoAlarm) {
  for (NoisyMachine machine : {NoisyMachine{1, 0.1, 0.05}, {1, 0.1, 0.8}, {3, 0.15, 0.3}}) {
    for (int i = 0; i < 300; i++) {
      const std::vector<JobSamples> before = machine.run(1);
      std::vector<JobSamples> after = machine.run(2);
      const Trend trend = trend_of(estimate_change(before, after), 0.1);
      EXPECT_TRUE(trend == Trend::slower || trend == Trend::noisy);
      for (JobSamples& job : after) job.disturbance = 0.9;
      EXPECT_EQ(trend_of(estimate_change(before, after), 0.1), Trend::noisy);
    }
  }
}

TEST(Change, OneWildJobHidesNothing) {
  const Change change = estimate_change(jobs_of({1.0, 1.01, 0.99}), jobs_of({1.3, 1.31, 9.0}));
  EXPECT_DOUBLE_EQ(change.ratio(), 1.31);
  EXPECT_EQ(trend_of(change, 0.1), Trend::slower);
}

TEST(Change, WithOneSampleASideTheThresholdDecides) {
  const Change change = estimate_change(jobs_of({2.0}), jobs_of({1.0}));
  EXPECT_EQ(change.source, NoiseSource::none);
  EXPECT_EQ(trend_of(change, 0.4), Trend::faster);
  EXPECT_EQ(trend_of(change, 0.6), Trend::same);
}

TEST(Change, OneJobOnABusyMachineDecidesNothing) {
  const std::vector<double> fast(20, 1.0);
  const std::vector<double> slow(20, 1.4);
  EXPECT_EQ(trend_of(estimate_change({{fast, 0}}, {{slow, 0}}), 0.1), Trend::slower);
  EXPECT_EQ(trend_of(estimate_change({{fast, 0}}, {{slow, 0.3}}), 0.1), Trend::noisy);
}

}  // namespace
}  // namespace fftbench
