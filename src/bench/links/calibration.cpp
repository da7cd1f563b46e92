#include "bench/links/calibration.h"

#include <unistd.h>

#include <cmath>

#include "bench/case/run_case.h"
#include "model/cost.h"
#include "support/text.h"

namespace fftbench {
namespace {

// A transform of one node, too large for its caches, as timed and as planned.
class Trial {
 public:
  Trial(DeviceKind device, Backend backend, Job& node) : topology_(node.topology()) {
    Config config;
    config.name = "calibration";
    const double points = std::exp2(device == DeviceKind::gpu ? 27 : 24) * node.world().size();
    const Index side = round_up(static_cast<Index>(std::cbrt(points)), 64);
    config.request.shape.assign(3, side);
    config.request.device = device;
    config.request.backend = backend;
    config.validate = Validate::none;
    result_ = run_case(config, node, {.progress = false, .sampling_s = 4});
    if (result_.timing.empty())
      throw MachineError("--machine-output can't time a transform: " + result_.reason);
    const auto [request, problem] = describe_request(result_.config.request);
    choice_ = choose(request, problem, node);
  }

  double copy_bytes_per_s() const {
    return 2 * static_cast<double>(result_.memory.local_field_bytes) / result_.limit->copy.median_s;
  }

  // Sets one of the machine's rates so that the prediction is the measured time, or as near as it can come.
  void fit(double& rate, const MachineModel& machine) const {
    double low = rate / 30;
    double high = rate * 30;
    for (int step = 0; step < 30; step++) {
      rate = std::sqrt(low * high);
      double time_s = 0;
      for (const Program* program : {&choice_.plan.forward, &choice_.plan.inverse})
        time_s += predict(choice_.plan, *program, choice_.strategy, topology_, machine).time_s();
      (time_s > total_median_s(result_.timing) ? low : high) = rate;
    }
  }

  int threads() const { return choice_.strategy.threads; }

 private:
  const Topology& topology_;
  CaseResult result_;
  Choice choice_;
};

}  // namespace

MachineModel calibrate(const Survey& survey, DeviceKind device, Job& job) {
  const bool on_gpu = device == DeviceKind::gpu;
  const int node_ranks = job.node().size();
  MachineModel machine = job.machine(device);
  machine.node_memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  machine.gpu_memory_bytes = job.ranks().front().gpu.total_bytes;
  machine.cuda_aware_mpi = job.cuda_aware();
  for (const MeasuredLink& link : survey.typical) {
    if (link.kind == LinkKind::between_nodes)
      machine.network = {link.bytes_per_s * node_ranks, link.latency_s};
    if (link.kind != LinkKind::between_nodes) machine.node_link = {link.bytes_per_s, link.latency_s};
  }
  machine.description = fmt::format(
      "Measured on {} of {}.{}", text::counted(job.world().size(), "rank"), job.ranks().front().host,
      job.node_count() == 1 ? " That is one node, so the network is an estimate." : "");

  job.world().together([&] {
    Job node(job.node().handle());
    const bool has_peer = node_ranks > 1 && node.unusable_reason(Backend::peer, device).empty();
    const Trial direct(device, has_peer ? Backend::peer : Backend::mpi, node);
    if (on_gpu) return direct.fit(machine.memory_bytes_per_s, machine);
    // A core reaches its neighbours' memory as it does its own. Messages cost what is left over.
    machine.memory_bytes_per_s = direct.copy_bytes_per_s() / direct.threads();
    machine.peer_bytes_per_s = machine.memory_bytes_per_s;
    direct.fit(machine.flops_per_s, machine);
    if (has_peer) Trial(device, Backend::mpi, node).fit(machine.node_link.bytes_per_s, machine);
  });
  return machine;
}

}  // namespace fftbench
