#include "bench/job/watchdog_thread.h"

#include <fmt/core.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>

#include "bench/files/temporary_name.h"
#include "bench/job/console.h"
#include "bench/job/watchdog.h"
#include "bench/job/watchdog_state.h"

namespace fftbench {
namespace {

using namespace watchdog;

constexpr long look_every_ns = 250'000'000;

struct EndingSignal {
  int number;
  const char* name;
  const char* cause;
};

constexpr EndingSignal ending_signals[] = {
    {SIGTERM, "SIGTERM", "the job was cancelled or reached its time limit, or another rank died"},
    {SIGINT, "SIGINT", "the job was interrupted"},
    {SIGHUP, "SIGHUP", "the job lost its terminal"}};

sem_t wake{};
std::atomic<bool> stopping = false;
pid_t root_process = 0;  // Set on rank 1, if it is on rank 0's host.

// A rank that is blocked in a library can't take part in an election, so low ranks speak first.
void check_blocked_wait() {
  const char* step = state.step;
  const double turn_s = launcher_s * std::bit_width(static_cast<unsigned>(state.rank));
  if (step == nullptr || now_s() - state.active_s < state.timeout_s + turn_s) return;
  if (state.abort_code != ExitCode::passed) return;
  abort_job(ExitCode::machine,
            fmt::format("timed out waiting for {}{}: rank {} saw no progress for {:g} s. Check the nodes and "
                        "the network, or raise timeout_s",
                        step, activity_note(), state.rank, state.timeout_s.load()));
}

[[noreturn]] void end_on_signal(int number) {
  const EndingSignal& ending = *std::ranges::find(ending_signals, number, &EndingSignal::number);
  // The signal may be the launcher's answer to an abort whose notice the main thread has yet to read.
  sleep_s(election_s);
  const bool first = claim_ending();
  const std::string message = fmt::format("ended by {}{}: {}", ending.name, activity_note(), ending.cause);
  if (first) {
    const bool root_died = root_process != 0 && kill(root_process, 0) != 0;
    if (state.rank == 0 || root_died) print_error(message);
    record(message);
  }
  // A launcher may kill every rank as soon as one has ended, so rank 0 gets a head start. It lingers
  // too, so that rank 1 doesn't take it for dead.
  sleep_s(state.rank == 0 ? 0.1 : 0.3);
  record(message);  // The main thread may still be at it.
  set_status_line("");
  remove_temporary_files();
  if (state.abort_code != ExitCode::passed) std::_Exit(static_cast<int>(state.abort_code.load()));
  std::signal(number, SIG_DFL);
  std::raise(number);
  std::_Exit(128 + number);
}

void keep_watch() {
  while (!stopping) {
    const double asleep_s = now_s();
    timespec until{};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += look_every_ns;
    until.tv_sec += until.tv_nsec / 1'000'000'000;
    until.tv_nsec %= 1'000'000'000;
    sem_timedwait(&wake, &until);
    if (state.ending_signal != 0) end_on_signal(state.ending_signal);
    // A job that was suspended as a whole has not stalled.
    if (now_s() - asleep_s > pause_s) state.active_s = now_s();
    check_blocked_wait();
  }
}

void on_signal(int number) {
  state.ending_signal = number;
  sem_post(&wake);
}

// What nohup or a shell has set to be ignored stays so. A launcher's SIGTERM must always work.
void handle_ending_signals(void (*handler)(int)) {
  for (const EndingSignal& ending : ending_signals) {
    struct sigaction action {};
    sigaction(ending.number, nullptr, &action);
    if (action.sa_handler == SIG_IGN && ending.number != SIGTERM) continue;
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(ending.number, &action, nullptr);
  }
}

}  // namespace

WatchdogThread::WatchdogThread() : watch_(pulse_, pulse_.rank(), pulse_.size()) {
  state.rank = pulse_.rank();
  state.place = fmt::format("rank {} on {}", state.rank, host_name());
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (state.rank == 1 && pulse_.predecessor_host() == host_name() && kill(process, 0) == 0) {
    root_process = process;
  }
  the_watcher = &watcher();
  sem_init(&wake, 0, 0);
  thread_ = std::thread(keep_watch);
  pulse = &pulse_;
  watch = &watch_;
  handle_ending_signals(on_signal);
}

void WatchdogThread::prepare_to_finalize() {
  constexpr double least_s = 60;
  set_timeout(std::max(state.timeout_s.load(), least_s));
  pulse = nullptr;
  const Waiting waiting("the other ranks to end");
  pulse_.close();
  state.finalizing = true;
}

WatchdogThread::~WatchdogThread() {
  pulse = nullptr;
  handle_ending_signals(SIG_DFL);
  stopping = true;
  sem_post(&wake);
  thread_.join();
}

}  // namespace fftbench
