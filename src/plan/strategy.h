// How a problem is to be computed, with every choice made.
#pragma once

#include <array>
#include <vector>

#include "geometry/grid.h"

namespace fftbench {

enum class Backend { nccl, mpi, mpi_p2p, peer };
enum class DeviceKind { cpu, gpu };
enum class Engine { native, vendor };
enum class Planning { brief, estimate, measure };  // Brief measures, for a few seconds at most.

struct Strategy {
  Grid grid{1, 1};
  Backend backend = Backend::mpi;
  DeviceKind device = DeviceKind::cpu;
  std::array<Engine, dims> engines{};  // By dimension; only those of transformed axes matter.
  Planning planning = Planning::brief;
  int chunks = 1;
  int threads = 1;
  bool staged = false;  // Messages of a GPU pass through pinned host memory.
};

// Which ranks share a node. With the peer backend they use each other's memory.
struct Topology {
  std::vector<int> node_of_rank;

  bool same_node(int a, int b) const { return node_of_rank[a] == node_of_rank[b]; }
};

inline Topology block_topology(int ranks, int ranks_per_node) {
  Topology topology;
  for (int rank = 0; rank < ranks; rank++) topology.node_of_rank.push_back(rank / ranks_per_node);
  return topology;
}

}  // namespace fftbench
