#include <cmath>
#include <complex>
#include <numbers>

#include "library/wave.h"

namespace {

// Calls visit(indices along the three axes, place in memory).
template <class Visit>
void for_each_element(const fftbench::Block& block, const Visit& visit) {
  for (int64_t i = 0; i < block.count[1] * block.count[2] * block.count[3]; i++)
    visit(std::array{i / block.count[3] / block.count[2], i / block.count[3] % block.count[2],
                     i % block.count[3]},
          i);
}

TEST(WaveNumbers, MakeAHelmholtzSolve) {
  fftbench::Plan plan(
      MPI_COMM_WORLD,
      R"({"shape": [6, 9, 8], "workload": "multiply", "lengths": [1, 2, 4], "precision": "float64"})");
  const std::array k{plan.wavenumbers(1), plan.wavenumbers(2), plan.wavenumbers(3)};
  std::vector<std::complex<double>> factor(plan.kernel_block().bytes / 16);
  for_each_element(plan.kernel_block(), [&](const auto& at, int64_t i) {
    factor[i] = 1 / (1 + std::pow(std::hypot(k[0][at[0]], k[1][at[1]], k[2][at[2]]), 2));
  });
  plan.set_kernel(factor.data());

  constexpr double pi = std::numbers::pi;
  const std::array x{plan.coordinates(1), plan.coordinates(2), plan.coordinates(3)};
  std::vector<double> source(plan.input_block().bytes / 8);
  for_each_element(plan.input_block(), [&](const auto& at, int64_t i) {
    source[i] = std::sin(pi * (2 * x[0][at[0]] - 3 * x[1][at[1]] + x[2][at[2]]));
  });
  std::vector<double> solution(source.size());
  plan.apply(source.data(), solution.data());
  for (std::size_t i = 0; i < source.size(); i++)
    EXPECT_NEAR(solution[i], source[i] / (1 + 14 * pi * pi), 1e-15);
}

TEST(WaveNumbers, NeedAnAxisAnArrayAndASpectrum) {
  const fftbench::Plan plan(MPI_COMM_SELF, R"({"shape": [4, 5]})");
  EXPECT_EQ(plan.wavenumbers(1), (std::vector<double>{0, 1, -2, -1}));
  EXPECT_EQ(plan.weights(3), (std::vector<double>{1, 2, 2}));
  EXPECT_THROW(plan.wavenumbers(0), fftbench::Error);
  EXPECT_THROW(plan.wavenumbers(4), fftbench::Error);
  EXPECT_EQ(fftbench_wavenumbers(plan.get(), 1, nullptr), 2);
  EXPECT_THROW(fftbench::Plan(MPI_COMM_SELF, R"({"shape": [4], "workload": "poisson"})").wavenumbers(3),
               fftbench::Error);
}

}  // namespace
