#include "plan/simulator/oracle.h"

#include <numbers>
#include <random>

#include "engine/green.h"
#include "plan/defaults.h"
#include "plan/units.h"

namespace fftbench::testing {
namespace {

// Kahan's sum, where long double would take minutes on an emulated Arm.
class CompensatedSum {
 public:
  void add(Value term) {
    term -= lost_;
    const Value next = sum_ + term;
    lost_ = (next - sum_) - term;
    sum_ = next;
  }
  Value value() const { return sum_; }

 private:
  Value sum_;
  Value lost_;
};

std::vector<Value> unit_roots(Index period, int sign) {
  std::vector<Value> roots(period);
  for (Index k = 0; k < period; k++)
    roots[k] = Value(std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * k / period));
  return roots;
}

// As the manual of scipy.fft writes them. `roots` holds the waves of the kind, once they have been needed.
double real_kind_entry(AxisKind kind, bool orthogonal, Index n, Index k, Index j, std::vector<Value>& roots) {
  const auto wave = [&](Index steps, Index half_period) {
    if (roots.empty()) roots = unit_roots(2 * half_period, 1);
    const Value root = roots[steps % (2 * half_period)];
    return 2 * (kind >= AxisKind::dst1 ? root.imag() : root.real());
  };
  const auto input_end = [&](bool is_end) { return !is_end ? 1 : orthogonal ? std::sqrt(0.5) : 0.5; };
  const auto output_end = [&](bool is_end) { return is_end && orthogonal ? std::sqrt(0.5) : 1; };
  switch (kind) {
    case AxisKind::dct1:
      return wave(k * j, n - 1) * input_end(j % (n - 1) == 0) * output_end(k % (n - 1) == 0);
    case AxisKind::dct2:
      return wave(k * (2 * j + 1), 2 * n) * output_end(k == 0);
    case AxisKind::dct3:
      return wave((2 * k + 1) * j, 2 * n) * input_end(j == 0);
    case AxisKind::dst1:
      return wave((k + 1) * (j + 1), n + 1);
    case AxisKind::dst2:
      return wave((k + 1) * (2 * j + 1), 2 * n) * output_end(k == n - 1);
    case AxisKind::dst3:
      return wave((2 * k + 1) * (j + 1), 2 * n) * input_end(j == n - 1);
    default:
      return wave((2 * k + 1) * (2 * j + 1), 4 * n);
  }
}

AxisKind inverse_of(AxisKind kind) {
  using enum AxisKind;
  return std::array{fft, dct1, dct3, dct2, dct4, dst1, dst3, dst2, dst4}[static_cast<int>(kind)];
}

Field dft(Field field, const Problem& problem, int sign) {
  for (const int dim : problem.axes) {
    const Index n = field.shape[dim];
    const Index stride = dense_strides(field.shape)[dim];
    const AxisKind kind = sign < 0 ? problem.kinds[dim] : inverse_of(problem.kinds[dim]);
    std::vector<Value> roots = unit_roots(kind == AxisKind::fft ? n : 0, sign);
    std::vector<double> entries(kind == AxisKind::fft ? 0 : n * n);
    for (Index i = 0; i < std::ssize(entries); i++)
      entries[i] = real_kind_entry(kind, problem.norm == Norm::ortho, n, i / n, i % n, roots);
    std::vector<Value> line(n);
    for_each_index(with_range(whole(field.shape), dim, 0, 1), [&](const Coord& start) {
      Value* first = &field[start];
      for (Index j = 0; j < n; j++) line[j] = first[j * stride];
      for (Index k = 0; k < n; k++) {
        CompensatedSum sum;
        for (Index j = 0, turn = 0; j < n; j++, turn += k - (turn + k >= n ? n : 0))
          sum.add(entries.empty() ? line[j] * roots[turn] : line[j] * entries[k * n + j]);
        first[k * stride] = sum.value();
      }
    });
  }
  return field;
}

Index signed_index(const Problem& problem, int dim, Index i) {
  return problem.kinds[dim] == AxisKind::fft && 2 * i > problem.shape[dim] ? i - problem.shape[dim] : i;
}

double wave_number(const Problem& problem, int dim, Index i) {
  const AxisKind kind = problem.kinds[dim];
  const double shift = kind == AxisKind::dst2 ? 1 : kind == AxisKind::dct2 ? 0 : 0.5;
  const auto index = static_cast<double>(signed_index(problem, dim, i));
  return std::numbers::pi * (kind == AxisKind::fft ? 2 * index : index + shift) / problem.sides[dim];
}

Field resized(const Field& field, const Coord& shape, double scale) {
  Field result(shape);
  for_each_index(intersect(whole(shape), whole(field.shape)),
                 [&](const Coord& at) { result[at] = field[at] * scale; });
  return result;
}

Value poisson_factor(const Problem& problem, const Coord& at) {
  double square = 0;
  for (const int dim : problem.axes) {
    const double k = wave_number(problem, dim, at[dim]);
    const double cell = problem.sides[dim] / static_cast<double>(problem.shape[dim]);
    square += std::pow(problem.second_order ? 2 * std::sin(k * cell / 2) / cell : k, 2);
  }
  return square > 0 ? -1 / square : 0;
}

template <class Factor>
Field filtered(const Problem& problem, const Field& input, const Coord& shape, const Factor& factor) {
  double scale = 1;
  for (const int dim : problem.axes) scale /= static_cast<double>(period_of(problem.kinds[dim], shape[dim]));
  Field spectrum = dft(resized(input, shape, scale), problem, -1);
  for_each_index(whole(shape), [&](const Coord& at) { spectrum[at] *= factor(at); });
  return dft(spectrum, problem, 1);
}

Field spectrum_of(const Problem& problem, const Field& input) {
  const Field all = dft(input, problem, -1);
  Field kept(output_shape(problem));
  for_each_index(whole(kept.shape), [&](const Coord& at) {
    Coord bin = at;
    for (const int dim : problem.axes) {
      if (at[dim] > problem.cutoff[dim].value_or(at[dim])) bin[dim] += all.shape[dim] - kept.shape[dim];
    }
    kept[at] = all[bin] * forward_scale(problem);
  });
  return kept;
}

// The real part of the result, with a factor of 2 on the bins that stand for two, is that of irfftn.
Field multiplied(const Problem& problem, const Field& input, const Field& kernel) {
  Field result = filtered(problem, input, input.shape, [&](Coord at) {
    double weight = 1;
    at[batch_dim] = 0;
    for (const int dim : problem.axes) {
      const Index index = signed_index(problem, dim, at[dim]);
      if (std::abs(index) > problem.cutoff[dim].value_or(input.shape[dim])) return Value();
      if (dim == problem.halved_dim() && index < 0) return Value();
      if (dim == problem.halved_dim() && index > 0 && 2 * index != input.shape[dim]) weight = 2;
      at[dim] = index < 0 ? index + kernel.shape[dim] : index;
    }
    return weight * kernel[at];
  });
  for (Value& value : result.values) value = problem.real ? value.real() : value;
  return result;
}

// Other tests judge the Green's function itself.
Field in_free_space(const Problem& problem, const Field& input, std::optional<int> derivative_dim) {
  Coord padded = input.shape;
  for (const int dim : problem.axes) padded[dim] = pass_length(problem, dim);
  std::vector<double> green(product(padded));
  const HostBlock block = dense_block(green.data(), {Scalar::float64, false}, whole(padded));
  green_spectrum(problem, derivative_dim)(block);
  const Field result = filtered(problem, input, padded, [&](const Coord& at) {
    const Value factor = *reinterpret_cast<double*>(block.at(at));
    return derivative_dim
               ? factor * Value(0, waves_in_unit(problem, *derivative_dim).slope(at[*derivative_dim]))
               : factor;
  });
  return resized(result, input.shape, std::ldexp(1, unit_exponent(problem) * (derivative_dim ? 1 : 2)));
}

Field gradient_of(const Problem& problem, const Field& input) {
  Field all(output_shape(problem));
  for (const int dim : problem.axes) {
    const Field component =
        problem.open
            ? in_free_space(problem, input, dim)
            : filtered(problem, input, input.shape, [&](const Coord& at) {
                return poisson_factor(problem, at) *
                       Value(0, 2 * at[dim] == input.shape[dim] ? 0 : wave_number(problem, dim, at[dim]));
              });
    std::ranges::copy(component.values, all.values.begin() + (dim - 1) * product(input.shape));
  }
  return all;
}

// Zero-padded along the axes, and broadcast over the other dimensions.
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

}  // namespace

