#include "plan/trip_steps.h"

#include <deque>
#include <utility>

#include "plan/caller_steps.h"
#include "plan/crossing.h"
#include "plan/trip_work.h"

namespace fftbench {
namespace {

// One trip's steps, chunk by chunk. While one chunk is computed, the next arrives and the previous one
// leaves.
class TripSteps {
 public:
  TripSteps(const Trip& trip, ProgramBuilder& builder) : trip_(trip), builder_(builder) {
    if (trip.fetches()) fetch_.emplace(trip, trip.from, trip.to, builder);
    if (trip.returns()) return_.emplace(trip, trip.to, trip.from, builder);
    for (const auto* crossing : {&fetch_, &return_}) {
      if (!*crossing) continue;
      for (const int buffer : (*crossing)->shared_buffers()) builder.share(buffer);
    }
    for (const Array* array : {&trip.from, &trip.to}) {
      if (array->buffer != chunk_buffer) builder.reserve(array->buffer, array->bytes(builder.rank));
    }
    if (trip.sends_messages) size_ring();
  }

  void link_to(TripSteps& next) {
    next_ = &next;
    next.previous_ = this;
  }

  // A trip that hands its chunks to the next one as it goes.
  bool takes_turns() const { return trip_.to.buffer == chunk_buffer; }
  int chunks() const { return trip_.chunks; }

  // If the early part of the source is still on its way back, the late part comes first.
  int first_chunk() const { return awaits_early() ? trip_.from.early->count : 0; }

  // Neighbours may use an array only between two fences. `fenced` says whether one has just passed.
  void open(int first_chunk, bool fenced) {
    first_chunk_ = first_chunk;
    if (fetch_ && trip_.sends_messages) start_fetch(0);
    if (fetch_) await_all(early_);
    if (!fenced && (uses_neighbours() || (sends_early() && next_->fetch_->copies_early()))) builder_.fence();
    builder_.declare(compute_phase(trip_));
  }

  void add_turn(int turn) {
    const int chunk = chunk_at(turn);
    if (returning_.size() == 2) await_first(returning_);
    if (fetch_ && trip_.sends_messages) {
      if (turn + 1 < chunks()) start_fetch(turn + 1);
      await_first(fetching_);
    }
    if (awaits_early() && chunk < trip_.from.early->count) await_first(previous_->early_);

    const ChunkSide result = target(turn);
    add_trip_work(trip_, chunk, source(turn).pieces, result.pieces, builder_);
    if (return_ && trip_.sends_messages) returning_.push_back(start_return(result.late));
    if (sends_early() && chunk < trip_.to.early->count) {
      const Shipment early = next_->fetch_->early_chunk(chunk);
      next_->early_.push_back(
          builder_.start_exchange(fetch_phase(next_->trip_), early.at_home, early.at_work, early.copies));
    }
  }

  // Returns whether the last step is a fence, after which no exchange is under way.
  bool close() {
    const bool returns_early = return_ && trip_.to.early;
    if (!returns_early) await_all(returning_);
    const bool fences = uses_neighbours() || (awaits_early() && previous_->return_->copies_early());
    if (fences) builder_.fence();
    for (int chunk = 0; returns_early && chunk < trip_.to.early->count; chunk++)
      early_.push_back(start_return(return_->early_chunk(chunk)));
    await_all(returning_);
    return fences && !trip_.to.early;
  }

 private:
  bool uses_neighbours() const { return builder_.shares_memory() && (fetch_ || return_); }
  bool sends_early() const { return !return_ && trip_.to.early; }
  bool awaits_early() const { return !fetch_ && trip_.from.early; }
  int chunk_at(int turn) const { return (first_chunk_ + turn) % chunks(); }

  // The first chunk is the largest. Lines go back from the slot where they arrived, if they fit it alike.
  void size_ring() {
    source_slot_bytes_ = fetch_ ? fetch_->chunk(0, 0).ring_end : 0;
    target_slot_bytes_ = return_ ? return_->chunk(0, 0).ring_end : 0;
    const Array& from = trip_.from;
    const Array& to = trip_.to;
    const bool alike = from.distribution == to.distribution && from.element == to.element &&
                       from.shape == to.shape && from.outer_dim == to.outer_dim && from.early == to.early;
    slots_ = std::min(chunks(), alike ? 3 : 2);
    target_offset_ = alike ? 0 : slots_ * source_slot_bytes_;
    builder_.reserve(ring_buffer, target_offset_ + slots_ * target_slot_bytes_);
  }

  // The side of a trip that needs no exchange may be the home of the neighbouring trip's.
  ChunkSide local_side(const Array& array, const Crossing* neighbour, int turn) const {
    const Box part = trip_.chunk_of(trip_.lines(array, builder_.rank), chunk_at(turn));
    if (array.bricks) return {brick_views(array, part, builder_)};
    return {neighbour != nullptr ? neighbour->home_views(part) : array.views(builder_.rank, part)};
  }

  ChunkSide source(int turn) const {
    if (fetch_) return fetch_->chunk(chunk_at(turn), turn % slots_ * source_slot_bytes_);
    return local_side(trip_.from, awaits_early() ? &*previous_->return_ : nullptr, turn);
  }

  ChunkSide target(int turn) const {
    if (return_) return return_->chunk(chunk_at(turn), target_offset_ + turn % slots_ * target_slot_bytes_);
    return local_side(trip_.to, sends_early() ? &*next_->fetch_ : nullptr, turn);
  }

  void start_fetch(int turn) {
    const Shipment late = source(turn).late;
    fetching_.push_back(builder_.start_exchange(fetch_phase(trip_), late.at_home, late.at_work));
  }

  int start_return(Shipment shipment) {
    for (Copy& copy : shipment.copies) std::swap(copy.source, copy.target);
    return builder_.start_exchange(return_phase(trip_), shipment.at_work, shipment.at_home, shipment.copies);
  }

  void await_first(std::deque<int>& exchanges) {
    builder_.await(exchanges.front());
    exchanges.pop_front();
  }

  void await_all(std::deque<int>& exchanges) {
    while (!exchanges.empty()) await_first(exchanges);
  }

  const Trip& trip_;
  ProgramBuilder& builder_;
  std::optional<Crossing> fetch_;
  std::optional<Crossing> return_;
  TripSteps* previous_ = nullptr;
  TripSteps* next_ = nullptr;
  int first_chunk_ = 0;

  int slots_ = 1;
  Index source_slot_bytes_ = 0;
  Index target_slot_bytes_ = 0;
  Index target_offset_ = 0;

  // The exchanges under way.
  std::deque<int> fetching_;
  std::deque<int> returning_;
  std::deque<int> early_;
};

}  // namespace

void add_chain_steps(const Chain& chain, ProgramBuilder& builder) {
  std::deque<TripSteps> trips;
  for (const Trip& trip : chain) {
    trips.emplace_back(trip, builder);
    if (trips.size() > 1) trips[trips.size() - 2].link_to(trips.back());
  }
  bool fenced = false;
  for (auto first = trips.begin(); first != trips.end();) {
    const std::ranges::subrange together(first, first + (first->takes_turns() ? 2 : 1));
    for (TripSteps& trip : together) trip.open(first->first_chunk(), fenced);
    for (int turn = 0; turn < first->chunks(); turn++) {
      for (TripSteps& trip : together) trip.add_turn(turn);
    }
    for (TripSteps& trip : together) fenced = trip.close();
    first = together.end();
  }
}

}  // namespace fftbench
