#include "plan/array.h"

namespace fftbench {
namespace {

Index row_pitch(const Array& array, Index extent) {
  if (array.rows == Rows::padded) return 2 * (extent / 2 + 1);
  if (array.rows == Rows::aligned) return round_up(extent, 128 / array.element.bytes());
  return extent;
}

}  // namespace

Box Array::box(int rank) const {
  Box part = distribution.box(shape, rank);
  for (int d = 0; d < dims; d++) {
    if (collapsed[d]) part.hi[d] = std::min(part.hi[d], part.lo[d] + 1);
  }
  return part;
}

Index Array::bytes(int rank) const {
  const View all = view(rank);
  return all.box.empty() ? 0 : all.box.extent(0) * all.strides[0] * element.bytes();
}

View Array::view(int rank) const {
  const Box part = box(rank);
  Coord extents = part.extents();
  extents[inner_dim] = row_pitch(*this, extents[inner_dim]);
  return {buffer, rank, 0, element, part, dense_strides(extents)};
}

std::vector<View> Array::views(int rank, const Box& part) const {
  const View all = view(rank);
  const Box wanted = intersect(all.box, part);
  if (wanted.empty()) return {};
  if (!tiled_for) return {all.clip(wanted)};

  const Index tiles = distribution.grid[*tiled_for];
  const Index row_count = all.box.count() / all.box.extent(inner_dim);
  std::vector<View> pieces;
  for (Index index = 0; index < tiles; index++) {
    const Box tile = split(all.box, inner_dim, tiles, index);
    if (intersect(tile, wanted).empty()) continue;
    const Index offset = tile.lo[inner_dim] * row_count * element.bytes();
    pieces.push_back(View{buffer, rank, offset, element, tile, dense_strides(tile.extents())}.clip(wanted));
  }
  return pieces;
}

}  // namespace fftbench
