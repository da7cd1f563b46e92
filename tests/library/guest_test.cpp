// The library leaves the process as it found it, and its plans leave each other alone.
#include <fftw3.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "library/wave.h"

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
namespace {
thread_local long allocations = 0;
}

extern "C" void* __libc_malloc(size_t);  // NOLINT

// It counts MPI's allocations too.
extern "C" void* malloc(size_t size) {
  allocations++;
  return __libc_malloc(size);
}

TEST(Guest, OnlyTheFirstCallAllocates) {
  for (const char* keys :
       {R"(, "backend": "peer")", R"(, "backend": "mpi-p2p", "chunks": 2, "threads": 2)"}) {
    Wave wave(MPI_COMM_WORLD, 16, keys);
    const auto allocations_of_a_round = [&] {
      const long before = allocations;
      wave.plan.forward(wave.field.data(), wave.spectrum.data());
      wave.plan.inverse(wave.spectrum.data(), wave.field.data());
      return allocations - before;
    };
    EXPECT_GT(allocations_of_a_round(), 0);
    // MPI's own pools grow now and then, but one of ours would in every round.
    long fewest = allocations_of_a_round();
    for (int round = 0; round < 10; round++) fewest = std::min(fewest, allocations_of_a_round());
    EXPECT_EQ(fewest, 0) << keys;
  }
}

TEST(Guest, PlansLeakNothing) {
  const auto held = [] {
    std::ifstream maps("/proc/self/maps");
    return std::pair(mallinfo2().uordblks, std::count(std::istreambuf_iterator<char>(maps), {}, '\n'));
  };
  const auto make_plans = [](int count) {
    for (int i = 0; i < count; i++) {
      Wave wave(MPI_COMM_WORLD, 8);
      wave.plan.alloc(100);
      ASSERT_LT(wave.error(), tolerance);
    }
  };
  make_plans(100);
  const auto before = held();
  const int count = world_size() == 1 ? 5000 : 300;
  make_plans(count);
  EXPECT_LT(held().first, before.first + 50 * count + 200'000);
  EXPECT_LT(held().second, before.second + 20);
}
#endif

namespace {

TEST(Guest, HalvesOfTheWorldRunDifferentShapesAtOnce) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, 0, &half);
  Wave wave(half, rank_in() % 2 == 0 ? 12 : 20);
  MPI_Comm_free(&half);  // The plan has a duplicate.
  EXPECT_LT(wave.error(), tolerance);
}

TEST(Guest, ThreadsPlanAndRunAtOnce) {
  int level = 0;
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_MULTIPLE) GTEST_SKIP() << "this MPI takes calls from one thread only";
  std::array<MPI_Comm, 3> comms{};
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 3; i++) {
    threads.emplace_back([&, i] {
      Wave wave(comms[i], 8 + 2 * i, i == 0 ? "" : R"(, "engine": "vendor", "planning": "estimate")");
      for (int round = 0; round < 5; round++) EXPECT_LT(wave.error(), tolerance);
    });
  }
  threads.clear();
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

TEST(Guest, MemoryServesEveryPlanOnItsCommunicatorWhileOneLasts) {
  Wave second(MPI_COMM_WORLD, 8);
  double* block = Wave(MPI_COMM_WORLD, 16, R"(, "backend": "mpi")").plan.alloc<double>(1 << 16);
  // Each rank's arrays lie elsewhere in it, and one rank's not at all.
  double* field = rank_in() == 1 ? second.field.data() : block + 1 + rank_in();
  auto* spectrum = rank_in() == 1 ? second.spectrum.data()
                                  : reinterpret_cast<std::complex<double>*>(block + 1000) + rank_in();
  EXPECT_LT(second.error(field, spectrum), tolerance);
  second.plan.free(block);
  EXPECT_LT(second.error(), tolerance);
}

std::multiset<std::string> wisdom() {
  char* text = fftw_export_wisdom_to_string();
  std::istringstream lines(text);
  std::free(text);
  std::multiset<std::string> entries;
  for (std::string line; std::getline(lines, line);) entries.insert(line);
  return entries;
}

TEST(Guest, WisdomSignalsEnvironmentAndOutputAreLeftAlone) {
  std::vector<fftw_complex> line(48);
  fftw_destroy_plan(fftw_plan_dft_1d(48, line.data(), line.data(), FFTW_FORWARD, FFTW_MEASURE));
  const auto state = [] {
    std::vector<const void*> pointers;
    for (int signal = 1; signal < SIGRTMIN - 2; signal++) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      pointers.push_back(reinterpret_cast<const void*>(action.sa_handler));
    }
    for (char** variable = environ; *variable != nullptr; variable++) pointers.push_back(*variable);
    return std::pair(pointers, wisdom());
  };
  const auto before = state();
  ASSERT_GT(before.second.size(), 2U);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const double error =
      std::max(Wave(MPI_COMM_WORLD, 10, R"(, "engine": "vendor")").error(),
               Wave(MPI_COMM_WORLD, 12, R"(, "engine": "vendor", "planning": "estimate")").error());
  EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
  EXPECT_LT(error, tolerance);
  EXPECT_EQ(state(), before);
}

}  // namespace
