// Each instruction set's kernels, for every radix and each shape of step.
#include <gtest/gtest.h>

#include <cstdlib>

#include "cpu/cpu_device.h"
#include "cpu/instruction_set.h"
#include "plan/simulator/simulator.h"
#include "support/error.h"

namespace fftbench::testing {
namespace {

class NativeEngine : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    setenv("FFTBENCH_SIMD", GetParam(), 1);
    try {
      ASSERT_EQ(cpu_instruction_set(), GetParam());
    } catch (const MachineError& error) {
      GTEST_SKIP() << error.what();
    }
  }
  void TearDown() override { unsetenv("FFTBENCH_SIMD"); }

  static void check(Problem problem, const Strategy& strategy = {}) {
    for (const Scalar precision : {Scalar::float32, Scalar::float64}) {
      problem.precision = precision;
      const double tolerance = (precision == Scalar::float32 ? 8e-7 : 1.6e-15) + wire_error(problem);
      const Outcome outcome = simulate(problem, strategy, block_topology(rank_count(strategy.grid), 1), 7);
      EXPECT_LE(outcome.output_error, tolerance) << describe(problem, strategy);
      EXPECT_LE(outcome.input_error, tolerance) << describe(problem, strategy);
    }
  }
};

TEST_P(NativeEngine, EveryRealKindAlongEveryAxis) {
  for (int number = 1; number <= 8; number++) {
    const auto kind = static_cast<AxisKind>(number);
    const Norm norm = number % 3 == 0 ? Norm::ortho : Norm::backward;
    check({.shape = {1, 33, 20, 36}, .norm = norm, .kinds = {{{}, kind, kind, kind}}});
    check({.shape = {1, 4, 32, 83}, .kinds = {{{}, {}, {}, kind}}, .cutoff = {{{}, {}, 9, 50}}});
    check({.shape = {1, 2, 64, 35}, .axes = {2}, .real = number % 2 == 0, .kinds = {{{}, {}, kind}}});
    check({.shape = {1, 1, 1, 1100}, .axes = {3}, .norm = norm, .kinds = {{{}, {}, {}, kind}}});
  }
}

TEST_P(NativeEngine, WallsCutoffsAndDerivativesInWholeVectors) {
  using enum AxisKind;
  check({.shape = {1, 36, 32, 64}, .cutoff = {{{}, 11, 10, 21}}});
  check({.shape = {1, 36, 32, 64}, .workload = Workload::gradient});
  check({.shape = {1, 36, 20, 33},
         .workload = Workload::poisson,
         .kinds = {fft, dst2, dct2, dct2},
         .second_order = true});
}

TEST_P(NativeEngine, EveryShortLength) {
  for (Index length = 1; length <= 130; length++) {
    check({.shape = {1, 1, 3, length}, .axes = {3}, .real = true});
    check({.shape = {1, 1, length, 3}, .axes = {2}, .real = length % 3 == 0});
    check({.shape = {1, 1, length, 2}, .axes = {2}, .real = length % 3 != 0});
  }
}

TEST_P(NativeEngine, LongLengths) {
  for (const Index length :
       {240, 256, 289, 384, 420, 500, 509, 512, 640, 768, 1000, 1024, 2187, 2401, 4096}) {
    check({.shape = {1, 1, 1, length}, .axes = {3}, .real = length % 2 == 0});
  }
}

TEST_P(NativeEngine, FoldsFewLines) {
  for (const Index length : {1024, 1031, 1155, 2062, 2184}) {
    for (const bool real : {true, false})
      check({.shape = {1, 1, 1, length}, .axes = {3}, .real = real, .in_place = length == 2184});
  }
  check({.shape = {1, 1, 1, 2050}, .axes = {3}, .workload = Workload::poisson});
}

TEST_P(NativeEngine, FoldsFewStridedLines) {
  check({.shape = {1, 1, 4100, 2}, .axes = {2}});
  check({.shape = {1, 4096, 2, 1}, .axes = {1}, .real = false, .wire_bits = 16}, {.grid = {2, 1}});
}

TEST_P(NativeEngine, EdgeBinsShareALine) {
  for (const Index rows : {1, 2, 7, 24}) {
    check({.shape = {1, 3, rows, 64}, .axes = {2, 3}});
    check({.shape = {1, 3, rows, 96}, .in_place = true});
  }
}

