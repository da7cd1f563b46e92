#include "plan/trip.h"

#include <utility>

#include "plan/arrangement.h"
#include "plan/ends.h"
#include "plan/gradient.h"
#include "plan/housing.h"
#include "plan/overlap.h"
#include "plan/slots.h"
#include "plan/units.h"

namespace fftbench {
namespace {

// A row of n / 2 + 1 bins straddles cache lines, which costs a GPU a tenth of its speed.
bool aligns_rows(const Problem& problem, const Strategy& strategy, const std::vector<Leg>& route) {
  const bool all_native =
      std::ranges::all_of(route, [](const Leg& leg) { return leg.engine == Engine::native; });
  return strategy.device == DeviceKind::gpu && rank_count(strategy.grid) == 1 && all_native &&
         problem.shape[inner_dim] >= 128;
}

Chain forward_chain(const Problem& problem, const Strategy& strategy, const std::vector<Leg>& route,
                    Array now) {
  Chain chain;
  const bool aligned = !problem.in_place && aligns_rows(problem, strategy, route);
  for (std::size_t i = 0; i < route.size(); i++) {
    const Leg& leg = route[i];
    Array next{now.shape, leg.after, now.element};
    for (const Pass& pass : leg.passes) {
      next.shape[pass.dim] = pass.kept();
      next.element.complex = next.element.complex || pass.real;
    }
    if (aligned && i + 1 < route.size() && next.shape[inner_dim] * next.element.bytes() % 128 != 0)
      next.rows = Rows::aligned;
    chain.push_back({Action::forward, leg, now, next});
    now = next;
  }
  return chain;
}

Chain mirrored(Chain chain) {
  reverse(chain);
  for (Trip& trip : chain) {
    if (trip.action <= Action::inverse)
      trip.action = trip.action == Action::forward ? Action::inverse : Action::forward;
    trip.keeps_source = false;
  }
  return chain;
}

// In the natural layout a pencil borrows lines twice. If the first ones go straight on to the ranks that
// transform the second, that saves an exchange, and the copy that two exchanges of one array would need. It
// takes a work buffer, and the last exchange is among all ranks, so its messages must outweigh their latency.
void skip_first_return(std::vector<Leg>& route, const Problem& problem, const Strategy& strategy,
                       const Topology& topology) {
  constexpr Index few_ranks = 16;
  const Index ranks = topology.rank_count();
  const Index message_bytes = product(problem.shape) / ranks / ranks * problem.input_element().bytes();
  const Index least_bytes = Index{strategy.device == DeviceKind::gpu ? 128 : 1} << 10;
  if (route.size() < 2 || (ranks > few_ranks && message_bytes < least_bytes)) return;
  Leg& first = route[route.size() - 2];
  const Leg& second = route.back();
  const auto deals_along = [&](const Leg& leg, int dim) {
    return needs_messages(leg.after, leg.dim, strategy, topology) && leg.work.cuts.back().dim == dim;
  };
  if (deals_along(first, second.dim) && deals_along(second, first.dim)) first.after = first.work;
}

// Each inverse pass divides by its own length, so no intermediate is larger than the forward transform's. But
// cuFFT would spend a trip on that, so with it one trip scales for all, a native one if there is any.
void set_scales(Chain& chain, const Strategy& strategy) {
  for (Trip& trip : chain) {
    trip.scale = trip.to.scale / trip.from.scale;
    if (trip.action == Action::forward) continue;
    for (const Pass& pass : trip.leg.passes)
      trip.scale /= static_cast<double>(period_of(pass.kind, pass.length));
  }
  const auto is_native = [](const Trip& trip) { return trip.leg.engine == Engine::native; };
  if (strategy.device != DeviceKind::gpu || std::ranges::all_of(chain, is_native)) return;
  double total = 1;
  for (Trip& trip : chain) total *= std::exchange(trip.scale, 1);
  const auto native = std::ranges::find_if(chain, is_native);
  (native != chain.end() ? *native : chain[chain.size() / 2]).scale = total;
}

// It lies alike whatever the caller's arrays, since one setup serves them all.
Array factor_array(const Problem& problem, const Trip& last, bool aligned) {
  Array factor = last.to;
  factor.distribution = last.leg.work;
  factor.buffer = factor_buffer;
  factor.element.complex = !problem.open;
  if (problem.open) factor.shape[last.leg.dim] = factor.shape[last.leg.dim] / 2 + 1;
  factor.rows = aligned ? Rows::aligned : Rows::dense;
  for (int d = 0; d < dims; d++) factor.collapsed[d] = !problem.transforms(d) && problem.kernel_shape[d] == 1;
  if (factor.collapsed[inner_dim]) factor.rows = Rows::dense;
  return factor;
}

// The same gain for a GPU's arrays that have a buffer of their own anyway, and don't travel as they lie.
void align_work_rows(Chain& chain, const Strategy& strategy) {
  const auto is_native = [](const Trip& trip) { return trip.leg.engine == Engine::native; };
  if (strategy.device != DeviceKind::gpu || !std::ranges::all_of(chain, is_native)) return;
  const bool sends_messages = std::ranges::any_of(chain, &Trip::sends_messages);
  for (std::size_t k = 1; k < chain.size(); k++) {
    change_array(chain, k, [&](Array& array) {
      const bool is_apart = array.buffer == chunk_buffer || (array.buffer == work_buffer && !sends_messages);
      if (is_apart && array.element.complex && !array.distribution.splits(inner_dim) &&
          array.shape[inner_dim] > 128)
        array.rows = Rows::aligned;
    });
  }
}

// A strip along axis 0 has a run in each plane. If those all fall in the same sets of a CPU's cache, they are
// gone again before the strip is stored, and must be fetched twice.
void stagger_planes(Chain& chain, const Problem& problem, const Strategy& strategy) {
  const bool is_large = problem.shape[1] >= 128 && problem.shape[2] * problem.shape[3] >= 1 << 14;
  if (strategy.device != DeviceKind::cpu || !problem.has_spectrum() || problem.in_place || !is_large ||
      !problem.transforms(1) || std::ranges::any_of(chain, &Trip::sends_messages)) {
    return;
  }
  const bool has_open_result = chain.back().action == Action::forward && !chain.back().to.is_fixed;
  for (std::size_t k = 1; k <= chain.size(); k++) {
    change_array(chain, k, [&](Array& array) {
      array.staggers_planes = array.buffer != output_buffer || has_open_result;
    });
  }
}

// Makes chains between two arrays on the grid: the caller's, or ours in their stead.
class ChainMaker {
 public:
  ChainMaker(const Problem& asked, const Strategy& strategy, const Topology& topology)
      : asked_(asked),
        problem_(asked),
        strategy_(strategy),
        topology_(topology),
        route_(find_route(asked, strategy)),
        ends_(callers_ends(asked, strategy)) {
    const auto& [input, output] = ends_;
    const bool is_on_grid = !input.is_in_boxes() && !output.is_in_boxes();
    ends_overlap_ =
        asked.in_place && is_on_grid && (input.has_callers_layout() || output.has_callers_layout());
    problem_.in_place = input.is_in_boxes() && output.is_in_boxes()
                            ? !loads_bricks(asked, strategy) && !is_gradient()
                            : asked.in_place && is_on_grid && !ends_overlap_;
    problem_.overwrites_input = problem_.in_place || output.is_in_boxes() ||
                                (!ends_overlap_ && (asked.overwrites_input || asked.in_place));
    if (!problem_.in_place && !problem_.ends_in_field())
      skip_first_return(route_, problem_, strategy, topology);
  }

