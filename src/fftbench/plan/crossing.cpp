#include "plan/crossing.h"

namespace fftbench {
namespace {

constexpr Index ring_alignment = 256;

void append(std::vector<View>& views, const std::vector<View>& more) {
  views.insert(views.end(), more.begin(), more.end());
}

}  // namespace

Crossing::Crossing(const Trip& trip, const Array& array, const Array& other, const ProgramBuilder& builder)
    : trip_(trip),
      array_(array),
      other_(other),
      builder_(builder),
      most_early_rows_(array.early_box(array.largest_rank()).extent(trip.leg.dim)) {
  for (const int rank : array.distribution.group(trip.leg.dim, builder.rank)) {
    if (rank == builder.rank) own_ = members_.size();
    members_.push_back({rank, array.early_box(rank), array.late_box(rank), trip.lines(array, rank)});
  }
}

bool Crossing::copies_early() const {
  return array_.early && builder_.shares_memory() && builder_.strategy.device == DeviceKind::gpu;
}

std::vector<int> Crossing::shared_buffers() const {
  if (!builder_.shares_memory()) return {};
  if (array_.spill) return {array_.buffer, spill_buffer};
  if (!array_.early) return {array_.buffer};
  if (!copies_early()) return {array_.buffer, early_buffer};
  return {array_.buffer, array_.early->lands_in_place ? other_.buffer : landing_buffer};
}

// A trip that only copies may be cut along the lines too.
Box Crossing::late_part(const Member& home, const Member& worker, int chunk) const {
  if (trip_.chunk_dim == trip_.leg.dim) return trip_.chunk_of(intersect(home.late, worker.lines), chunk);
  return intersect(home.late, trip_.chunk_of(worker.lines, chunk));
}

// Where the early part would leave gaps, the late one is packed at the start of the room for both.
View Crossing::late_message(const Box& part) const {
  if (!array_.early || !array_.early->keeps_room) return array_.views(builder_.rank, part).front();
  const int dim = trip_.leg.dim;
  View view = array_.view(builder_.rank).clip(with_range(part, dim, 0, array_.shape[dim]));
  view.box = part;
  return packed(view, array_.outer_dim);
}

View Crossing::landing(const Member& home, const Member& worker) const {
  const Box box = intersect(home.early, worker.lines);
  if (array_.early->lands_in_place) return other_.view(worker.rank).clip(box);
  const int dim = trip_.leg.dim;
  View view = packed({landing_buffer, worker.rank, array_.early->landing_offset, array_.element, box}, dim);
  const Index homes_before = &home - members_.data() - (&worker < &home ? 1 : 0);
  view.offset += homes_before * most_early_rows_ * view.strides[dim] * view.element.bytes();
  return view;
}

ChunkSide Crossing::chunk(int chunk, Index ring_offset) const {
  ChunkSide side{.ring_end = ring_offset};
  const Member& own = members_[own_];
  for (const Member& peer : members_) {
    const bool reached = builder_.reaches(peer.rank);
    if (const Box early = intersect(peer.early, trip_.chunk_of(own.lines, chunk)); !early.empty()) {
      const bool stays = &peer == &own || (reached && !copies_early());
      side.pieces.push_back(stays ? array_.views(peer.rank, early).front() : landing(peer, own).clip(early));
    }
    const Box mine = late_part(peer, own, chunk);
    if (reached) {
      append(side.pieces, array_.views(peer.rank, mine));
      continue;
    }
    if (const Box theirs = late_part(own, peer, chunk); !theirs.empty())
      side.late.at_home.push_back({peer.rank, late_message(theirs), array_.outer_dim, array_.is_packed});
    if (mine.empty()) continue;
    const bool in_ring = !trip_.leg.passes.empty();
    const View slot = packed({ring_buffer, own.rank, side.ring_end, array_.element, mine}, array_.outer_dim);
    side.pieces.push_back(in_ring ? slot : other_.view(own.rank).clip(mine));
    side.late.at_work.push_back({peer.rank, side.pieces.back(), array_.outer_dim, in_ring});
    if (in_ring) side.ring_end += round_up(slot.span_bytes(), ring_alignment);
  }
  return side;
}

Shipment Crossing::early_chunk(int chunk) const {
  const Early& early = *array_.early;
  const Member& own = members_[own_];
  const auto part = [&](const Member& home, const Member& worker) {
    return intersect(split(array_.box(home.rank), early.dim, early.chunks, chunk), worker.lines);
  };
  Shipment shipment;
  for (const Member& peer : members_) {
    const bool reached = builder_.reaches(peer.rank);
    if (&peer == &own || (reached && !copies_early())) continue;
    if (const Box theirs = part(own, peer); !theirs.empty()) {
      const View tile = array_.views(own.rank, theirs).front();
      if (reached) shipment.copies.push_back({as_message(tile), as_message(landing(own, peer).clip(theirs))});
      if (!reached) shipment.at_home.push_back({peer.rank, tile, early.dim, true});
    }
    if (const Box mine = part(peer, own); !reached && !mine.empty())
      shipment.at_work.push_back({peer.rank, landing(peer, own).clip(mine), early.dim, true});
  }
  shipment.copies = staggered(shipment.copies, own.rank, [](const Copy& copy) { return copy.target.owner; });
  return shipment;
}

std::vector<View> Crossing::home_views(const Box& part) const {
  const Member& own = members_[own_];
  const bool has_gaps = array_.early && array_.early->keeps_room && trip_.sends_messages;
  if (!has_gaps || intersect(own.late, part).empty()) return array_.views(own.rank, part);
  std::vector<View> views;
  for (const Member& worker : members_) {
    if (builder_.reaches(worker.rank)) {
      append(views, array_.views(own.rank, intersect(part, worker.lines)));
      continue;
    }
    for (int chunk = 0; chunk < trip_.chunks; chunk++) {
      const Box message = late_part(own, worker, chunk);
      if (!message.empty()) views.push_back(late_message(message).clip(part));
    }
  }
  return views;
}

}  // namespace fftbench
