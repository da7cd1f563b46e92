// Real plans for GPUs, with every rank in one process and their steps on the emulator.
#include <gtest/gtest.h>

#include <random>

#include "cuda/native/native_plan.h"
#include "gpu/steps/emulated_device.h"
#include "plan/defaults.h"
#include "plan/simulator/axis_keys.h"
#include "plan/simulator/callers_arrays.h"
#include "plan/simulator/simulator.h"

namespace fftbench::testing {
namespace {

struct RandomJob {
  Problem problem;
  Strategy strategy{.device = DeviceKind::gpu};
  Topology topology;
};

RandomJob random_job(Workload workload, unsigned seed, bool has_axis_keys) {
  std::mt19937 random(seed);
  const auto among = [&](std::initializer_list<int> values) {
    return values.begin()[random() % values.size()];
  };
  const auto one_in = [&](unsigned chances) { return random() % chances == 0; };
  RandomJob job;
  Problem& problem = job.problem;
  problem.workload = workload;
  problem.shape[batch_dim] = among({1, 1, 2});
  for (int d = 1; d < dims; d++)
    problem.shape[d] = among({1, 2, 3, 5, 6, 8, 11, 12, 16, d == inner_dim ? 128 : 9});
  const std::vector<std::vector<int>> axes{{1}, {2}, {3}, {2, 3}, {1, 3}, {3, 1}, {1, 3, 2}};
  if (one_in(3)) problem.axes = axes[random() % axes.size()];
  problem.real = !one_in(3);
  problem.precision = one_in(2) ? Scalar::float32 : Scalar::float64;
  problem.in_place = one_in(3);
  problem.norm = static_cast<Norm>(among({0, 1, 2}));
  if (workload == Workload::fft && one_in(2)) problem.layout = Layout::transposed;
  if (workload != Workload::halo && one_in(4)) problem.wire_bits = among({16, 24, 40});
  problem.linear = workload == Workload::convolve && one_in(3);
  for (int d = 1; d < dims; d++) {
    if (workload == Workload::convolve && (problem.transforms(d) || one_in(2)))
      problem.kernel_shape[d] = problem.shape[d];
    if (workload == Workload::halo) problem.halo_width[d] = among({0, 1, 3});
    problem.halo_periodic[d] = one_in(2);
  }

  Strategy& strategy = job.strategy;
  strategy.grid = {among({1, 1, 1, 2}), among({1, 1, 2, 3})};
  strategy.backend = static_cast<Backend>(among({0, 1, 3}));
  strategy.staged = strategy.backend != Backend::nccl && one_in(2);
  strategy.chunks = among({1, 1, 3});
  if (has_axis_keys) add_axis_keys(problem, strategy.grid, seed);
  const bool all_vendor = one_in(4);
  for (const int dim : problem.axes) {
    if (all_vendor || !native_supports(problem, DeviceKind::gpu, dim)) strategy.engines[dim] = Engine::vendor;
  }
  job.topology = block_topology(rank_count(strategy.grid), among({2, 100}));
  problem.any_strides = one_in(2);
  problem.overwrites_input = one_in(2);
  return job;
}

void check_random_jobs(Workload workload, unsigned count, bool has_axis_keys = false,
                       bool has_callers_arrays = false) {
  for (unsigned seed = 0; seed < count; seed++) {
    RandomJob job = random_job(workload, seed, has_axis_keys);
    if (has_callers_arrays) add_callers_arrays(job.problem, job.strategy, seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + describe(job.problem, job.strategy));
    const auto device = make_emulated_device({{.multiprocessors = seed % 2 == 0 ? 1 : 132}, 1});
    const double tolerance =
        (job.problem.precision == Scalar::float32 ? 4e-6 : 1e-14) + wire_error(job.problem);
    const Outcome outcome = simulate(job.problem, job.strategy, job.topology, seed, device.get());
    ASSERT_LE(outcome.output_error, workload == Workload::halo ? 0 : tolerance);
    ASSERT_LE(outcome.input_error, workload == Workload::fft ? tolerance : 0);
    ASSERT_LE(outcome.adjoint_error, tolerance);
  }
}

TEST(EmulatedPlans, Fft) { check_random_jobs(Workload::fft, 120); }
TEST(EmulatedPlans, Convolve) { check_random_jobs(Workload::convolve, 50); }
TEST(EmulatedPlans, Poisson) { check_random_jobs(Workload::poisson, 40); }
TEST(EmulatedPlans, KindsCutoffsAndBricks) { check_random_jobs(Workload::fft, 250, true); }
TEST(EmulatedPlans, Walls) { check_random_jobs(Workload::poisson, 80, true); }
TEST(EmulatedPlans, Multiply) { check_random_jobs(Workload::multiply, 80, true); }
TEST(EmulatedPlans, Gradient) { check_random_jobs(Workload::gradient, 60, true); }
TEST(EmulatedPlans, HalosThatAdd) { check_random_jobs(Workload::halo, 20, true); }
TEST(EmulatedPlans, Halo) { check_random_jobs(Workload::halo, 20); }

TEST(EmulatedCallersArrays, Fft) { check_random_jobs(Workload::fft, 80, false, true); }
TEST(EmulatedCallersArrays, KindsAndCutoffs) { check_random_jobs(Workload::fft, 80, true, true); }
TEST(EmulatedCallersArrays, Convolve) { check_random_jobs(Workload::convolve, 40, false, true); }
TEST(EmulatedCallersArrays, Poisson) { check_random_jobs(Workload::poisson, 30, true, true); }
TEST(EmulatedCallersArrays, Gradient) { check_random_jobs(Workload::gradient, 30, true, true); }
TEST(EmulatedCallersArrays, Halo) { check_random_jobs(Workload::halo, 40, true, true); }

// Each trip through an H100's memory costs a third of cuFFT's time for the whole transform.
TEST(GpuPlans, ADenseCubeTakesTwoTripsEachWayWithAlignedRowsBetween) {
  for (const bool real : {true, false}) {
    const Problem problem{.shape = {1, 512, 512, 512}, .real = real};
    const Plan plan = make_plan(problem, {.device = DeviceKind::gpu}, block_topology(1, 1), 0);
    for (const Program* program : {&plan.forward, &plan.inverse}) {
      ASSERT_EQ(program->size(), 2);
      const View& between = std::get<Transform>(program->front().work).target.front();
      EXPECT_EQ(between.strides[2] * between.element.bytes() % 128, 0);
      const auto& planes = std::get<Transform>((*program)[program == &plan.forward ? 0 : 1].work);
      const NativeLaunch launch = plan_native(planes, {});
      ASSERT_EQ(launch.passes.size(), 2);
      EXPECT_EQ(launch.schedule.ring_groups, 0);
      // Reals move in pairs, and what the second pass has read is overwritten or discarded.
      const auto& [source, target, factor] = launch.passes[1].spec.sides;
      EXPECT_TRUE(launch.passes[0].spec.sides[kernels::gpu::source_side].complex && target.complex);
      EXPECT_TRUE(source.dead_lines > 0 || launch.passes[1].sides[0] == planes.target);
    }
  }
}

TEST(GpuPlans, ADenseConvolutionTakesThreeTrips) {
  const Coord cube{1, 512, 512, 512};
  const Problem problem{.shape = cube, .workload = Workload::convolve, .kernel_shape = cube};
  EXPECT_EQ(make_plan(problem, {.device = DeviceKind::gpu}, block_topology(1, 1), 0).forward.size(), 3);
}

}  // namespace
}  // namespace fftbench::testing