  Chains make() {
    Chains chains;
    const bool only_moves = !asked_.has_transform();
    if (only_moves && (ends_.output.is_in_boxes() || asked_.adjoint)) return {.ends = ends_};
    const Chain there = arranged(false);
    if (asked_.workload == Workload::convolve) chains.setup = setup_chain(there);
    if (has_factor()) chains.middle = *std::ranges::find(there, Action::convolve, &Trip::action);
    if (is_gradient()) {
      (asked_.adjoint ? chains.inverse : chains.forward) =
          asked_.adjoint ? summed_for_adjoint(scaled(mirrored(there))) : branched_for_gradient(scaled(there));
    } else {
      chains.forward = placed(there);
      if (!ends_.input.is_fixed) ends_.input = chains.forward.front().from;
      if (!ends_.output.is_fixed) ends_.output = chains.forward.back().to;
      if (asked_.has_spectrum() || asked_.adjoint) chains.inverse = scaled(way_back(there, chains.forward));
      chains.forward = scaled(std::move(chains.forward));
    }
    if (asked_.adjoint && has_edge_bins()) {
      chains.forward.back().edge_weight = 0.5;
      chains.inverse.front().edge_weight = 2;
    }
    if (!chains.forward.empty()) join(chains.forward, ends_.input, ends_.output, asked_, strategy_);
    if (!chains.inverse.empty()) join(chains.inverse, ends_.output, ends_.input, asked_, strategy_);
    chains.ends = ends_;
    return chains;
  }

 private:
  bool is_gradient() const { return asked_.workload == Workload::gradient; }
  bool has_factor() const { return asked_.has_kernel() || asked_.open; }

  // Which stand for one bin of the whole spectrum, where the others stand for two.
  bool has_edge_bins() const { return asked_.has_spectrum() && asked_.halved_dim(); }

  Chain scaled(Chain chain) const {
    set_scales(chain, strategy_);
    chain.front().scale *= unit_scale(problem_);
    chain.back().scale *= unit_scale(problem_);
    return chain;
  }

