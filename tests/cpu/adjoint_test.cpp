// A step that conjugates its factor is the adjoint of the one that doesn't: <A x, y> = <x, A* y>.
#include <gtest/gtest.h>

#include <numeric>

#include "cpu/fftw/fftw_batch.h"
#include "cpu/step_runner.h"

namespace fftbench::testing {
namespace {

constexpr Element wide{Scalar::float64, true};

std::complex<double> dot(const StepRunner& runner, const View& a, const View& b) {
  const auto left = runner.values(a);
  return std::inner_product(left.begin(), left.end(), runner.values(b).begin(), std::complex<double>(),
                            std::plus(), [](auto x, auto y) { return std::conj(x) * y; });
}

class Adjoint : public ::testing::TestWithParam<Engine> {
 protected:
  void SetUp() override {
    if (GetParam() == Engine::vendor && !has_fftw()) GTEST_SKIP() << "built without FFTW";
  }

  Transform step_along(int dim, const Coord& shape, Action action) {
    Transform step{action, GetParam(), wide.scalar, {{dim, shape[dim]}}};
    step.source = {runner_.array(shape, wide)};
    step.target = {runner_.array(shape, wide)};
    step.waves[dim] = {shape[dim]};
    return step;
  }

  void expect_adjoint(const Transform& step) {
    Transform adjoint = step;
    adjoint.conjugates_factor = true;
    adjoint.source = {runner_.array(step.source[0].box.hi, wide)};
    adjoint.target = {runner_.array(step.source[0].box.hi, wide)};
    runner_.run(step);
    runner_.run(adjoint);
    const std::complex<double> there = dot(runner_, step.target[0], adjoint.source[0]);
    EXPECT_GT(std::abs(there), 1e-3);
    EXPECT_LT(std::abs(there - dot(runner_, step.source[0], adjoint.target[0])), 1e-11 * std::abs(there));
  }

  // Strided in two stages, in one and by Bluestein's method; contiguous; and folded.
  static constexpr std::array<std::pair<int, Coord>, 6> cases{{{1, {1, 48, 3, 7}},
                                                               {1, {1, 48, 1, 3}},
                                                               {1, {1, 5, 3, 7}},
                                                               {1, {1, 83, 1, 9}},
                                                               {3, {1, 2, 5, 24}},
                                                               {3, {1, 1, 2, 2048}}}};
  StepRunner runner_;
};

TEST_P(Adjoint, OfAConvolution) {
  for (const auto& [dim, shape] : cases) {
    for (const bool is_broadcast : {false, true}) {
      Transform step = step_along(dim, shape, Action::convolve);
      Coord stored = shape;
      for (int d = 0; d < dims; d++) stored[d] = is_broadcast && d != dim ? 1 : shape[d];
      step.factor = runner_.array(stored, wide);
      step.factor->box = whole(shape);
      for (int d = 0; d < dims; d++) step.factor->strides[d] *= is_broadcast && d != dim ? 0 : 1;
      expect_adjoint(step);
    }
  }
}

TEST_P(Adjoint, OfAPotentialsDerivative) {
  for (const auto& [dim, shape] : cases) {
    Transform step = step_along(dim, shape, Action::poisson);
    step.passes[0].differentiates = true;
    expect_adjoint(step);
  }
}

TEST_P(Adjoint, DerivativeOfASpectrumChangesItsSign) {
  for (const auto& [dim, shape] : cases) {
    Transform step = step_along(dim, shape, Action::inverse);
    step.passes[0].differentiates = true;
    runner_.run(step);
    auto opposite = runner_.values(step.target[0]);
    for (auto& value : opposite) value = -value;
    step.conjugates_factor = true;
    runner_.run(step);
    EXPECT_EQ(runner_.values(step.target[0]), opposite);
  }
}

INSTANTIATE_TEST_SUITE_P(Engines, Adjoint, ::testing::Values(Engine::native, Engine::vendor),
                         [](const auto& test) { return test.param == Engine::native ? "native" : "vendor"; });

}  // namespace
}  // namespace fftbench::testing
