// Whether NCCL has found the fast network. Without its plugin for one, it takes TCP sockets and says nothing.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "engine/job.h"
#include "support/clock.h"

namespace fftbench {
namespace {

constexpr Index probe_bytes = 4 << 20;

// The ranks stand in a ring, node by node, and each sends as far as the largest node is long.
Exchange exchange_between_nodes(const Topology& topology, int rank) {
  const std::vector<int>& node_of = topology.node_of_rank;
  std::vector<int> ring(node_of.size());
  std::iota(ring.begin(), ring.end(), 0);
  std::ranges::stable_sort(ring, std::less(), [&](int each) { return node_of[each]; });
  std::vector<Index> sizes(topology.node_count());
  for (const int node : node_of) sizes[node]++;
  const Index distance = std::ranges::max(sizes);
  const Index place = std::ranges::find(ring, rank) - ring.begin();
  const auto peer = [&](Index steps) { return ring[(place + std::ssize(ring) + steps) % std::ssize(ring)]; };
  return {.sends = {{peer(distance), flat_view(0, rank, 0, probe_bytes)}},
          .receives = {{peer(-distance), flat_view(0, rank, probe_bytes, probe_bytes)}}};
}

// MPI sends from the host, which any MPI can. The first round also connects the ranks.
double best_exchange_s(Job& job, Backend backend) {
  const Communicator& world = job.world();
  const Strategy strategy{.backend = backend, .device = DeviceKind::gpu, .staged = backend != Backend::nccl};
  const std::unique_ptr<Device> device = job.make_device(strategy, job.communicators());
  const std::unique_ptr<Transport> transport = job.make_transport(strategy, job.communicators());
  device->set_progress_hook([&] { transport->progress(); });
  const Exchange exchange = exchange_between_nodes(job.topology(), world.rank());
  Memory memory;
  std::unique_ptr<Transfer> transfer;
  world.together([&] {
    memory.buffers.push_back(
        device->allocate({"probe", 2 * probe_bytes, strategy.staged ? Space::pinned : Space::local}));
    transfer = transport->prepare(exchange, "a probe of the network");
  });
  const Call call{memory, device->own_stream()};
  double best_s = INFINITY;
  constexpr int rounds = 4;
  for (int round = 0; round < rounds; round++) {
    world.barrier();
    const Stopwatch watch;
    transfer->start(call);
    transfer->wait(call);
    device->synchronize(call.stream);
    best_s = std::min(best_s, world.max(watch.seconds()));
  }
  return best_s;
}

}  // namespace

std::string Job::nccl_lag() {
  if (node_count() == 1) return "";
  if (nccl_lag_) return *nccl_lag_;
  const OnGpu on_gpu = on_device(DeviceKind::gpu);
  const double nccl_s = best_exchange_s(*this, Backend::nccl);
  const double mpi_s = best_exchange_s(*this, Backend::mpi_p2p);
  constexpr double tolerated_ratio = 3;  // Sockets take ten times as long as a fast network, or more.
  if (nccl_s <= tolerated_ratio * mpi_s) return nccl_lag_.emplace();
  return nccl_lag_.emplace(fmt::format(
      R"(between nodes NCCL takes {:.0f} times as long as MPI, so "auto" avoids it. It may be using TCP sockets, )"
      "which NCCL_DEBUG=INFO shows as NET/Socket. On Slingshot or EFA, load the plugin aws-ofi-nccl",
      nccl_s / mpi_s));
}

}  // namespace fftbench
