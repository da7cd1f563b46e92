// The memory that a caller's plan works in: what the caller lends, and the plan's own for the rest.
#pragma once

#include "engine/caller_arrays.h"
#include "engine/hardware.h"
#include "engine/lent_buffer.h"

namespace fftbench {

// A plan's buffers by role, and then the engines' scratch.
using Buffers = std::vector<Buffer>;

// What a caller must lend to hold all of them that can be lent.
Index workspace_bytes(const Buffers& buffers);

// What one rank lends.
struct Loan {
  bool is_given = false;
  Place place;

  bool operator==(const Loan&) const = default;
};

// The memory for one kind of call, all but the addresses of what is lent.
class CallMemory {
 public:
  const Memory& at(const TakenArrays& arrays, std::byte* workspace, int rank);

 private:
  friend class Workspace;

  Memory memory_;
  std::array<std::shared_ptr<LentBuffer>, caller_roles.size()> arrays_;
  std::vector<std::pair<std::shared_ptr<LentBuffer>, Index>> parts_;  // With their offsets in the workspace.
};

class Workspace : Immovable {
 public:
  // A caller's workspace has `lent_bytes`. The first two must outlive it.
  Workspace(const Hardware& hardware, const MemoryPool& pool, DeviceKind device, Index lent_bytes);

  // Local. Throws InputError unless it is aligned.
  Loan loan_of(std::byte* start, bool has_neighbours) const;

  // Collective. Buffers that neighbours use are lent only if every rank's loan is in the pool, and any only
  // as far as the loan goes. `before_growing` is called if the plan's own memory must move.
  CallMemory provide(const Buffers& buffers, const ArrayForms& arrays, const Loan& loan,
                     const std::function<void()>& before_growing);

  // All but the kernel's spectrum. It is collective on a GPU.
  void release();

  // The plan's own, with each one's buffer.
  const Buffers& own_buffers() const { return own_buffers_; }
  const Memory& own_memory() const { return own_; }

 private:
  std::vector<std::optional<Index>> offsets_in_loan(const Buffers& buffers, const Loan& loan) const;
  void grow(const Buffers& needed, const std::function<void()>& before_growing);

  const Hardware& hardware_;
  const MemoryPool& pool_;
  DeviceKind device_;
  Index lent_bytes_;
  Buffers own_buffers_ = Buffers(role_count + 1);
  Memory own_{.buffers = decltype(Memory::buffers)(role_count + 1)};
};

}  // namespace fftbench
