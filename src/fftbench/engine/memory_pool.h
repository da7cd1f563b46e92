// The memory of fftbench_alloc, which the node's ranks can reach.
#pragma once

#include <map>
#include <mutex>

#include "engine/job.h"

namespace fftbench {

// Where an array lies in the pool, in terms that the node's other ranks understand.
struct Place {
  Index id = 0;  // 0 if they can't reach it.
  Index offset = 0;

  bool operator==(const Place&) const = default;
};

struct PoolRequest {
  Index bytes = 0;
  Strategy strategy;
  bool must_share = false;    // Otherwise it is private where shared memory is short,
  Index spare_bytes = 0;      // or would be left with less than this.
  bool is_collected = false;  // It goes once no rank holds it, and not by `free`.
};

// What is collective throws on every rank.
class MemoryPool : Immovable {
 public:
  explicit MemoryPool(Job& job) : job_(job) {}

  // Collective. An allocation that is still held stays, as private memory.
  ~MemoryPool();

  // Both are collective on the job's communicators.
  std::shared_ptr<Allocation> allocate(const PoolRequest& request);
  void free(const std::byte* start);

  // Whether this rank has let go of memory that is to be collected.
  bool has_garbage() const { return !garbage(true).empty(); }

  // Collective on any duplicate of the job's world.
  void collect(const Communicator& world);

  Place find(const std::byte* start, Index bytes, DeviceKind device) const;
  std::byte* address(const Place& place, int rank) const;

 private:
  struct Entry {
    std::shared_ptr<Allocation> allocation;
    std::byte* start = nullptr;
    Index bytes = 0;
    DeviceKind device = DeviceKind::cpu;
    bool shared = false;
    bool is_collected = false;
  };

  std::vector<Index> garbage(bool first_only) const;
  void release(Index id, const Communicator& world);

  Job& job_;
  mutable std::mutex mutex_;  // Plans may work on several threads.
  std::map<Index, Entry> entries_;
  Index last_id_ = 0;
};

}  // namespace fftbench
