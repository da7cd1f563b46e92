#include "engine/cpu_share.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>

#include "system/node_resources.h"

namespace fftbench {
namespace {

TEST(Cores, AreDividedAmongTheRanksThatMayUseThem) {
  const Communicator node(MPI_COMM_WORLD);
  unsetenv("SLURM_CPUS_PER_TASK");
  // A quota on the machine that runs this test caps every share.
  std::vector<int> many(1000);
  std::iota(many.begin(), many.end(), 1000 * node.rank());
  const double cap = own_cpu_share(node, many);
  if (cpu_pools().empty()) {
    EXPECT_NEAR(cap, 1000, 1e-6);
  }
  const auto expect_share = [&](const std::vector<int>& mask, double share) {
    EXPECT_NEAR(own_cpu_share(node, mask), std::min(share, cap), 1e-6);
  };
  expect_share({0, 1, 2, 3, 4, 5}, 6.0 / node.size());
  expect_share({node.rank()}, 1);
  expect_share({0, 1 + node.rank()}, 1 + 1.0 / node.size());
  setenv("SLURM_CPUS_PER_TASK", "2", 1);
  expect_share(many, 2);
  expect_share({node.rank()}, 1);
  unsetenv("SLURM_CPUS_PER_TASK");
  if (cap >= 1) {
    many.resize(node.size());
    std::iota(many.begin(), many.end(), 0);
    EXPECT_GE(own_cpu_share(node, many), 1);
  }
}

}  // namespace
}  // namespace fftbench
