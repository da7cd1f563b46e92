#include "plan/trip_work.h"

#include <set>

#include "plan/cpu_limits.h"
#include "plan/gathering.h"
#include "plan/units.h"

namespace fftbench {
namespace {

std::string letter(int dim) { return {"bxyz"[dim]}; }

View factor_view(const Trip& trip, int chunk, int rank) {
  const Array& factor = *trip.factor;
  View view = factor.view(rank);
  view.box = trip.leg.work.box(factor.shape, rank);
  for (int d = 0; d < dims; d++) view.strides[d] *= factor.collapsed[d] ? 0 : 1;
  return view.clip(trip.chunk_of(trip.lines(factor, rank), chunk));
}

bool has_cold_target(const Trip& trip, int rank, int threads) {
  const Array& to = trip.to;
  // A message has just brought a part of the target, or is about to take one.
  const bool belongs_in_cache = to.buffer == chunk_buffer || trip.sends_messages;
  return (to.buffer != trip.from.buffer || to.bricks) && !belongs_in_cache &&
         to.box(rank).count() * to.element.bytes() > threads * cpu_cached_bytes;
}

// A step's pieces must follow each other along its lines. Those that lie side by side get a step each.
void add_split_at_pieces(const Transform& step, std::vector<Transform>& parts) {
  for (int d = 0; d < dims; d++) {
    if (std::ranges::count(step.passes, d, &Pass::dim) > 0) continue;
    std::set<Index> ends;
    for (const auto* side : {&step.source, &step.target}) {
      for (const View& view : *side) ends.insert({view.box.lo[d], view.box.hi[d]});
    }
    if (ends.size() <= 2) continue;
    for (auto end = std::next(ends.begin()); end != ends.end(); ++end)
      add_split_at_pieces(part_of_step(step, d, *std::prev(end), *end), parts);
    return;
  }
  parts.push_back(step);
}

void weigh_edge_bins(const Trip& trip, const std::vector<View>& target, ProgramBuilder& builder) {
  if (trip.edge_weight == 1) return;
  const int dim = *builder.problem.halved_dim();
  const Index length = builder.problem.shape[dim];
  for (const View& view : target) {
    for (const Index bin : std::set<Index>{0, length % 2 == 0 ? length / 2 : 0}) {
      const View edge = view.clip(with_range(view.box, dim, bin, bin + 1));
      if (!edge.box.empty())
        builder.steps.push_back({compute_phase(trip), Copy{edge, edge, trip.edge_weight}});
    }
  }
}

}  // namespace

std::string compute_phase(const Trip& trip) {
  if (trip.leg.passes.empty()) return trip.fetches() ? "copy " + letter(trip.leg.dim) : "copy";
  std::string letters;
  for (const Pass& pass : trip.leg.passes) letters += letter(pass.dim);
  if (trip.action == Action::inverse) std::ranges::reverse(letters);
  constexpr std::array verbs{"fft ", "ifft ", "convolve ", "poisson "};
  return verbs[static_cast<int>(trip.action)] + letters;
}

std::string fetch_phase(const Trip& trip) { return "exchange " + letter(trip.leg.dim); }

std::string return_phase(const Trip& trip) {
  return (trip.fetches() ? "return " : "exchange ") + letter(trip.leg.dim);
}

void add_trip_work(const Trip& trip, int chunk, const std::vector<View>& source,
                   const std::vector<View>& target, ProgramBuilder& builder) {
  if (source.empty()) return;
  if (trip.leg.passes.empty()) {
    for (const View& piece : staggered(source, builder.rank, &View::owner)) {
      for (const View& place : trip.to.views(builder.rank, piece.box)) {
        if (place != piece)
          builder.steps.push_back(
              {compute_phase(trip), Copy{piece.clip(place.box), place, trip.scale, trip.adds}});
      }
    }
    return weigh_edge_bins(trip, target, builder);
  }
  for (const auto* side : {&source, &target}) {
    for (const View& view : *side) {
      const bool sized_by_use = view.buffer == chunk_buffer || view.buffer == early_buffer ||
                                view.buffer == landing_buffer || view.buffer == spill_buffer;
      if (sized_by_use && view.owner == builder.rank)
        builder.reserve(view.buffer, round_up(view.offset + view.span_bytes(), message_alignment));
    }
  }
  const Problem& problem = builder.problem;
  Transform step{trip.action, trip.leg.engine, problem.precision, trip.leg.passes,
                 source,      target,          trip.scale};
  step.may_overwrite_source = !trip.keeps_source && !trip.from.bricks && !trip.from.has_callers_layout();
  step.lines_are_coupled = transform_size(problem) == product(problem.shape);
  step.target_is_cold = has_cold_target(trip, builder.rank, builder.strategy.threads);
  if (trip.factor) step.factor = factor_view(trip, chunk, builder.rank);
  step.conjugates_factor = problem.has_kernel() && trip.factor && problem.adjoint;
  step.columns_are_coupled = true;
  for (int d = 0; d < dims; d++) {
    if (problem.solves()) step.waves[d] = waves_in_unit(problem, d);
    if (d > trip.leg.dim && problem.shape[d] > 1 && !problem.transforms(d)) step.columns_are_coupled = false;
  }
  std::vector<Transform> parts;
  add_split_at_pieces(step, parts);
  for (Transform& part : parts) add_transform(std::move(part), compute_phase(trip), builder);
  weigh_edge_bins(trip, target, builder);
}

}  // namespace fftbench
