#include "engine/memory_pool.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/memory_check.h"
#include "support/error.h"

namespace fftbench {

MemoryPool::~MemoryPool() {
  const auto is_on_gpu = [](const auto& entry) { return entry.second.device == DeviceKind::gpu; };
  const bool has_gpu_memory = std::ranges::any_of(entries_, is_on_gpu);
  const OnGpu on_gpu = job_.on_device(has_gpu_memory ? DeviceKind::gpu : DeviceKind::cpu);
  for (const auto& entry : entries_) entry.second.allocation->close_neighbours();
  if (has_gpu_memory && std::uncaught_exceptions() == 0)
    job_.node().last_barrier("the node's ranks to unmap their arrays");
  entries_.clear();
}

std::shared_ptr<Allocation> MemoryPool::allocate(const PoolRequest& request) {
  const Communicator& world = job_.world();
  const Strategy& strategy = request.strategy;
  collect(world);
  Entry entry{.bytes = std::max<Index>(request.bytes, 1),
              .device = strategy.device,
              .is_collected = request.is_collected};
  const auto shortage = [&](Index shared_bytes) {
    return job_.memory_shortage(memory_need({entry.bytes, shared_bytes}, strategy.device));
  };
  // Whatever this plan's backend, a later one's may be peer.
  entry.shared = request.must_share || (world.size() > job_.node_count() &&
                                        job_.unusable_reason(Backend::peer, strategy.device).empty() &&
                                        !shortage(entry.bytes + request.spare_bytes));
  if (const auto lack = shortage(entry.shared ? entry.bytes : 0))
    throw MachineError("the array doesn't fit: " + describe(*lack));
  const std::unique_ptr<Device> device = job_.make_device(strategy, job_.communicators());
  world.together([&] {
    entry.allocation = device->allocate({"array", entry.bytes, entry.shared ? Space::shared : Space::local});
  });
  entry.start = entry.allocation->base(world.rank());
  const std::scoped_lock lock(mutex_);
  return entries_.emplace(++last_id_, std::move(entry)).first->second.allocation;
}

void MemoryPool::free(const std::byte* start) {
  const Communicator& world = job_.world();
  Index id = 0;
  world.together([&] {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find(entries_, start, [](const auto& entry) { return entry.second.start; });
    if (found != entries_.end()) id = found->first;
    if (id != 0 || start == nullptr) return;
    throw InputError(fmt::format(
        "rank {} frees memory that fftbench_alloc didn't give on this communicator, or twice", world.rank()));
  });
  if (world.any(world.max(static_cast<double>(id)) != static_cast<double>(id)))
    throw InputError("the ranks free different allocations. Free them in the same order on all");
  if (id != 0) release(id, world);
}

std::vector<Index> MemoryPool::garbage(bool first_only) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Index> ids;
  for (const auto& [id, entry] : entries_) {
    if (entry.is_collected && entry.allocation.use_count() == 1) ids.push_back(id);
    if (first_only && !ids.empty()) break;
  }
  return ids;
}

void MemoryPool::collect(const Communicator& world) {
  const std::vector<Index> own = garbage(false);
  for (Index from = 0;;) {
    const auto next = std::ranges::lower_bound(own, from);
    const double candidate = world.max(next == own.end() ? HUGE_VAL : static_cast<double>(*next));
    if (candidate == HUGE_VAL) return;
    const auto id = static_cast<Index>(candidate);
    if (!world.any(!std::ranges::binary_search(own, id))) release(id, world);
    from = id + 1;
  }
}

void MemoryPool::release(Index id, const Communicator& world) {
  std::unique_lock lock(mutex_);
  const auto entry = entries_.extract(id);  // Empty if another thread has collected it.
  lock.unlock();
  const OnGpu on_gpu = job_.on_device(entry ? entry.mapped().device : DeviceKind::cpu);
  std::shared_ptr<Allocation> allocation = entry ? std::move(entry.mapped().allocation) : nullptr;
  if (allocation) allocation->close_neighbours();
  world.barrier();
}

Place MemoryPool::find(const std::byte* start, Index bytes, DeviceKind device) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, entry] : entries_) {
    const Index offset = reinterpret_cast<Index>(start) - reinterpret_cast<Index>(entry.start);
    if (entry.shared && entry.device == device && offset >= 0 && offset + bytes <= entry.bytes)
      return {id, offset};
  }
  return {};
}

std::byte* MemoryPool::address(const Place& place, int rank) const {
  const std::scoped_lock lock(mutex_);
  return entries_.at(place.id).allocation->base(rank) + place.offset;
}

}  // namespace fftbench
