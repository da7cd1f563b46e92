#include "cli/links/command.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/files/text_file.h"
#include "bench/job/advice.h"
#include "bench/job/console.h"
#include "bench/job/watchdog.h"
#include "bench/links/calibration.h"
#include "cli/links/report.h"
#include "cli/plan/machine_file.h"
#include "cli/settings.h"
#include "engine/resolve.h"

namespace fftbench {
namespace {

// Messages between pairs: NCCL's where it can be used, else MPI's.
Strategy strategy_for(const Config& settings, Job& job) {
  if (settings.request.backend == Backend::peer)
    throw InputError(
        R"(links times messages, and "peer" sends none within a node. Set backend to "mpi" or "nccl")");
  if (settings.inject && !only_slows(*settings.inject))
    throw InputError(R"(links can inject only "slow-link" or "slow-rank")");
  if (job.world().size() < 2)
    throw MachineError("links needs two ranks or more. Start it under mpirun or srun");
  Request request = settings.request;
  request.backend = settings.request.backend == Backend::nccl ? Backend::nccl : Backend::mpi_p2p;
  Strategy strategy = resolve_strategy(request, describe_request(request).problem,
                                       job_resources(job, settings.request.device != DeviceKind::cpu));
  const bool on_gpu = strategy.device == DeviceKind::gpu;
  if (!settings.request.backend && on_gpu && !job.shared_device(strategy.device) &&
      job.unusable_reason(Backend::nccl, strategy.device).empty())
    strategy.backend = Backend::nccl;
  strategy.staged =
      on_gpu && strategy.backend != Backend::nccl && !request.gpu_aware_mpi.value_or(job.cuda_aware());
  return strategy;
}

}  // namespace

LinksReport measure_links(const Config& settings, Job& job, double limit_s) {
  const Strategy strategy = strategy_for(settings, job);
  LinkMeter meter(strategy, settings.inject, job);
  return {survey_links(meter, job, limit_s), job, strategy, meter.message_bytes()};
}

ExitCode links_command(const Options& options, Job& job) {
  const Communicator& world = job.world();
  const Config settings = load_settings(options, {"device", "backend", "inject", "timeout_s"}, world);
  set_timeout(settings.timeout_s);
  const Strategy strategy = strategy_for(settings, job);
  const std::vector<std::string> warnings = job_warnings(job, strategy.device);
  world.together([&] {
    if (!world.is_root()) return;
    for (const auto& path : {options.output, options.machine_output}) {
      if (path) check_writable(*path);
    }
    for (const std::string& warning : warnings) print_note("warning: " + warning);
  });

  const LinksReport report = measure_links(settings, job, HUGE_VAL);
  world.together([&] {
    if (!world.is_root()) return;
    const bool is_taken = options.output == "-" || options.junit == "-" || options.machine_output == "-";
    std::fputs(report.text().c_str(), is_taken ? stderr : stdout);
    std::fflush(stdout);
    if (options.output) write_atomically(*options.output, report.json());
  });
  const MachineModel machine =
      options.machine_output ? calibrate(report.survey, strategy.device, job) : MachineModel{};
  world.together([&] {
    if (options.machine_output && world.is_root())
      write_atomically(*options.machine_output, machine_text(machine));
    if (options.junit && world.is_root()) write_atomically(*options.junit, report.junit());
  });
  return report.judgement().code();
}

}  // namespace fftbench
