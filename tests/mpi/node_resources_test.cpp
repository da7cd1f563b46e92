#include "system/node_resources.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace fftbench {
namespace {

namespace fs = std::filesystem;

class PretendSystem : public testing::Test {
 protected:
  ~PretendSystem() override { fs::remove_all(root); }

  void write(const fs::path& file, const std::string& text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  static std::vector<double> amounts(const std::vector<Pool>& pools) {
    std::vector<double> values;
    for (const Pool& pool : pools) values.push_back(pool.available);
    return values;
  }

  const fs::path root = fs::path(testing::TempDir()) / ("fftbench-system-" + std::to_string(getpid()));
};

TEST_F(PretendSystem, Version2LimitsOfAncestorsCount) {
  write("proc/meminfo", "MemTotal: 100 kB\nMemAvailable:   50 kB\n");
  write("proc/self/cgroup", "0::/job/task\n");
  write("sys/fs/cgroup/job/memory.max", "10000\n");
  write("sys/fs/cgroup/job/memory.current", "7000\n");
  write("sys/fs/cgroup/job/memory.stat", "file 5000\nshmem 2000\ninactive_file 1000\nactive_file 2000\n");
  write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  write("sys/fs/cgroup/job/task/memory.max", "max\n");
  write("sys/fs/cgroup/job/task/memory.current", "10\n");
  write("sys/fs/cgroup/job/task/cpu.max", "max 100000\n");
  EXPECT_EQ(amounts(memory_pools(root)), (std::vector<double>{51200, 6000}));
  EXPECT_EQ(amounts(cpu_pools(root)), std::vector<double>{1.5});
}

TEST_F(PretendSystem, Version1InAContainerThatSeesOnlyItsOwnCgroup) {
  write("proc/self/cgroup", "4:memory:/docker/abc\n3:cpuset:/other\n2:cpu,cpuacct:/docker/abc\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "8000\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
  write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
  write("sys/fs/cgroup/memory/docker/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/docker/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(amounts(memory_pools(root)), std::vector<double>{5500});
  EXPECT_EQ(amounts(cpu_pools(root)), std::vector<double>{2});
}

TEST(Cores, AreListedInRanges) { EXPECT_EQ(cpu_list_text({0, 1, 2, 5, 7, 8}), "0-2,5,7-8"); }

}  // namespace
}  // namespace fftbench
