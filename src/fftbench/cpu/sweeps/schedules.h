// The orders in which an item's sweeps can go. Each keeps what it works on in the nearest cache that holds
// it.
#pragma once

#include "cpu/sweeps/program.h"
#include "plan/step.h"

namespace fftbench {

// The rows of a plane that one piece of an array has.
struct RowRun {
  Index end = 0;
  Index pitch = 0;  // In bytes.

  auto operator<=>(const RowRun&) const = default;
};

// All that a program depends on, so that like steps share one.
struct ItemShape {
  enum class Kind {
    strip,   // One pass along `count` strided lines that lie side by side.
    rows,    // One pass along `count` contiguous lines.
    plane,   // Two passes. The lanes are rows for the first, and columns for the second.
    planes,  // Two passes on `count` planes, with a lane for each. Row y of plane p is y * count + p in a
             // list.
  };

  Kind kind = Kind::strip;
  Action action = Action::forward;
  Scalar precision = Scalar::float32;
  int lanes = 0;
  Pass first;
  Pass last;
  Index count = 1;
  double scale = 1;
  std::array<std::vector<RowRun>, 2> runs;  // For `planes`: of the source and of the target.
  std::vector<double> squares;              // For poisson: of the wave numbers along the line.
  bool fetches = false;                     // The arrays are too large for a core's own caches.
  bool fetches_target = false;
  bool streams = false;

  auto operator<=>(const ItemShape&) const = default;
};

void write_program(const ItemShape& shape, SweepProgram& program);

}  // namespace fftbench
