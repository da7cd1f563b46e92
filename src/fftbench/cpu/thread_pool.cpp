#include "cpu/thread_pool.h"

#include <chrono>
#include <system_error>
#include <tuple>

#include "support/error.h"

namespace fftbench {
namespace {

// Waking a sleeping thread takes longer than a small step does, so look for a while first.
void wait_while(const std::atomic<int>& value, int old) {
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (value.load() == old && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
  value.wait(old);
}

class Visits final : public Work {
 public:
  Visits(Index count, const std::function<void(Index)>& visit) : count_(count), visit_(visit) {}
  Index item_count() const override { return count_; }
  void bind(const Memory& /*memory*/) override {}
  void run(Index item, std::byte* /*scratch*/) const override { visit_(item); }

 private:
  Index count_;
  const std::function<void(Index)>& visit_;
};

}  // namespace

ThreadPool::~ThreadPool() {
  if (is_forked()) {
    // Its parent's threads can be neither joined nor destroyed.
    for (auto& member : members_) std::ignore = member.release();
    return;
  }
  round_ = {};
  call_helpers(std::ssize(members_));
  for (std::size_t thread = 1; thread < members_.size(); thread++) members_[thread]->helper.join();
}

void ThreadPool::grow(int threads) {
  if (is_forked()) return;
  const std::scoped_lock lock(turn_);
  members_.reserve(threads);
  try {
    for (Index thread = std::ssize(members_); thread < threads; thread++) {
      auto member = std::make_unique<Member>();
      if (thread > 0) member->helper = std::thread(&ThreadPool::serve, this, std::ref(*member), thread);
      members_.push_back(std::move(member));
    }
  } catch (const std::system_error& error) {
    throw MachineError("threads: can't start " + std::to_string(threads) + " (" + error.what() +
                       "); use fewer");
  }
}

void ThreadPool::call_helpers(Index threads) {
  for (Index thread = 1; thread < threads; thread++) {
    members_[thread]->calls++;
    members_[thread]->calls.notify_one();
  }
}

void ThreadPool::serve(Member& member, Index thread) {
  for (int seen = 0;; seen++) {
    wait_while(member.calls, seen);
    if (round_.work == nullptr) return;
    take_items(thread, nullptr);
    if (--busy_ == 0) busy_.notify_one();
  }
}

// Each thread has the same share of every step, so it works on memory that it touched first, and that may
// still be in its cache. Then it helps the others, in runs that shrink so that all end together.
void ThreadPool::take_items(Index thread, const std::function<void()>& between) {
  std::byte* const scratch = round_.scratch + thread * round_.scratch_step;
  for (Index turn = 0; turn < round_.threads; turn++) {
    Member& share = *members_[(thread + turn) % round_.threads];
    while (share.next.load() < share.end) {
      const Index run = std::max<Index>((share.end - share.next.load()) / 4, 1);
      const Index first = share.next.fetch_add(run);
      for (Index item = first; item < std::min(first + run, share.end); item++) {
        round_.work->run(item, scratch);
        if (between) between();
      }
    }
  }
}

void ThreadPool::run(const Round& round, const std::function<void()>& between) {
  const std::scoped_lock lock(turn_);
  round_ = round;
  for (Index thread = 0; thread < round.threads; thread++) {
    members_[thread]->next = ceil_div(round.work->item_count() * thread, round.threads);
    members_[thread]->end = ceil_div(round.work->item_count() * (thread + 1), round.threads);
  }
  busy_ = static_cast<int>(round.threads - 1);
  call_helpers(round.threads);
  std::exception_ptr failure;  // The next team must find the helpers idle.
  try {
    take_items(0, between);
  } catch (...) {
    failure = std::current_exception();
  }
  for (int busy = busy_.load(); busy != 0; busy = busy_.load()) wait_while(busy_, busy);
  if (failure) std::rethrow_exception(failure);
}

ThreadTeam::ThreadTeam(std::shared_ptr<ThreadPool> pool, int threads)
    : pool_(std::move(pool)), size_(threads) {
  pool_->grow(threads);
}

void ThreadTeam::run(const Work& work, std::span<std::byte> scratch, const std::function<void()>& between,
                     Index most_threads) {
  const Index count = work.item_count();
  if (const Index threads = std::min({size_, count, most_threads}); threads > 1 && !pool_->is_forked()) {
    // A thread keeps its place from step to step, so that it never takes over lines from another core's
    // cache.
    const Index even_share = std::ssize(scratch) / size_ / page_bytes * page_bytes;
    return pool_->run({&work, threads, scratch.data(), std::max(share_bytes(work), even_share)}, between);
  }
  for (Index item = 0; item < count; item++) {
    work.run(item, scratch.data());
    if (between) between();
  }
}

void ThreadTeam::for_each(Index count, const std::function<void(Index)>& visit,
                          const std::function<void()>& between) {
  run(Visits(count, visit), {}, between, size_);
}

}  // namespace fftbench
