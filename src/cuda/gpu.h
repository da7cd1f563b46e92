// Everything that the rest of the program sees of CUDA. A build without CUDA links a substitute that has no
// GPU.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "exec/transport.h"

namespace fftbench {

class Communicator;

struct GpuInfo {
  std::string unusable_reason;  // Empty if this rank has a GPU; then the rest is set.
  int ordinal = 0;
  int visible_count = 0;
  std::string name;
  std::string uuid;
  Index total_bytes = 0;
};

// Picks this rank's GPU from its rank within the node and makes it current. Never throws.
GpuInfo select_gpu(int node_rank);

Index gpu_free_bytes();

// Pairs such as {"cufft", "12.0.0"}; empty in a build without CUDA.
std::vector<std::pair<std::string, std::string>> gpu_library_versions();

// Why the backend can't be used, or empty. Every rank of the communicator has a GPU and gets the same answer.
std::string nccl_unusable_reason(const Communicator& world);
std::string gpu_peer_unusable_reason(const Communicator& node);

// `node_ranks` gives the world rank of each rank of `node`.
std::unique_ptr<Device> make_gpu_device(const Communicator& node, const std::vector<int>& node_ranks);

// Collective. `device` is from make_gpu_device. Ranks may share a GPU, and `shared_gpu` says if any do.
std::unique_ptr<Transport> make_nccl_transport(const Communicator& world, Device& device, bool shared_gpu);

}  // namespace fftbench
