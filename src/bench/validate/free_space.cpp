#include "bench/validate/free_space.h"

#include <numbers>

#include "bench/validate/line_transform.h"
#include "bench/validate/reference.h"

namespace fftbench::validation {
namespace {

// The mean of exp(i j k - time k^2) over |k| < pi. Its path is moved to run through the saddle point, which
// leaves an error function, and a damped sine from the path's two ends.
template <class Wide>
class SpreadHeat {
 public:
  SpreadHeat() {
    constexpr Wide step = std::is_same_v<Wide, double> ? 0.1 : 0.0625;
    for (int i = static_cast<int>(-3.4 / step); i * step <= 3.4; i++) {
      const Wide ratio = std::exp(pi * std::sinh(i * step));
      tanh_sinh_.emplace_back(ratio / (1 + ratio), step * pi * std::cosh(i * step) / (2 + ratio + 1 / ratio));
    }
  }

  Wide operator()(Wide time, Index point) const {
    const auto j = static_cast<Wide>(point);
    const Wide through_saddle =
        std::exp(-j * j / (4 * time)) * std::erf(pi * std::sqrt(time)) / std::sqrt(4 * pi * time);
    if (point == 0 || time > 5) return through_saddle;
    const Wide reach = std::min(j / (2 * time), 90 / j);
    Wide sum = 0;
    for (const auto& [share, weight] : tanh_sinh_) {
      const Wide y = share * reach;
      sum += weight * std::exp((time * y - j) * y) * std::sin(2 * pi * time * y);
    }
    return through_saddle + (point % 2 == 0 ? -sum : sum) * reach * std::exp(-time * pi * pi) / pi;
  }

 private:
  static constexpr Wide pi = std::numbers::pi_v<Wide>;
  std::vector<std::pair<Wide, Wide>> tanh_sinh_;  // Nodes and weights for an integral from 0 to 1.
};

template <class Wide>
std::vector<Wide> axis_table(const ValidationSetup& setup, int dim, const std::vector<Wide>& times) {
  const Index points = setup.problem.shape[dim];
  const Index length = transform_lengths(setup.problem)[dim];
  const Wide cell = static_cast<Wide>(setup.problem.sides[dim]) / points;
  const bool is_odd = dim == setup.derivative_dim;
  const SpreadHeat<Wide> heat;
  const LineTransform<std::complex<Wide>, std::complex<Wide>> transform({Sign::forward, length}, inner_dim,
                                                                        1);
  std::vector<Wide> table(length * times.size());
  for (std::size_t t = 0; t < times.size(); t++) {
    std::vector<std::complex<Wide>> line(length);
    for (Index j = 0; j < points; j++) {
      line[j] = heat(times[t] / cell / cell, j) * (is_odd ? -j * cell / (2 * times[t]) : 1);
      line[(length - j) % length] = is_odd ? -line[j] : line[j];
    }
    const Block<std::complex<Wide>> block{line.data(), whole({1, 1, 1, length}), {0, 0, 0, 1}};
    transform.run(block, block);
    for (Index k = 0; k < length; k++) table[k * times.size() + t] = is_odd ? line[k].imag() : line[k].real();
  }
  return table;
}

}  // namespace

template <class Wide>
FreeSpaceFactor<Wide>::FreeSpaceFactor(const ValidationSetup& setup)
    : is_derivative_(setup.derivative_dim.has_value()) {
  const Problem& problem = setup.problem;
  if (is_derivative_ && !problem.transforms(*setup.derivative_dim)) return;
  Wide shortest = std::numeric_limits<Wide>::max();
  Wide longest = 0;
  Wide padded_volume = 1;
  for (const int dim : problem.axes) {
    const Wide cell = static_cast<Wide>(problem.sides[dim]) / problem.shape[dim];
    shortest = std::min(shortest, cell);
    longest = std::max(longest, cell * std::max<Index>(problem.shape[dim], 4));
    padded_volume *= cell * transform_lengths(problem)[dim];
  }
  // The trapezoidal rule in s, where log t is s + 2 a sinh(s - middle), and a is tiny.
  const Wide step = std::is_same_v<Wide, double> ? 0.33 : 0.2;
  const Wide middle = std::log(shortest * longest / 5);
  const Wide stretch = shortest / longest / 5;
  const auto steps = static_cast<int>((4.4 - std::log(stretch)) / step);
  std::vector<Wide> times;
  for (int i = -steps; i <= steps; i++) {
    times.push_back(std::exp(middle + i * step + 2 * stretch * std::sinh(i * step)));
    weights_.push_back(-step * times.back() * (1 + 2 * stretch * std::cosh(i * step)));
  }
  for (const int dim : problem.axes) tables_[dim] = axis_table(setup, dim, times);
  if (problem.axes.size() > 2 || is_derivative_) return;

  // In a plane, what the same rule gives for a point source at one distance is to be log(r) / 2 pi.
  Wide constant = 2 * std::log(longest);
  for (std::size_t t = 0; t < times.size(); t++)
    constant -= weights_[t] * std::exp(-longest * longest / (4 * times[t])) / times[t];
  at_origin_ = constant * padded_volume / (4 * std::numbers::pi_v<Wide>);
}

template <class Wide>
std::complex<Wide> FreeSpaceFactor<Wide>::operator()(const Coord& at) {
  const std::size_t count = weights_.size();
  const auto entry = [&](int dim, std::size_t t) {
    return tables_[dim].empty() ? 1 : tables_[dim][at[dim] * count + t];
  };
  if (const Coord row{0, at[1], at[2], 0}; std::exchange(row_, row) != row) {
    row_weights_ = weights_;
    for (std::size_t t = 0; t < count; t++) row_weights_[t] *= entry(1, t) * entry(2, t);
  }
  bool is_origin = true;
  for (int d = 1; d < dims; d++) is_origin = is_origin && (tables_[d].empty() || at[d] == 0);
  Wide sum = is_origin ? at_origin_ : 0;
  for (std::size_t t = 0; t < count; t++) sum += row_weights_[t] * entry(inner_dim, t);
  return is_derivative_ ? std::complex<Wide>(0, sum) : sum;
}

template class FreeSpaceFactor<double>;
template class FreeSpaceFactor<long double>;

}  // namespace fftbench::validation
