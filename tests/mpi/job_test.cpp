#include "engine/job.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <filesystem>
#include <thread>

#include "cpu/thread_pool.h"
#include "support/error.h"

namespace fftbench {
namespace {

Index thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"),
                       std::filesystem::directory_iterator());
}

bool visits_each_once(ThreadTeam& team) {
  std::vector<int> visits(100);
  team.for_each(std::ssize(visits), [&](Index item) { visits[item]++; }, {});
  return std::ranges::count(visits, 1) == std::ssize(visits);
}

bool holds_in_a_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(check() ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Job, StartsOnlyTheThreadsOfItsLargestDevice) {
  Job job(MPI_COMM_WORLD);
  const Index before = thread_count();
  const auto first = job.make_device({.threads = 3}, job.communicators());
  EXPECT_EQ(thread_count(), before + 2);
  const auto second = job.make_device({.threads = 3}, job.communicators());
  const auto third = job.make_device({.threads = 2}, job.communicators());
  EXPECT_EQ(thread_count(), before + 2);
}

TEST(Job, RefusesAForkedChildThatWouldWaitForOtherRanks) {
  const Job job(MPI_COMM_WORLD);
  EXPECT_TRUE(holds_in_a_child([&] {
    try {
      job.world().barrier();
      return job.world().size() == 1;
    } catch (const InputError&) {
      return job.world().size() > 1;
    }
  }));
}

TEST(ThreadTeams, OfOnePoolMayRunAtOnce) {
  const auto pool = std::make_shared<ThreadPool>();
  const auto work = [&](int threads) {
    ThreadTeam team(pool, threads);
    for (int round = 0; round < 10; round++) EXPECT_TRUE(visits_each_once(team));
  };
  const std::jthread other(work, 3);
  work(2);
}

TEST(ThreadTeams, WorkAloneInAForkedChild) {
  ThreadTeam team(std::make_shared<ThreadPool>(), 2);
  EXPECT_TRUE(holds_in_a_child([&] { return visits_each_once(team); }));
}

TEST(ThreadTeams, AreIdleAfterTheirCallerHasThrown) {
  ThreadTeam team(std::make_shared<ThreadPool>(), 2);
  std::atomic<bool> has_thrown = false;
  std::atomic<int> visits = 0;
  const auto visit = [&, caller = std::this_thread::get_id()](Index /*item*/) {
    if (std::this_thread::get_id() != caller) has_thrown.wait(false);
    visits++;
  };
  const auto fail = [&] {
    has_thrown = true;
    has_thrown.notify_all();
    throw MachineError("a lost link");
  };
  EXPECT_THROW(team.for_each(2, visit, fail), MachineError);
  EXPECT_EQ(visits, 2);
}

}  // namespace
}  // namespace fftbench
