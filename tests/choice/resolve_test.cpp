// What "auto" becomes on machines that the tests don't have.
#include "engine/resolve.h"

#include <gtest/gtest.h>

#include "support/error.h"

namespace fftbench {
namespace {

const Problem cube{.shape = {1, 64, 64, 64}};

Resources gpus(int ranks, int per_node) { return {block_topology(ranks, per_node)}; }
Resources cpus(int ranks, int per_node) { return {block_topology(ranks, per_node), "no driver"}; }

Resources without(Backend missing, Resources resources) {
  resources.backend_unusable_reason = [missing](Backend backend, DeviceKind) {
    return backend == missing ? "missing" : "";
  };
  return resources;
}

Backend automatic(const Resources& resources) { return resolve_strategy({}, cube, resources).backend; }

ExitCode refusal(const Request& config, const Resources& resources) {
  try {
    resolve_strategy(config, cube, resources);
    return ExitCode::passed;
  } catch (const Error& error) {
    return error.code();
  }
}

TEST(Resolve, BackendFollowsTheMachine) {
  EXPECT_EQ(automatic(cpus(1, 1)), Backend::mpi);
  EXPECT_EQ(automatic(cpus(4, 4)), Backend::peer);
  EXPECT_EQ(automatic(cpus(4, 1)), Backend::mpi);
  EXPECT_EQ(automatic(gpus(4, 4)), Backend::peer);
  EXPECT_EQ(resolve_strategy({}, cube, gpus(8, 4)).carrier(), Carrier::nccl);
  EXPECT_EQ(automatic(without(Backend::peer, gpus(4, 4))), Backend::nccl);
  EXPECT_EQ(automatic(without(Backend::nccl, gpus(8, 4))), Backend::peer);
  EXPECT_EQ(automatic(without(Backend::nccl, gpus(2, 1))), Backend::mpi);

  Resources shared = without(Backend::peer, gpus(4, 4));
  shared.shared_gpu = true;
  EXPECT_EQ(automatic(shared), Backend::mpi);
  Resources cramped = cpus(4, 4);
  cramped.fits = [](const Footprint& memory, DeviceKind) { return memory.shared_bytes == 0; };
  EXPECT_EQ(automatic(cramped), Backend::mpi);
}

TEST(Resolve, CoresThatWouldShareCacheLinesSendMessages) {
  const auto chosen = [](const Coord& shape) {
    const Strategy strategy = resolve_strategy({}, {.shape = shape}, cpus(2, 2));
    return std::pair{strategy.backend, strategy.grid};
  };
  for (const Coord& shape : {Coord{1, 16384, 4, 4}, Coord{1, 65536, 2, 2}})
    EXPECT_EQ(chosen(shape), std::pair(Backend::mpi, Grid{2, 1}));
  for (const Coord& shape : {Coord{1, 1024, 4, 4}, Coord{1, 8192, 16, 16}, Coord{1, 2, 2, 65536}})
    EXPECT_EQ(chosen(shape).first, Backend::peer);
}

TEST(Resolve, OnlyMpiMessagesOfAGpuAreStaged) {
  const auto staged = [](Backend backend, Resources resources, bool cuda_aware) {
    resources.cuda_aware_mpi = cuda_aware;
    return resolve_strategy({.backend = backend}, cube, resources).staged;
  };
  EXPECT_TRUE(staged(Backend::mpi, gpus(4, 4), false));
  EXPECT_TRUE(staged(Backend::mpi_p2p, gpus(4, 4), false));
  EXPECT_TRUE(staged(Backend::peer, without(Backend::nccl, gpus(4, 2)), false));
  EXPECT_FALSE(staged(Backend::peer, gpus(4, 2), false));
  EXPECT_FALSE(staged(Backend::peer, gpus(4, 4), false));
  EXPECT_FALSE(staged(Backend::nccl, gpus(4, 2), false));
  EXPECT_FALSE(staged(Backend::mpi, gpus(4, 4), true));
  EXPECT_FALSE(staged(Backend::mpi, cpus(4, 4), false));
}

TEST(Resolve, TheKeyOverridesWhatMpiSaysOfDevicePointers) {
  Resources resources = gpus(4, 4);
  for (const bool says : {false, true}) {
    resources.cuda_aware_mpi = says;
    for (const bool key : {false, true})
      EXPECT_EQ(resolve_strategy({.backend = Backend::mpi, .gpu_aware_mpi = key}, cube, resources).staged,
                !key);
  }
}

TEST(Resolve, OnlyAutoAvoidsAnNcclThatLagsBetweenNodes) {
  Resources resources = gpus(4, 2);
  EXPECT_EQ(resolve_strategy({.backend = Backend::peer}, cube, resources).carrier(), Carrier::nccl);
  resources.nccl_lag = [] { return "sockets"; };
  EXPECT_EQ(resolve_strategy({}, cube, resources).carrier(), Carrier::mpi);
  EXPECT_EQ(resolve_strategy({.backend = Backend::peer}, cube, resources).carrier(), Carrier::mpi);
  EXPECT_EQ(resolve_strategy({.backend = Backend::nccl}, cube, resources).carrier(), Carrier::nccl);
}

TEST(Resolve, ExplicitValuesAreHonouredOrRefused) {
  EXPECT_EQ(resolve_strategy({.device = DeviceKind::cpu}, cube, gpus(2, 2)).device, DeviceKind::cpu);
  EXPECT_EQ(resolve_strategy({.pdims = {std::nullopt, 2}}, cube, cpus(6, 6)).grid, (Grid{3, 2}));
  EXPECT_EQ(refusal({.device = DeviceKind::gpu}, cpus(2, 2)), ExitCode::machine);
  EXPECT_EQ(refusal({.backend = Backend::nccl}, cpus(2, 2)), ExitCode::machine);
  EXPECT_EQ(refusal({.backend = Backend::peer}, without(Backend::peer, gpus(2, 2))), ExitCode::machine);
  EXPECT_EQ(refusal({.backend = Backend::nccl, .device = DeviceKind::cpu}, gpus(2, 2)), ExitCode::bad_input);
  for (const Grid& grid : {Grid{-2, -2}, Grid{3, 2}, Grid{4, 1073741825}, Grid{0, 4}}) {
    EXPECT_EQ(refusal({.pdims = {grid[0], grid[1]}}, cpus(4, 4)), ExitCode::bad_input);
  }
  EXPECT_EQ(refusal({.pdims = {3, std::nullopt}}, cpus(4, 4)), ExitCode::bad_input);
}

TEST(Resolve, MixedEnginesBecomeAListThatResolvesAlike) {
  const Problem plane{.shape = {1, 64, 1, 32}, .axes = {1, 3}};
  Strategy mixed;
  mixed.engines[1] = Engine::vendor;
  const Request config = resolved_request({.shape = {64, 32}}, plane, mixed);
  EXPECT_EQ(config.engine, (std::vector{Engine::vendor, Engine::native}));
  const Strategy again = resolve_strategy(config, plane, cpus(1, 1));
  EXPECT_EQ(again.engines[1], Engine::vendor);
  EXPECT_EQ(again.engines[3], Engine::native);
}

}  // namespace
}  // namespace fftbench
