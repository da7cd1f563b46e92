#include "bench/job/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bench/job/launcher.h"
#include "bench/job/version.h"
#include "support/error.h"
#include "system/node_resources.h"

namespace fftbench {

std::string shared_core_warning(const std::vector<RankInfo>& ranks) {
  const auto crowded = std::ranges::min_element(ranks, std::less(), &RankInfo::cpu_share);
  if (crowded->cpu_share >= 1) return "";
  return fmt::format(
      "ranks share a core: rank {} on {} (CPUs {}) gets {:.2f} of one, so the times say nothing about a "
      "cluster. "
      "Start fewer ranks per node, or give each its own cores with \"srun --cpus-per-task\" or \"mpirun "
      "--bind-to "
      "core\"",
      crowded - ranks.begin(), crowded->host, crowded->cpus, crowded->cpu_share);
}

std::string shared_gpu_warning(const std::vector<RankInfo>& ranks) {
  std::map<std::string, std::size_t> first_user;
  for (std::size_t rank = 0; rank < ranks.size(); rank++) {
    const std::size_t first = first_user.emplace(ranks[rank].gpu.uuid, rank).first->second;
    if (first == rank) continue;
    return fmt::format(
        "ranks share a GPU: {} and {} take turns on {} of {}, so the times say nothing about a cluster. "
        "Start one "
        "rank per GPU",
        first, rank, ranks[rank].gpu.uuid, ranks[rank].host);
  }
  return "";
}

std::string gpu_binding_warning(const std::vector<RankInfo>& ranks, const Topology& topology) {
  std::map<int, std::set<std::string>> gpus_of_node;
  for (std::size_t rank = 0; rank < ranks.size(); rank++) {
    gpus_of_node[topology.node_of_rank[rank]].insert(ranks[rank].gpu.uuid);
  }
  for (std::size_t rank = 0; rank < ranks.size(); rank++) {
    const auto used = std::ssize(gpus_of_node[topology.node_of_rank[rank]]);
    if (ranks[rank].gpu.visible_count >= used) continue;
    return fmt::format(
        "GPU binding blocks peer access: rank {} sees {} of the {} GPUs in use on {}, so CUDA IPC can fail "
        "and "
        "NCCL can lose NVLink. Use --gpus-per-node in place of --gpus-per-task, or add --gpu-bind=none, and "
        "don't "
        "set CUDA_VISIBLE_DEVICES per rank",
        rank, ranks[rank].gpu.visible_count, used, ranks[rank].host);
  }
  return "";
}

std::string numa_warning(const std::vector<int>& nodes, int rank) {
  if (nodes.size() < 2) return "";
  return fmt::format(
      "a rank spans NUMA nodes: rank {} may run on nodes {}, so its threads will reach for remote memory. "
      "Start a rank for each NUMA node, and bind it with \"srun --cpu-bind=ldoms\" or \"mpirun --map-by numa "
      "--bind-to numa\"",
      rank, cpu_list_text(nodes));
}

std::string fftw_warning(const std::string& library, const std::string& instruction_set) {
  if (!library.starts_with("fftw-") || instruction_set == "portable" ||
      library.find("-" + instruction_set) != std::string::npos) {
    return "";
  }
  return fmt::format(
      "the loaded FFTW ({0}) lacks this CPU's {1} instructions, so it is slower than it could be. Build one "
      "with --enable-{1}, and name it in FFTW_ROOT",
      library, instruction_set);
}

std::vector<std::string> job_warnings(Job& job, DeviceKind device) {
  std::vector<std::string> found{shared_core_warning(job.ranks())};
  std::string spanning = numa_warning(numa_nodes(affinity_mask()), job.world().rank());
  if (const int rank = job.world().first_rank(!spanning.empty()); rank < job.world().size())
    job.world().broadcast(spanning, rank);
  found.push_back(spanning);
  if (job.world().size() == 1) found.push_back(lone_rank_warning());
  if (device == DeviceKind::gpu && job.unusable_reason(device).empty() && job.world().size() > 1) {
    found.push_back(shared_gpu_warning(job.ranks()));
    found.push_back(gpu_binding_warning(job.ranks(), job.topology()));
    if (!job.cuda_aware()) {
      found.emplace_back(
          "MPI isn't CUDA-aware, so its messages are staged through host memory. Use the backend \"nccl\", "
          "or load "
          "a CUDA-aware MPI and rebuild");
    }
  }
  const std::string build = build_info.build_type;
  if (build == "Debug" || build.ends_with("sanitizers")) {
    found.push_back(fmt::format("this build ({}) is slow; time a Release build", build));
  }
  std::erase(found, "");
  return found;
}

void require_usable(Job& job, const std::vector<std::string>& names) {
  const auto wanted = [&](const char* name) { return std::ranges::find(names, name) != names.end(); };
  const auto demand = [&](const char* name, const std::string& reason) {
    if (!reason.empty()) throw MachineError(fmt::format("--require {} is not met: {}", name, reason));
  };
  if (wanted("gpu")) demand("gpu", job.unusable_reason(DeviceKind::gpu));
  if (wanted("nccl")) demand("nccl", job.unusable_reason(Backend::nccl, DeviceKind::gpu));
  if (wanted("cuda-aware-mpi") && !job.ask_cuda_aware()) {
    demand("cuda-aware-mpi",
           "this MPI doesn't say that it takes device pointers; load one that does, and rebuild");
  }
  // MPI's messages work wherever the device does. Peer must work on each device named, else on auto's.
  if (!wanted("peer")) return;
  const bool on_gpu = wanted("gpu") || (!wanted("cpu") && job.unusable_reason(DeviceKind::gpu).empty());
  if (on_gpu) demand("peer", job.unusable_reason(Backend::peer, DeviceKind::gpu));
  if (!on_gpu || wanted("cpu")) demand("peer", job.unusable_reason(Backend::peer, DeviceKind::cpu));
}

}  // namespace fftbench
