#include "mpi/runtime.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>

#include "mpi/communicator.h"
#include "mpi/errors.h"
#include "mpi/launcher.h"
#include "mpi/limits.h"
#include "mpi/watchdog.h"
#include "mpi/watchdog_thread.h"

namespace fftbench {
namespace {

constexpr unsigned start_limit_s = 600;  // No config has been read yet.
constexpr double finalize_limit_s = 60;

// The others wait in MPI_Init for ever if a rank dies before it, unless the launcher ends them.
void give_up_starting(int /*signal*/) {
  constexpr std::string_view message =
      "error: timed out in MPI_Init: a rank never started. Look for its message, and give srun "
      "--kill-on-bad-exit\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(ExitCode::machine));
}

struct Outcome {
  ExitCode code = ExitCode::passed;
  std::optional<std::string> error;
  bool agreed = false;
};

Outcome outcome_of(const std::function<ExitCode()>& body) {
  try {
    message_limit_bytes();  // A wrong setting is refused before any message depends on it.
    const ExitCode code = body();
    if (code == ExitCode::passed) flush_standard_output();
    return {code};
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    return {error.code(), error.what(), dynamic_cast<const Agreed*>(&exception) != nullptr};
  }
}

// Returns when every rank has left the body.
void meet(const Communicator& world, const Outcome& outcome) {
  // Low ranks give up first, so that many failing ranks don't all announce it.
  const std::chrono::duration<double> patience((outcome.agreed ? 10 : 1) + 0.1 * std::log2(world.rank() + 1));
  const auto start = std::chrono::steady_clock::now();
  std::array<MPI_Request, 1> request{};
  MPI_Ibarrier(world.handle(), request.data());
  wait_until("the other ranks to end", [&] {
    int done = 0;
    MPI_Test(request.data(), &done, MPI_STATUS_IGNORE);
    if (done != 0 || !outcome.error) return done != 0;
    report_progress();
    if (std::chrono::steady_clock::now() - start < patience) return false;
    abort_job(outcome.code,
              fmt::format("rank {} on {}{}: {}", world.rank(), host_name(), activity_note(), *outcome.error));
  });
}

ExitCode conclude(const Communicator& world, const Outcome& outcome) {
  std::fflush(stdout);
  meet(world, outcome);
  if (world.any(outcome.error.has_value())) {
    const int first = -static_cast<int>(world.max(outcome.error ? -world.rank() : -world.size()));
    std::string message = outcome.error.value_or("");
    world.broadcast(message, first);
    if (world.is_root()) print_error(message);
    return static_cast<ExitCode>(world.sum(world.rank() == first ? static_cast<int>(outcome.code) : 0));
  }
  for (const ExitCode code : {ExitCode::bad_input, ExitCode::failed, ExitCode::machine}) {
    if (world.any(outcome.code == code)) return code;
  }
  return ExitCode::passed;
}

}  // namespace

ExitCode run_with_mpi(const std::function<ExitCode()>& body) {
  prepare_for_mpi();
  // A file-size limit then fails the write, which is reported, where it would kill the rank.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGALRM, give_up_starting);
  alarm(start_limit_s);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  WatchdogThread watchdog;
  alarm(0);
  std::signal(SIGALRM, SIG_DFL);
  ExitCode code = ExitCode::machine;
  try {
    const Communicator world(MPI_COMM_WORLD);
    code = conclude(world, outcome_of(body));
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    abort_job(error.code(), error.what());
  }
  set_timeout(finalize_limit_s);
  watchdog.stop_listening();
  const Waiting waiting("MPI_Finalize");
  MPI_Finalize();
  return code;
}

}  // namespace fftbench
