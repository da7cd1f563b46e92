// Times each kernel of the sweeps in the L1 cache, in cycles for each tile (a vector of complex values) and
// pass. FFTBENCH_SIMD chooses the instruction set. The costs in cpu/sweeps/radix_search.cpp come from this
// table.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "cpu/cpu_device.h"
#include "cpu/instruction_set.h"
#include "support/clock.h"

namespace fftbench {
namespace {

using simd::Sweep;

template <class Run>
double seconds_of(int repeats, const Run& run) {
  const Stopwatch watch;
  for (int i = 0; i < repeats; i++) run();
  return watch.seconds() / repeats;
}

// Each addition waits for the one before.
double cycle_seconds() {
  constexpr int additions = 4096;
  const auto add_all = [] {
    Index sum = 0;
    Index one = 1;
#pragma GCC unroll 16
    for (int i = 0; i < additions; i++) {
      sum += one;
      asm volatile("" : "+r"(sum), "+r"(one));
    }
  };
  return seconds_of(5, add_all) / additions;
}

struct Trial {
  Sweep sweep;
  int tiles_in_turn = 0;
  double best_s = std::numeric_limits<double>::infinity();
};

// Zeros in rows of a few tiles, and tables that suit every kernel.
class Bed {
 public:
  explicit Bed(const simd::SweepKernels& kernels)
      : tile_bytes_(Index{2} * kernels.vector_bytes), memory_(allocate_host(4 * rows * pitch())) {
    for (Index i = 0; i < rows * tiles; i++) {
      offsets_.push_back(0);
      slots_.push_back(static_cast<simd::Slot>(i * tile_bytes_));
      columns_.push_back(i * tile_bytes_);
      row_offsets_.push_back((2 * rows + i % rows) * pitch());
    }
    for (simd::RowList& place : bench_.places) place = {memory_->base(0), row_offsets_.data()};
    bench_.across = memory_->base(0);
  }

  Trial trial(Sweep::Kernel kernel, int tiles_in_turn, Index stride = 0) const {
    return {{.kernel = kernel,
             .count = 4,
             .tiles = tiles,
             .offsets = offsets_.data(),
             .slots = slots_.data(),
             .stride = stride > 0 ? stride : pitch(),
             .scalars = twiddles_.data(),
             .columns = columns_.data()},
            tiles_in_turn};
  }

  void time(Trial& trial) {
    const Sweep& sweep = trial.sweep;
    if (sweep.kernel == nullptr) return;
    const double seconds = seconds_of(20, [&] { sweep.kernel(sweep, bench_); });
    trial.best_s = std::min(trial.best_s, seconds / (sweep.count * sweep.tiles * trial.tiles_in_turn));
  }

  static constexpr int tiles = 8;

 private:
  static constexpr Index rows = 16;
  Index pitch() const { return (tiles + 1) * tile_bytes_; }

  Index tile_bytes_;
  std::unique_ptr<Allocation> memory_;
  std::vector<simd::Slot> offsets_;
  std::vector<simd::Slot> slots_;
  std::vector<Index> columns_;
  std::vector<Index> row_offsets_;
  std::array<double, 1024> twiddles_{};
  simd::Bench bench_;
};

void print_table(Scalar precision) {
  const simd::SweepKernels& kernels = sweep_kernels(precision);
  const int together = kernels.piece_bytes / (2 * static_cast<int>(bytes_of(precision)));
  Bed bed(kernels);
  std::vector<std::vector<Trial>> table{{bed.trial(kernels.to_lanes[0], kernels.lanes / 2),
                                         bed.trial(kernels.from_lanes, kernels.lanes / 2),
                                         bed.trial(kernels.separate, 2, Index{2} * Bed::tiles)}};
  for (int radix = 1; radix <= simd::largest_unrolled_radix; radix++) {
    const simd::RadixKernels& own = kernels.by_radix[radix];
    std::vector<Trial>& row = table.emplace_back();
    for (const Sweep::Kernel kernel : {own.inside[0], own.inside[1], own.enter[0], own.enter[1], own.leave,
                                       own.join[1], own.part, own.multiply})
      row.push_back(bed.trial(kernel, radix));
    row.push_back(bed.trial(own.gather, together * radix));
  }

  // In turns, so that a busy spell spoils no kernel's best time.
  double cycle_s = cycle_seconds();
  for (int round = 0; round < 300; round++) {
    cycle_s = std::min(cycle_s, cycle_seconds());
    for (std::vector<Trial>& row : table) {
      for (Trial& trial : row) bed.time(trial);
    }
  }
  fmt::print("{}, float{}, {} lanes, {:.2f} GHz\n", cpu_instruction_set(), 8 * bytes_of(precision),
             kernels.lanes, 1e-9 / cycle_s);
  fmt::print("to lanes {:.1f}, from lanes {:.1f}, separate {:.1f}\n", table[0][0].best_s / cycle_s,
             table[0][1].best_s / cycle_s, table[0][2].best_s / cycle_s);
  fmt::print("radix   inside twiddled    enter twiddled    leave     join     part multiply   gather\n");
  for (int radix = 1; radix <= simd::largest_unrolled_radix; radix++) {
    if (kernels.by_radix[radix].leave == nullptr) continue;
    fmt::print("{:5}", radix);
    for (const Trial& trial : table[radix])
      fmt::print("{:>9}",
                 trial.sweep.kernel != nullptr ? fmt::format("{:.1f}", trial.best_s / cycle_s) : "-");
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace fftbench

int main() try {
  fftbench::print_table(fftbench::Scalar::float32);
  fftbench::print_table(fftbench::Scalar::float64);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
