#include "cpu/coding_work.h"

#include <cstring>

#include "cpu/cpu_device.h"
#include "cpu/wire/codec.h"
#include "plan/wire.h"

namespace fftbench {
namespace {

BlockCoder coder_for(const Coding& step) {
  const bool float64 = step.values.element.scalar == Scalar::float64;
#if defined(__x86_64__)
  if (cpu_instruction_set() != "portable") return avx2_coder(step.encodes, float64);
#endif
  return portable_coder(step.encodes, float64);
}

// Blocks that lie whole in memory are coded there. Any other goes through a copy.
class CodingWork final : public Work {
 public:
  explicit CodingWork(const Coding& step)
      : step_(step),
        walk_(walk_of(step)),
        coder_(coder_for(step)),
        scalar_bytes_(bytes_of(step.values.element.scalar)) {}

  Index item_count() const override { return ceil_div(walk_.blocks, item_blocks); }

  void bind(const Memory& memory) override {
    values_ = memory.address(step_.values);
    coded_ = memory.address(step_.coded);
  }

  void run(Index item, std::byte* /*scratch*/) const override {
    const Index end = std::min<Index>((item + 1) * item_blocks, walk_.blocks);
    for (Index block = item * item_blocks; block < end;) {
      const Index done = block % walk_.member_blocks * block_values;
      const Index first = block / walk_.member_blocks * walk_.member_values + done;
      const Index left = walk_.member_values - done;
      const Index whole = std::min(std::min(left, left_in_run(first)) / block_values, end - block);
      whole > 0 ? code(address_of(first), block, whole)
                : code_copy(first, std::min(left, block_values), block);
      block += std::max<Index>(whole, 1);
    }
  }

 private:
  static constexpr Index block_values = kernels::wire::block_values;
  static constexpr Index item_blocks = 1024;

  Index left_in_run(Index number) const { return walk_.run - number % walk_.run; }

  std::byte* address_of(Index number) const {
    Index bytes = number % walk_.run * scalar_bytes_;
    number /= walk_.run;
    for (int d = 0; number > 0; number /= walk_.extents[d++])
      bytes += number % walk_.extents[d] * walk_.strides[d];
    return values_ + bytes;
  }

  void code(std::byte* values, Index block, Index count) const {
    const Index bytes = kernels::wire::block_bytes(step_.bits);
    std::byte* codes = coded_ + walk_.blocks * bytes;
    coder_({values, coded_ + block * bytes, codes + block * sizeof(kernels::wire::StepCode), count},
           step_.bits);
  }

  void code_copy(Index first, Index count, Index block) const {
    std::array<std::byte, block_values * sizeof(double)> copy{};
    if (!step_.encodes) code(copy.data(), block, 1);
    Index within = first % walk_.run;
    Index turns_left = 0;  // Runs that follow this one at the first stride.
    std::byte* run = nullptr;
    for (Index done = 0; done < count; within = 0) {
      if (turns_left-- > 0) {
        run += walk_.strides[0];
      } else {
        run = address_of(first + done - within);
        turns_left = walk_.extents[0] - 1 - (first + done) / walk_.run % walk_.extents[0];
      }
      const Index taken = std::min<Index>(count - done, walk_.run - within);
      std::byte* there = run + within * scalar_bytes_;
      std::byte* here = copy.data() + done * scalar_bytes_;
      std::memcpy(step_.encodes ? here : there, step_.encodes ? there : here, taken * scalar_bytes_);
      done += taken;
    }
    if (step_.encodes) code(copy.data(), block, 1);
  }

  Coding step_;
  kernels::wire::Walk walk_;
  BlockCoder coder_;
  Index scalar_bytes_;
  std::byte* values_ = nullptr;
  std::byte* coded_ = nullptr;
};

}  // namespace

std::unique_ptr<Work> make_coding_work(const Coding& step) { return std::make_unique<CodingWork>(step); }

}  // namespace fftbench
