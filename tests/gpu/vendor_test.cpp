// The layouts and slices that cuFFT is given, on a model of cuFFT.
#include "cuda/cufft/vendor_plan.h"
#include "gpu/emulator/library_model.h"
#include "gpu/steps/emulated_device.h"
#include "gpu/steps/sample_steps.h"
#include "gpu/steps/step_check.h"
#include "support/error.h"

namespace fftbench::testing {
namespace {

Transform vendor_step(Action action, const std::vector<Pass>& passes, const Coord& extents) {
  return dense_step(action, Scalar::float32, passes, extents, Engine::vendor);
}

Transform cube(Action action, Index n) {
  return vendor_step(action, {{3, n, true}, {2, n}, {1, n}}, {1, n, n, n});
}

Index calls_in(const VendorPlan& plan) {
  return std::ranges::count_if(plan.operations,
                               [](const auto& o) { return std::holds_alternative<LibraryFft>(o); });
}

Index elements_beside_calls(const VendorPlan& plan) {
  Index count = 0;
  for (const VendorOperation& operation : plan.operations) {
    if (const auto* work = std::get_if<Elementwise>(&operation)) count += work->target.box.count();
  }
  return count;
}

TEST(VendorEngine, DoesRandomSteps) {
  const auto device = make_emulated_device();
  for (unsigned seed = 0; seed < 900; seed++) {
    const Transform step =
        random_transform(Engine::vendor, seed < 600 ? 1 : 2 + static_cast<int>(seed % 2), seed);
    ASSERT_TRUE(carries_out(*device, {"", step})) << "seed " << seed << ": " << describe(step);
  }
}

TEST(VendorEngine, DoesStepsInSeveralSlicesOrParts) {
  const auto device = make_emulated_device();
  for (const Transform& step : {vendor_step(Action::convolve, {{2, 22}}, {2, 9, 1, 130}),
                                vendor_step(Action::poisson, {{1, 12, true}}, {1, 1, 50, 130}),
                                vendor_step(Action::inverse, {{3, 15, true}}, {1, 101, 99, 1}),
                                vendor_step(Action::forward, {{1, 8}}, {1, 1, 100, 99})}) {
    EXPECT_GT(calls_in(plan_vendor(step, modelled_work_bytes)), step.action > Action::inverse ? 2 : 1);
    EXPECT_TRUE(carries_out(*device, {"", step})) << describe(step);
  }
}

// Its edges are large enough to be cut into several launches.
TEST(VendorEngine, InvertsASpectrumThatIsNotHermitian) {
  const Transform step = vendor_step(Action::inverse, {{3, 4, true}, {2, 45}, {1, 40}}, {1, 1, 1, 1});
  ASSERT_EQ(calls_in(plan_vendor(step, modelled_work_bytes)), 1);
  EXPECT_TRUE(carries_out(*make_emulated_device(), {"", step}));
}

TEST(VendorPlans, MakeOnePlainCallOfAWholeCube) {
  for (const Action action : {Action::forward, Action::inverse}) {
    const VendorPlan plan = plan_vendor(cube(action, 512), modelled_work_bytes);
    ASSERT_EQ(calls_in(plan), 1);
    EXPECT_EQ(elements_beside_calls(plan), action == Action::inverse ? 2 * 512 * 512 : 0);
    const FftShape& shape = std::get<LibraryFft>(plan.operations.back()).shape;
    EXPECT_EQ(shape.lengths, (std::vector<long long>{512, 512, 512}));
    EXPECT_TRUE(shape.input.embed.empty() && shape.output.embed.empty());
  }
}

TEST(VendorPlans, KeepScratchToAFractionOfTheField) {
  for (const Action action : {Action::forward, Action::inverse, Action::convolve}) {
    for (const Pass& pass : {Pass{3, 509, true}, Pass{2, 509}, Pass{1, 256}}) {
      const Transform step = vendor_step(action, {pass}, {1, 256, 256, 129});
      EXPECT_LE(plan_vendor(step, modelled_work_bytes).scratch_bytes, step.source[0].bytes() / 6)
          << describe(step);
    }
  }
}

TEST(VendorPlans, SplitACubeWhoseWorkAreaIsTooLargeWithoutCopyingIt) {
  for (const Action action : {Action::forward, Action::inverse}) {
    const Transform step = cube(action, 509);
    const VendorPlan plan = plan_vendor(step, modelled_work_bytes);
    EXPECT_LE(plan.scratch_bytes, step.source[0].bytes() * 8 / 7);
    EXPECT_EQ(elements_beside_calls(plan), action == Action::inverse ? 509 * 509 : 0);
  }
}

TEST(VendorEngine, DoesACubeInPlanesAndThenAcrossThem) {
  const auto device = make_emulated_device();
  for (const Action action : {Action::forward, Action::inverse}) {
    Transform step = vendor_step(action, {{3, 6, true}, {2, 509}, {1, 16}}, {1, 1, 1, 1});
    step.scale = 0.5;
    EXPECT_GT(calls_in(plan_vendor(step, modelled_work_bytes)), 2);
    EXPECT_TRUE(carries_out(*device, {"", step}));
  }
}

TEST(VendorPlans, CutWhatTheLibraryRefuses) {
  const auto small_batches = [](const FftShape& shape) {
    return shape.lengths.size() == 1 && shape.batch <= 8 ? std::optional<Index>(0) : std::nullopt;
  };
  EXPECT_GE(calls_in(plan_vendor(cube(Action::forward, 8), small_batches)), 8 + 5 + 5);
  EXPECT_THROW(plan_vendor(cube(Action::forward, 8), [](const FftShape&) { return std::nullopt; }),
               MachineError);
}

}  // namespace
}  // namespace fftbench::testing
