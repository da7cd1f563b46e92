// The wave numbers along one axis of a box, by the index in its spectrum.
#pragma once

#include <cmath>
#include <numbers>

#include "geometry/axis_kind.h"

namespace fftbench {

constexpr double default_side = 2 * std::numbers::pi;

struct Waves {
  Index points = 0;               // 0 along an axis that isn't transformed.
  AxisKind kind = AxisKind::fft;  // Between walls, the one whose waves suit them.
  double side = default_side;
  bool second_order = false;

  double spacing() const { return (kind == AxisKind::fft ? default_side : std::numbers::pi) / side; }

  // What the second derivative multiplies that bin by, negated.
  double squared(Index i) const {
    if (points == 0) return 0;
    const Index steps = kind == AxisKind::fft ? std::min(i, points - i) : i;
    const double half_cell = side / static_cast<double>(2 * points);
    double k = spacing() * (static_cast<double>(steps) + first_wave(kind));
    if (second_order) k = std::sin(k * half_cell) / half_cell;
    return k * k;
  }

  // The first derivative of a periodic axis multiplies by i times this.
  double slope(Index i) const {
    return spacing() * static_cast<double>(2 * i < points ? i : 2 * i > points ? i - points : 0);
  }
};

}  // namespace fftbench
