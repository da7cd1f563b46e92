#include "engine/choice.h"

#include <cmath>

#include "engine/memory_check.h"
#include "exec/prepared_plan.h"
#include "plan/defaults.h"
#include "support/clock.h"
#include "support/error.h"

namespace fftbench {
namespace {

// The steps of a workload that compute. Its messages are left out: they don't depend on the engine, and an
// MPI may keep the device memory that it has sent from for good.
class EngineTrial {
 public:
  EngineTrial(const Choice& choice, Job& job)
      : device_(job.make_device(choice.strategy, job.communicators())) {
    const Together together = [&](const std::function<void()>& work) { job.world().together(work); };
    const Plan& plan = choice.plan;
    memory_ = allocate_memory(plan.buffers, plan, *device_, together);
    together([&] {
      device_->anticipate(plan);
      for (const Program* program : {&plan.forward, &plan.inverse}) {
        for (const Step& step : *program) {
          if (is_local(step)) tasks_.push_back(device_->prepare(step, memory_));
        }
      }
    });
  }

  void run() {
    for (const auto& task : tasks_) task->run({memory_, device_->own_stream()});
    device_->synchronize(device_->own_stream());
  }

 private:
  std::unique_ptr<Device> device_;
  Memory memory_;
  std::vector<std::unique_ptr<Task>> tasks_;
};

// The best time of a few rounds on whatever the buffers hold, or infinity if the strategy can't be set up;
// then `refusal` says why.
double trial_s(const Problem& problem, const Strategy& strategy, Job& job, std::string& refusal) {
  std::optional<EngineTrial> trial;
  refusal = refusal_of([&] {
    const Choice choice = plan_for(problem, strategy, job);
    require_memory(memory_need(footprint(choice.plan, strategy), strategy.device), problem, job);
    trial.emplace(choice, job);
  });
  double best_s = INFINITY;
  constexpr double enough_s = 0.1;
  constexpr int fewest_rounds = 3;
  constexpr int most_rounds = 20;
  for (int round = 0; trial && round < most_rounds; round++) {
    if (round >= fewest_rounds && round * best_s > enough_s) break;
    job.world().barrier();
    const Stopwatch watch;
    trial->run();
    best_s = std::min(best_s, job.world().max(watch.seconds()));
  }
  return best_s;
}

// Which engine is faster depends on the GPU's model, so it is measured.
Strategy faster_gpu_engine(const Problem& problem, const Strategy& expected, Job& job,
                           std::vector<std::string>& warnings) {
  const auto uses_native = [&](const Strategy& strategy) {
    return std::ranges::any_of(problem.axes,
                               [&](int dim) { return strategy.engines[dim] == Engine::native; });
  };
  Strategy native = expected;
  if (!uses_native(expected)) {
    for (const int dim : problem.axes) {
      if (native_supports(problem, DeviceKind::gpu, dim)) native.engines[dim] = Engine::native;
    }
  }
  if (!uses_native(native)) return expected;
  Strategy vendor = expected;
  vendor.engines.fill(Engine::vendor);
  std::string native_refusal;
  std::string vendor_refusal;
  const double native_s = trial_s(problem, native, job, native_refusal);
  const double vendor_s = trial_s(problem, vendor, job, vendor_refusal);
  if (!native_refusal.empty() && vendor_refusal.empty())
    warnings.push_back(R"(engine "auto" took "vendor", since "native" can't run: )" + native_refusal);
  if (native_s == vendor_s) return expected;
  return native_s < vendor_s ? native : vendor;
}

}  // namespace

Choice choose(const Request& request, const Problem& problem, Job& job) {
  Resources resources = job_resources(job, request.device != DeviceKind::cpu);
  std::string nccl_lag;
  resources.nccl_lag = [&] { return nccl_lag = job.nccl_lag(); };
  Strategy strategy;
  job.world().together([&] { strategy = resolve_strategy(request, problem, resources); });
  const OnGpu on_gpu = job.on_device(strategy.device);
  std::vector<std::string> warnings;
  if (!nccl_lag.empty()) warnings.push_back(nccl_lag);
  if (strategy.device == DeviceKind::gpu && request.engine.empty() && problem.has_transform())
    strategy = faster_gpu_engine(problem, strategy, job, warnings);
  Choice choice = plan_for(problem, strategy, job);
  choice.warnings = std::move(warnings);
  return choice;
}

Choice plan_for(const Problem& problem, const Strategy& strategy, const Job& job) {
  Choice choice{problem, strategy};
  job.world().together(
      [&] { choice.plan = make_plan(problem, strategy, job.topology(), job.world().rank()); });
  return choice;
}

}  // namespace fftbench
