// What "auto" picks, against all that the cost model could have picked.
#include <gtest/gtest.h>

#include "engine/resolve.h"
#include "model/found_machine.h"

namespace fftbench {
namespace {

Resources resources_of(const MachineModel& machine, int ranks) {
  Resources resources{block_topology(ranks, machine.units_per_node)};
  if (machine.device == DeviceKind::cpu) resources.gpu_unusable_reason = "no GPU";
  resources.machine = [machine](DeviceKind) { return machine; };
  return resources;
}

Prediction predict_forward(const Request& config, const Problem& problem, const MachineModel& machine,
                           int ranks) {
  const Resources resources = resources_of(machine, ranks);
  const Strategy strategy = resolve_strategy(config, problem, resources);
  const Plan plan = make_plan(problem, strategy, resources.topology, 0);
  return predict(plan, plan.forward, strategy, resources.topology, machine);
}

TEST(AutoChoice, GridIsWithinATenthOfTheBest) {
  const std::vector<std::pair<Index, int>> jobs{{512, 8}, {512, 96}, {1024, 4096}, {4096, 128}};
  for (const MachineModel& machine : {found_machine(FoundGpus{}, 8, 400e9), found_machine({}, 128)}) {
    for (const auto& [n, ranks] : jobs) {
      const Problem problem{.shape = {1, n, n, n}};
      const double auto_s = predict_forward({}, problem, machine, ranks).time_s();
      for (int rows = 1; rows <= ranks; rows++) {
        if (ranks % rows != 0) continue;
        const double fixed_s =
            predict_forward({.pdims = {rows, ranks / rows}}, problem, machine, ranks).time_s();
        EXPECT_LE(auto_s, 1.1 * fixed_s) << n << "^3 on " << rows << " x " << ranks / rows;
      }
    }
  }
}

TEST(AutoChoice, HidesTheComputingOfEightGpusBehindTheirExchange) {
  const MachineModel machine = found_machine(FoundGpus{}, 8);
  Problem problem{.shape = {1, 2048, 2048, 2048}, .real = false, .layout = Layout::transposed};
  const double exchange_s = 2048.0 * 2048 * 2048 * 8 / 8 * 7 / 8 / machine.node_link.bytes_per_s;
  for (const Backend backend : {Backend::peer, Backend::nccl, Backend::mpi}) {
    for (const bool any_strides : {true, false}) {
      problem.any_strides = problem.overwrites_input = any_strides;
      const double time_s = predict_forward({.backend = backend}, problem, machine, 8).time_s();
      EXPECT_GE(time_s, exchange_s);
      EXPECT_LE(time_s, (any_strides ? 1.15 : 1.2) * exchange_s) << name_of(backend);
    }
  }
}

TEST(AutoChoice, LeavesPeerToGpusOnNvlink) {
  const Problem problem{.shape = {1, 512, 512, 512}};
  const auto backend_with = [&](bool nvlink) {
    return resolve_strategy({}, problem, resources_of(found_machine(FoundGpus{.have_nvlink = nvlink}, 4), 4))
        .backend;
  };
  EXPECT_EQ(backend_with(true), Backend::peer);
  EXPECT_EQ(backend_with(false), Backend::nccl);
}

TEST(AutoChoice, CombinesMessagesOnlyWhereLatencyIsTheBound) {
  const auto combines = [](Index n) {
    const Request config{.pdims = {1, 256}, .backend = Backend::peer};
    const Problem problem{.shape = {1, 256, 256, n}};
    return resolve_strategy(config, problem, resources_of(found_machine({}, 16), 256)).combine;
  };
  EXPECT_TRUE(combines(16));
  EXPECT_FALSE(combines(65536));
}

}  // namespace
}  // namespace fftbench
