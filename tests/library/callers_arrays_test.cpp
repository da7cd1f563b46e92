// Arrays as a caller has them: plain ones, its own pencils, and calls that differ or overlap.
#include <cfenv>
#include <thread>

#include "library/wave.h"

namespace {

TEST(CallersArrays, PoissonWritesADenseArrayAndNothingBehindIt) {
  fftbench::Plan plan(MPI_COMM_SELF, R"({"shape": [2, 4], "workload": "poisson"})");
  const std::vector<float> source{0, 1, 0, -1, 0, 1, 0, -1};
  std::vector<float> u(12, 7);
  plan.apply(source.data(), u.data());
  EXPECT_EQ(plan.output_block().bytes, 8 * sizeof(float));
  for (std::size_t i = 0; i < u.size(); i++) EXPECT_NEAR(u[i], i < 8 ? -source[i] : 7, 1e-6);
}

TEST(CallersArrays, ValidInputRaisesNoFloatingPointException) {
  for (const char* workload : {"poisson", "gradient"}) {
    for (const int n : {4, 6, 17}) {
      fftbench::Plan plan(MPI_COMM_WORLD,
                          cube(n, std::string(R"(, "threads": 1, "workload": ")") + workload + '"'));
      std::vector<double> source(plan.input_block().bytes / 8, 1);
      std::vector<double> result(plan.output_block().bytes / 8);
      std::feclearexcept(FE_ALL_EXCEPT);
      plan.apply(source.data(), result.data());
      EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0) << workload << n;
    }
  }
}

// As 2DECOMP has them: in column-major order, with the remainder on the high ranks.
TEST(CallersArrays, OtherPencilsTakeNoMoreWorkspace) {
  if (world_size() != 4) GTEST_SKIP() << "needs 4 ranks";
  const std::string config = cube(33, R"(, "backend": "mpi", "layout": "transposed", "threads": 1)");
  const auto workspace_with = [&](int64_t row, int64_t column, int64_t cut) {
    const fftbench::Plan plan(MPI_COMM_WORLD, config, {row * cut, column * cut, 0},
                              {row == 0 ? cut : 33 - cut, column == 0 ? cut : 33 - cut, 33});
    auto bytes = static_cast<double>(plan.workspace_bytes());
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return bytes;
  };
  const double ours = workspace_with(rank_in() / 2, rank_in() % 2, 17);
  EXPECT_LE(workspace_with(rank_in() % 2, rank_in() / 2, 16), 1.05 * ours);
}

TEST(CallersArrays, TwoPlansShareAWorkspace) {
  Wave small(MPI_COMM_WORLD, 8);
  Wave large(MPI_COMM_WORLD, 20, R"(, "layout": "transposed")");
  void* workspace = large.plan.alloc(std::max(small.plan.workspace_bytes(), large.plan.workspace_bytes()));
  for (Wave* wave : {&small, &large}) wave->plan.set_workspace(workspace);
  for (Wave* wave : {&small, &large, &small, &large}) EXPECT_LT(wave->error(), tolerance);
}

// On one rank they take turns. On several, the ranks can't know that they pair them alike.
TEST(CallersArrays, CallsThatOverlapAreRightOrRefused) {
  int level = 0;
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_MULTIPLE) GTEST_SKIP() << "this MPI takes calls from one thread only";
  fftbench::Plan plan(MPI_COMM_WORLD, cube(16, R"(, "threads": 2)"));
  const auto transform = [&](int value) {
    const std::vector<double> field(plan.input_block().bytes / 8, value);
    std::vector<std::complex<double>> spectrum(plan.output_block().bytes / 16);
    const fftbench::Call call{.tag = value};
    for (int round = 0; round < 50; round++) {
      const int status = fftbench_execute(plan.get(), FFTBENCH_FORWARD, field.data(), spectrum.data(), &call);
      EXPECT_TRUE(status == 0 || (status == 2 && world_size() > 1));
      if (status == 0 && rank_in() == 0) {
        EXPECT_EQ(spectrum[0].real(), 16 * 16 * 16 * value);
      }
    }
  };
  const std::jthread other(transform, 1);
  transform(2);
}

}  // namespace
