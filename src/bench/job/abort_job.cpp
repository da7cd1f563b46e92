// How one rank ends the job: with one message, after rank 0 has recorded it.
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <mutex>
#include <utility>

#include "bench/files/temporary_name.h"
#include "bench/job/console.h"
#include "bench/job/watchdog.h"
#include "bench/job/watchdog_state.h"
#include "mpi/errors.h"

namespace fftbench {
namespace {

using namespace watchdog;

constexpr double recording_s = 1;  // For rank 0 to record a failure.

std::atomic<bool> ending = false;
thread_local bool ending_here = false;
std::atomic<bool> explained = false;  // This rank has printed why the job ends, or another will.

std::mutex hook_mutex;
std::function<void(const std::string&)> failure_hook;

// Through MPI_Abort where there are other ranks, since srun gives no exit code of a rank that simply ends.
[[noreturn]] void end_on_main_thread(int /*signal*/ = 0) {
  const auto code = static_cast<int>(state.abort_code.load());
  int started = 0;
  int size = 1;
  if (!state.finalizing) MPI_Initialized(&started);
  if (started != 0) MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size > 1) MPI_Abort(MPI_COMM_WORLD, code);
  std::_Exit(code);
}

void explain(const std::string& message) {
  print_error(message);
  explained = true;
  record(message);
}

}  // namespace

bool watchdog::claim_ending() {
  alarm(last_resort_s);
  ending_here = !ending.exchange(true);
  return ending_here;
}

void watchdog::record(const std::string& message) {
  const std::lock_guard lock(hook_mutex);
  const auto hook = std::exchange(failure_hook, nullptr);
  try {
    if (hook && state.rank == 0) hook(message);
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  std::fflush(stdout);
}

void watchdog::end_now(ExitCode code) {
  state.abort_code = code;
  remove_temporary_files();
  if (syscall(SYS_gettid) == getpid()) end_on_main_thread();
  // Only the main thread may call MPI, and it may be blocked in a library, so it is interrupted.
  std::signal(SIGUSR2, end_on_main_thread);
  syscall(SYS_tgkill, getpid(), getpid(), SIGUSR2);
  sleep_s(launcher_s / 2);
  std::_Exit(static_cast<int>(code));
}

void watchdog::stand_by(const AbortNotice& notice) {
  claim_ending();
  ending_here = explained = true;
  state.abort_code = notice.code;
  record(notice.message);
  if (state.rank == 0) pulse->confirm(notice.rank);
  for (const double start_s = now_s(); now_s() - start_s < recording_s + 2 * launcher_s; sleep_s(0.005)) {
    const auto other = pulse->receive_abort();
    if (other && state.rank == 0) pulse->confirm(other->rank);
  }
  end_now(notice.code);
}

void set_failure_hook(std::function<void(const std::string&)> hook) {
  const std::lock_guard lock(hook_mutex);
  failure_hook = std::move(hook);
}

void abort_job(ExitCode code, const std::string& message) {
  if (!claim_ending()) {
    sleep_s(last_resort_s);
    end_now(code);
  }
  state.abort_code = code;
  if (pulse == nullptr || pulse->size() == 1) {
    explain(message);
    end_now(code);
  }
  if (const auto notice = pulse->receive_abort()) stand_by(*notice);
  pulse->announce_abort(code, message);
  for (const double start_s = now_s(); now_s() - start_s < election_s; sleep_s(0.001)) {
    const auto rival = pulse->receive_abort();
    if (rival && rival->rank < state.rank) stand_by(*rival);
  }
  explain(message);
  const double start_s = now_s();
  while (state.rank != 0 && !pulse->confirmed() && now_s() - start_s < recording_s) sleep_s(0.001);
  end_now(code);
}

void abort_job_alone(const Error& error) {
  abort_job(error.code(), state.place.empty()
                              ? error.what()
                              : fmt::format("{}{}: {}", state.place, activity_note(), error.what()));
}

void abort_for_memory() {
  thread_local bool tried = false;
  if (!std::exchange(tried, true) && !ending_here) abort_job_alone(as_error(std::bad_alloc()));
  // Not even the message found room.
  if (!explained) std::fputs("error: out of host memory\n", stderr);
  end_now(ExitCode::machine);
}

}  // namespace fftbench
