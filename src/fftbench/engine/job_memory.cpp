// Whether a case fits, with every rank counted against each thing that it draws on.
#include <fmt/core.h>

#include "engine/job.h"
#include "engine/job_gather.h"
#include "mpi/shared_memory.h"
#include "system/node_resources.h"

namespace fftbench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryShortage, kind, resource, ranks, needed_bytes, available_bytes)

namespace {

// Above 1 where memory is short.
double load(const MemoryShortage& claim) {
  return static_cast<double>(claim.needed_bytes) / std::max(static_cast<double>(claim.available_bytes), 0.5);
}

// `node_shared_bytes` is what all the node's ranks share, and each maps; 0 where a rank is alone.
std::vector<MemoryShortage> own_claims(const MemoryNeed& need, Index node_shared_bytes, const RankInfo& self,
                                       int rank, const GpuArena* arena) {
  std::vector<MemoryShortage> claims;
  const auto claim = [&](MemoryKind kind, const std::string& what, Index needed,
                         std::optional<Index> available) {
    if (needed > 0 && available)
      claims.push_back({kind, fmt::format("{} of node {}", what, self.host), 1, needed, *available});
  };
  for (const Pool& pool : memory_pools()) {
    claim(MemoryKind::host, pool.cgroup.empty() ? "memory" : "memory under the cgroup " + pool.cgroup,
          need.host_bytes, static_cast<Index>(pool.available));
  }
  const Index shared_bytes = node_shared_bytes == 0 ? 0 : need.shared_bytes;
  claim(shared_bytes > 0 ? MemoryKind::shared_files : MemoryKind::host,
        fmt::format("address space (ulimit -v) for rank {}", rank),
        need.host_bytes - shared_bytes + node_shared_bytes, address_space_free_bytes());
  claim(MemoryKind::shared_files, fmt::format("limit on a file (ulimit -f) for rank {}", rank), shared_bytes,
        file_size_limit_bytes());
  claim(MemoryKind::shared_files, shared_memory_folder(), shared_bytes, shared_memory_free_bytes());
  if (need.gpu_bytes > 0)
    claim(MemoryKind::gpu, "device " + self.gpu.uuid, need.gpu_bytes, gpu_free_bytes(arena));
  return claims;
}

}  // namespace

std::optional<MemoryShortage> Job::memory_shortage(const MemoryNeed& need, Communicators ranks) const {
  // The sum also waits until the other ranks have freed what they held for the last case.
  const auto node_shared_bytes =
      ranks.node.size() == 1 ? 0 : static_cast<Index>(ranks.node.sum(static_cast<double>(need.shared_bytes)));
  std::vector<MemoryShortage> claims;
  ranks.world.together([&] {
    const OnGpu on_gpu = on_device(need.gpu_bytes > 0 ? DeviceKind::gpu : DeviceKind::cpu);
    claims =
        own_claims(need, node_shared_bytes, ranks_[ranks.world.rank()], ranks.world.rank(), gpu_arena_.get());
  });

  std::map<std::string, MemoryShortage> totals;
  for (const auto& of_rank : gather_values(ranks.node, claims)) {
    for (const MemoryShortage& claim : of_rank) {
      const auto [entry, is_new] = totals.emplace(claim.resource, claim);
      if (is_new) continue;
      MemoryShortage& total = entry->second;
      total.ranks++;
      total.needed_bytes += claim.needed_bytes;
      total.available_bytes = std::min(total.available_bytes, claim.available_bytes);
    }
  }
  MemoryShortage worst;
  for (const auto& entry : totals) {
    if (load(entry.second) > load(worst)) worst = entry.second;
  }

  const double worst_load = ranks.world.max(load(worst));
  if (worst_load <= 1) return std::nullopt;
  std::string text = to_message(worst);
  ranks.world.broadcast(text, ranks.world.first_rank(load(worst) == worst_load));
  return from_message<MemoryShortage>(text);
}

}  // namespace fftbench
