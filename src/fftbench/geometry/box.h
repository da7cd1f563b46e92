// Half-open ranges of 64-bit global indices. Every array has four dimensions, in C order: the batch, then
// the three axes of the field. A box may be empty.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace fftbench {

using Index = std::int64_t;

constexpr int dims = 4;
constexpr int batch_dim = 0;
constexpr int inner_dim = dims - 1;

using Coord = std::array<Index, dims>;

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }
constexpr Index product(const Coord& c) { return c[0] * c[1] * c[2] * c[3]; }

struct Box {
  Coord lo{};
  Coord hi{};

  Index extent(int dim) const { return std::max<Index>(hi[dim] - lo[dim], 0); }
  Coord extents() const { return {extent(0), extent(1), extent(2), extent(3)}; }
  Index count() const { return product(extents()); }
  bool empty() const { return count() == 0; }
  bool operator==(const Box&) const = default;
};

inline Box whole(const Coord& shape) { return {{}, shape}; }

inline Box intersect(Box a, const Box& b) {
  for (int d = 0; d < dims; d++) {
    a.lo[d] = std::max(a.lo[d], b.lo[d]);
    a.hi[d] = std::max(a.lo[d], std::min(a.hi[d], b.hi[d]));
  }
  return a;
}

inline Box with_range(Box box, int dim, Index lo, Index hi) {
  box.lo[dim] = lo;
  box.hi[dim] = hi;
  return box;
}

// Part `part` of `parts` along `dim`. Low parts take the remainder.
inline Box split(const Box& box, int dim, Index parts, Index part) {
  const Index base = box.extent(dim) / parts;
  const Index extra = box.extent(dim) % parts;
  const Index lo = box.lo[dim] + part * base + std::min(part, extra);
  return with_range(box, dim, lo, lo + base + (part < extra ? 1 : 0));
}

inline Coord dense_strides(const Coord& extents) {
  return {extents[1] * extents[2] * extents[3], extents[2] * extents[3], extents[3], 1};
}

// The element offset of global index `at` in an array that starts at box.lo.
inline Index offset_of(const Box& box, const Coord& strides, const Coord& at) {
  Index offset = 0;
  for (int d = 0; d < dims; d++) offset += (at[d] - box.lo[d]) * strides[d];
  return offset;
}

// Calls visit(first index of the row) for each row along the inner dimension, in C order.
template <class Visit>
void for_each_row(const Box& box, Visit&& visit) {
  if (box.empty()) return;
  Coord at = box.lo;
  for (at[0] = box.lo[0]; at[0] < box.hi[0]; at[0]++) {
    for (at[1] = box.lo[1]; at[1] < box.hi[1]; at[1]++) {
      for (at[2] = box.lo[2]; at[2] < box.hi[2]; at[2]++) visit(static_cast<const Coord&>(at));
    }
  }
}

// Visits boxes of at most `limit` (at least 1) elements that tile the box, in C order.
template <class Visit>
void for_each_piece(const Box& box, Index limit, const Visit& visit) {
  if (box.empty()) return;
  Coord step = box.extents();
  Index room = std::max<Index>(limit, 1);
  for (int d = inner_dim; d >= 0; d--) {
    step[d] = std::min(step[d], room);
    room /= step[d];
  }
  Coord counts{};
  for (int d = 0; d < dims; d++) counts[d] = ceil_div(box.extent(d), step[d]);
  for (Index number = 0; number < product(counts); number++) {
    Box piece;
    Index rest = number;
    for (int d = inner_dim; d >= 0; d--) {
      piece.lo[d] = box.lo[d] + rest % counts[d] * step[d];
      piece.hi[d] = std::min(piece.lo[d] + step[d], box.hi[d]);
      rest /= counts[d];
    }
    visit(piece);
  }
}

template <class Visit>
void for_each_index(const Box& box, const Visit& visit) {
  for_each_row(box, [&](Coord at) {
    for (; at[inner_dim] < box.hi[inner_dim]; at[inner_dim]++) visit(static_cast<const Coord&>(at));
  });
}

}  // namespace fftbench
