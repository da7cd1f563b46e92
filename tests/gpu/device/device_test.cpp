// The real Device, step by step against the definitions. Without a GPU it exits with the code for a skip.
#include <mpi.h>

#include <iostream>

#include "bench/job/runtime.h"
#include "cuda/compiler.h"
#include "cuda/gpu.h"
#include "cuda/runtime.h"
#include "gpu/steps/sample_steps.h"
#include "gpu/steps/step_check.h"
#include "mpi/communicator.h"

namespace fftbench::testing {
namespace {

class OnTheGpu : public ::testing::Test {
 protected:
  void check(const Transform& step) { EXPECT_TRUE(carries_out(*device, {"step", step})) << describe(step); }

  const Communicator node{MPI_COMM_SELF};
  const std::unique_ptr<Device> device = make_gpu_device({node, {0}}, Planning::estimate);
};

TEST_F(OnTheGpu, CopiesAndClears) {
  for (unsigned seed = 0; seed < 100; seed++)
    EXPECT_TRUE(carries_out(*device, random_copy_or_clear(seed))) << seed;
}

TEST_F(OnTheGpu, NativeStepsOfOnePass) {
  for (unsigned seed = 0; seed < 80; seed++) check(random_transform(Engine::native, 1, seed));
}

TEST_F(OnTheGpu, NativeStepsOfTwoPasses) {
  for (unsigned seed = 0; seed < 30; seed++) check(random_transform(Engine::native, 2, seed));
}

TEST_F(OnTheGpu, VendorSteps) {
  for (unsigned seed = 0; seed < 150; seed++)
    check(random_transform(Engine::vendor, seed < 100 ? 1 : 2 + static_cast<int>(seed % 2), seed));
}

TEST_F(OnTheGpu, RealInverseIgnoresTwoImaginaryPartsWhereCufftDoesNot) {
  for (const Index length : {8192, 16384}) {
    check(dense_step(Action::inverse, Scalar::float32, {{3, length, true}}, {1, 1, 2, 1}, Engine::vendor));
  }
}

TEST_F(OnTheGpu, RealInverseTakesACubeThatIsNotHermitian) {
  check(dense_step(Action::inverse, Scalar::float32, {{3, 16, true}, {2, 12}, {1, 9}}, {1, 1, 1, 1},
                   Engine::vendor));
}

// NVRTC uses a cache of its own only where there is a driver.
TEST_F(OnTheGpu, CompilerReportsOnAKernelThatItHasSeenBefore) {
  for (int time = 0; time < 2; time++) {
    const CompiledKernel kernel =
        compile_kernel("extern \"C\" __global__ void kernel() {}", current_traits().architecture);
    // A GPU that is newer than the compiler gets PTX, on which there is nothing to report.
    EXPECT_TRUE(kernel.report.find("ptxas") != std::string::npos ||
                kernel.image.find(".target") != std::string::npos)
        << time;
  }
}

// Enough planes to fill the GPU several times over, so that blocks really wait for each other.
TEST_F(OnTheGpu, LargePlanesInOneLaunch) {
  for (const Action action : {Action::forward, Action::inverse}) {
    Transform step = dense_step(action, Scalar::float32, {{3, 512, true}, {2, 512}}, {1, 40, 1, 1});
    check(step);
    step.may_overwrite_source = false;
    if (action == Action::inverse) check(step);
  }
}

}  // namespace
}  // namespace fftbench::testing

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  testing::InitGoogleTest(&argc, argv);
  if (const std::string reason = fftbench::select_gpu(0).unusable_reason; !reason.empty()) {
    std::cout << "skipped: " << reason << '\n';
    return skipped;
  }
  return static_cast<int>(fftbench::run_with_mpi(
      [] { return RUN_ALL_TESTS() == 0 ? fftbench::ExitCode::passed : fftbench::ExitCode::failed; }));
}
