#include "cuda/native/elementwise_plan.h"

#include <bit>
#include <numeric>

#include "cuda/native/tables.h"

namespace fftbench {
namespace {

using namespace kernels::gpu;

Divisor divisor_of(Index extent) {
  const auto shift = 31 + static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(extent - 1)));
  return {static_cast<unsigned>(extent), static_cast<unsigned>(ceil_div(Index{1} << shift, extent)), shift};
}

bool has_pairs(const View& view) {
  bool pairs = !view.element.complex && view.strides[inner_dim] == 1 && view.box.extent(inner_dim) % 2 == 0 &&
               view.offset % (2 * view.element.bytes()) == 0;
  for (int d = 0; d < inner_dim; d++) pairs = pairs && (view.box.extent(d) == 1 || view.strides[d] % 2 == 0);
  return pairs;
}

// The view with its box at the origin and, if asked, each two reals as one complex value.
View normalised(View view, bool in_pairs) {
  view.box = whole(view.box.extents());
  if (!in_pairs) return view;
  view.element.complex = true;
  view.box.hi[inner_dim] /= 2;
  for (int d = 0; d < inner_dim; d++) view.strides[d] /= 2;
  return view;
}

ElementSide side_of(const View& view, const AddressOf& address_of) {
  ElementSide side{reinterpret_cast<char*>(address_of(view)), {}, view.element.complex};
  for (int d = 0; d < dims; d++) side.strides[d] = view.strides[d] * view.element.bytes();
  return side;
}

std::vector<Long> mirror_distances(const View& view, const Box& part, int dim) {
  const Index length = view.box.extent(dim);
  std::vector<Long> distances;
  for (Index j = part.lo[dim]; j < part.hi[dim]; j++)
    distances.push_back(((length - j) % length - j) * view.strides[dim] * view.element.bytes());
  return distances;
}

// For a part of the target, which counts from its corner.
void add_tables(const Elementwise& work, const Box& part, const StoreTable& store_table,
                ElementArguments& arguments) {
  const auto stored = [&](const std::vector<std::byte>& table) {
    return reinterpret_cast<const char*>(store_table(table));
  };
  for (int d = 0; d < dims; d++) {
    if (work.is_mirrored[d]) arguments.tables[d] = stored(bytes_from(mirror_distances(work.target, part, d)));
    if (work.waves[d].points == 0) continue;
    const Index first = work.target.box.lo[d] + part.lo[d];
    arguments.tables[d] = stored(
        wave_table(work.waves[d], work.action == ElementAction::poisson ? &Waves::squared : &Waves::slope,
                   first, first + part.extent(d), work.precision()));
  }
  if (!work.map) return;
  const int dim = work.map_dim;
  const LineMap map(work.map->begin() + part.lo[dim], work.map->begin() + part.hi[dim]);
  std::vector<Long> offsets;
  for (const auto& terms : map) {
    for (const Term& term : terms)
      offsets.push_back(term.exists() ? term.index * work.source.strides[dim] * work.source.element.bytes()
                                      : 0);
  }
  arguments.tables[dim] = stored(factor_table(map, 2, work.precision()));
  arguments.offsets = stored(bytes_from(offsets));
}

// The slowest first.
std::array<int, dims> dims_by_stride(const View& view) {
  std::array<int, dims> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int d) {
    return view.box.extent(d) == 1 ? std::numeric_limits<Index>::max() : view.strides[d];
  });
  return order;
}

// Adjacent threads take adjacent elements of the target. But where the source interleaves a few arrays, they
// follow that, so that it is read once and each array is still written in runs.
Elementwise in_memory_order(Elementwise work) {
  constexpr Index few = 8;
  const std::array of_source = dims_by_stride(work.source);
  const std::array order =
      work.source.box.extent(of_source.back()) <= few ? of_source : dims_by_stride(work.target);
  for (View* view : {&work.source, &work.target}) {
    const View given = *view;
    view->box = {};
    for (int d = 0; d < dims; d++) {
      view->box.hi[d] = given.box.extent(order[d]);
      view->strides[d] = given.strides[order[d]];
    }
  }
  return work;
}

}  // namespace

bool is_plain(const Elementwise& work) {
  const auto is_contiguous = [](const View& view) { return view.run_elements() == view.box.count(); };
  const bool copies = work.action == ElementAction::copy && work.scale == 1 && work.source != work.target;
  return (copies || work.action == ElementAction::clear) && work.source.element == work.target.element &&
         is_contiguous(work.source) && is_contiguous(work.target);
}

std::optional<Elementwise> as_elementwise(const Step& step) {
  if (const auto* copy = std::get_if<Copy>(&step.work)) {
    return in_memory_order(
        {copy->adds ? ElementAction::add : ElementAction::copy, copy->source, copy->target, copy->scale});
  }
  if (const auto* clear = std::get_if<Clear>(&step.work)) return in_memory_order(clearing(clear->target));
  return std::nullopt;
}

std::vector<Box> cut_box(const Box& box, Index limit) {
  if (box.empty()) return {};
  if (box.count() <= limit) return {box};
  int dim = 0;
  while (box.extent(dim) == 1) dim++;
  const Index parts = ceil_div(box.extent(dim), std::max<Index>(limit / (box.count() / box.extent(dim)), 1));
  std::vector<Box> boxes;
  for (Index part = 0; part < parts; part++) {
    for (const Box& piece : cut_box(split(box, dim, parts, part), limit)) boxes.push_back(piece);
  }
  return boxes;
}

std::vector<ElementArguments> bind_elementwise(const Elementwise& work, const AddressOf& address_of,
                                               const StoreTable& store_table, Index limit) {
  const bool in_pairs = work.action <= ElementAction::add && has_pairs(work.source) && has_pairs(work.target);
  View source = normalised(work.source, in_pairs);
  const View target = normalised(work.target, in_pairs);
  if (work.map) {
    source.box = target.box;
    source.strides[work.map_dim] = 0;
  }
  std::vector<ElementArguments> launches;
  for (const Box& box : cut_box(target.box, limit)) {
    ElementArguments arguments{side_of(source.clip(box), address_of), side_of(target.clip(box), address_of),
                               work.action, static_cast<unsigned>(box.count())};
    arguments.scale = work.scale;
    arguments.conjugates = work.conjugates;
    for (int d = 1; d < dims; d++) arguments.inner[d - 1] = divisor_of(box.extent(d));
    add_tables(work, box, store_table, arguments);
    launches.push_back(arguments);
  }
  return launches;
}

}  // namespace fftbench
