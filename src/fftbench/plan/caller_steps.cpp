#include "plan/caller_steps.h"

#include "plan/gradient.h"
#include "plan/trip_steps.h"

namespace fftbench {
namespace {

constexpr const char* reshape_phase = "reshape";

// A chain's end as the reshaping sees it: with all of a gradient's components.
Array with_components(Array end, const Array& callers) {
  end.shape = callers.shape;
  end.component = 0;
  return end;
}

bool is_broadcast(const Problem& problem, int dim) {
  return !problem.transforms(dim) && problem.kernel_shape[dim] == 1;
}

// No trip writes the components along axes that are not transformed.
void clear_flat_components(const Chain& gradient, const View& output, ProgramBuilder& builder) {
  for (int component = 0; component < component_count; component++) {
    if (has_component(gradient, component)) continue;
    builder.declare("clear");
    if (!output.box.empty())
      builder.steps.push_back(
          {"clear", Clear{output.clip(split(output.box, batch_dim, component_count, component))}});
  }
}

}  // namespace

std::vector<View> brick_views(const Array& array, const Box& part, const ProgramBuilder& builder) {
  Array bricks = *array.bricks;
  bricks.shape = array.shape;
  bricks.component = array.component;
  std::vector<View> views;
  for (int rank = 0; rank < builder.topology.rank_count(); rank++) {
    const View brick = bricks.view(rank).clip(part);
    if (!brick.box.empty())
      views.push_back(builder.reaches(rank) ? brick : array.view(builder.rank).clip(brick.box));
  }
  std::ranges::sort(views, std::less(),
                    [&](const View& view) { return std::pair(view.box.lo[inner_dim], view.box.lo); });
  return views;
}

// A rank reaches into its neighbours' buffers of ours, so the caller's memory needn't be shared. Where the
// trips reach the bricks themselves, only the messages are left to do.
void add_reshape(const Array& from, const Array& to, ProgramBuilder& builder) {
  const int rank = builder.rank;
  const View source = from.view(rank);
  const View target = to.view(rank);
  builder.reserve(from.buffer, from.bytes(rank));
  builder.reserve(to.buffer, to.bytes(rank));
  if (from.buffer == to.buffer || (builder.has_neighbours() && !from.is_shared() && !to.is_shared())) {
    Array copy = as_ours(from);
    copy.buffer = work_buffer;
    builder.declare(reshape_phase);
    if (!source.box.empty()) builder.steps.push_back({reshape_phase, Copy{source, copy.view(rank)}});
    return add_reshape(copy, to, builder);
  }
  const bool pushes = !from.is_shared() || to.buffer == field_buffer || to.buffer == result_buffer;
  std::vector<Parcel> sends;
  std::vector<Parcel> receives;
  Program copies;
  for (int peer = 0; peer < builder.topology.rank_count(); peer++) {
    const View out = source.clip(to.box(peer));
    const View in = target.clip(from.box(peer));
    if (!builder.reaches(peer)) {
      if (!out.box.empty()) sends.push_back({peer, out});
      if (!in.box.empty()) receives.push_back({peer, in});
    } else if (const Box box = pushes ? out.box : in.box; !box.empty() && !from.bricks && !to.bricks) {
      copies.push_back(
          {reshape_phase, pushes ? Copy{out, to.view(peer).clip(box)} : Copy{from.view(peer).clip(box), in}});
    }
  }
  for (const Parcel& parcel : from.bricks ? sends : receives) {
    if (from.bricks || to.bricks)
      builder.reserve(parcel.view.buffer, parcel.view.offset + parcel.view.span_bytes());
  }
  const Array& reached = to.bricks ? from : from.bricks || pushes ? to : from;
  if (builder.has_neighbours()) builder.share(reached.buffer);
  builder.declare(reshape_phase);
  builder.exchange_beside(reshape_phase, sends, receives, copies);
}

// Neighbours may use a brick only while its rank is within the program.
void add_steps_between(const Array& source, const Chain& chain, const Array& result,
                       ProgramBuilder& builder) {
  const Array first = with_components(chain.front().from, source);
  const Array last = with_components(chain.back().to, result);
  const bool has_bricks = builder.has_neighbours() && (first.bricks || last.bricks);
  builder.reserve(source.buffer, source.bytes(builder.rank));
  builder.reserve(result.buffer, result.bytes(builder.rank));
  if (source.is_in_boxes()) {
    add_reshape(source, first, builder);
  } else if (has_bricks) {
    builder.fence();
  }
  add_chain_steps(chain, builder);
  const bool has_components =
      builder.problem.workload == Workload::gradient && result.buffer == output_buffer;
  if (result.is_in_boxes()) {
    // The codec computes with all that it sends.
    if (has_components && builder.problem.codes_messages()) {
      const View sent = last.view(builder.rank);
      builder.reserve(sent.buffer, sent.offset + sent.span_bytes());
      clear_flat_components(chain, sent, builder);
    }
    add_reshape(last, result, builder);
  } else if (has_bricks) {
    builder.fence();
  }
  if (has_components) clear_flat_components(chain, result.view(builder.rank), builder);
}

View kernel_view(const Array& padded, const Problem& problem, int rank) {
  const Box all = padded.box(rank);
  Box own = intersect(all, whole(problem.kernel_shape));
  for (int d = 0; d < dims; d++) {
    if (is_broadcast(problem, d)) own = with_range(own, d, 0, std::min<Index>(all.extent(d), 1));
  }
  return callers_view({kernel_buffer, rank, 0, padded.element, own}, problem.kernel,
                      problem.batch_last ? own.extent(batch_dim) : 0);
}

void add_kernel_steps(const Array& padded, ProgramBuilder& builder) {
  const View all = padded.view(builder.rank);
  const View kernel = kernel_view(padded, builder.problem, builder.rank);
  Box filled = kernel.box;
  for (int d = 0; d < dims; d++) {
    if (is_broadcast(builder.problem, d))
      filled = with_range(filled, d, all.box.lo[d], all.box.lo[d] + filled.extent(d));
  }
  builder.reserve(kernel_buffer, kernel.offset + kernel.span_bytes());
  if (!all.box.empty() && filled != all.box) builder.steps.push_back({"pad", Clear{all}});
  if (filled.empty()) return;
  builder.steps.push_back({"pad", Copy{kernel, all.clip(filled)}});
  // What is filled doubles along each dimension of the broadcast.
  for (int d = 0; d < dims; d++) {
    while (is_broadcast(builder.problem, d) && filled.hi[d] < all.box.hi[d]) {
      const View next = all.clip(with_range(filled, d, filled.hi[d], filled.hi[d] + filled.extent(d)));
      const View first = all.clip(with_range(filled, d, filled.lo[d], filled.lo[d] + next.box.extent(d)));
      builder.steps.push_back({"pad", Copy{first, next}});
      filled.hi[d] = next.box.hi[d];
    }
  }
}

View multiplier_view(const Trip& middle, const Problem& problem, int rank) {
  const Box own = intersect(middle.factor->box(rank), whole(problem.kernel_shape));
  return callers_view({kernel_buffer, rank, 0, problem.kernel_element(), own}, problem.kernel, 0);
}

void add_multiplier_steps(const Trip& middle, ProgramBuilder& builder) {
  const View kernel = multiplier_view(middle, builder.problem, builder.rank);
  View factor = middle.factor->view(builder.rank);
  builder.reserve(kernel_buffer, kernel.offset + kernel.span_bytes());
  builder.reserve(factor_buffer, middle.factor->bytes(builder.rank));
  if (kernel.box.empty()) return;
  if (kernel.bytes() < factor.bytes()) builder.steps.push_back({"pad", Clear{factor}});
  if (!kernel.element.complex) factor = factor.real_parts();
  const Pass& pass = middle.leg.passes.front();
  const auto copy = [&](Index lo, Index hi, Index gap) {
    if (lo == hi) return;
    builder.steps.push_back({"pad", Copy{kernel.clip(with_range(kernel.box, pass.dim, lo, hi)),
                                         factor.clip(with_range(factor.box, pass.dim, lo + gap, hi + gap))}});
  };
  const Index kept = kernel.box.extent(pass.dim);
  const Index first_negative = pass.kind == AxisKind::fft && !pass.real ? (kept + 1) / 2 : kept;
  copy(0, first_negative, 0);
  copy(first_negative, kept, pass.bins() - kept);
}

}  // namespace fftbench
