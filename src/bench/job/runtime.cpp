#include "bench/job/runtime.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "bench/job/console.h"
#include "bench/job/launcher.h"
#include "bench/job/meeting.h"
#include "bench/job/memory_failure.h"
#include "bench/job/watchdog.h"
#include "bench/job/watchdog_thread.h"
#include "mpi/communicator.h"
#include "mpi/errors.h"
#include "mpi/limits.h"

namespace fftbench {
namespace {

constexpr unsigned start_limit_s = 600;  // No config has been read yet.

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
  std::optional<Error> error;
  bool agreed = false;
};

Outcome outcome_of(const std::function<ExitCode()>& body) {
  try {
    message_limit_bytes();  // A wrong setting is refused before any message depends on it.
    require_one_world();
    const ExitCode code = body();
    if (code == ExitCode::passed) flush_standard_output();
    return {code};
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    return {error.code(), error, dynamic_cast<const Agreed*>(&exception) != nullptr};
  }
}

ExitCode conclude(const Communicator& world, const Outcome& outcome) {
  std::fflush(stdout);
  meet(world, "the other ranks to end", outcome.error, outcome.agreed ? 10 : 1);
  if (world.any(outcome.error.has_value())) {
    const int first = world.first_rank(outcome.error.has_value());
    std::string message = outcome.error ? outcome.error->what() : "";
    world.broadcast(message, first);
    if (world.is_root()) print_error(message);
    return static_cast<ExitCode>(world.sum(world.rank() == first ? static_cast<int>(outcome.code) : 0));
  }
  for (const ExitCode code :
       {ExitCode::bad_input, ExitCode::failed, ExitCode::machine, ExitCode::inconclusive}) {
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
  end_job_when_a_library_lacks_memory();
  std::optional<WatchdogThread> watchdog;
  ExitCode code = ExitCode::machine;
  try {
    watchdog.emplace();
    alarm(0);
    std::signal(SIGALRM, SIG_DFL);
    const Communicator world(MPI_COMM_WORLD);
    code = conclude(world, outcome_of(body));
  } catch (const std::exception& exception) {
    abort_job_alone(as_error(exception));
  }
  watchdog->prepare_to_finalize();
  const Waiting waiting("MPI_Finalize");
  MPI_Finalize();
  return code;
}

}  // namespace fftbench
