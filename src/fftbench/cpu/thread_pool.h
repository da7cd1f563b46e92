// Threads that several devices share, and each device's team among them. The caller is a team's first thread.
#pragma once

#include <unistd.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "geometry/box.h"
#include "support/immovable.h"

namespace fftbench {

struct Memory;

// A step as independent items. Each thread has its own scratch memory.
class Work : Immovable {
 public:
  virtual ~Work() = default;
  virtual Index item_count() const = 0;
  virtual Index scratch_bytes() const { return 0; }

  // Whether the items go through a batch member by member, as many for each.
  virtual bool keeps_members_apart() const { return false; }

  virtual void bind(const Memory& memory) = 0;  // Before each round of items.
  virtual void run(Index item, std::byte* scratch) const = 0;
};

// It has as many threads as its largest team. Teams that run at once take turns, round by round. A forked
// child has none of the threads, so there the caller does all the work.
class ThreadPool : Immovable {
 public:
  ~ThreadPool();

 private:
  friend class ThreadTeam;

  struct Round {
    const Work* work = nullptr;  // Null tells the helpers to end.
    Index threads = 0;
    std::byte* scratch = nullptr;
    Index scratch_step = 0;  // From one thread's to the next.
  };

  struct Member {
    alignas(64) std::atomic<Index> next = 0;  // Its share of the items.
    Index end = 0;
    alignas(64) std::atomic<int> calls = 0;  // Its own, so that a small team leaves the others asleep.
    std::thread helper;                      // The first member has none.
  };

  bool is_forked() const { return getpid() != process_; }
  void grow(int threads);
  void run(const Round& round, const std::function<void()>& between);
  void call_helpers(Index threads);
  void serve(Member& member, Index thread);
  void take_items(Index thread, const std::function<void()>& between);

  pid_t process_ = getpid();
  std::mutex turn_;
  std::vector<std::unique_ptr<Member>> members_;
  Round round_;
  std::atomic<int> busy_ = 0;
};

class ThreadTeam {
 public:
  // Throws MachineError if the pool can't grow to that size.
  ThreadTeam(std::shared_ptr<ThreadPool> pool, int threads);

  // Bytes for all threads.
  Index scratch_bytes(const Work& work) const {
    return share_bytes(work) * std::min(size(), work.item_count());
  }
  Index size() const { return size_; }

  // Returns when all items are done, and allocates nothing. The caller runs `between` after each of its
  // items.
  void run(const Work& work, std::span<std::byte> scratch, const std::function<void()>& between,
           Index most_threads);

  // The same for visit(0) to visit(count - 1), which must not throw.
  void for_each(Index count, const std::function<void(Index)>& visit, const std::function<void()>& between);

 private:
  static constexpr Index page_bytes = 4096;

  static Index share_bytes(const Work& work) { return round_up(work.scratch_bytes(), page_bytes); }

  std::shared_ptr<ThreadPool> pool_;
  Index size_;
};

}  // namespace fftbench