TEST_P(NativeEngine, PlanesAndStripsWiderThanAVector) {
  for (const bool real : {true, false}) {
    check({.shape = {1, 5, 37, 70}, .real = real});
    check({.shape = {1, 6, 3, 41}, .axes = {3, 1}, .real = real});
  }
}

TEST_P(NativeEngine, ManyPlanesOfShortRows) {
  for (const bool real : {true, false}) {
    for (const Index row : {2, 3, 4, 5, 8, 15, 18}) {
      for (const Index rows : {2, 16, 35}) {
        check({.shape = {1, 19, rows, row}, .axes = {2, 3}, .real = real});
        check({.shape = {1, 19, rows, row}, .axes = {2, 3}, .real = real, .in_place = true});
        check({.shape = {1, rows, 19, row}, .axes = {1, 3}, .real = real});
      }
    }
    check({.shape = {1, 17, 83, 2}, .axes = {2, 3}, .real = real});
    for (const bool in_place : {true, false})  // Several items of several vectors of planes each.
      check({.shape = {1, 211, 18, 6}, .axes = {2, 3}, .real = real, .in_place = in_place});
    check({.shape = {5, 13, 4, 4}, .axes = {2, 3}, .real = real});
    check({.shape = {1, 34, 6, 2}, .real = real, .wire_bits = 16}, {.grid = {2, 1}});
    check({.shape = {1, 17, 3, 2},
           .real = real,
           .workload = Workload::convolve,
           .kernel_shape = {1, 2, 2, 2},
           .linear = true});
  }
}

TEST_P(NativeEngine, Multipliers) {
  for (const auto& axes : {std::vector{1}, {3}}) {
    for (const bool real : {true, false}) {
      const Coord shape{1, 12, 5, 21};
      check({.shape = shape, .axes = axes, .real = real, .workload = Workload::poisson});
      check({.shape = shape,
             .axes = axes,
             .real = real,
             .workload = Workload::convolve,
             .kernel_shape = shape});
    }
  }
}

TEST_P(NativeEngine, FiltersStridedLinesInEveryRadix) {
  for (const Index length :
       {18, 20, 21, 22, 25, 26, 34, 49, 64, 81, 100, 121, 128, 144, 169, 196, 225, 256}) {
    const Coord shape{1, length, 1, 19};
    check({.shape = shape, .axes = {1}, .real = false, .workload = Workload::poisson});
    check(
        {.shape = shape, .axes = {1}, .real = false, .workload = Workload::convolve, .kernel_shape = shape});
  }
}

TEST_P(NativeEngine, PadsRealRowsThatEndWithinAPair) {
  for (const auto& axes : {std::vector{3}, {1, 2, 3}}) {
    check({.shape = {1, 9, 4, 21},
           .axes = axes,
           .workload = Workload::convolve,
           .kernel_shape = {1, axes.size() > 1 ? 9 : 1, 1, 11},
           .linear = true});
  }
}

TEST_P(NativeEngine, NarrowWires) {
  for (const int bits : {16, 24, 32, 40, 48})
    check({.shape = {1, 8, 6, 40}, .wire_bits = bits}, {.grid = {2, 2}});
}

TEST_P(NativeEngine, StreamsAtAnyAlignment) {
  const simd::Kernels& kernels = simd_kernels(Scalar::float32);
  std::vector<std::byte> from(300);
  for (std::size_t i = 0; i < from.size(); i++) from[i] = static_cast<std::byte>(i % 251 + 1);
  for (int offset = 0; offset < 64; offset += 4) {
    for (const int bytes : {0, 4, 60, 64, 200, 296}) {
      std::vector<std::byte> to(400);
      std::vector<std::byte> expected(400);
      std::copy_n(from.begin(), bytes, expected.begin() + offset);
      kernels.stream(to.data() + offset, from.data(), bytes);
      kernels.drain();
      ASSERT_EQ(to, expected);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, NativeEngine, ::testing::Values("portable", "avx2", "avx512", "neon"),
                         [](const auto& test) { return std::string(test.param); });

TEST(InstructionSet, UnknownNameIsRefused) {
  setenv("FFTBENCH_SIMD", "mmx", 1);
  EXPECT_THROW(cpu_instruction_set(), InputError);
  unsetenv("FFTBENCH_SIMD");
}

}  // namespace
}  // namespace fftbench::testing
