#include "mpi/watchdog.h"

#include <fmt/core.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>

#include <mutex>
#include <utility>

#include "mpi/errors.h"
#include "mpi/watchdog_thread.h"

namespace fftbench {
namespace {

constexpr double longest_interval_s = 0.25;
constexpr double spin_s = 200e-6;       // Until a wait starts to yield and to listen.
constexpr double election_s = 0.1;      // For the notices of ranks that abort at the same time to cross.
constexpr double recording_s = 1;       // For rank 0 to record a failure.
constexpr double launcher_s = 3;        // For a launcher to end every rank after an abort.
constexpr unsigned last_resort_s = 20;  // Until SIGALRM ends a rank that hangs on its way out.

struct State {
  std::atomic<double> timeout_s = 600;
  std::atomic<const char*> step = nullptr;  // Of the innermost wait.
  std::atomic<double> active_s = 0;         // When the main thread last polled or made progress.
  std::atomic<bool> ending = false;         // Some rank has taken on the message.
  std::atomic<bool> terminated = false;
  std::atomic<bool> stopping = false;
  sem_t wake{};

  std::mutex activity_mutex;
  std::string activity;
  std::mutex hook_mutex;
  std::function<void(const std::string&)> hook;

  int rank = 0;
  pid_t root_process = 0;  // Set on rank 1, if it is on rank 0's host.

