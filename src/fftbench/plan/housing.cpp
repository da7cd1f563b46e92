#include "plan/housing.h"

#include "plan/cpu_limits.h"
#include "plan/slots.h"

namespace fftbench {
namespace {

// The arrays from `first` to `last`, which lie in one buffer between the ends of a chain.
struct Run {
  std::size_t first = 0;
  std::size_t last = 0;

  template <class Holds>
  bool all(const Holds& holds) const {
    for (std::size_t k = first; k <= last; k++) {
      if (!holds(k)) return false;
    }
    return true;
  }

  template <class Change>
  void change(Chain& chain, const Change& change) const {
    for (std::size_t k = first; k <= last; k++) change_array(chain, k, change);
  }
};

std::vector<Run> runs_of(const Chain& chain) {
  std::vector<Run> runs;
  for (std::size_t k = 1; k < chain.size(); k++) {
    if (k == 1 || chain[k].from.buffer != chain[k - 1].from.buffer) runs.push_back({k, k});
    runs.back().last = k;
  }
  return runs;
}

bool can_reach(const Chain& chain, const Run& run, const Array& end, const Strategy& strategy) {
  return strategy.backend != Backend::peer || end.is_shared() ||
         run.all([&](std::size_t k) { return !chain[k - 1].returns() && !chain[k].fetches(); });
}

bool fits_within_ends(const Array& array, const Chain& chain) {
  const Array& source = chain.front().from;
  const Array& result = chain.back().to;
  for (int rank = 0; rank < rank_count(array.distribution.grid); rank++) {
    const Index room = std::max(result.bytes(rank), source.buffer == result.buffer ? source.bytes(rank) : 0);
    if (array.bytes(rank) > room) return false;
  }
  return true;
}

// Returns whether the run can stay in the result's buffer.
bool settle(Chain& chain, const Run& run, const Strategy& strategy) {
  const Array result = chain.back().to;
  const bool in_place = chain.front().from.buffer == result.buffer;
  if (!can_reach(chain, run, result, strategy)) return false;
  if (!result.is_fixed) return true;
  const bool works_in_place = run.last + 1 == chain.size() || (in_place && run.first == 1);
  if (works_in_place && in_place) return true;
  if (!works_in_place) {
    return !result.has_callers_layout() &&
           run.all([&](std::size_t k) { return fits_within_ends(chain[k].from, chain); });
  }
  if (!run.all([&](std::size_t k) { return chain[k].from.element == result.element; })) return false;
  run.change(chain, [&](Array& array) {
    array.end = result.end;
    array.interleaved = result.interleaved;
    array.staggers_planes = result.staggers_planes;
    array.is_fixed = true;
  });
  return true;
}

}  // namespace

void shield_private_ends(Chain& chain, const Strategy& strategy) {
  if (strategy.backend != Backend::peer) return;
  if (chain.front().fetches() && !chain.front().from.is_shared()) prepend_copy(chain);
  if (chain.back().returns() && !chain.back().to.is_shared()) append_copy(chain);
}

void respect_ends(Chain& chain, const Strategy& strategy, bool ends_overlap) {
  const int callers_buffer = chain.back().to.buffer;
  for (const Run& run : runs_of(chain)) {
    if (chain[run.first].from.buffer != callers_buffer) continue;
    if (!ends_overlap && settle(chain, run, strategy)) continue;
    // With a chunk between them, the trips on its two sides run at once.
    const auto uses_work = [&](std::size_t first, std::size_t last) {
      return !Run{first, std::min(last, chain.size() - 1)}.all(
          [&](std::size_t k) { return chain[k].from.buffer != work_buffer; });
    };
    const bool is_beside_work = uses_work(run.first - 1, run.last + 2);
    run.change(chain, [&](Array& array) { array.buffer = is_beside_work ? spare_buffer : work_buffer; });
  }
}

void keep_batch_interleaved(Chain& chain) {
  const Trip& first = chain.front();
  if (chain.size() != 2 || first.from.interleaved == 0 || first.action != Action::inverse ||
      first.leg.passes.size() != 1 || first.leg.passes.front().dim == inner_dim ||
      first.to.buffer != work_buffer || std::ranges::any_of(chain, &Trip::sends_messages))
    return;
  change_array(chain, 1, [batch = first.from.interleaved](Array& array) {
    array.end = std::make_shared<End>();
    array.interleaved = batch;
  });
}

void house_spectrum_in_field(Chain& chain, const Strategy& strategy) {
  const Trip& last = chain.back();
  const Array& field = last.to;
  const std::vector<Run> runs = runs_of(chain);
  const std::vector<Pass>& passes = last.leg.passes;
  const Index plane = field.shape[2] * field.shape[inner_dim];
  if (strategy.device != DeviceKind::cpu || runs.size() != 1 || last.from.buffer != work_buffer ||
      chain.front().from.buffer == field.buffer || !field.is_fixed || field.has_callers_layout() ||
      last.from.has_callers_layout() || std::ranges::any_of(chain, &Trip::sends_messages) ||
      !can_reach(chain, runs.front(), field, strategy))
    return;
  if (passes.size() != 2 || !passes.front().real || passes.back().dim != 2 || plane % 2 != 0) return;
  // Only the trips of whole planes can take a plane in two parts, and those along the first axis.
  const auto takes_parts = [](const Trip& trip) {
    return trip.leg.passes.empty() || trip.leg.passes.back().dim != inner_dim;
  };
  const Spill spill{std::min(plane / 2 / last.from.shape[inner_dim], last.from.shape[2]), plane / 2};
  if (spill.rows == 0 || !std::ranges::all_of(chain, takes_parts) ||
      (chain.front().leg.passes.size() == 2 && chain.front().leg.passes.back().dim != 2))
    return;
  if (!cpu_takes_planes_in_parts(passes.front(), passes.back(), spill.rows)) return;
  const int buffer = field.buffer;
  runs.front().change(chain, [&](Array& array) {
    array.buffer = buffer;
    array.spill = spill;
  });
}

}  // namespace fftbench
