#include "geometry/axis_values.h"

#include "support/error.h"

namespace fftbench {

void fill_axis_values(Quantity quantity, const Problem& problem, int dim, Index first,
                      std::span<double> values) {
  if (quantity != Quantity::coordinate && !shows_spectrum(problem.workload))
    throw InputError(R"(workload: only "fft" and "multiply" have a spectrum with wave numbers and weights)");
  const AxisKind kind = problem.kinds[dim];
  const Index points = problem.shape[dim];
  const Index bins = spectrum_shape(problem)[dim];
  const Index cells = kind == AxisKind::fft ? points : period_of(kind, points) / 2;
  const double cell = problem.sides[dim] / static_cast<double>(cells);
  const bool is_halved = dim == problem.halved_dim();
  const bool has_both_signs = kind == AxisKind::fft && !is_halved;
  const double spacing = problem.transforms(dim) ? problem.waves(dim).spacing() : 0;
  for (Index i = first; double& value : values) {
    if (quantity == Quantity::coordinate) {
      value = cell * (static_cast<double>(i) + first_point(kind));
    } else if (quantity == Quantity::weight) {
      value = is_halved && i != 0 && 2 * i != points ? 2 : 1;
    } else {
      value =
          spacing * (static_cast<double>(has_both_signs && 2 * i >= bins ? i - bins : i) + first_wave(kind));
    }
    i++;
  }
}

}  // namespace fftbench
