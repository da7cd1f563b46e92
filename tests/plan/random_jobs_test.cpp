// Seeded random jobs, with every rank in one process.
#include <gtest/gtest.h>

#include <random>

#include "plan/defaults.h"
#include "plan/simulator/axis_keys.h"
#include "plan/simulator/callers_arrays.h"
#include "plan/simulator/simulator.h"

namespace fftbench::testing {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  int below(Index limit) { return static_cast<int>(random_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }
  template <class T>
  T among(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937 random_;
};

Problem random_problem(Workload workload, Dice& dice) {
  Problem problem;
  problem.workload = workload;
  problem.shape[batch_dim] = dice.among({1, 1, 1, 2, 3});
  for (int d = 1; d < dims; d++) problem.shape[d] = dice.among({1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 17, 20, 35});
  if (dice.one_in(2)) {
    problem.axes =
        dice.among<std::vector<int>>({{1}, {2}, {3}, {1, 2}, {2, 3}, {1, 3}, {3, 1}, {1, 3, 2}, {3, 2, 1}});
  }
  problem.real = !dice.one_in(3);
  problem.precision = dice.among({Scalar::float32, Scalar::float64});
  problem.norm = dice.among({Norm::backward, Norm::ortho, Norm::forward});
  problem.in_place = dice.one_in(3);
  problem.any_strides = dice.one_in(2);
  problem.overwrites_input = dice.one_in(2);
  if (workload == Workload::fft) problem.layout = dice.among({Layout::natural, Layout::transposed});
  const bool exact = workload == Workload::halo || workload == Workload::transpose;
  if (!exact && dice.one_in(4)) problem.wire_bits = dice.among({16, 24, 32, 48});
  problem.linear = workload == Workload::convolve && dice.one_in(3);
  for (int d = 0; d < dims && workload == Workload::convolve; d++) {
    const Index along = 1 + dice.below(problem.shape[d] + (problem.linear ? 3 : 0));
    problem.kernel_shape[d] = problem.transforms(d) ? along : dice.among<Index>({1, problem.shape[d]});
  }
  for (int d = 1; d < dims && workload == Workload::halo; d++) {
    problem.halo_width[d] = dice.below(5);
    problem.halo_periodic[d] = !dice.one_in(3);
  }
  return problem;
}

Strategy random_strategy(const Problem& problem, Dice& dice) {
  Strategy strategy;
  strategy.grid = {dice.among({1, 1, 2, 3, 4}), dice.among({1, 1, 2, 3, 5})};
  strategy.backend = dice.among({Backend::mpi, Backend::peer});
  strategy.device = dice.among({DeviceKind::cpu, DeviceKind::gpu});
  strategy.staged = strategy.device == DeviceKind::gpu && dice.one_in(2);
  strategy.planning = Planning::estimate;
  strategy.chunks = dice.among({1, 2, 3, 5, 16});
  strategy.combine = dice.one_in(3);
  if (dice.one_in(10)) strategy.message_limit_bytes = 100;
  strategy.threads = dice.one_in(8) ? 3 : 1;
  for (const int dim : problem.axes) {
    if (dice.one_in(4) || !native_supports(problem, strategy.device, dim))
      strategy.engines[dim] = Engine::vendor;
  }
  // The CPU can't stand in for a cuFFT plan of several dimensions.
  if (strategy.device == DeviceKind::gpu && strategy.engines[inner_dim] == Engine::vendor) {
    strategy.device = DeviceKind::cpu;
    strategy.staged = false;
  }
  return strategy;
}

void check_job(const Problem& problem, const Strategy& strategy, Dice& dice, unsigned seed) {
  const int per_node = dice.among({1, 2, 3, 100});
  const Topology topology = block_topology(rank_count(strategy.grid), per_node);
  SCOPED_TRACE("seed " + std::to_string(seed) + ", " + std::to_string(per_node) +
               " a node: " + describe(problem, strategy));
  const bool exact = problem.workload == Workload::halo || problem.workload == Workload::transpose;
  const double tolerance =
      exact ? 0 : (problem.precision == Scalar::float32 ? 4e-6 : 1e-14) + wire_error(problem);
  Outcome outcome;
  ASSERT_NO_THROW(outcome = simulate(problem, strategy, topology, seed));
  ASSERT_LE(outcome.output_error, tolerance);
  ASSERT_LE(outcome.input_error, problem.has_spectrum() ? tolerance : 0);
  ASSERT_LE(outcome.adjoint_error, tolerance);
}

void check_random_jobs(Workload workload, unsigned count) {
  for (unsigned seed = 0; seed < count && !::testing::Test::HasFatalFailure(); seed++) {
    Dice dice(seed);
    const Problem problem = random_problem(workload, dice);
    check_job(problem, random_strategy(problem, dice), dice, seed);
  }
}

TEST(RandomJobs, Fft) { check_random_jobs(Workload::fft, 1500); }
TEST(RandomJobs, Convolve) { check_random_jobs(Workload::convolve, 700); }
TEST(RandomJobs, Poisson) { check_random_jobs(Workload::poisson, 400); }
TEST(RandomJobs, Transpose) { check_random_jobs(Workload::transpose, 300); }
TEST(RandomJobs, Halo) { check_random_jobs(Workload::halo, 200); }

void check_jobs_with_axis_keys(Workload workload, unsigned count, bool with_callers_arrays = false) {
  for (unsigned seed = 0; seed < count && !::testing::Test::HasFatalFailure(); seed++) {
    Dice dice(seed);
    Problem problem = random_problem(workload, dice);
    Strategy strategy = random_strategy(problem, dice);
    if (!with_callers_arrays || dice.one_in(3) || workload == Workload::gradient)
      add_axis_keys(problem, strategy.grid, seed);
    for (const int dim : problem.axes) {
      if (!native_supports(problem, strategy.device, dim))
        strategy = {strategy.grid,    strategy.backend,   DeviceKind::cpu,
                    strategy.engines, Planning::estimate, strategy.chunks};
    }
    if (with_callers_arrays) add_callers_arrays(problem, strategy, seed);
    check_job(problem, strategy, dice, seed);
  }
}

TEST(RandomJobs, KindsCutoffsAndBricks) { check_jobs_with_axis_keys(Workload::fft, 2000); }
TEST(RandomJobs, Walls) { check_jobs_with_axis_keys(Workload::poisson, 600); }
TEST(RandomJobs, Gradient) { check_jobs_with_axis_keys(Workload::gradient, 600); }
TEST(RandomJobs, Multiply) { check_jobs_with_axis_keys(Workload::multiply, 800); }
TEST(RandomJobs, ConvolveInBricks) { check_jobs_with_axis_keys(Workload::convolve, 500); }
TEST(RandomJobs, TransposeOfBricks) { check_jobs_with_axis_keys(Workload::transpose, 100); }
TEST(RandomJobs, HalosThatAdd) { check_jobs_with_axis_keys(Workload::halo, 300); }

TEST(CallersArrays, Fft) { check_jobs_with_axis_keys(Workload::fft, 2000, true); }
TEST(CallersArrays, Convolve) { check_jobs_with_axis_keys(Workload::convolve, 500, true); }
TEST(CallersArrays, Multiply) { check_jobs_with_axis_keys(Workload::multiply, 500, true); }
TEST(CallersArrays, Poisson) { check_jobs_with_axis_keys(Workload::poisson, 500, true); }
TEST(CallersArrays, Gradient) { check_jobs_with_axis_keys(Workload::gradient, 400, true); }
TEST(CallersArrays, Transpose) { check_jobs_with_axis_keys(Workload::transpose, 400, true); }
TEST(CallersArrays, Halo) { check_jobs_with_axis_keys(Workload::halo, 500, true); }

// Only long rows reach this path.
TEST(GpuPlans, AlignTheirWorkRows) {
  for (const Workload workload : {Workload::fft, Workload::convolve, Workload::poisson}) {
    const Problem problem{.shape = {1, 6, 4, 128}, .workload = workload, .kernel_shape = {1, 6, 4, 128}};
    const Strategy strategy{.device = DeviceKind::gpu};
    const Plan plan = make_plan(problem, strategy, block_topology(1, 1), 0);
    EXPECT_EQ(std::get<Transform>(plan.forward.front().work).target.front().strides[2], 80);
    EXPECT_LE(simulate(problem, strategy, block_topology(1, 1), 1).output_error, 1e-6);
  }
}

// Cubes, since only they reach the trips that take turns, and a pencil's three exchanges.
TEST(RandomJobs, OverlappedCubes) {
  for (unsigned seed = 0; seed < 600; seed++) {
    Dice dice(seed);
    Problem problem = random_problem(dice.among({Workload::fft, Workload::fft, Workload::poisson}), dice);
    for (int d = 1; d < dims; d++) problem.shape[d] = dice.among({12, 15, 16, 18, 21});
    problem.axes = {1, 2, 3};
    problem.in_place = false;
    Strategy strategy = random_strategy(problem, dice);
    strategy.chunks = dice.among({2, 3, 4, 8});
    check_job(problem, strategy, dice, seed);
    if (HasFatalFailure()) return;
  }
}

// A halved axis that is split must be exchanged first, which can leave the inner one split in turn.
TEST(RandomJobs, OverlappedWithAnotherAxisHalved) {
  for (unsigned seed = 0; seed < 300; seed++) {
    Dice dice(seed);
    Problem problem{.shape = {1, 15, dice.among({15, 16}), 40},
                    .axes = dice.among({std::vector{3, 2, 1}, {3, 1, 2}}),
                    .layout = dice.among({Layout::natural, Layout::transposed})};
    Strategy strategy = random_strategy(problem, dice);
    strategy.chunks = dice.among({2, 4});
    check_job(problem, strategy, dice, seed);
    if (HasFatalFailure()) return;
  }
}

}  // namespace
}  // namespace fftbench::testing
