#include <gtest/gtest.h>

#include <limits>

#include "bench/input/signals.h"
#include "bench/validate/block.h"
#include "bench/validate/faults.h"
#include "bench/validate/halo_source.h"
#include "support/error.h"
#include "validate/trial.h"

namespace fftbench {
namespace {

constexpr std::array transforming{Workload::fft, Workload::convolve, Workload::poisson};
constexpr std::array data_faults{Fault::nan, Fault::one_bin, Fault::swap_blocks, Fault::conjugate,
                                 Fault::scale};

bool mentions(const std::vector<std::string>& warnings, const std::string& words) {
  return warnings.size() == 1 && warnings[0].find(words) != std::string::npos;
}

Source transformed(const Coord& shape, const std::function<Number(Number)>& change) {
  Values values = read_all(random_source(shape, 1), shape, {Scalar::float64, true});
  for (Number& value : values.data) value = change(value);
  return source_of(values);
}

class Method : public testing::TestWithParam<ValidationMethod> {
 protected:
  Random random_{7};
};

INSTANTIATE_TEST_SUITE_P(Validator, Method,
                         testing::Values(ValidationMethod::gather, ValidationMethod::distributed),
                         [](const auto& info) { return info.index == 0 ? "gather" : "distributed"; });

TEST_P(Method, PassesDirectSumsAndCatchesEveryFault) {
  for (int round = 0; round < 60; round++) {
    const Problem problem = random_problem(transforming[round % 3], random_);
    SCOPED_TRACE(describe(problem));
    const Trial trial(problem, GetParam(), random_,
                      round % 4 == 0 ? plane_wave_source(problem.shape, round) : Source{});
    const Check check = trial.validator->check_output(trial.output()->block());
    EXPECT_TRUE(check.passed) << check.reason;
    EXPECT_LT(check.rel_l2, problem.precision == Scalar::float32 ? 2e-7 : 4e-16);
    for (const Sample& sample : check.corner) {
      EXPECT_LE(std::abs(Number(sample.expected) - trial.right[sample.index]), 1e-12);
    }
    EXPECT_FALSE(check.corner.empty());

    const Fault fault = data_faults[round % data_faults.size()];
    const auto wrong = trial.output();
    plant_fault(fault, wrong->block(), world());
    if (mentions(trial.validator->warnings(), "cancels") && fault != Fault::nan) continue;
    EXPECT_FALSE(trial.validator->check_output(wrong->block()).passed) << static_cast<int>(fault);
  }
}

TEST_P(Method, LocatesTheWrongValueInAnyTiling) {
  for (int round = 0; round < 30; round++) {
    const Problem problem = random_problem(transforming[round % 3], random_);
    SCOPED_TRACE(describe(problem));
    const Trial trial(problem, GetParam(), random_);
    const OwnedBlock wrong(problem.output_element(), random_tile(trial.right.shape, random_),
                           source_of(trial.right));
    Coord at{};
    for (int d = 0; d < dims; d++) at[d] = static_cast<Index>(random_() % trial.right.shape[d]);
    wrong.add(at, 0.25);

    const Check check = trial.validator->check_output(wrong.block());
    ASSERT_FALSE(check.passed);
    EXPECT_EQ(check.worst->index, at);
    EXPECT_NEAR(std::abs(Number(check.worst->expected) - trial.right[at]), 0, 1e-12);
    EXPECT_NEAR((check.worst->found - check.worst->expected).real(), 0.25, 1e-5);
    const bool holds = !wrong.block().clip({at, {at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1}}).box.empty();
    EXPECT_FALSE(world().any(holds != (check.worst->rank == world().rank())));
  }
}

// Among 110,592 bins, relative L2 alone would let this error pass.
TEST_P(Method, BoundsEachBin) {
  const Problem problem{.shape = {1, 48, 48, 48}, .real = false};
  const Trial trial(problem, GetParam(), random_);
  const auto wrong = trial.output();
  const double rms = std::sqrt(48.0 * 48 * 48 / 6);
  wrong->add({0, 47, 5, 9}, 2e-4 * rms);
  const Check check = trial.validator->check_output(wrong->block());
  EXPECT_LT(check.rel_l2, trial.validator->tolerance());
  EXPECT_FALSE(check.passed);
  EXPECT_EQ(check.worst->index, (Coord{0, 47, 5, 9}));
  EXPECT_NEAR(trial.validator->tolerance(), 4 * 0x1p-23 * std::sqrt(3 * std::log2(48)), 1e-12);
  EXPECT_TRUE(trial.validator->warnings().empty());
}

// Large enough for the reference to be made in parts, and by several threads.
TEST_P(Method, PassesLargerFieldsAlongAnyAxes) {
  for (const std::vector<int>& axes : std::vector<std::vector<int>>{{1, 2, 3}, {3, 2, 1}, {3, 2}, {1, 3}}) {
    const Trial trial({.shape = {24, 2, 45, 47}, .axes = axes, .precision = Scalar::float64}, GetParam(),
                      random_);
    EXPECT_LT(trial.validator->check_output(trial.output()->block()).rel_l2, 1e-16);
  }
}

TEST_P(Method, FailsOnOneInfinityOrNan) {
  const Trial trial({.shape = {1, 4, 6, 5}}, GetParam(), random_);
  for (const double bad :
       {std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()}) {
    const auto wrong = trial.output();
    wrong->add({0, 3, 5, 2}, Number(0, bad));
    const Check check = trial.validator->check_output(wrong->block());
    EXPECT_EQ(check.reason, "a value is NaN or infinite");
    EXPECT_EQ(check.worst->index, (Coord{0, 3, 5, 2}));
  }
}

TEST_P(Method, HoldsAtBothEndsOfTheRange) {
  const std::array<std::pair<Scalar, long double>, 4> scales{{{Scalar::float32, 1e36L},
                                                              {Scalar::float32, 1e-33L},
                                                              {Scalar::float64, 1e300L},
                                                              {Scalar::float64, 1e-300L}}};
  for (const auto& entry : scales) {
    for (const Workload workload : transforming) {
      const Problem problem{.shape = {1, 4, 6, 5}, .precision = entry.first, .workload = workload};
      SCOPED_TRACE(describe(problem));
      const Trial trial(problem, GetParam(), random_,
                        transformed(problem.shape, [&](Number x) { return x * entry.second; }));
      const auto output = trial.output();
      const Check check = trial.validator->check_output(output->block());
      EXPECT_TRUE(check.passed) << check.reason;
      EXPECT_GT(check.rel_l2, 0);
      EXPECT_TRUE(trial.validator->warnings().empty());
      output->add({0, 1, 1, 1}, entry.second / 100);
      EXPECT_FALSE(trial.validator->check_output(output->block()).passed);
    }
  }
}

TEST_P(Method, ZerosPassOnlyForZeroInput) {
  const Problem problem{.shape = {1, 4, 6, 5}};
  const Source zeros = source_of([](const Coord&) { return Number(0); });
  const Trial wiped(problem, GetParam(), random_);
  const OwnedBlock output(problem.output_element(), wiped.setup.output_box, zeros);
  EXPECT_FALSE(wiped.validator->check_output(output.block()).passed);
  const OwnedBlock input(problem.input_element(), wiped.setup.input_box, zeros);
  EXPECT_FALSE(wiped.validator->check_roundtrip(input.block()).passed);

  const Trial empty(problem, GetParam(), random_, zeros);
  EXPECT_TRUE(empty.validator->check_output(output.block()).passed);
  EXPECT_TRUE(mentions(empty.validator->warnings(), "the input is all zeros"));
  output.add({0, 1, 1, 1}, 1e-30);
  EXPECT_FALSE(empty.validator->check_output(output.block()).passed);
}

TEST_P(Method, WarnsOfWhatALargeMeanOrRangeHides) {
  const Problem problem{.shape = {1, 12, 10, 14}};
  const std::array<std::function<Number(Number)>, 2> changes{
      [](Number x) { return x + 1e4L; }, [](Number x) { return Number(std::exp(60 * x.real())); }};
  for (const auto& change : changes) {
    const Trial trial(problem, GetParam(), random_, transformed(problem.shape, change));
    EXPECT_TRUE(trial.validator->check_output(trial.output()->block()).passed);
    EXPECT_TRUE(mentions(trial.validator->warnings(), "small errors can hide"));
    EXPECT_TRUE(mentions(trial.validator->warnings(), "an error below"));
  }
}

TEST_P(Method, RefusesBlocksThatLeaveValuesOut) {
  const Trial trial({.shape = {1, 4, 6, 5}}, GetParam(), random_);
  const auto output = trial.output();
  EXPECT_FALSE(trial.validator->check_output(output->block().clip(whole({1, 4, 5, 3}))).passed);
}

TEST_P(Method, PassesOnAnErrorOfOneRanksSource) {
  const Source broken = [](const HostBlock&) { throw InputError("unreadable"); };
  const Problem problem{.shape = {1, 4, 6, 5}};
  const Box box = world().is_root() ? whole(problem.shape) : Box{};
  EXPECT_THROW(make_validator({problem, GetParam(), broken, {}, box, box}, world()), InputError);
}

TEST(Exact, TransposeAllowsNoDifference) {
  Random random(3);
  const Problem problem{.shape = {2, 3, 4, 5}, .precision = Scalar::float64, .workload = Workload::transpose};
  const Source wide_range = source_of([](const Coord& at) { return Number(at[3] == 0 ? 1e200 : 1e-200); });
  const Trial trial(problem, ValidationMethod::gather, random, wide_range);
  const auto output = trial.output();
  EXPECT_TRUE(trial.validator->check_output(output->block()).passed);
  EXPECT_EQ(trial.validator->tolerance(), 0);
  output->add({1, 2, 3, 4}, 1e-215);
  const Check check = trial.validator->check_output(output->block());
  EXPECT_FALSE(check.passed);
  EXPECT_EQ(check.worst->index, (Coord{1, 2, 3, 4}));
}

TEST(Exact, HalosWrapOrAreZero) {
  Random random(5);
  for (int round = 0; round < 30; round++) {
    const Problem problem = random_problem(Workload::halo, random);
    SCOPED_TRACE(describe(problem));
    const Trial trial(problem, ValidationMethod::distributed, random);
    Box box = trial.setup.input_box;
    for (int d = 0; d < dims && !trial.setup.input_box.empty(); d++) {
      box = with_range(box, d, box.lo[d] - problem.halo_width[d], box.hi[d] + problem.halo_width[d]);
    }
    const OwnedBlock padded(problem.input_element(), box, source_of([&](Coord at) {
                              for (int d = 0; d < dims; d++) {
                                const Index wrapped = (at[d] + 4 * problem.shape[d]) % problem.shape[d];
                                if (wrapped != at[d] && !problem.halo_periodic[d]) return Number(0);
                                at[d] = wrapped;
                              }
                              return trial.right[at];
                            }));
    EXPECT_TRUE(trial.validator->check_halo(padded.block()).passed);
    EXPECT_FALSE(
        trial.validator->check_halo(padded.block().clip(with_range(box, 3, box.lo[3] + 1, box.hi[3])))
            .passed);
    padded.add(box.lo, 1e-3);
    EXPECT_FALSE(trial.validator->check_halo(padded.block()).passed);
  }
}

TEST(Exact, AHaloWiderThanTheBlockReachesPastItsNeighbour) {
  Problem problem{.shape = {1, 8, 6, 4}, .workload = Workload::halo, .halo_width = {0, 3, 0, 0}};
  problem.halo_periodic.fill(true);
  const Source planes = source_of([](const Coord& at) { return Number(at[1]); });
  const OwnedBlock padded({}, with_halos(split(whole(problem.shape), 1, 4, 0), problem),
                          validation::halo_source(planes, problem));
  std::vector<long double> held;
  for (Index i = padded.block().box.lo[1]; i < padded.block().box.hi[1]; i++) {
    held.push_back(padded.get({0, i, 5, 3}).real());
  }
  EXPECT_EQ(held, (std::vector<long double>{5, 6, 7, 0, 1, 2, 3, 4}));
}

TEST(Faults, ChangeEvenAConstantOrSingleValue) {
  for (const Coord& shape : {Coord{1, 1, 1, 1}, Coord{1, 2, 3, 4}}) {
    for (const Fault fault : data_faults) {
      for (const int variant : {0, 1, 2, 3}) {
        const Number value = variant < 2 ? 0 : 1;
        const OwnedBlock owned({Scalar::float32, variant % 2 == 0},
                               split(whole(shape), 1, world().size(), world().rank()),
                               source_of([&](const Coord&) { return value; }));
        plant_fault(fault, owned.block(), world());
        bool changed = false;
        for_each_index(owned.block().box,
                       [&](const Coord& at) { changed = changed || owned.get(at) != value; });
        const bool victim = world().rank() == std::min<Index>(world().size(), shape[1]) - 1;
        EXPECT_FALSE(world().any(changed != victim)) << static_cast<int>(fault) << " " << variant;
      }
    }
  }
}

TEST(Memory, DistributedNeedsLessThanTheBlockHoweverLargeTheJob) {
  const Problem problem{.shape = {1, 8192, 8192, 8192}};
  const Box input = split(split(whole(problem.shape), 1, 64, 0), 2, 64, 0);
  ValidationSetup setup{problem, ValidationMethod::distributed, {}, {}, input, with_range(input, 3, 0, 4097)};
  const Index field_bytes = input.count() * 4;
  EXPECT_LT(validation_bytes(setup, 0, 4096), field_bytes / 20);
  setup.problem.workload = Workload::convolve;
  EXPECT_LT(validation_bytes(setup, 0, 4096), field_bytes * 1.7);
}

}  // namespace
}  // namespace fftbench
