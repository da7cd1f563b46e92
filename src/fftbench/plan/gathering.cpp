#include "plan/gathering.h"

namespace fftbench {
namespace {

constexpr Index most_parts = 256;  // Each is prepared on its own.

template <class Visit>
void for_each_view(Transform& step, const Visit& visit) {
  std::ranges::for_each(step.source, visit);
  std::ranges::for_each(step.target, visit);
}

bool has_rows(const View& view) { return view.strides[inner_dim] == 1; }

// To a pass across the rows, an interleaved batch only makes them longer.
bool merge_batch_into_rows(Transform& step) {
  const Index batch = step.source.front().box.extent(batch_dim);
  bool merges = step.action <= Action::inverse && step.passes.front().dim != inner_dim;
  for_each_view(step, [&](const View& view) {
    merges = merges && view.strides[batch_dim] == 1 && view.strides[inner_dim] == batch;
  });
  if (!merges) return false;
  for_each_view(step, [&](View& view) {
    view.box = with_range(with_range(view.box, batch_dim, 0, 1), inner_dim, view.box.lo[inner_dim] * batch,
                          view.box.hi[inner_dim] * batch);
    view.strides[inner_dim] = 1;
  });
  step.lines_are_coupled = step.columns_are_coupled = false;
  return true;
}

void add_gathered(Transform step, const std::string& phase, ProgramBuilder& builder) {
  constexpr Index alignment = 256;
  Program scatters;
  Index end = 0;
  for (const bool is_source : {true, false}) {
    for (View& view : is_source ? step.source : step.target) {
      if (has_rows(view)) continue;
      const View rows{gather_buffer, builder.rank, end,
                      view.element,  view.box,     dense_strides(view.box.extents())};
      end += round_up(rows.bytes(), alignment);
      if (is_source) builder.steps.push_back({phase, Copy{view, rows}});
      if (!is_source) scatters.push_back({phase, Copy{rows, view}});
      view = rows;
    }
  }
  builder.reserve(gather_buffer, end);
  step.target_is_cold = step.target_is_cold && scatters.empty();
  const auto is_gathered = [](const View& view) { return view.buffer == gather_buffer; };
  step.may_overwrite_source = step.may_overwrite_source || std::ranges::all_of(step.source, is_gathered);
  builder.steps.push_back({phase, std::move(step)});
  builder.steps.insert(builder.steps.end(), scatters.begin(), scatters.end());
}

// Cuts along the dimensions that are slowest in `strides` first, but none that lies within the rows.
void add_in_parts(const Transform& step, const Coord& strides, Index parts, const std::string& phase,
                  ProgramBuilder& builder) {
  const Box& box = step.source.front().box;
  int dim = -1;
  for (int d = 0; d < dims; d++) {
    const bool can_cut = box.extent(d) > 1 && std::ranges::count(step.passes, d, &Pass::dim) == 0 &&
                         (d != batch_dim || strides[d] >= strides[inner_dim]);
    if (can_cut && (dim < 0 || strides[d] > strides[dim])) dim = d;
  }
  if (parts == 1 || dim < 0) return add_gathered(step, phase, builder);
  const Index count = std::min(parts, box.extent(dim));
  for (Index i = 0; i < count; i++) {
    const Box part = split(box, dim, count, i);
    add_in_parts(part_of_step(step, dim, part.lo[dim], part.hi[dim]), strides, parts / count, phase, builder);
  }
}

}  // namespace

Transform part_of_step(Transform step, int dim, Index lo, Index hi) {
  const auto clip = [&](View& view) { view = view.clip(with_range(view.box, dim, lo, hi)); };
  for_each_view(step, clip);
  for (auto* side : {&step.source, &step.target})
    std::erase_if(*side, [](const View& view) { return view.box.empty(); });
  if (step.factor) clip(*step.factor);
  return step;
}

void add_transform(Transform step, const std::string& phase, ProgramBuilder& builder) {
  std::optional<Coord> strides;
  Index bytes = 0;
  for_each_view(step, [&](View& view) {
    if (view.box.extent(inner_dim) == 1) view.strides[inner_dim] = 1;
    if (!has_rows(view)) strides = view.strides;
    bytes += view.bytes();
  });
  if (!strides || merge_batch_into_rows(step)) return builder.steps.push_back({phase, std::move(step)});
  const Index part_bytes = builder.strategy.device == DeviceKind::gpu
                               ? Index{16} << 20
                               : builder.strategy.threads * (Index{256} << 10);
  add_in_parts(step, *strides, std::clamp<Index>(bytes / part_bytes, 1, most_parts), phase, builder);
}

}  // namespace fftbench
