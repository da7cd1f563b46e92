// What Linux says about this process's cores and memory. No MPI is used.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "geometry/box.h"

namespace fftbench {

std::optional<std::string> environment_text(const char* name);

// The logical CPUs that this process may run on, ascending.
std::vector<int> affinity_mask();

// Such as "0-3,8".
std::string cpu_list_text(const std::vector<int>& cpus);

std::string cpu_model();

// The NUMA nodes that these CPUs belong to, ascending.
std::vector<int> numa_nodes(const std::vector<int>& cpus, const std::filesystem::path& root = "/");

// A bound on all the processes in a node, or in one of its cgroups.
struct Pool {
  std::string cgroup;  // Its folder; empty for the node itself.
  double available = 0;
};

// The bytes that can still be taken without swapping, on the node and under each of this process's cgroup
// limits (v1 or v2). `root` holds proc and sys.
std::vector<Pool> memory_pools(const std::filesystem::path& root = "/");

// The cgroups' quotas of CPU time, in CPUs.
std::vector<Pool> cpu_pools(const std::filesystem::path& root = "/");

// What is left under `ulimit -v`, if that is set.
std::optional<Index> address_space_free_bytes();

// What `ulimit -f` allows, if that is set.
std::optional<Index> file_size_limit_bytes();

}  // namespace fftbench
