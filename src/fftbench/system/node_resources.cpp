#include "system/node_resources.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

namespace fftbench {
namespace {

namespace fs = std::filesystem;

// The file's word at that place, unless it is no number, as "max" is.
std::optional<double> number_in(const fs::path& file, int place = 0) {
  std::ifstream stream(file);
  double value = 0;
  for (int i = 0; i <= place; i++) stream >> value;
  return stream ? std::optional(value) : std::nullopt;
}

// From a file with lines of a name and a number.
std::optional<double> field_in(const fs::path& file, const std::string& name) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    std::string word;
    double value = 0;
    if (std::istringstream(line) >> word >> value && word == name) return value;
  }
  return std::nullopt;
}

// The folders of this process's cgroups and of their ancestors: those of version 2, and the controller's own.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream stream(root / "proc/self/cgroup");
  for (std::string line; std::getline(stream, line);) {
    std::istringstream fields(line);
    std::string controllers;
    std::string path;
    std::getline(std::getline(std::getline(fields, controllers, ':'), controllers, ':'), path);
    fs::path folder = root / "sys/fs/cgroup";
    if (("," + controllers + ",").find("," + controller + ",") != std::string::npos) {
      folder /= controller;
    } else if (!controllers.empty()) {
      continue;
    }
    folders.push_back(folder);
    for (const fs::path& part : fs::path(path).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

std::optional<double> cgroup_free_bytes(const fs::path& folder) {
  const bool version2 = number_in(folder / "memory.current").has_value();
  const auto limit = number_in(folder / (version2 ? "memory.max" : "memory.limit_in_bytes"));
  constexpr double unlimited = 0x1p62;
  if (!limit || *limit >= unlimited) return std::nullopt;
  double used = number_in(folder / (version2 ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
  // The page cache gives way.
  for (const std::string name : {"inactive_file", "active_file"}) {
    used -= field_in(folder / "memory.stat", version2 ? name : "total_" + name).value_or(0);
  }
  return std::clamp(*limit - used, 0.0, *limit);
}

}  // namespace

std::optional<std::string> environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<int> affinity_mask() {
  std::vector<cpu_set_t> sets(16);  // Room for 16384 CPUs.
  const std::size_t bytes = sets.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, sets.data()) != 0) return {0};
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < 8 * bytes; cpu++) {
    if (CPU_ISSET_S(cpu, bytes, sets.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

std::string cpu_list_text(const std::vector<int>& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) last++;
    text += fmt::format("{}{}", first == 0 ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

std::vector<int> numa_nodes(const std::vector<int>& cpus, const std::filesystem::path& root) {
  std::set<int> nodes;
  for (const int cpu : cpus) {
    std::error_code absent;
    const auto folder = root / "sys/devices/system/cpu" / ("cpu" + std::to_string(cpu));
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      const std::string name = entry.path().filename();
      if (name.starts_with("node")) nodes.insert(std::stoi(name.substr(4)));
    }
  }
  return {nodes.begin(), nodes.end()};
}

std::string cpu_model() {
  std::ifstream stream("/proc/cpuinfo");
  for (std::string line; std::getline(stream, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

std::vector<Pool> memory_pools(const fs::path& root) {
  std::vector<Pool> pools;
  if (const auto kib = field_in(root / "proc/meminfo", "MemAvailable:")) pools.push_back({"", 1024 * *kib});
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    if (const auto bytes = cgroup_free_bytes(folder)) pools.push_back({folder, *bytes});
  }
  return pools;
}

std::vector<Pool> cpu_pools(const fs::path& root) {
  std::vector<Pool> pools;
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    const bool version2 = number_in(folder / "cpu.max").has_value();
    const double quota = number_in(folder / (version2 ? "cpu.max" : "cpu.cfs_quota_us")).value_or(0);
    const auto period = version2 ? number_in(folder / "cpu.max", 1) : number_in(folder / "cpu.cfs_period_us");
    if (quota > 0 && period > 0) pools.push_back({folder, quota / *period});
  }
  return pools;
}

std::optional<Index> address_space_free_bytes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  const double used = 1024 * field_in("/proc/self/status", "VmSize:").value_or(0);
  return static_cast<Index>(std::clamp(static_cast<double>(limit.rlim_cur) - used, 0.0, 0x1p62));
}

std::optional<Index> file_size_limit_bytes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<Index>(std::min<rlim_t>(limit.rlim_cur, rlim_t{1} << 62));
}

}  // namespace fftbench
