#include "bench/case/baselines.h"

#include <fmt/core.h>

#include "bench/measure/sampler.h"

namespace fftbench {
namespace {

std::string agreed_refusal(const Job& job, const std::function<void()>& work) {
  return refusal_of([&] { job.world().together(work); });
}

bool is_cufft(const Baseline& baseline) { return baseline == Baseline{"cufft"}; }

// Why this job's ranks and devices can't run it; or nothing.
std::string job_refusal(const Baseline& baseline, Job& job) {
  const ShippedBaseline traits = traits_of(baseline);
  if (traits.is_for_one_rank && job.world().size() > 1)
    return fmt::format("{} is for one process; run one rank to time it", traits.library);
  if (const std::string reason = traits.needs_gpu ? job.unusable_reason(DeviceKind::gpu) : "";
      !reason.empty())
    return fmt::format("{} needs a GPU: {}", traits.library, reason);
  return {};
}

// Collective.
std::string module_refusal(const Baseline& baseline, Job& job) {
  return agreed_refusal(job, [&] {
    if (!is_cufft(baseline) && !load_module(baseline).refusal.empty())
      throw MachineError(load_module(baseline).refusal);
  });
}

// Why it can't be timed on this problem, whatever the job; or nothing.
std::string problem_refusal(const Baseline& baseline, const Problem& problem) {
  if (!problem.has_transform())
    return fmt::format("the {} workload has no transform to compare", name_of(problem.workload));
  if (problem.workload == Workload::gradient || problem.has_cutoff())
    return "no baseline has a gradient or a cutoff. Compare with a plain fft";
  const bool is_r2r =
      problem.has_spectrum() && !problem.output_element().complex && problem.norm != Norm::ortho;
  if (problem.has_real_kinds() && (!is_r2r || is_cufft(baseline)))
    return R"(real kinds are compared only in an r2r fft on the CPU, whose norm is not "ortho")";
  if (!is_cufft(baseline)) return {};
  if (problem.solves() && (problem.second_order || problem.sides != Problem().sides))
    return "its Poisson solve has neither lengths nor a laplacian";
  if (problem.open || problem.workload == Workload::multiply)
    return "it has neither multiply nor open boundaries. Compare with a convolution";
  return {};
}

std::vector<Baseline> with_all_spelled_out(const std::vector<Baseline>& asked, Job& job) {
  std::vector<Baseline> baselines = asked;
  if (std::erase(baselines, Baseline{"all"}) == 0) return baselines;
  for (const ShippedBaseline& shipped : shipped_baselines) {
    const Baseline baseline{std::string(shipped.name)};
    if (std::ranges::count(baselines, baseline) > 0 || !job_refusal(baseline, job).empty()) continue;
    // A broken one is listed with its reason, since it might have been the best.
    if (module_refusal(baseline, job).empty() || job.world().any(load_module(baseline).is_broken))
      baselines.push_back(baseline);
  }
  return baselines;
}

// cuFFT looks at the GPU's memory itself, and a case on the GPU has already counted the room to read a result
// into.
Index host_bytes(const Baseline& baseline, const Case& run) {
  const Problem& problem = run.data.problem;
  if (!is_cufft(baseline)) return module_host_bytes(problem, run.world().size());
  if (run.choice.strategy.device == DeviceKind::gpu) return 0;
  return product(output_shape(problem)) * problem.output_element().bytes();
}

}  // namespace

void check_modules(const Config& config, const Communicator& world) {
  world.together([&] {
    for (const Baseline& baseline : config.baselines) {
      if (baseline.is_users && !load_module(baseline).refusal.empty())
        throw InputError(fmt::format("baselines: {}: {}", baseline.name, load_module(baseline).refusal));
    }
  });
}

bool is_foreign(const Baseline& baseline, const Communicator& world) {
  return world.any(!is_cufft(baseline) && !traits_of(baseline).needs_gpu && load_module(baseline).is_foreign);
}

std::vector<BaselineResult> admit_baselines(const Case& run) {
  Job& job = run.job;
  const Problem& problem = run.data.problem;
  std::vector<BaselineResult> results;
  MemoryNeed need = run.need;
  for (const Baseline& baseline : with_all_spelled_out(run.data.config.baselines, job)) {
    std::string& reason = results.emplace_back(BaselineResult{baseline}).reason;
    reason = problem_refusal(baseline, problem);
    if (reason.empty()) reason = job_refusal(baseline, job);
    if (reason.empty()) reason = module_refusal(baseline, job);
    if (!reason.empty()) continue;
    MemoryNeed more = need;
    more.host_bytes += host_bytes(baseline, run);
    if (const auto shortage = job.memory_shortage(more)) {
      reason = "it doesn't fit in memory beside the case: with that, " + describe(*shortage);
    } else {
      need = more;
    }
  }
  return results;
}

std::unique_ptr<Contender> plan_baseline(const BaselineSetup& setup, Job& job, BaselineResult& result) {
  const Stopwatch watch;
  PlannedBaseline planned;
  result.reason = agreed_refusal(job, [&] {
    planned = is_cufft(result.asked) ? plan_cufft(setup)
                                     : plan_module(load_module(result.asked), setup, job.world());
  });
  if (!result.reason.empty()) return nullptr;
  result.library = planned.library;
  result.settings = planned.settings;
  result.on_gpu = planned.on_gpu;
  result.grid = planned.grid;
  result.idle_ranks = planned.idle_ranks;
  result.plan_s = job.world().max(watch.seconds());
  return std::move(planned.contender);
}

}  // namespace fftbench
