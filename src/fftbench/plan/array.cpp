#include "plan/array.h"

namespace fftbench {
namespace {

constexpr Index page_bytes = 4096;
constexpr Index plane_gap_bytes = 576;  // An odd count of cache lines, and about as wide as a strip.

Index row_pitch(const Array& array, Index extent) {
  if (array.rows == Rows::padded) return 2 * (extent / 2 + 1);
  if (array.rows == Rows::aligned) return round_up(extent, 128 / array.element.bytes());
  return extent;
}

View stored(const Array& array, int rank, const Box& box) {
  if (array.has_callers_layout()) {
    View view = callers_view({array.buffer, rank, 0, array.element, box}, *array.end, array.interleaved);
    view.offset += array.component * box.extent(batch_dim) * view.strides[batch_dim] * array.element.bytes();
    return view;
  }
  Coord extents = box.extents();
  extents[inner_dim] = row_pitch(array, extents[inner_dim]);
  const Index multiple = array.is_packed ? message_alignment / array.element.bytes() : 1;
  Coord strides = ordered_strides(extents, array.outer_dim, multiple);
  if (array.staggers_planes && strides[1] * array.element.bytes() % page_bytes == 0 && !box.empty()) {
    strides[1] += plane_gap_bytes / array.element.bytes();
    strides[batch_dim] = strides[1] * extents[1];
  }
  return {array.buffer,  rank, array.component * product(extents) * array.element.bytes(),
          array.element, box,  strides};
}

std::vector<View> spilt_views(const Array& array, int rank, const Box& part) {
  const auto [rows, pitch] = *array.spill;
  const Box all = array.box(rank);
  const Box rest = with_range(all, 2, rows, all.hi[2]);
  const Coord strides{all.extent(1) * pitch, pitch, all.extent(inner_dim), 1};
  std::vector<View> views{
      View{array.buffer, rank, 0, array.element, with_range(all, 2, 0, rows), strides}.clip(part),
      View{spill_buffer, rank, 0, array.element, rest, dense_strides(rest.extents())}.clip(part)};
  std::erase_if(views, [](const View& view) { return view.box.empty(); });
  return views;
}

Index first_late_index(const Early& early, const Box& block) {
  return split(block, early.dim, early.chunks, early.count).lo[early.dim];
}

}  // namespace

Box Array::box(int rank) const {
  if (is_in_boxes()) return with_range(end->boxes[rank], batch_dim, 0, shape[batch_dim]);
  Box part = distribution.box(shape, rank);
  for (int d = 0; d < dims; d++) {
    if (collapsed[d]) part.hi[d] = std::min(part.hi[d], part.lo[d] + 1);
  }
  return part;
}

Box Array::early_box(int rank) const {
  if (!early) return {};
  Box part = box(rank);
  part.hi[early->dim] = first_late_index(*early, part);
  return part;
}

Box Array::late_box(int rank) const {
  Box part = box(rank);
  if (early) part.lo[early->dim] = first_late_index(*early, part);
  return part;
}

View Array::view(int rank) const {
  return stored(*this, rank, early && !early->keeps_room ? late_box(rank) : box(rank));
}

Index Array::bytes(int rank) const {
  const View all = view(rank);
  if (all.box.empty() || bricks || spill) return 0;
  if (has_callers_layout()) return all.offset + all.span_bytes();
  if (tiles) return tiles_bytes_at_most(all, *tiles, outer_dim);
  return all.box.extent(outer_dim) * all.strides[outer_dim] * element.bytes();
}

std::vector<View> Array::views(int rank, const Box& part) const {
  if (spill) return spilt_views(*this, rank, part);
  if (const Box ahead = early_box(rank); !intersect(ahead, part).empty())
    return tile_views({early_buffer, rank, early->offset, element, ahead}, early->tiles, early->dim, part);
  const View all = view(rank);
  const Box wanted = intersect(all.box, part);
  if (wanted.empty()) return {};
  if (buffer == chunk_buffer) return {stored(*this, rank, wanted)};
  return tiles ? tile_views(all, *tiles, outer_dim, wanted) : std::vector{all.clip(wanted)};
}

Array as_ours(Array array) {
  array.end = array.is_in_boxes() ? std::make_shared<End>(End{array.end->boxes}) : nullptr;
  array.interleaved = 0;
  array.is_fixed = false;
  array.rows = Rows::dense;
  return array;
}

View callers_view(View view, const End& end, Index interleaved) {
  const Coord extents = view.box.extents();
  view.strides = interleaved > 0 ? interleaved_strides(extents, interleaved) : dense_strides(extents);
  if (end.addressing.empty()) return view;
  view.strides = end.addressing[view.owner].strides;
  view.offset = end.addressing[view.owner].offset;
  return view;
}

}  // namespace fftbench
