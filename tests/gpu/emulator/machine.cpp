#include "gpu/emulator/machine.h"

#include <cmath>
#include <condition_variable>
#include <map>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>
#include <thread>

namespace fftbench::testing {
namespace {

constexpr int nobody = -1;
constexpr int several = -2;

void require(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

// Who has touched four bytes of shared memory since the last barrier.
struct Word {
  int barriers = -1;
  int reader = nobody;
  int writer = nobody;
};

struct Block {
  int index = 0;
  int thread = nobody;
  int barriers = 0;
  std::vector<std::byte> shared;
  std::vector<Word> words;
  std::vector<std::vector<int>> accesses;  // By thread, the indices of its values, for counting conflicts.
  int value_bytes = 0;
};

// Each place for a resident block is a host thread, and only the one that holds the baton runs.
struct Grid {
  LaunchShape shape;
  BankUse* banks = nullptr;
  std::minstd_rand random;
  int next_block = 0;
  int fruitless_polls = 0;
  std::exception_ptr failure;

  std::mutex mutex;
  std::condition_variable handed_over;
  std::vector<int> places;
  int baton = 0;
};

Grid* grid = nullptr;
thread_local Block* block = nullptr;
thread_local int place = 0;

void hand_over(bool leaving) {
  std::unique_lock lock(grid->mutex);
  if (leaving) std::erase(grid->places, place);
  if (grid->places.empty()) return;
  grid->baton = grid->places[grid->random() % grid->places.size()];
  if (grid->baton == place) return;
  grid->handed_over.notify_all();
  if (!leaving) grid->handed_over.wait(lock, [] { return grid->baton == place; });
}

void run_place(int number, const std::function<void()>& kernel) {
  place = number;
  {
    std::unique_lock lock(grid->mutex);
    grid->handed_over.wait(lock, [] { return grid->baton == place; });
  }
  try {
    while (grid->next_block < grid->shape.blocks && !grid->failure) {
      // The last block first: nothing may depend on the order.
      Block current{grid->shape.blocks - ++grid->next_block};
      current.shared.assign(grid->shape.shared_bytes, std::byte{0xff});
      current.words.resize(current.shared.size() / 4);
      block = &current;
      kernel();
    }
  } catch (const std::logic_error&) {
    if (!grid->failure) grid->failure = std::current_exception();
  }
  block = nullptr;
  hand_over(true);
}

// The n-th accesses of adjacent threads are one request.
void count_conflicts() {
  const int together = 128 / block->value_bytes;
  for (int first = 0; first < grid->shape.threads; first += together) {
    for (std::size_t n = 0; n < block->accesses[first].size(); n++) {
      std::map<int, std::set<int>> banks;
      std::size_t turns = 0;
      for (int thread = first; thread < first + together; thread++) {
        if (n >= block->accesses[thread].size()) continue;
        const int index = block->accesses[thread][n];
        banks[index % together].insert(index);
        turns = std::max(turns, banks[index % together].size());
      }
      grid->banks->requests++;
      grid->banks->turns += static_cast<Index>(turns);
    }
  }
}

}  // namespace

void run_grid(const LaunchShape& shape, BankUse* banks, const std::function<void()>& kernel) {
  require(shape.blocks > 0 && shape.threads % 32 == 0 && shape.threads <= 1024, "the launch is invalid");
  Grid current{shape, banks, std::minstd_rand(shape.seed + 1)};
  current.places.resize(std::min(shape.resident_blocks, shape.blocks));
  std::iota(current.places.begin(), current.places.end(), 0);
  grid = &current;
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < current.places.size(); i++)
      others.emplace_back(run_place, i, std::cref(kernel));
    run_place(0, kernel);
  }
  grid = nullptr;
  if (current.failure) std::rethrow_exception(current.failure);
}

void run_threads(int threads, const std::function<void(int)>& work) {
  require(threads == grid->shape.threads, "the kernel expects another block size");
  if (grid->banks != nullptr) block->accesses.assign(threads, {});
  const int start = static_cast<int>(grid->random() % threads);
  const int step = grid->random() % 2 == 0 ? 1 : threads - 1;
  for (int i = 0; i < threads; i++) {
    block->thread = (start + i * step) % threads;
    work(block->thread);
  }
  block->thread = nobody;
  if (grid->banks != nullptr && block->value_bytes > 0) count_conflicts();
}

void* shared_address(int index, int bytes, bool writes) {
  require(block->thread != nobody, "shared memory is used outside a thread");
  require(index >= 0 && (index + 1) * bytes <= grid->shape.shared_bytes, "shared memory is overrun");
  for (int i = index * bytes / 4; i < (index + 1) * bytes / 4; i++) {
    Word& word = block->words[i];
    if (word.barriers != block->barriers) word = {block->barriers};
    const auto is_mine = [](int user) { return user == nobody || user == block->thread; };
    require(is_mine(word.writer) && (!writes || is_mine(word.reader)), "threads race in shared memory");
    if (writes) word.writer = block->thread;
    word.reader = is_mine(word.reader) ? block->thread : several;
  }
  if (grid->banks != nullptr && bytes >= 8) {
    block->value_bytes = bytes;
    block->accesses[block->thread].push_back(index);
  }
  return &block->shared[index * bytes];
}

void require_aligned(const void* address, int bytes) {
  require(reinterpret_cast<std::uintptr_t>(address) % bytes == 0, "an access is misaligned");
}

}  // namespace fftbench::testing

namespace fftbench::kernels::gpu {

using testing::grid;

void barrier() {
  testing::require(testing::block->thread == testing::nobody, "only some threads reach a barrier");
  testing::block->barriers++;
  grid->fruitless_polls = 0;
  if (grid->shape.resident_blocks > 1 && grid->random() % 2 == 0) testing::hand_over(false);
}

int block_index() { return testing::block->index; }

void discard_line(char* address) {
  testing::require_aligned(address, 128);
  std::memset(address, 0xff, 128);
}

int take_ticket(int* counter) { return (*counter)++; }
void signal(int* counter) { ++*counter; }
int count_exit(int* counter) { return (*counter)++; }

void await(const int* counter, int at) {
  while (*counter < at) {
    testing::require(++grid->fruitless_polls < 2000 && !grid->failure, "the blocks are deadlocked");
    testing::hand_over(false);
  }
}

// As wrong as a GPU's may be.
float rough_reciprocal(float value) { return std::nextafter(1 / value, 0.0F); }

}  // namespace fftbench::kernels::gpu
