// What the watchdog's parts share: the waits, the thread, and the ending of a job.
#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "bench/job/pulse.h"
#include "mpi/waiting.h"
#include "support/clock.h"

namespace fftbench::watchdog {

constexpr double pause_s = 1;           // A longer gap between two looks means that the rank was suspended.
constexpr double election_s = 0.1;      // For the notices of ranks that abort at the same time to cross.
constexpr double launcher_s = 3;        // For a launcher to end every rank after an abort.
constexpr unsigned last_resort_s = 20;  // Until SIGALRM ends a rank that hangs on its way out.

struct State {
  std::atomic<double> timeout_s = 600;
  std::atomic<const char*> step = nullptr;  // Of the innermost wait.
  std::atomic<double> active_s = 0;         // When the main thread last polled or made progress.
  std::atomic<int> ending_signal = 0;       // Once one has come.
  std::atomic<bool> finalizing = false;
  std::atomic<ExitCode> abort_code = ExitCode::passed;  // Until this rank knows of an abort.
  int rank = 0;
  std::string place;  // Such as "rank 3 on n01".
};

inline State state;

// Set on the main thread alone, while it listens to the other ranks.
inline thread_local Pulse* pulse = nullptr;
inline thread_local ProgressWatch* watch = nullptr;

inline void sleep_s(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

// What hears of every wait and all progress.
Watcher& watcher();

// The activity in parentheses after a space, or nothing.
std::string activity_note();

// Makes this thread the one that ends the rank. False if another was first.
bool claim_ending();

// Calls the failure hook, if that is still to do, or waits for the thread that is in it.
void record(const std::string& message);

// Another rank prints the message and ends the job.
[[noreturn]] void stand_by(const AbortNotice& notice);

// Ends the job without a word. Any thread may call it.
[[noreturn]] void end_now(ExitCode code);

}  // namespace fftbench::watchdog
