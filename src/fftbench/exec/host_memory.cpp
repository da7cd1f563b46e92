#include "exec/host_memory.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "support/error.h"

namespace fftbench {
namespace {

constexpr Index page_bytes = 4096;

class HostAllocation final : public Allocation {
 public:
  HostAllocation(Index bytes, const Spread& spread) : bytes_(bytes) {
    if (!(bytes >= huge_page_bytes ? map_huge_pages() : take_from_heap())) {
      throw OutOfMemory("can't allocate " + std::to_string(bytes) +
                        " bytes of host memory; use a smaller shape or more nodes");
    }
    spread(ceil_div(bytes, huge_page_bytes), [&](Index page) {
      const Index first = page * huge_page_bytes;
      std::memset(static_cast<std::byte*>(data_) + first, 0, std::min(huge_page_bytes, bytes - first));
    });
  }

  std::byte* base(int /*rank*/) const override { return static_cast<std::byte*>(data_); }
  Index held_bytes() const override { return round_up(bytes_, page_bytes); }

 private:
  bool take_from_heap() {
    if (posix_memalign(&data_, page_bytes, std::max<Index>(bytes_, 1)) != 0) return false;
    owner_ = {data_, std::free};
    return true;
  }

  // Strided passes miss the TLB on every row of small pages, and MPI copies from them at a third of the rate.
  // What the heap hands out a second time has small pages already, so the mapping is a fresh one.
  bool map_huge_pages() {
    std::size_t room = bytes_ + huge_page_bytes;
    data_ = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data_ == MAP_FAILED) return false;
    owner_ = {data_, [room](void* start) { munmap(start, room); }};
    std::align(huge_page_bytes, bytes_, data_, room);
    madvise(data_, bytes_, MADV_HUGEPAGE);  // Only a hint.
    return true;
  }

  std::shared_ptr<void> owner_;
  void* data_ = nullptr;
  Index bytes_;
};

}  // namespace

void on_this_thread(Index count, const std::function<void(Index)>& visit) {
  for (Index part = 0; part < count; part++) visit(part);
}

std::unique_ptr<Allocation> allocate_host(Index bytes, const Spread& spread) {
  return std::make_unique<HostAllocation>(bytes, spread);
}

}  // namespace fftbench
