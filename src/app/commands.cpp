#include "app/commands.h"

#include "app/compare_command.h"
#include "app/info_command.h"
#include "app/job.h"
#include "app/plan_command.h"
#include "app/run_command.h"
#include "app/transform_command.h"
#include "app/tune_command.h"
#include "app/verify_command.h"
#include "mpi/errors.h"
#include "mpi/launcher.h"
#include "mpi/runtime.h"

namespace fftbench {
namespace {

ExitCode run_on_job(const Options& options) {
  Job job;
  job.require(options.require);
  if (options.command == "transform") return transform_command(options, job);
  if (options.command == "info") return info_command(options, job);
  if (options.command == "run") return run_command(options, job);
  if (options.command == "tune") return tune_command(options, job);
  if (options.command == "verify") return verify_command(options, job);
  throw InputError("this build has no command " + options.command);
}

}  // namespace

ExitCode dispatch(const Options& options) {
  try {
    if (options.command == "plan") return plan_command(options);
    if (options.command == "compare") return compare_command(options);
    return run_with_mpi([&] { return run_on_job(options); });
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    print_error(error.what());
    return error.code();
  }
}

}  // namespace fftbench
