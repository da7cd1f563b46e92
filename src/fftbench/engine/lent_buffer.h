// A caller's memory as one of a plan's buffers.
#pragma once

#include "engine/memory_pool.h"

namespace fftbench {

class LentBuffer final : public Allocation {
 public:
  explicit LentBuffer(const Job& job) : job_(job), bases_(job.node().size()) {}

  void lend(std::byte* start) { bases_[job_.node().rank()] = start; }

  // Collective within the node. A rank with no place in the pool has nothing that the others use.
  void find_neighbours(const Place& own, const MemoryPool& pool, const Communicator& node) {
    const std::vector<double> all =
        node.all_gather(std::array{static_cast<double>(own.id), static_cast<double>(own.offset)});
    for (std::size_t i = 0; i < bases_.size(); i++) {
      const Place place{static_cast<Index>(all[2 * i]), static_cast<Index>(all[2 * i + 1])};
      if (place.id != 0) bases_[i] = pool.address(place, job_.node_ranks()[i]);
    }
  }

  std::byte* base(int rank) const override {
    return bases_[std::ranges::lower_bound(job_.node_ranks(), rank) - job_.node_ranks().begin()];
  }

  Index held_bytes() const override { return 0; }

 private:
  const Job& job_;
  std::vector<std::byte*> bases_;  // By rank within the node.
};

}  // namespace fftbench
