#include "plan/overlap.h"

#include <map>

#include "plan/arrangement.h"
#include "plan/slots.h"

namespace fftbench {
namespace {

constexpr Index region_alignment = 256;

bool is_local(const Trip& trip) { return !trip.fetches() && !trip.returns(); }

// Whether the trip can store one tile for each peer, and is cut no other way yet.
bool can_feed(const Trip& before, const Trip& trip, const Tiles& deal, bool reversed) {
  const std::vector<Pass>& passes = before.leg.passes;
  if (passes.empty() || before.returns()) return false;
  // Tiles across its lines take a step each, and borrowed lines would need one for every message.
  const bool step_by_step =
      std::ranges::count(passes, deal.dim, &Pass::dim) == 0 && trip.from.distribution != trip.to.distribution;
  if (passes.back().dim != deal.dim && !step_by_step) return false;
  const bool is_spectrum = reversed == (before.action == Action::inverse);
  if (passes.size() > 1 && (before.leg.engine == Engine::vendor || !is_spectrum)) return false;
  return before.sends_messages ? before.chunk_dim == trip.leg.dim : before.chunks == 1;
}

class EarlyParts {
 public:
  EarlyParts(const Problem& problem, const Strategy& strategy, const Topology& topology)
      : may_use_result_(problem.has_spectrum() && problem.overwrites_input),
        chunks_(strategy.chunks),
        on_gpu_(strategy.device == DeviceKind::gpu),
        moves_by_itself_(on_gpu_ || topology.node_count() > 1) {}

  // In a reversed chain, that is a return.
  void add_to_fetch(Chain& chain, int i, bool reversed) {
    Trip& trip = chain[i];
    Trip& before = chain[i - 1];
    if (!trip.fetches() || trip.leg.passes.empty() || !(trip.sends_messages ? trip.from.is_packed : on_gpu_))
      return;
    if (trip.leg.dim == inner_dim)
      return;  // Its lines are outermost in the tiles, as the inner one can never be.
    const std::optional<Tiles> deal = deal_of(trip.from, trip.leg.work);
    if (!deal || !can_feed(before, trip, *deal, reversed)) return;

    // Two trips at the start take turns, chunk by chunk, so that both are hidden.
    const bool takes_turns = i == 2 && is_local(before) && is_local(chain[0]) && !chain[0].leg.passes.empty();
    Early early{.dim = trip.leg.dim, .tiles = *deal};
    early.lands_in_place = may_use_result_ && !trip.to.is_fixed && trip.to.is_shared() && !reversed &&
                           i + 1 == std::ssize(chain) && !trip.returns() &&
                           trip.from.element == trip.to.element && trip.from.shape == trip.to.shape &&
                           (i == 1 ? is_local(before) : takes_turns);
    if (!choose_size(early, before, takes_turns ? 2 : 1)) return;

    for (Trip* hidden : {&before, takes_turns ? chain.data() : &before}) {
      hidden->chunk_dim = early.dim;
      hidden->chunks = early.chunks;
    }
    if (takes_turns) change_array(chain, 1, [](Array& array) { array.buffer = chunk_buffer; });
    if (early.lands_in_place) {
      trip.to.is_packed = true;
      trip.to.outer_dim = early.dim;
    }
    if (trip.sends_messages) trip.chunks = std::min(trip.chunks, chunks_ - early.count);
    trip.from.early = early;
    place(trip);
    before.to.early = trip.from.early;
  }

 private:
  // An early part that lands in place is free, and as large as hides the trips on both sides alike. Any other
  // is a share that hides most of the trips before, but a few chunks at most, so that more chunks take less
  // memory.
  bool choose_size(Early& early, const Trip& before, int trips_before) const {
    constexpr int chunks_of_the_largest = 16;
    const int share = on_gpu_ ? 4 : 8;
    const bool is_free = early.lands_in_place && moves_by_itself_;
    const Index rows = before.to.box(before.to.largest_rank()).extent(early.dim);
    early.chunks = before.sends_messages
                       ? before.chunks
                       : static_cast<int>(std::min<Index>(rows, std::max(chunks_, is_free ? 0 : share)));
    const int most_shares = moves_by_itself_ ? chunks_of_the_largest / share : 1;
    const int shares = std::clamp(early.chunks / share, 1, most_shares);
    early.count =
        is_free ? early.chunks * trips_before / (trips_before + 1) : shares * (on_gpu_ ? trips_before : 1);
    early.count = std::min({early.count, early.chunks - 1, chunks_ - 1});
    return early.chunks > 1;
  }

  // The way back uses the same memory as the way there.
  void place(Trip& trip) {
    Early& early = *trip.from.early;
    const auto [region, is_new] = offsets_.try_emplace(early.dim, ends_);
    std::tie(early.offset, early.landing_offset) = region->second;
    if (!is_new) return;
    const Box rows = trip.from.early_box(trip.from.largest_rank());
    const View all{.element = trip.from.element, .box = rows};
    ends_.first += round_up(tiles_bytes_at_most(all, early.tiles, early.dim), region_alignment);
    const View landed{.element = all.element,
                      .box = intersect(whole(rows.extents()), whole(trip.most_lines(trip.from).extents()))};
    const Index homes = std::ssize(trip.from.distribution.group(early.dim, 0)) - 1;
    ends_.second += round_up(homes * as_message(packed(landed, early.dim)).bytes(), region_alignment);
  }

  bool may_use_result_;  // The inverse would send from there.
  int chunks_;
  bool on_gpu_;
  bool moves_by_itself_;          // Within a node, a core has to copy its own messages.
  std::pair<Index, Index> ends_;  // Of the early buffer and of the landing buffer.
  std::map<int, std::pair<Index, Index>> offsets_;
};

// A trip that borrows lines returns them whole to the room of both parts, and so still works in place.
void keep_room(Chain& chain, int i) {
  Trip plain = chain[i];
  if (!plain.fetches() || plain.from.early.has_value() == plain.to.early.has_value()) return;
  plain.from.early.reset();
  plain.to.early.reset();
  if (!can_work_in_place(plain)) return;
  change_array(chain, chain[i].from.early ? i : i + 1, [](Array& array) { array.early->keeps_room = true; });
}

}  // namespace

// A convolution's early part takes a whole work buffer too, which a CPU's small gain isn't worth. A
// gradient's trips don't follow each other.
bool may_send_early(const Problem& problem, const Strategy& strategy, const Topology& topology) {
  if (strategy.chunks == 1 || problem.in_place || problem.is_padded() ||
      problem.workload == Workload::gradient)
    return false;
  return strategy.device == DeviceKind::gpu || (problem.has_spectrum() && sends_messages(strategy, topology));
}

void add_early_parts(Chain& chain, const Problem& problem, const Strategy& strategy,
                     const Topology& topology) {
  EarlyParts parts(problem, strategy, topology);
  for (const bool reversed : {false, true}) {
    for (int i = 1; i < std::ssize(chain); i++) parts.add_to_fetch(chain, i, reversed);
    reverse(chain);
  }
  for (int i = 0; i < std::ssize(chain); i++) keep_room(chain, i);
}

}  // namespace fftbench