Field random_field(const Coord& shape, bool real, unsigned seed) {
  std::mt19937 random(seed);
  const auto next = [&] { return static_cast<double>(random() >> 8) * 0x1p-24 - 0.5; };
  Field field(shape);
  for (Value& value : field.values) value = {next(), real ? 0 : next()};
  return field;
}

Field expected_output(const Problem& problem, const Field& input, const Field& kernel) {
  const Coord shape = output_shape(problem);
  if (problem.has_spectrum()) return spectrum_of(problem, input);
  if (!problem.has_transform()) return input;
  if (problem.workload == Workload::gradient) return gradient_of(problem, input);
  if (problem.workload == Workload::multiply) return multiplied(problem, input, kernel);
  if (problem.open) return in_free_space(problem, input, {});
  if (problem.workload == Workload::poisson)
    return filtered(problem, input, shape, [&](const Coord& at) { return poisson_factor(problem, at); });
  const Field filter = dft(padded_kernel(problem, kernel), problem, -1);
  return filtered(problem, input, shape, [&](const Coord& at) { return filter[at]; });
}

Field expected_round_trip(const Problem& problem, const Field& input) {
  if (!problem.has_cutoff()) return input;
  return filtered(problem, input, input.shape, [&](const Coord& at) {
    const auto is_kept = [&](int dim) {
      return std::abs(signed_index(problem, dim, at[dim])) <= problem.cutoff[dim].value_or(input.shape[dim]);
    };
    return std::ranges::all_of(problem.axes, is_kept) ? 1.0 : 0.0;
  });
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
