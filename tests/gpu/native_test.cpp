// The native kernels' own source, on the emulator, against a plain DFT.
#include "cuda/native/elementwise_plan.h"
#include "gpu/steps/emulated_device.h"
#include "gpu/steps/sample_steps.h"
#include "gpu/steps/step_check.h"
#include "plan/gpu_limits.h"

namespace fftbench::testing {
namespace {

constexpr Index many_lines = 1 << 14;

void check_random_steps(int passes, unsigned count) {
  const auto small = make_emulated_device(one_multiprocessor());
  const auto large = make_emulated_device();
  for (unsigned seed = 0; seed < count; seed++) {
    const Transform step = random_transform(Engine::native, passes, seed);
    ASSERT_TRUE(carries_out(seed % 2 == 0 ? *small : *large, {"", step}))
        << "seed " << seed << ": " << describe(step);
  }
}

TEST(NativeKernels, DoRandomStepsOfOnePass) { check_random_steps(1, 600); }
TEST(NativeKernels, DoRandomStepsOfTwoPasses) { check_random_steps(2, 200); }

TEST(NativeKernels, DoRandomStepsAsEachRival) {
  for (unsigned seed = 0; seed < 200; seed++) {
    const auto device = make_emulated_device({.traits = {.multiprocessors = 1}, .rival = 1 + seed / 4 % 12});
    const Transform step = random_transform(Engine::native, seed % 4 == 0 ? 2 : 1, seed);
    ASSERT_TRUE(carries_out(*device, {"", step})) << "seed " << seed << ": " << describe(step);
  }
}

TEST(NativeKernels, CopyAndClear) {
  const auto device = make_emulated_device();
  for (unsigned seed = 0; seed < 300; seed++)
    ASSERT_TRUE(carries_out(*device, random_copy_or_clear(seed))) << seed;
}

// Each length in both precisions, real and complex; the action and the dimension rotate.
TEST(NativeKernels, DoEveryLength) {
  const auto device = make_emulated_device(one_multiprocessor());
  int turn = 0;
  for (const Index length : smooth_lengths(4096)) {
    for (const Scalar precision : {Scalar::float32, Scalar::float64}) {
      for (const bool real : {true, false}) {
        const Pass pass{turn % 3 == 0 ? 2 : 3, length, real};
        const Transform step = dense_step(static_cast<Action>(turn % 5 % 4), precision, {pass}, {1, 1, 2, 2});
        ASSERT_TRUE(carries_out(*device, {"", step})) << describe(step);
        turn++;
      }
    }
  }
}

TEST(NativeKernels, ConvolveLongRowsInOneLaunch) {
  const auto device = make_emulated_device(one_multiprocessor());
  for (const Index length : {4096, 8192, 16384}) {
    for (const Action action : {Action::forward, Action::inverse, Action::convolve}) {
      Transform step = dense_step(action, Scalar::float32, {{3, length, true}}, {1, 1, 4, 1});
      if (step.factor) step.factor->strides[2] = 0;
      EXPECT_TRUE(carries_out(*device, {"", step})) << describe(step);
    }
  }
}

// With rows padded to cache lines on the spectrum's side, as the planner lays them out on one rank.
Transform plane_step(Action action, Scalar precision, Index planes, Index length) {
  Transform step = dense_step(action, precision, {{3, length, true}, {2, length}}, {1, planes, 1, 1});
  View& spectrum = (action == Action::forward ? step.target : step.source).front();
  View& field = (action == Action::forward ? step.source : step.target).front();
  spectrum.strides = dense_strides({1, planes, length, round_up(length / 2 + 1, 64 / bytes_of(precision))});
  field.offset = 0;
  spectrum.offset = round_up(field.bytes(), 256);
  return step;
}

TEST(NativeKernels, DoTheHeadlinePlanesWithoutBankConflicts) {
  for (const Action action : {Action::forward, Action::inverse}) {
    BankUse banks;
    const auto device = make_emulated_device({{.multiprocessors = 2}, 1, &banks});
    EXPECT_TRUE(carries_out(*device, {"", plane_step(action, Scalar::float32, 1, 512)}));
    EXPECT_GT(banks.requests, 0);
    EXPECT_EQ(banks.turns, banks.requests);
  }
}

TEST(NativeKernels, NeverDeadlockHoweverFewBlocksAreResident) {
  Transform through_ring = plane_step(Action::inverse, Scalar::float32, 64, 32);
  through_ring.may_overwrite_source = false;
  const NativeLaunch launch = plan_native(through_ring, {});
  ASSERT_GT(launch.schedule.groups, 2 * launch.schedule.ring_groups);
  ASSERT_GT(launch.schedule.ring_groups, launch.lag);
  for (const int resident : {1, 2, 7}) {
    for (const int multiprocessors : {1, 132}) {
      const auto device = make_emulated_device({{.multiprocessors = multiprocessors}, resident});
      EXPECT_TRUE(carries_out(*device, {"", through_ring})) << resident;
    }
    const auto device = make_emulated_device({{.multiprocessors = 1}, resident});
    EXPECT_TRUE(carries_out(*device, {"", plane_step(Action::forward, Scalar::float64, 9, 128)})) << resident;
  }
}

TEST(NativeKernels, DiscardNothingFromABufferThatStartsWithinACacheLine) {
  const auto device = make_emulated_device(one_multiprocessor());
  for (const Index length : {30, 126}) {
    const Transform step = plane_step(Action::inverse, Scalar::float32, 2, length);
    ASSERT_GT(plan_native(step, {}).passes[1].spec.sides[kernels::gpu::source_side].dead_lines, 0);
    EXPECT_TRUE(carries_out(*device, {"", step})) << length;
    EXPECT_TRUE(carries_out(*device, {"", step}, 16)) << length;
  }
}

TEST(NativePlans, FollowAnInterleavedBatchOnEitherSideOfACopy) {
  const Box box = whole({3, 4, 5, 64});
  const View dense{0, 0, 0, {}, box, dense_strides(box.extents())};
  const View interleaved{1, 0, 0, {}, box, {1, 960, 192, 3}};
  EXPECT_EQ(as_elementwise({"", Copy{dense, interleaved}})->target.run_elements(), box.count());
  EXPECT_EQ(as_elementwise({"", Copy{interleaved, dense}})->source.run_elements(), box.count());
  EXPECT_TRUE(is_plain(*as_elementwise({"", Clear{interleaved}})));
}

TEST(NativePlans, DiscardWhatTheInverseLeavesInItsSource) {
  const NativeLaunch launch = plan_native(plane_step(Action::inverse, Scalar::float32, 512, 512), {});
  EXPECT_EQ(launch.passes[1].spec.sides[kernels::gpu::source_side].dead_lines, 16);
}

TEST(NativePlans, GiveTheHeadlineSizeWideTilesAndTwoStages) {
  const NativeLaunch planes = plan_native(plane_step(Action::forward, Scalar::float32, 512, 512), {});
  EXPECT_GE(planes.blocks_per_multiprocessor, 2);
  EXPECT_GE(planes.passes[1].spec.tile.lanes, 16);
  const NativeLaunch across =
      plan_native(dense_step(Action::forward, Scalar::float32, {{1, 512}}, {1, 1, 512, 257}), {});
  EXPECT_GE(across.passes[0].spec.tile.lanes, 32);
  for (const KernelPass* pass : {&planes.passes[0], &planes.passes[1], &across.passes[0]}) {
    EXPECT_EQ(pass->spec.tile.radix[1], 1);
  }
}

TEST(NativePlans, FitEveryLengthOnEveryGpu) {
  const GpuTraits turing{75, 40, 64 << 10, 64 << 10, 4 << 20};
  const GpuTraits ada{89, 128, 99 << 10, 100 << 10, 72 << 20};
  int turn = 0;
  for (const Index length : smooth_lengths(4096)) {
    for (const GpuTraits& traits : {GpuTraits{}, turing, ada}) {
      const Pass pass{2 + turn % 2, length, turn % 5 < 2};
      const Transform step = dense_step(static_cast<Action>(turn++ % 4), Scalar::float64, {pass},
                                        {1, 1, many_lines, many_lines});
      ASSERT_TRUE(gpu_native_supports(pass, Scalar::float64));
      EXPECT_LE(plan_native(step, traits).shared_bytes, traits.shared_bytes_per_block) << describe(step);
    }
  }
}

TEST(NativePlans, RefuseOtherLengths) {
  EXPECT_FALSE(gpu_native_supports({3, 509, true}, Scalar::float32));
  EXPECT_FALSE(gpu_native_supports({3, 8192, true}, Scalar::float64));
  EXPECT_FALSE(gpu_native_supports({2, 8192, false}, Scalar::float32));
  EXPECT_ANY_THROW(plan_native(dense_step(Action::forward, Scalar::float32, {{3, 11}}, {1, 1, 1, 1}), {}));
}

}  // namespace
}  // namespace fftbench::testing
