#include "engine/workspace.h"

#include <fmt/core.h>

#include "engine/memory_check.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr Index part_alignment = 256;
constexpr Index callers_alignment = 16;  // What malloc gives.

bool is_callers(std::size_t role) { return role < caller_roles.size(); }

bool can_be_lent(const Buffers& buffers, std::size_t role) {
  return !is_callers(role) && role != factor_buffer && buffers[role].space != Space::pinned;
}

std::byte* first_part(std::byte* workspace) {
  const auto address = reinterpret_cast<Index>(workspace);
  return workspace + (round_up(address, part_alignment) - address);
}

}  // namespace

Index workspace_bytes(const Buffers& buffers) {
  Index bytes = 0;
  for (std::size_t role = 0; role < buffers.size(); role++)
    bytes += can_be_lent(buffers, role) ? round_up(buffers[role].bytes, part_alignment) : 0;
  return bytes > 0 ? bytes + part_alignment : 0;
}

const Memory& CallMemory::at(const TakenArrays& arrays, std::byte* workspace, int rank) {
  for (const int role : caller_roles) arrays_[role]->lend(arrays.starts[role]);
  for (const auto& [part, offset] : parts_) part->lend(first_part(workspace) + offset);
  memory_.scratch = memory_.buffers.back() ? memory_.buffers.back()->base(rank) : nullptr;
  return memory_;
}

Workspace::Workspace(const Hardware& hardware, const MemoryPool& pool, DeviceKind device, Index lent_bytes)
    : hardware_(hardware), pool_(pool), device_(device), lent_bytes_(lent_bytes) {}

Loan Workspace::loan_of(std::byte* start, bool has_neighbours) const {
  if (start == nullptr || lent_bytes_ == 0) return {};
  if (reinterpret_cast<Index>(start) % callers_alignment != 0) {
    throw InputError(
        fmt::format("the workspace is misaligned: its address must be a multiple of {}", callers_alignment));
  }
  return {true,
          has_neighbours ? pool_.find(first_part(start), lent_bytes_ - part_alignment, device_) : Place{}};
}

std::vector<std::optional<Index>> Workspace::offsets_in_loan(const Buffers& buffers, const Loan& loan) const {
  const bool has_neighbours = hardware_.ranks.node.size() > 1;
  std::vector<std::optional<Index>> offsets(buffers.size());
  Index end = 0;
  for (std::size_t role = 0; role < buffers.size(); role++) {
    if (!can_be_lent(buffers, role)) continue;
    const Buffer& buffer = buffers[role];
    bool fits = loan.is_given && end + buffer.bytes <= lent_bytes_ - part_alignment;
    if (buffer.space == Space::shared)
      fits =
          !hardware_.ranks.world.any(buffer.bytes > 0 && (!fits || (has_neighbours && loan.place.id == 0)));
    if (!fits) continue;
    offsets[role] = end;
    end += round_up(buffer.bytes, part_alignment);
  }
  return offsets;
}

void Workspace::grow(const Buffers& needed, const std::function<void()>& before_growing) {
  std::vector<double> grows(needed.size());
  for (std::size_t role = 0; role < needed.size(); role++) {
    const Buffer& own = own_buffers_[role];
    const bool must_move = needed[role].space == Space::shared && own.space != Space::shared;
    grows[role] = needed[role].bytes > own.bytes || must_move ? 1 : 0;
  }
  hardware_.ranks.world.max(grows);
  if (std::ranges::max(grows) == 0) return;
  before_growing();
  Buffers larger(needed.size());
  for (std::size_t role = 0; role < needed.size(); role++) {
    if (grows[role] == 0) continue;
    const Buffer old = std::exchange(own_buffers_[role], {});
    larger[role] = {needed[role].name, std::max(old.bytes, needed[role].bytes),
                    std::max(old.space, needed[role].space)};
    own_.buffers[role].reset();
  }
  const MemoryNeed need = memory_need(footprint({.buffers = larger}, {}), device_);
  if (const auto lack = hardware_.job.memory_shortage(need, hardware_.ranks))
    hardware_.together([&] { throw MachineError("the workspace doesn't fit: " + describe(*lack)); });
  for (std::size_t role = 0; role < needed.size(); role++) {
    if (grows[role] == 0) continue;
    std::unique_ptr<Allocation> allocation;
    hardware_.together([&] { allocation = hardware_.device->allocate(larger[role]); });
    own_.buffers[role] = std::move(allocation);
    own_buffers_[role] = larger[role];
  }
}

CallMemory Workspace::provide(const Buffers& buffers, const ArrayForms& arrays, const Loan& loan,
                              const std::function<void()>& before_growing) {
  const std::vector<std::optional<Index>> offsets = offsets_in_loan(buffers, loan);
  Buffers own = buffers;
  for (std::size_t role = 0; role < own.size(); role++) {
    if (is_callers(role) || offsets[role]) own[role] = {};
  }
  grow(own, before_growing);

  CallMemory call;
  call.memory_ = {own_.buffers, nullptr, buffers.back().bytes};
  for (std::size_t role = 0; role < buffers.size(); role++) {
    if (!is_callers(role) && !offsets[role] && own_.buffers[role]) continue;
    const auto lent = std::make_shared<LentBuffer>(hardware_.job);
    call.memory_.buffers[role] = lent;
    if (is_callers(role)) call.arrays_[role] = lent;
    if (offsets[role] && loan.is_given) call.parts_.emplace_back(lent, *offsets[role]);
    if (buffers[role].space != Space::shared) continue;
    const Place part{loan.place.id, loan.place.offset + offsets[role].value_or(0)};
    lent->find_neighbours(is_callers(role) ? arrays.by_role[role].place : part, pool_, hardware_.ranks.node);
  }
  return call;
}

void Workspace::release() {
  for (std::size_t role = 0; role < own_buffers_.size(); role++) {
    if (role == factor_buffer) continue;
    own_.buffers[role].reset();
    own_buffers_[role] = {};
  }
}

}  // namespace fftbench
