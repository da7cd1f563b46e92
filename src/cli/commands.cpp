#include "cli/commands.h"

#include <nlohmann/json.hpp>

#include "bench/job/advice.h"
#include "bench/job/console.h"
#include "bench/job/environment.h"
#include "bench/job/launcher.h"
#include "bench/job/runtime.h"
#include "cli/accept/command.h"
#include "cli/compare/command.h"
#include "cli/config/command.h"
#include "cli/early_gpu.h"
#include "cli/info/command.h"
#include "cli/links/command.h"
#include "cli/outputs.h"
#include "cli/plan/command.h"
#include "cli/run/command.h"
#include "cli/transform/command.h"
#include "cli/tune/command.h"
#include "cli/verify/command.h"
#include "engine/job.h"
#include "mpi/errors.h"
#include "mpi/shared_memory.h"

namespace fftbench {
namespace {

constexpr const char* unfinished = "the job ended before the command did";

// `claim` is empty on all ranks but one.
ExitCode with_outputs(const Options& options, std::optional<OutputClaim>& claim,
                      const std::function<ExitCode()>& command) {
  try {
    const ExitCode code = command();
    if (claim) claim->conclude(code);
    return code;
  } catch (const Error& error) {
    try {
      if (claim) mark_junit(options, error.what());
      if (claim) claim->conclude(error.code(), error.what());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The files already say that the command has not finished, and the first error is the one to report.
    }
    throw;
  }
}

ExitCode run_on_job(const Options& options) {
  Job job(MPI_COMM_WORLD, {.owns_gpus = true, .on_shared_gpu = let_nccl_share_gpus});
  if (options.command == "accept") return accept_command(options, job);  // Its output is a folder.
  std::optional<OutputClaim> claim;
  job.world().together([&] {
    if (job.node().is_root()) remove_abandoned_shared_files();
    if (!job.world().is_root()) return;
    refuse_shared_paths(options);
    mark_junit(options, unfinished);
    claim.emplace(options, job_environment(job));
  });
  const std::map<std::string, ExitCode (*)(const Options&, Job&)> commands{
      {"run", run_command},   {"transform", transform_command}, {"info", info_command},
      {"tune", tune_command}, {"verify", verify_command},       {"links", links_command}};
  return with_outputs(options, claim, [&] {
    require_usable(job, options.require);
    return commands.at(options.command)(options, job);
  });
}

// MPI may fail to start. Whatever is wrong with the paths is reported once it has.
void mark_junit_early(const Options& options) try {
  if (launcher_rank() != 0) return;
  refuse_shared_paths(options);
  mark_junit(options, unfinished);
} catch (const Error&) {
  return;
}

}  // namespace

ExitCode dispatch(const Options& options) {
  try {
    const std::map<std::string, ExitCode (*)(const Options&)> without_mpi{
        {"plan", plan_command}, {"compare", compare_command}, {"config", config_command}};
    if (!without_mpi.contains(options.command)) {
      mark_junit_early(options);
      select_gpu_early(options);
      return run_with_mpi([&] { return run_on_job(options); });
    }
    refuse_shared_paths(options);
    mark_junit(options, unfinished);
    std::optional<OutputClaim> claim(std::in_place, options, Json::object());
    const ExitCode code =
        with_outputs(options, claim, [&] { return without_mpi.at(options.command)(options); });
    if (code == ExitCode::passed) flush_standard_output();
    return code;
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    print_error(error.what());
    return error.code();
  }
}

}  // namespace fftbench