  // The last forward pass, the multiplication and the first inverse pass are one trip. The way back mirrors
  // the way that a field of the output's shape would take.
  Chain filter_chain() const {
    Array result = on_chain(ends_.output);
    result.shape[batch_dim] = problem_.shape[batch_dim];
    Chain chain = forward_chain(problem_, strategy_, route_, on_chain(ends_.input));
    const Chain back = mirrored(forward_chain(problem_, strategy_, route_, result));
    Trip& middle = chain.back();
    if (has_factor())
      middle.factor = factor_array(problem_, middle, aligns_rows(problem_, strategy_, route_));
    middle.action = has_factor() ? Action::convolve : Action::poisson;
    middle.to = back.front().to;
    chain.insert(chain.end(), back.begin() + 1, back.end());
    return chain;
  }

  Chain transform_chain() const {
    Chain chain = forward_chain(problem_, strategy_, route_, on_chain(ends_.input));
    Array& result = chain.back().to;
    result = on_chain(ends_.output);
    if (!problem_.has_spectrum()) return chain;
    const double scale = forward_scale(problem_);
    result.scale = problem_.adjoint ? (has_edge_bins() ? 2 : 1) / (period_size(problem_) * scale) : scale;
    return chain;
  }

  Chain arranged(bool ends_in_copy) const {
    Chain chain = problem_.ends_in_field() ? filter_chain() : transform_chain();
    if (ends_in_copy) append_copy(chain);
    shield_private_ends(chain, strategy_);
    const bool needs_two_scales = std::abs(unit_exponent(problem_)) > 32;  // Their product might not fit.
    if ((ends_overlap_ || needs_two_scales) && chain.size() == 1) append_copy(chain);
    cut_into_chunks(chain, strategy_, topology_);
    const bool early = may_send_early(problem_, strategy_, topology_);
    pack_exchanged_arrays(chain, problem_, strategy_, early);
    if (early) add_early_parts(chain, problem_, strategy_, topology_);
    cut_tiles_into_chunks(chain);
    return chain;
  }

  Chain placed(Chain chain) const {
    place_chain(chain, problem_.in_place);
    respect_ends(chain, strategy_, ends_overlap_);
    keep_batch_interleaved(chain);
    if (!ends_overlap_) house_spectrum_in_field(chain, strategy_);
    align_work_rows(chain, strategy_);
    stagger_planes(chain, problem_, strategy_);
    chain.front().keeps_source = !problem_.in_place;
    return chain;
  }

  // `forward` is `there`, placed.
  Chain way_back(const Chain& there, const Chain& forward) const {
    // Edge bins are weighed after the first trip, and so that must leave them bins.
    if (asked_.adjoint && has_edge_bins() && std::ranges::any_of(there.back().leg.passes, &Pass::real))
      return placed(mirrored(arranged(true)));
    if (!problem_.in_place && !(problem_.overwrites_input && problem_.has_spectrum())) {
      Chain back = mirrored(there);
      back.front().from = forward.back().to;
      return placed(std::move(back));
    }
    Chain back = mirrored(forward);
    for (Trip& trip : back) {
      for (int* buffer : {&trip.from.buffer, &trip.to.buffer}) {
        if (*buffer <= output_buffer && !problem_.in_place) *buffer = input_buffer + output_buffer - *buffer;
      }
    }
    return back;
  }

  Chain setup_chain(const Chain& convolution) const {
    Array padded{ends_.output.shape, ends_.output.distribution, ends_.output.element};
    if (problem_.halved_dim() == inner_dim && !padded.distribution.splits(inner_dim))
      padded.rows = Rows::padded;
    Chain chain = forward_chain(problem_, strategy_, route_, padded);
    chain.back().to = *std::ranges::find(convolution, Action::convolve, &Trip::action)->factor;
    cut_into_chunks(chain, strategy_, topology_);
    place_kernel_chain(chain);
    return chain;
  }

  const Problem& asked_;
  Problem problem_;  // As it is between the chain's own ends.
  const Strategy& strategy_;
  const Topology& topology_;
  std::vector<Leg> route_;
  Ends ends_;
  bool ends_overlap_ = false;  // In place, but not so that a trip could overwrite its own lines.
};

}  // namespace

Box Trip::lines(const Array& array, int rank) const {
  Box box =
      with_range(returns() ? leg.work.box(to.shape, rank) : to.box(rank), leg.dim, 0, array.shape[leg.dim]);
  for (const Pass& pass : leg.passes) box = with_range(box, pass.dim, 0, array.shape[pass.dim]);
  return box;
}

Box Trip::most_lines(const Array& array) const { return lines(array, leg.work.largest_rank(to.shape)); }

void reverse(Chain& chain) {
  std::ranges::reverse(chain);
  for (Trip& trip : chain) std::swap(trip.from, trip.to);
}

Chains make_chains(const Problem& problem, const Strategy& strategy, const Topology& topology) {
  return ChainMaker(problem, strategy, topology).make();
}

}  // namespace fftbench
