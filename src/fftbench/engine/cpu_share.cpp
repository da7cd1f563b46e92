#include "engine/cpu_share.h"

#include <algorithm>
#include <charconv>

#include "system/node_resources.h"

namespace fftbench {

double own_cpu_share(const Communicator& node, const std::vector<int>& mask) {
  std::vector<double> users(static_cast<std::size_t>(node.max(mask.back())) + 1);
  for (const int cpu : mask) users[cpu] = 1;
  node.sum(users);
  double share = 1e-9;  // So that thirds add up to a whole.
  for (const int cpu : mask) share += 1 / users[cpu];

  // Where SLURM binds no cores, the mask is the whole node.
  const std::string per_task = environment_text("SLURM_CPUS_PER_TASK").value_or("");
  int granted = 0;
  std::from_chars(per_task.data(), per_task.data() + per_task.size(), granted);
  if (granted > 0) share = std::min<double>(share, granted);

  const std::vector<Pool> quotas = cpu_pools();
  std::string text;
  for (const Pool& quota : quotas) text += quota.cgroup + "\n";
  const std::vector<std::string> memberships = node.all_gather(text);
  for (const Pool& quota : quotas) {
    const auto members = std::ranges::count_if(memberships, [&](const std::string& cgroups) {
      return cgroups.find(quota.cgroup + "\n") != std::string::npos;
    });
    share = std::min(share, quota.available / static_cast<double>(members));
  }
  return share;
}

}  // namespace fftbench
