#include "plan/program_builder.h"

#include "plan/packed.h"

namespace fftbench {
namespace {

bool is_message(const Parcel& parcel) {
  const View& view = parcel.view;
  if (view.offset % message_alignment != 0 || !view.has_strides_of(packed(view, parcel.outer_dim)))
    return false;
  return parcel.owns_padding || as_message(view).bytes() == view.bytes();
}

bool are_messages(const std::vector<Parcel>& parcels) {
  return std::ranges::adjacent_find(parcels, std::equal_to(), &Parcel::peer) == parcels.end() &&
         std::ranges::all_of(parcels, is_message);
}

std::vector<Message> boxes_of(const std::vector<Parcel>& parcels, const std::vector<Copy>& packing) {
  std::vector<Message> boxes;
  for (std::size_t i = 0; i < parcels.size(); i++)
    boxes.push_back({parcels[i].peer, packing.empty() ? parcels[i].view : packing[i].target});
  return boxes;
}

}  // namespace

void ProgramBuilder::declare(const std::string& phase) {
  if (std::ranges::find(phases, phase) == phases.end()) phases.push_back(phase);
}

std::vector<Message> ProgramBuilder::as_messages(const std::vector<Parcel>& parcels,
                                                 std::vector<Copy>& packing) {
  std::vector<Message> messages;
  if (are_messages(parcels)) {
    for (const Parcel& parcel : parcels) {
      const View& view = messages.emplace_back(Message{parcel.peer, as_message(parcel.view)}).view;
      reserve(view.buffer, view.offset + view.bytes());
    }
    return messages;
  }

  const auto bytes_of = [](const Parcel& parcel) {
    return as_message(packed(parcel.view, parcel.outer_dim)).bytes();
  };
  Index total_bytes = 0;
  for (const Parcel& parcel : parcels) total_bytes += bytes_of(parcel);
  Index end = packing_claims_.claim(exchange_count_, total_bytes);
  reserve(packing_buffer, end + total_bytes);
  Index start = end;
  for (const Parcel& parcel : parcels) {
    const View place{packing_buffer, rank, end, parcel.view.element, parcel.view.box};
    packing.push_back({parcel.view, packed(place, parcel.outer_dim)});
    if (messages.empty() || messages.back().peer != parcel.peer) {
      messages.push_back({parcel.peer});
      start = end;
    }
    end += bytes_of(parcel);
    messages.back().view = flat_view(packing_buffer, rank, start, end - start);
  }
  return messages;
}

int ProgramBuilder::start_exchange(const std::string& phase, const std::vector<Parcel>& sends,
                                   const std::vector<Parcel>& receives, std::vector<Copy> copies) {
  declare(phase);
  UnderWay& started = under_way_[exchange_count_] = {phase};
  std::vector<Copy> packing;
  Exchange exchange{exchange_count_, as_messages(sends, packing), as_messages(receives, started.unpacking),
                    std::move(copies), strategy.chunks == 1 && problem.workload != Workload::halo};
  if (problem.codes_messages()) {
    exchange.sent_boxes = boxes_of(sends, packing);
    exchange.received_boxes = boxes_of(receives, started.unpacking);
  }
  for (const Copy& copy : packing) steps.push_back({phase, copy});
  steps.push_back({phase, std::move(exchange)});
  return exchange_count_++;
}

void ProgramBuilder::await(int exchange) {
  const UnderWay done = std::move(under_way_.extract(exchange).mapped());
  steps.push_back({done.phase, Await{exchange}});
  for (const Copy& copy : done.unpacking) steps.push_back({done.phase, Copy{copy.target, copy.source}});
  packing_claims_.release(exchange);
}

void ProgramBuilder::exchange_beside(const std::string& phase, const std::vector<Parcel>& sends,
                                     const std::vector<Parcel>& receives, const Program& local) {
  const bool has_messages = sends_messages(strategy, topology);
  if (has_neighbours()) fence();
  const int id = has_messages ? start_exchange(phase, sends, receives) : 0;
  steps.insert(steps.end(), local.begin(), local.end());
  if (has_messages) await(id);
  if (has_neighbours()) fence();
}

void ProgramBuilder::fence() {
  declare("fence");
  steps.push_back({"fence", Fence{}});
}

}  // namespace fftbench
