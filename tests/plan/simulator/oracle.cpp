#include "plan/simulator/oracle.h"

#include <numbers>
#include <random>

namespace fftbench::testing {
namespace {

Field dft(Field field, const std::vector<int>& axes, int sign) {
  for (const int dim : axes) {
    const Index n = field.shape[dim];
    const Index stride = dense_strides(field.shape)[dim];
    std::vector<std::complex<long double>> roots(n);
    for (Index k = 0; k < n; k++)
      roots[k] = std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * k / n);
    std::vector<Value> line(n);
    for_each_index(with_range(whole(field.shape), dim, 0, 1), [&](const Coord& start) {
      Value* first = &field[start];
      for (Index j = 0; j < n; j++) line[j] = first[j * stride];
      for (Index k = 0; k < n; k++) {
        long double re = 0;
        long double im = 0;
        for (Index j = 0, turn = 0; j < n; j++, turn += k - (turn + k >= n ? n : 0)) {
          re += line[j].real() * roots[turn].real() - line[j].imag() * roots[turn].imag();
          im += line[j].real() * roots[turn].imag() + line[j].imag() * roots[turn].real();
        }
        first[k * stride] = {static_cast<double>(re), static_cast<double>(im)};
      }
    });
  }
  return field;
}

Field resized(const Field& field, const Coord& shape, double scale) {
  Field result(shape);
  for_each_index(intersect(whole(shape), whole(field.shape)),
                 [&](const Coord& at) { result[at] = field[at] * scale; });
  return result;
}

Value poisson_factor(const Problem& problem, const Coord& at) {
  double square = 0;
  for (const int dim : problem.axes) square += std::pow(std::min(at[dim], problem.shape[dim] - at[dim]), 2);
  return square > 0 ? -1 / square : 0;
}

}  // namespace

Field random_field(const Coord& shape, bool real, unsigned seed) {
  std::mt19937 random(seed);
  const auto next = [&] { return static_cast<double>(random() >> 8) * 0x1p-24 - 0.5; };
  Field field(shape);
  for (Value& value : field.values) value = {next(), real ? 0 : next()};
  return field;
}

Field padded_kernel(const Problem& problem, const Field& kernel) {
  Field padded(output_shape(problem));
  for_each_index(whole(padded.shape), [&](const Coord& at) {
    Coord from = at;
    for (int d = 0; d < dims; d++) {
      if (at[d] < kernel.shape[d]) continue;
      if (problem.transforms(d)) return;
      from[d] = 0;
    }
    padded[at] = kernel[from];
  });
  return padded;
}

Field expected_output(const Problem& problem, const Field& input, const Field& kernel) {
  const Coord shape = output_shape(problem);
  if (problem.has_spectrum()) return resized(dft(input, problem.axes, -1), shape, forward_scale(problem));
  if (problem.workload == Workload::halo || problem.workload == Workload::transpose) return input;

  double scale = 1;
  for (const int dim : problem.axes) scale /= static_cast<double>(shape[dim]);
  Field spectrum = dft(resized(input, shape, scale), problem.axes, -1);
  const bool convolves = problem.workload == Workload::convolve;
  const Field filter = convolves ? dft(padded_kernel(problem, kernel), problem.axes, -1) : kernel;
  for_each_index(whole(shape), [&](const Coord& at) {
    spectrum[at] *= convolves ? filter[at] : poisson_factor(problem, at);
  });
  return dft(spectrum, problem.axes, 1);
}

Value expected_halo(const Problem& problem, const Field& input, Coord at) {
  for (int d = 0; d < dims; d++) {
    const Index n = input.shape[d];
    if (!problem.halo_periodic[d] && (at[d] < 0 || at[d] >= n)) return 0;
    at[d] = (at[d] % n + n) % n;
  }
  return input[at];
}

}  // namespace fftbench::testing
