#include "bench/measure/copy_limit.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "bench/measure/parallel.h"
#include "bench/measure/sampler.h"
#include "mpi/communicator.h"

namespace fftbench {
namespace {

// From the input to the output where that has room; else between the input's halves, there and back.
std::vector<Copy> field_copies(const View& input, const View& output) {
  constexpr Index word_bytes = bytes_of(Scalar::float32);
  const Index bytes = input.bytes();
  if (bytes < 2 * word_bytes) return {};
  if (input.buffer != output.buffer && output.span_bytes() >= bytes) {
    return {
        {flat_view(input.buffer, input.owner, 0, bytes), flat_view(output.buffer, input.owner, 0, bytes)}};
  }
  const Index alignment = bytes / 2 > 256 ? 256 : word_bytes;
  const Index half = bytes / 2 / alignment * alignment;
  const View low = flat_view(input.buffer, input.owner, 0, half);
  const View high = flat_view(input.buffer, input.owner, low.bytes(), half);
  return {{low, high}, {high, low}};
}

void copy_on_host(const Copy& copy, const Memory& memory, int threads) {
  const Index bytes = copy.source.bytes();
  in_parallel(threads, bytes, bytes, [&](Index first, Index end) {
    std::memcpy(memory.address(copy.target) + first, memory.address(copy.source) + first, end - first);
  });
}

}  // namespace

Timing time_copy(CalledPlan& called, int threads, const Communicator& world) {
  Device& device = called.device();
  constexpr double limit_s = 0.25;
  const std::vector<Copy> copies = field_copies(called.input(), called.output());
  Program steps;
  for (const Copy& copy : copies) steps.push_back({"copy", copy});
  std::vector<std::unique_ptr<Task>> tasks;
  world.together([&] {
    for (const Step& step : steps) tasks.push_back(device.prepare(step, called.memory()));
  });
  Timing by_device = sample_briefly(world, limit_s, [&] {
    for (const auto& task : tasks) task->run({called.memory(), device.own_stream()});
    device.synchronize(device.own_stream());
  });
  if (!device.host_addressable()) return by_device;

  // The C library bypasses the caches only for the largest copies, and ours alone would let a slow engine
  // move the limit toward itself.
  Timing by_library = sample_briefly(world, limit_s, [&] {
    for (const Copy& copy : copies) copy_on_host(copy, called.memory(), threads);
  });
  if (by_library.median_s < by_device.median_s) return by_library;
  return by_device;
}

Index cpu_cache_share_bytes(const Communicator& node) {
  const int cpu = sched_getcpu();
  Index kibibytes = 0;
  std::string sharers;
  for (int index = 0;; index++) {
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}/", cpu, index);
    Index size = 0;
    if (!(std::ifstream(folder + "size") >> size)) break;
    if (size <= kibibytes) continue;
    kibibytes = size;
    std::ifstream(folder + "shared_cpu_list") >> sharers;
  }
  const std::vector<std::string> all = node.all_gather(sharers);
  return kibibytes * 1024 / std::count(all.begin(), all.end(), sharers);
}

}  // namespace fftbench
