// The caller's arrays at one end of a problem. Every list has an entry for each rank, or is empty and leaves
// the choice to the plan.
#pragma once

#include <vector>

#include "geometry/box.h"

namespace fftbench {

// How a block lies in its buffer.
struct Addressing {
  Coord strides{};   // In elements, and positive.
  Index offset = 0;  // Bytes up to the first element.

  bool operator==(const Addressing&) const = default;
};

struct End {
  std::vector<Box> boxes;  // They tile the array, and have the whole batch.
  std::vector<Addressing> addressing;
  bool is_shared = true;  // Every rank's array lies where the other ranks of its node can reach it.

  bool operator==(const End&) const = default;
};

// Dense, with a batch of that many fastest.
inline Coord interleaved_strides(Coord extents, Index batch) {
  Coord strides = dense_strides(extents);
  for (Index& stride : strides) stride *= batch;
  strides[batch_dim] = 1;
  return strides;
}

// Whether each element is as far from the first with either strides.
inline bool lie_alike(const Box& box, const Coord& a, const Coord& b) {
  for (int d = 0; d < dims && !box.empty(); d++) {
    if (box.extent(d) > 1 && a[d] != b[d]) return false;
  }
  return true;
}

}  // namespace fftbench
