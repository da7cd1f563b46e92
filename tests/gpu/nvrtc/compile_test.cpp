// The real compiler on the kernels of real plans. It needs no GPU.
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "cuda/compiler.h"
#include "cuda/native/kernel_source.h"
#include "gpu/steps/sample_steps.h"
#include "plan/plan.h"
#include "support/error.h"

namespace fftbench::testing {
namespace {

constexpr int hopper = 90;

void expect_all_in_registers(const std::string& source) {
  const CompiledKernel kernel = compile_kernel(source, hopper);
  EXPECT_TRUE(kernel.image.starts_with("\177ELF"));
  EXPECT_NE(kernel.report.find(" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"),
            std::string::npos)
      << source << kernel.report;
  EXPECT_EQ(kernel.report.find("warning"), std::string::npos) << kernel.report;
}

// Of one rank's plan, those that have this action, or all.
void expect_all_in_registers(const Problem& problem, std::optional<Action> only = {}) {
  const Plan plan = make_plan(problem, {.device = DeviceKind::gpu}, block_topology(1, 1), 0);
  std::set<std::string> sources;
  for (const Program* program : {&plan.forward, &plan.inverse}) {
    for (const Step& step : *program) {
      const auto& transform = std::get<Transform>(step.work);
      if (only.value_or(transform.action) == transform.action)
        sources.insert(native_source(plan_native(transform, {})));
    }
  }
  EXPECT_EQ(sources.size(), only ? 1 : 4);
  for (const std::string& source : sources) expect_all_in_registers(source);
}

constexpr Coord cube{1, 512, 512, 512};

TEST(NoSpills, InTheFloat32Cube) { expect_all_in_registers(Problem{.shape = cube}); }
TEST(NoSpills, InTheFloat64Cube) {
  expect_all_in_registers(Problem{.shape = cube, .precision = Scalar::float64});
}

TEST(NoSpills, InConvolveAndPoisson) {
  expect_all_in_registers({.shape = cube, .workload = Workload::convolve, .kernel_shape = cube},
                          Action::convolve);
  expect_all_in_registers({.shape = cube, .workload = Workload::poisson}, Action::poisson);
  const Problem rows{.shape = {1, 128, 128, 16384},
                     .axes = {3},
                     .workload = Workload::convolve,
                     .kernel_shape = {1, 1, 1, 16384}};
  expect_all_in_registers(rows, Action::convolve);
}

TEST(NoSpills, InRealKindsAndGradients) {
  using enum AxisKind;
  const Problem cosines{.shape = cube, .kinds = {fft, dct2, dct2, dct2}};
  expect_all_in_registers(cosines);
  expect_all_in_registers({.shape = cube, .workload = Workload::poisson, .kinds = cosines.kinds},
                          Action::poisson);
  const Plan plan = make_plan({.shape = cube, .workload = Workload::gradient}, {.device = DeviceKind::gpu},
                              block_topology(1, 1), 0);
  for (const Step& step : plan.forward)
    expect_all_in_registers(native_source(plan_native(std::get<Transform>(step.work), {})));
}

TEST(NoSpills, InTheOtherKernels) {
  for (const Scalar precision : {Scalar::float32, Scalar::float64}) {
    expect_all_in_registers(elementwise_source(precision));
    expect_all_in_registers(coding_source(precision));
  }
  expect_all_in_registers(multiplication_source(
      {kernels::gpu::stored_factor, 1, {1, 512, 512, 257}, {0, 0, 0, 1}}, Scalar::float32));
}

// Each branch on a constant is compiled only where a step takes it, so these are many and small.
TEST(Compiler, TakesRandomStepsForOldAndNewGpus) {
  constexpr std::array architectures{75, 80, 90};
  for (unsigned seed = 0; seed < 14; seed++) {
    const Transform step = random_transform(Engine::native, seed % 4 == 0 ? 2 : 1, seed);
    const CompiledKernel kernel =
        compile_kernel(native_source(plan_native(step, {})), architectures[seed % 3]);
    EXPECT_EQ(kernel.report.find("warning"), std::string::npos) << describe(step) << kernel.report;
  }
}

TEST(Compiler, GivesPtxForAGpuThatItDoesNotKnow) {
  EXPECT_NE(compile_kernel(elementwise_source(Scalar::float32), 990).image.find(".target sm_"),
            std::string::npos);
}

TEST(Compiler, ReportsItsErrors) {
  EXPECT_THROW(compile_kernel("not a kernel", hopper), MachineError);
  EXPECT_THROW(compile_kernel("", 20), MachineError);
}

TEST(Compiler, CompilesOnlyWhatTheCacheLacks) {
  const std::string folder = ::testing::TempDir() + "fftbench-kernels-" + std::to_string(getpid());
  setenv("FFTBENCH_CACHE_DIR", folder.c_str(), 1);
  const std::string source = "extern \"C\" __global__ void kernel() {}";
  const CompiledKernel cold = cached_kernel(source, hopper);
  const CompiledKernel warm = cached_kernel(source, hopper);
  EXPECT_EQ(warm.image, cold.image);
  EXPECT_FALSE(cold.report.empty());
  EXPECT_TRUE(warm.report.empty());
  EXPECT_FALSE(cached_kernel(source, 80).report.empty());
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace fftbench::testing
