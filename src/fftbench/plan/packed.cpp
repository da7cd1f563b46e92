#include "plan/packed.h"

namespace fftbench {
namespace {

// The part of `split` that holds an index.
Index part_at(const Box& box, int dim, Index parts, Index index) {
  const Index base = box.extent(dim) / parts;
  const Index extra = box.extent(dim) % parts;
  const Index offset = index - box.lo[dim];
  return offset < extra * (base + 1) ? offset / (base + 1) : (offset - extra) / base;
}

// For one index of the tiles' dimension and one of the outer one.
Index cell_bytes(const View& all, const Tiles& tiles, int outer_dim) {
  return all.bytes() / all.box.extent(tiles.dim) / all.box.extent(outer_dim);
}

struct TileWalk {
  const View& all;
  const Tiles& tiles;
  int outer_dim;
  Box wanted;
  std::vector<View> views;

  void visit(const Box& box, std::size_t level, Index number) {
    if (level == tiles.parts.size()) return add(box, number);
    const int dim = tiles.dim;
    const Index parts = tiles.parts[level];
    const bool is_even = level > 0 || tiles.bounds.empty();
    const auto part_with = [&](Index index) {
      return is_even ? part_at(box, dim, parts, index)
                     : std::ranges::upper_bound(tiles.bounds, index) - tiles.bounds.begin() - 1;
    };
    const Index last = part_with(std::min(box.hi[dim], wanted.hi[dim]) - 1);
    for (Index part = part_with(std::max(box.lo[dim], wanted.lo[dim])); part <= last; part++) {
      const Box tile = is_even ? split(box, dim, parts, part)
                               : with_range(box, dim, tiles.bounds[part], tiles.bounds[part + 1]);
      if (!tile.empty()) visit(tile, level + 1, number * parts + part);
    }
  }

  // Each earlier tile is granted the most padding that it can have, so that no offset needs a sum over them.
  void add(const Box& box, Index number) {
    const Index cell = cell_bytes(all, tiles, outer_dim);
    const Index before = box.lo[tiles.dim] - all.box.lo[tiles.dim];
    const Index padding = cell % message_alignment == 0 ? 0 : std::min(number, before) * message_alignment;
    View tile = all;
    tile.box = box;
    tile.offset += box.extent(outer_dim) * (round_up(before * cell, message_alignment) + padding);
    views.push_back(packed(tile, outer_dim).clip(wanted));
  }
};

}  // namespace

Coord ordered_strides(const Coord& extents, int outer_dim, Index multiple) {
  Coord strides{};
  Index size = 1;
  for (int d = inner_dim; d >= 0; d--) {
    if (d == outer_dim) continue;
    strides[d] = size;
    size *= extents[d];
  }
  strides[outer_dim] = round_up(size, multiple);
  return strides;
}

View packed(View view, int outer_dim) {
  view.strides = ordered_strides(view.box.extents(), outer_dim, message_alignment / view.element.bytes());
  return view;
}

View as_message(const View& view) {
  return flat_view(view.buffer, view.owner, view.offset, round_up(view.span_bytes(), message_alignment));
}

std::vector<View> tile_views(const View& all, const Tiles& tiles, int outer_dim, const Box& part) {
  TileWalk walk{all, tiles, outer_dim, intersect(all.box, part)};
  if (!walk.wanted.empty()) walk.visit(all.box, 0, 0);
  return std::move(walk.views);
}

Index tiles_bytes_at_most(const View& all, const Tiles& tiles, int outer_dim) {
  Index count = 1;
  for (const int parts : tiles.parts) count *= parts;
  const Index extent = all.box.extent(tiles.dim);
  const Index filled = round_up(extent * cell_bytes(all, tiles, outer_dim), message_alignment);
  return all.box.extent(outer_dim) * (filled + std::min(count, extent) * message_alignment);
}

}  // namespace fftbench
