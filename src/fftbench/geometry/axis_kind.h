// What an axis is transformed by. The cosine and sine transforms, or *real kinds*, are those of scipy.fft.
#pragma once

#include "geometry/box.h"

namespace fftbench {

enum class AxisKind { fft, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

// The period of a line's symmetric extension, which is what a transform and its inverse multiply by.
constexpr Index period_of(AxisKind kind, Index length) {
  if (kind == AxisKind::dct1) return 2 * (length - 1);
  if (kind == AxisKind::dst1) return 2 * (length + 1);
  return kind == AxisKind::fft ? length : 2 * length;
}

// How many cells lie between the low end of the axis and its first point.
constexpr double first_point(AxisKind kind) {
  return std::array{0.0, 0.0, 0.5, 0.0, 0.5, 1.0, 0.5, 1.0, 0.5}[static_cast<int>(kind)];
}

// The wave number of the first bin, in units of the distance between bins.
constexpr double first_wave(AxisKind kind) {
  return std::array{0.0, 0.0, 0.0, 0.5, 0.5, 1.0, 1.0, 0.5, 0.5}[static_cast<int>(kind)];
}

}  // namespace fftbench
