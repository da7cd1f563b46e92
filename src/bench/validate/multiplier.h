// The factor of multiply at any bin of the whole spectrum, from the caller's, which has only the stored bins.
#pragma once

#include "bench/validate/block.h"
#include "bench/validate/validator.h"

namespace fftbench::validation {

template <class Real>
class Multiplier {
 public:
  using Complex = std::complex<Wider<Real>>;

  explicit Multiplier(const ValidationSetup& setup) : setup_(setup), halved_(setup.problem.halved_dim()) {}

  // A real field's result is real, as if each bin had the mean of its factor and its opposite's conjugate.
  // Mostly only one of the two is stored.
  Complex operator()(const Coord& at) {
    if (!halved_) return stored(at, runs_[0]);
    const Problem& problem = setup_.problem;
    Coord opposite = at;
    for (const int dim : problem.axes) {
      if (problem.kinds[dim] == AxisKind::fft && at[dim] > 0) opposite[dim] = problem.shape[dim] - at[dim];
    }
    if (at[*halved_] < opposite[*halved_]) return stored(at, runs_[0]);
    const Complex mirrored = std::conj(stored(opposite, runs_[1]));
    return at[*halved_] > opposite[*halved_] ? mirrored : (stored(at, runs_[0]) + mirrored) / Wider<Real>{2};
  }

 private:
  static constexpr Index run_length = 512;

  // The part of a row that was read last.
  struct Run {
    Coord first{-1};
    std::array<Real, 2 * run_length> scalars{};
  };

  Complex stored(Coord at, Run& run) const {
    const Problem& problem = setup_.problem;
    at[batch_dim] = 0;
    for (const int dim : problem.axes) {
      const Index largest = problem.cutoff[dim].value_or(at[dim]);
      if (at[dim] <= largest) continue;
      const Index negative = at[dim] - problem.shape[dim];
      if (problem.kinds[dim] != AxisKind::fft || dim == halved_ || negative < -largest) return 0;
      at[dim] = problem.kernel_shape[dim] + negative;
    }
    const Index place = at[inner_dim] % run_length;
    at[inner_dim] -= place;
    const Element element = problem.kernel_element();
    if (std::exchange(run.first, at) != at) {
      const Box box{at, {1, at[1] + 1, at[2] + 1, std::min(at[3] + run_length, problem.kernel_shape[3])}};
      setup_.kernel(dense_block(run.scalars.data(), element, box));
    }
    return element.complex ? Complex(run.scalars[2 * place], run.scalars[2 * place + 1]) : run.scalars[place];
  }

  const ValidationSetup& setup_;
  std::optional<int> halved_;
  std::array<Run, 2> runs_;
};

}  // namespace fftbench::validation
