#include "cuda/tasks.h"

#include <algorithm>
#include <chrono>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define FFTBENCH_NVTX(call) call
#else
#define FFTBENCH_NVTX(call)
#endif

namespace fftbench {

ProfileRange::ProfileRange([[maybe_unused]] const std::string& name) {
  FFTBENCH_NVTX(nvtxRangePushA(name.c_str()));
}

ProfileRange::~ProfileRange() { FFTBENCH_NVTX(nvtxRangePop()); }

void LaunchList::run(const Call& call) {
  const ProfileRange range(name);
  for (const Launch& launch : launches) launch(call);
}

double time_briefly(const std::function<void()>& launch, const std::function<void()>& wait) {
  const auto each_s = [&](int runs) {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; run++) launch();
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
  };
  each_s(1);
  // Short kernels are timed in a row, so that the launch and the wait count for little.
  constexpr double long_enough_s = 2e-3;
  constexpr int runs_in_a_row = 4;
  const double once_s = each_s(1);
  return once_s > long_enough_s ? once_s : std::min({once_s, each_s(runs_in_a_row), each_s(runs_in_a_row)});
}

}  // namespace fftbench
