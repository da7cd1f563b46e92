#include "cpu/native_work.h"
#include "cpu/row_group.h"

namespace fftbench {
namespace {

class RowWork final : public Work {
 public:
  RowWork(Lines lines, const LineFft& fft)
      : lines_(std::move(lines)),
        group_(lines_, fft, layout_),
        factors_(layout_.take(lines_.factor ? group_.pass().bins_bytes() : 0)) {}

  Index item_count() const override { return ceil_div(lines_.starts.count(), group_.size()); }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const Index first = item * group_.size();
    std::array<Multiplier, 2> multipliers;
    for (int half = 0; half < group_.pass().halves(); half++) {
      const Index line = first + half * group_.pass().kernels.lanes;
      multipliers[half] = multiplier(line < lines_.starts.count() ? line : first, half, scratch);
    }
    simd::Prefetch ahead = group_.prefetch(lines_.starts, first + group_.size());
    group_.load(lines_.starts, first, scratch);
    group_.run(multipliers.data(), scratch, ahead);
    group_.store(lines_.starts, first, scratch);
    group_.port().finish();
  }

 private:
  Multiplier multiplier(Index first, int half, std::byte* scratch) const {
    const NativePass& pass = group_.pass();
    Multiplier result;
    if (lines_.action == Action::poisson) {
      for (int lane = 0; lane < pass.kernels.lanes; lane++) {
        const Index line = first + lane < lines_.starts.count() ? first + lane : first;
        result.wave_numbers[lane] = lines_.wave_number_across(index_at(lines_.starts, line));
      }
    }
    if (!lines_.factor) return result;
    RowGroup::Addresses addresses;
    const simd::LaneRows rows = group_.lane_rows(*lines_.factor, lines_.starts, first, addresses);
    if (std::all_of(rows.rows, rows.rows + rows.count,
                    [&](const std::byte* row) { return row == addresses[0]; })) {
      result.scalars = addresses[0];
      result.stride = lines_.factor->element.bytes();
    } else {
      result.line = scratch + factors_ + half * pass.half_bytes();
      pass.kernels.to_lanes(rows, {pass.parts(result.line), pass.fft.dense_slots()}, true, 1);
    }
    return result;
  }

  Lines lines_;
  ScratchLayout layout_;
  RowGroup group_;
  Index factors_;
};

}  // namespace

std::unique_ptr<Work> make_row_work(Lines lines, const LineFft& fft) {
  return std::make_unique<RowWork>(std::move(lines), fft);
}

}  // namespace fftbench
