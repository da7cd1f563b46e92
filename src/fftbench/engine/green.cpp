#include "engine/green.h"

#include <numeric>
#include <utility>

#include "cpu/native/wide_spectrum.h"
#include "plan/units.h"
#include "support/watcher.h"

namespace fftbench {
namespace {

using Wide = long double;
constexpr Wide half_turn = std::numbers::pi_v<Wide>;

struct QuadratureNode {
  Wide place = 0;
  Wide weight = 0;
};

// For the mean over [0, pi].
std::vector<QuadratureNode> gauss_legendre_nodes(int count) {
  std::vector<QuadratureNode> nodes;
  for (int i = 0; i < count; i++) {
    Wide x = std::cos(half_turn * (i + 0.75L) / (count + 0.5L));
    Wide slope = 0;
    for (int round = 0; round < 6; round++) {
      Wide lower = 1;
      Wide value = x;
      for (int m = 2; m <= count; m++)
        lower = std::exchange(value, ((2 * m - 1) * x * value - (m - 1) * lower) / m);
      slope = count * (x * value - lower) / (x * x - 1);
      x -= value / slope;
    }
    nodes.push_back({(x + 1) * half_turn / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return nodes;
}

// For the integral over all t > 0. They are evenly spaced in log t between the squares of the two lengths,
// and thin out fast on either side.
std::vector<QuadratureNode> time_nodes(Wide cell, Wide diagonal, Scalar precision) {
  const Wide step = precision == Scalar::float32 ? 0.4L : 0.23L;
  const Wide tail = precision == Scalar::float32 ? 3 : 3.6L;
  const Wide first = std::log(0.03L * cell * cell);
  const Wide last = std::log(0.3L * diagonal * diagonal);
  std::vector<QuadratureNode> nodes;
  for (int i = 0; i * step < last - first + 2 * tail + 0.7L; i++) {
    const Wide s = first - tail + i * step;
    const Wide time = std::exp(s + std::exp(s - last) - std::exp(first - s));
    nodes.push_back({time, step * time * (1 + std::exp(s - last) + std::exp(first - s))});
  }
  return nodes;
}

// Value j is the mean of exp(-time k^2) cos(j k) over 0 < k < pi: heat that has spread from one point, in
// cells.
class HeatKernel {
 public:
  explicit HeatKernel(Index count) : count_(count) {
    for (Index j = 0; j < std::min(count, near_points); j++) {
      for (const auto& [k, weight] : nodes()) cosines_.push_back(weight * std::cos(j * k));
    }
  }

  std::vector<Wide> at(Wide time) const {
    std::vector<Wide> values(count_);
    if (time > smooth_time) {
      for (Index j = 0; j < count_; j++) {
        const Wide exponent = j * (j / (4 * time));
        if (exponent < negligible_exponent) values[j] = std::exp(-exponent) / std::sqrt(4 * half_turn * time);
      }
      return values;
    }
    // Without the 1, small values keep their digits, which a derivative needs.
    std::vector<Wide> losses;
    for (const auto& [k, weight] : nodes()) losses.push_back(std::expm1(-time * k * k));
    values[0] = 1;
    for (std::size_t i = 0; i < cosines_.size(); i++)
      values[i / losses.size()] += cosines_[i] * losses[i % losses.size()];

    // Farther out, by parts: a series in the derivatives at k = pi.
    std::array<Wide, 32> derivatives{std::exp(-time * half_turn * half_turn)};
    for (std::size_t m = 0; m + 1 < derivatives.size(); m++)
      derivatives[m + 1] = -2 * time * (half_turn * derivatives[m] + (m > 0 ? m * derivatives[m - 1] : 0));
    for (Index j = near_points; j < count_; j++) {
      const Wide inverse_square = 1.0L / j / j;
      for (std::size_t m = derivatives.size(); m > 0; m -= 2)
        values[j] = (derivatives[m - 1] - values[j]) * inverse_square;
      values[j] /= j % 2 == 0 ? half_turn : -half_turn;
    }
    return values;
  }

 private:
  static constexpr Index near_points = 48;
  static constexpr Wide smooth_time = 4.5;  // From here on, nothing is left at k = pi.
  static constexpr Wide negligible_exponent = 100;

  static const std::vector<QuadratureNode>& nodes() {
    static const std::vector<QuadratureNode> all = gauss_legendre_nodes(80);
    return all;
  }

  Index count_;
  std::vector<Wide> cosines_;  // Times the weights, for each near point and node.
};

// Of a function from its values up to the middle of the period. An odd one's is divided by i k.
std::vector<double> real_spectrum(const std::vector<Wide>& half, const Waves& waves, bool is_odd) {
  std::vector<WideComplex> period(waves.points);
  for (Index j = 0; j < waves.points; j++) {
    const Wide sign = !is_odd || 2 * j < waves.points ? 1 : 2 * j == waves.points ? 0 : -1;
    period[j] = sign * half[std::min(j, waves.points - j)];
  }
  const std::vector<WideComplex> bins = wide_spectrum(period);
  std::vector<double> values(waves.points);
  for (Index k = 0; k < waves.points; k++) {
    if (!is_odd || waves.slope(k) != 0)
      values[k] = static_cast<double>(is_odd ? bins[k].imag() / waves.slope(k) : bins[k].real());
  }
  return values;
}

class GreenSpectrum {
 public:
  GreenSpectrum(const Problem& problem, std::optional<int> derivative_dim) {
    std::array<Wide, dims> cells{};
    Wide smallest_cell = std::numeric_limits<Wide>::infinity();
    Wide padded_volume = 1;
    Wide diagonal = 0;
    for (const int dim : problem.axes) {
      const Waves waves = waves_in_unit(problem, dim);
      cells[dim] = std::ldexp(Wide{problem.sides[dim]}, -unit_exponent(problem)) / problem.shape[dim];
      smallest_cell = std::min(smallest_cell, cells[dim]);
      padded_volume *= cells[dim] * waves.points;
      // Heat takes as long to forget the grid as to spread over a few cells.
      diagonal = std::hypot(diagonal, cells[dim] * std::max<Index>(waves.points / 2, 4));
    }
    const std::vector<QuadratureNode> times = time_nodes(smallest_cell, diagonal, problem.precision);
    std::vector<Wide> at_origin;
    for (const auto& [time, weight] : times)
      terms_.push_back({static_cast<double>(at_origin.emplace_back(-weight))});
    for (const int dim : problem.axes) {
      const Waves waves = waves_in_unit(problem, dim);
      const HeatKernel heat(waves.points / 2 + 1);
      for (std::size_t i = 0; i < times.size(); i++) {
        std::vector<Wide> values = heat.at(times[i].place / (cells[dim] * cells[dim]));
        for (Index j = 0; j < std::ssize(values) && dim == derivative_dim; j++)
          values[j] *= -j * cells[dim] / (2 * times[i].place);
        terms_[i].along[dim] = real_spectrum(values, waves, dim == derivative_dim);
        at_origin[i] *= 2 * std::reduce(values.begin(), values.end()) - values.front() - values.back();
        report_progress();
      }
    }
    if (problem.axes.size() > 2 || derivative_dim) return;

    // In a plane the integral diverges by a constant. This one leaves log(r) / 2 pi, in the caller's unit.
    Wide constant = (std::log(diagonal) + unit_exponent(problem) * std::numbers::ln2_v<Wide>) / 2;
    for (const auto& [time, weight] : times)
      constant += weight * std::exp(-diagonal * diagonal / (4 * time)) / (4 * time);
    origin_ = static_cast<double>(std::reduce(at_origin.begin(), at_origin.end()) +
                                  constant * padded_volume / half_turn);
  }

  void operator()(const HostBlock& block) const {
    std::vector<double> sums(block.box.extent(inner_dim));
    for_each_row(block.box, [&](const Coord& row) {
      std::ranges::fill(sums, 0);
      for (const Product& term : terms_) add(term, row, sums);
      if (origin_) std::fill_n(sums.begin(), count_at_origin(row, std::ssize(sums)), *origin_);
      if (block.element.scalar == Scalar::float32) {
        std::ranges::transform(sums, reinterpret_cast<float*>(block.at(row)),
                               [](double sum) { return static_cast<float>(sum); });
      } else {
        std::ranges::copy(sums, reinterpret_cast<double*>(block.at(row)));
      }
      report_progress();
    });
  }

 private:
  struct Product {
    double weight = 0;
    std::array<std::vector<double>, dims> along;  // Empty for a dimension that isn't transformed.
  };

  static void add(const Product& term, const Coord& row, std::vector<double>& sums) {
    double outer = term.weight;
    for (int d = 0; d < inner_dim; d++) outer *= term.along[d].empty() ? 1 : term.along[d][row[d]];
    if (term.along[inner_dim].empty()) {
      for (double& sum : sums) sum += outer;
      return;
    }
    const double* const inner = &term.along[inner_dim][row[inner_dim]];
    double* const into = sums.data();
    for (std::size_t i = 0, count = sums.size(); i < count; i++) into[i] += outer * inner[i];
  }

  Index count_at_origin(const Coord& row, Index length) const {
    const auto& along = terms_.front().along;
    for (int d = 0; d < dims; d++) {
      if (!along[d].empty() && row[d] != 0) return 0;
    }
    return along[inner_dim].empty() ? length : 1;
  }

  std::vector<Product> terms_;
  std::optional<double> origin_;  // Bin 0 in a plane. Its terms nearly cancel, so doubles would lose digits.
};

}  // namespace

Source green_spectrum(const Problem& problem, std::optional<int> derivative_dim) {
  return GreenSpectrum(problem, derivative_dim);
}

void load_green(const Problem& problem, const Plan& plan, Device& device, const Memory& memory) {
  constexpr Index piece_elements = Index{1} << 18;
  std::vector<int> axes = problem.axes;
  std::ranges::sort(axes);
  for (std::size_t i = 0; i < plan.green.size(); i++) {
    const View& view = plan.green[i];
    if (view.box.empty()) continue;
    const Source source = green_spectrum(
        problem, problem.workload == Workload::gradient ? std::optional(axes[i]) : std::nullopt);
    std::vector<std::byte> piece(std::min(view.box.count(), piece_elements) * view.element.bytes());
    for_each_piece(view.box, piece_elements, [&](const Box& box) {
      const HostBlock block = dense_block(piece.data(), view.element, box);
      source(block);
      device.upload(block, view, memory);
    });
  }
}

}  // namespace fftbench
