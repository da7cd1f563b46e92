// The emulator's checks can fail, or passing them would show nothing.
#include <gtest/gtest.h>

#include "gpu/emulator/machine.h"

namespace fftbench::testing {
namespace {

using namespace kernels::gpu;

constexpr int threads = 32;
constexpr LaunchShape two_blocks{2, threads, 1024 * 8, 2};

void pass_to_neighbours(bool with_barrier) {
  each_thread(threads, [](int thread) { write_shared(thread, thread); });
  if (with_barrier) barrier();
  each_thread(threads, [](int thread) { EXPECT_EQ(read_shared<int>(thread ^ 1), thread ^ 1); });
}

TEST(Emulator, FindsAMissingBarrier) {
  EXPECT_NO_THROW(run_grid(two_blocks, nullptr, [] { pass_to_neighbours(true); }));
  EXPECT_THROW(run_grid(two_blocks, nullptr, [] { pass_to_neighbours(false); }), std::logic_error);
}

TEST(Emulator, FindsAnOverrunAndAMisalignedAccess) {
  const auto overrun = [] { each_thread(threads, [](int thread) { write_shared(2048 + thread, 0); }); };
  EXPECT_THROW(run_grid(two_blocks, nullptr, overrun), std::logic_error);
  alignas(8) const std::array<char, 16> bytes{};
  EXPECT_THROW(load_value<float>(&bytes[4], true, false), std::logic_error);
}

TEST(Emulator, FindsABlockThatWaitsForOneThatIsNotResident) {
  int arrived = 0;
  const auto meet = [&] {
    signal(&arrived);
    await(&arrived, 2);
  };
  EXPECT_NO_THROW(run_grid(two_blocks, nullptr, meet));
  arrived = 0;
  EXPECT_THROW(run_grid({2, threads, 0, 1}, nullptr, meet), std::logic_error);
}

TEST(Emulator, CountsBankConflicts) {
  BankUse banks;
  run_grid(two_blocks, &banks,
           [] { each_thread(threads, [](int thread) { write_shared(4 * thread, 0.0); }); });
  EXPECT_EQ(banks.requests, 4);
  EXPECT_EQ(banks.turns, 16);
}

}  // namespace
}  // namespace fftbench::testing
