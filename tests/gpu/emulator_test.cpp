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
  EXPECT_THROW(load_value<float>(&bytes[4], 4, true, false), std::logic_error);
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

TEST(Emulator, RoundsToFloat16AsIeeeDoes) {
  const std::vector<std::pair<double, std::uint16_t>> cases{
      {1, 0x3c00},  {-2.5, 0xc100},  {1 + 0x1p-11, 0x3c00}, {1 + 0x3p-11, 0x3c02},
      {0x1p-24, 1}, {65504, 0x7bff}, {65520, 0x7c00}};
  for (const auto& [value, expected] : cases) {
    std::uint16_t bits = 0;
    store_scalar(&bits, 2, value);
    EXPECT_EQ(bits, expected) << value;
  }
}

}  // namespace
}  // namespace fftbench::testing
