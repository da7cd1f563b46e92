// Cuts a box into pieces of bounded size, so that files are read and written in bounded memory.
#pragma once

#include "geometry/box.h"

namespace fftbench {

constexpr Index piece_elements = Index{1} << 18;

// Calls visit(part) for each cell of a lattice from the origin that meets the box, in C order.
template <class Visit>
void for_each_cell(const Box& box, const Coord& origin, const Coord& cell, Visit&& visit) {
  if (box.empty()) return;
  Box cells;
  for (int d = 0; d < dims; d++) {
    cells.lo[d] = (box.lo[d] - origin[d]) / cell[d];
    cells.hi[d] = ceil_div(box.hi[d] - origin[d], cell[d]);
  }
  for_each_row(cells, [&](Coord at) {
    for (; at[inner_dim] < cells.hi[inner_dim]; at[inner_dim]++) {
      Box part;
      for (int d = 0; d < dims; d++) {
        part.lo[d] = origin[d] + at[d] * cell[d];
        part.hi[d] = part.lo[d] + cell[d];
      }
      visit(intersect(part, box));
    }
  });
}

// The largest multiple of `unit` within piece_elements, grown from the inner dimension until it covers
// `reach`.
inline Coord grown_cell(Coord unit, const Coord& reach) {
  for (int d = inner_dim; d >= 0; d--) {
    unit[d] *= std::max<Index>(1, std::min(ceil_div(reach[d], unit[d]), piece_elements / product(unit)));
  }
  return unit;
}

}  // namespace fftbench