  // The main thread's alone.
  double progress_s = 0;
  double listened_s = 0;
  bool yielding = false;
};

State state;
thread_local Pulse* pulse = nullptr;  // Set on the main thread alone.

double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void sleep_s(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

double interval_s() { return std::min(state.timeout_s / 16, longest_interval_s); }

void record(const std::string& message) {
  const std::lock_guard lock(state.hook_mutex);
  const auto hook = std::exchange(state.hook, nullptr);
  try {
    if (hook && state.rank == 0) hook(message);
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  std::fflush(stdout);
}

[[noreturn]] void end_now(ExitCode code, bool alone) {
  if (!alone) MPI_Abort(MPI_COMM_WORLD, static_cast<int>(code));
  std::_Exit(static_cast<int>(code));
}

// Another rank prints the message and ends the job.
[[noreturn]] void stand_by(const AbortNotice& notice) {
  state.ending = true;
  alarm(last_resort_s);
  record(notice.message);
  if (state.rank == 0) pulse->confirm(notice.rank);
  for (const double start_s = now_s(); now_s() - start_s < recording_s + 2 * launcher_s; sleep_s(0.005)) {
    const auto other = pulse->receive_abort();
    if (other && state.rank == 0) pulse->confirm(other->rank);
  }
  end_now(ExitCode::machine, false);
}

void listen(double time_s) {
  state.listened_s = time_s;
  pulse->beat(time_s, state.progress_s, interval_s());
  if (const auto notice = pulse->receive_abort()) stand_by(*notice);
}

[[noreturn]] void time_out(const std::string& culprit, const char* step) {
  abort_job(
      ExitCode::machine,
      fmt::format("timed out waiting for {}{}: {} for {:g} s. Check the nodes and the network, or raise "
                  "timeout_s",
                  step, activity_note(), culprit, state.timeout_s.load()));
}

// A rank that is blocked in a library can't take part in an election, so the ranks speak in turn.
void check_blocked_wait() {
  const char* step = state.step;
  const double turn_s = launcher_s * std::min(state.rank, 2);
  if (step == nullptr || now_s() - state.active_s < state.timeout_s + turn_s) return;
  if (state.ending.exchange(true)) return;
  alarm(last_resort_s);
  const std::string message = fmt::format(
      "timed out waiting for {}{}: rank {} saw no progress for {:g} s. Check the nodes and the "
      "network, or raise timeout_s",
      step, activity_note(), state.rank, state.timeout_s.load());
  print_error(message);
  record(message);
  int size = 0;
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_size(MPI_COMM_WORLD, &size);
  end_now(ExitCode::machine, size <= 1);
}

[[noreturn]] void end_on_sigterm() {
  alarm(last_resort_s);
  // The signal may be the launcher's answer to an abort whose notice the main thread has yet to read.
  sleep_s(election_s);
  if (!state.ending.exchange(true)) {
    const std::string message = fmt::format(
        "ended by SIGTERM{}: the job was cancelled or reached its time limit, or another rank died",
        activity_note());
    const bool root_died = state.root_process != 0 && kill(state.root_process, 0) != 0;
    if (state.rank == 0 || root_died) print_error(message);
    record(message);
  }
  // A launcher may kill every rank as soon as one has ended, so rank 0 gets a head start. It lingers
  // too, so that rank 1 doesn't take it for dead.
  sleep_s(state.rank == 0 ? 0.1 : 0.3);
  const std::lock_guard recorded(state.hook_mutex);
  std::signal(SIGTERM, SIG_DFL);
  std::raise(SIGTERM);
  std::_Exit(128 + SIGTERM);
}

void watch() {
  while (!state.stopping) {
    const double asleep_s = now_s();
    timespec until{};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += std::lround(1e9 * longest_interval_s);
    until.tv_sec += until.tv_nsec / 1'000'000'000;
    until.tv_nsec %= 1'000'000'000;
    sem_timedwait(&state.wake, &until);
    if (state.terminated) end_on_sigterm();
    // A job that was suspended as a whole has not stalled.
    if (now_s() - asleep_s > 4 * longest_interval_s) state.active_s = now_s();
    check_blocked_wait();
  }
}

void on_sigterm(int /*signal*/) {
  state.terminated = true;
  sem_post(&state.wake);
}

}  // namespace

void set_timeout(double seconds) { state.timeout_s = seconds; }

void set_yielding(bool yielding) { state.yielding = yielding; }

void set_activity(const std::string& activity) {
  const std::lock_guard lock(state.activity_mutex);
  state.activity = activity;
}

std::string activity_note() {
  const std::lock_guard lock(state.activity_mutex);
  return state.activity.empty() ? "" : fmt::format(" ({})", state.activity);
}

void set_failure_hook(std::function<void(const std::string&)> hook) {
  const std::lock_guard lock(state.hook_mutex);
  state.hook = std::move(hook);
}

void report_progress() {
  if (pulse == nullptr) return;
  const double time_s = now_s();
  state.progress_s = time_s;
  state.active_s.store(time_s, std::memory_order_relaxed);
  if (time_s - state.listened_s >= interval_s() || state.terminated) listen(time_s);
}

Waiting::Waiting(const char* step) : outer_step_(state.step), start_s_(now_s()) {
  state.active_s = start_s_;
  state.step = step;
}

Waiting::~Waiting() {
  report_progress();
  state.step = outer_step_;
}

void Waiting::poll() {
  const double time_s = now_s();
  if (state.yielding || time_s - start_s_ > spin_s) sched_yield();
  if (pulse == nullptr || time_s - std::max(state.listened_s, start_s_) < spin_s) return;

  // Time in which this rank was itself suspended doesn't count.
  if (time_s - std::max(state.listened_s, start_s_) > 4 * longest_interval_s) start_s_ = time_s;
  state.active_s = time_s;
  listen(time_s);
  const double timeout_s = state.timeout_s;
  if (time_s - std::max(start_s_, pulse->heard_s()) > timeout_s) {
    time_out(fmt::format("rank {} on {} made no progress", pulse->predecessor(), pulse->predecessor_host()),
             state.step);
  }
  // The margin lets a rank that can name the culprit speak first, and low ranks before high ones.
  const double margin_s = 1 + election_s * std::log2(state.rank + 1);
  if (time_s - std::max(start_s_, pulse->progress_s()) > timeout_s + margin_s) {
    time_out("no rank made progress", state.step);
  }
}

void wait_all(const char* step, std::span<MPI_Request> requests) {
  std::size_t next = 0;
  wait_until(step, [&] {
    for (; next < requests.size(); next++) {
      int done = 0;
      check_mpi(MPI_Test(&requests[next], &done, MPI_STATUS_IGNORE), step);
      if (done == 0) return false;
      if (next + 1 < requests.size()) report_progress();
    }
    return true;
  });
}

void abort_job(ExitCode code, const std::string& message) {
  if (state.ending.exchange(true)) sleep_s(last_resort_s);  // The other thread is ending the job.
  alarm(last_resort_s);
  if (pulse == nullptr || pulse->size() == 1) {
    print_error(message);
    record(message);
    end_now(code, true);
  }
  if (const auto notice = pulse->receive_abort()) stand_by(*notice);
  pulse->announce_abort(message);
  for (const double start_s = now_s(); now_s() - start_s < election_s; sleep_s(0.001)) {
    const auto rival = pulse->receive_abort();
    if (rival && rival->rank < state.rank) stand_by(*rival);
  }
  print_error(message);
  record(message);
  const double start_s = now_s();
  while (state.rank != 0 && !pulse->confirmed() && now_s() - start_s < recording_s) sleep_s(0.001);
  end_now(code, false);
}

WatchdogThread::WatchdogThread() {
  state.rank = pulse_.rank();
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (state.rank == 1 && pulse_.predecessor_host() == host_name() && kill(process, 0) == 0) {
    state.root_process = process;
  }
  pulse = &pulse_;
  sem_init(&state.wake, 0, 0);
  struct sigaction action {};
  action.sa_handler = on_sigterm;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  thread_ = std::thread(watch);
}

void WatchdogThread::stop_listening() {
  pulse = nullptr;
  const Waiting waiting("the other ranks to end");
  pulse_.close();
}

WatchdogThread::~WatchdogThread() {
  pulse = nullptr;
  std::signal(SIGTERM, SIG_DFL);
  state.stopping = true;
  sem_post(&state.wake);
  thread_.join();
}

}  // namespace fftbench
