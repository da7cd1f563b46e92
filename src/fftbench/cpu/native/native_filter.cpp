#include "cpu/native/native_work.h"
#include "cpu/native/panel_port.h"

namespace fftbench {
namespace {

// A strip goes into one panel on its way to the spectrum, and comes back through another.
class FilterWork final : public LineWork {
 public:
  FilterWork(Lines lines, PassTables& tables)
      : LineWork(std::move(lines)),
        there_(lines_.passes.front(), lines_, LineFft::Kind::strided, tables),
        back_(lines_.passes.front(), lines_, LineFft::Kind::reversed, tables),
        strips_(lines_, there_, 1),
        first_panel_(layout_.take(strips_.most_tiles() * there_.fft.line_bytes())),
        second_panel_(layout_.take(strips_.most_tiles() * back_.fft.line_bytes())),
        across_(layout_.take(strips_.most_lines() * bytes_of(lines_.precision))),
        entrance_(lines_, there_, strips_.most_lines(), layout_),
        exit_(lines_, back_, strips_.most_lines(), layout_) {
    for (Index bin = 0; bin < there_.pass.length && lines_.has_even_factor(); bin++)
      factor_rows_.push_back(static_cast<simd::Slot>(std::min(bin, there_.pass.length - bin)));
  }

  Index item_count() const override { return strips_.count(); }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const Strip strip = strips_[item];
    const simd::Panel first{scratch + first_panel_, there_.fft.line_bytes()};
    const simd::Panel second{scratch + second_panel_, back_.fft.line_bytes()};
    entrance_.load(lines_.source, strip, first.first, scratch);
    inner_stages(there_.fft, first, strip, there_.joined.entry);

    simd::Turn turn{*there_.fft.exit(), first, *back_.fft.entry(), second, {.scalars = 2 * strip.width}};
    turn.slopes = there_.slopes.empty() ? nullptr : there_.slopes.data();
    if (!lines_.factor) {
      turn.squares = there_.squares.data();
      turn.across = lines_.precision == Scalar::float32 ? wave_numbers<float>(strip, scratch)
                                                        : wave_numbers<double>(strip, scratch);
    } else {
      turn.factors = entrance_.stage_rows({&*lines_.factor, 1}, strip, turn.last,
                                          there_.fft.exit_places(false), scratch, factor_rows_);
      turn.has_real_factors = lines_.has_even_factor();
      turn.conjugates = lines_.conjugates;
    }
    there_.kernels.turn(turn);

    inner_stages(back_.fft, second, strip, true);
    exit_.store(second.first, strip, lines_.target, scratch);
  }

 private:
  void inner_stages(const LineFft& fft, const simd::Panel& panel, const Strip& strip, bool entered) const {
    simd::Prefetch nothing;
    for (Index tile = 0; tile < strips_.tiles(strip); tile++) {
      std::byte* const line = panel.first + tile * panel.line_bytes;
      if (!entered) fft.pad(line, lines_.source_length(lines_.dim));
      fft.run(line, line, {entered, true}, nullptr, nothing);
    }
  }

  template <class Real>
  const void* wave_numbers(const Strip& strip, std::byte* scratch) const {
    auto* squares = reinterpret_cast<Real*>(scratch + across_);
    std::fill_n(squares, strips_.most_lines(), 0);
    for (Index line = 0; line < strip.width; line++) {
      squares[line] =
          static_cast<Real>(lines_.wave_number_across(index_at(lines_.starts, strip.first + line)));
    }
    return squares;
  }

  NativePass there_;
  NativePass back_;
  Strips strips_;
  ScratchLayout layout_;
  Index first_panel_;
  Index second_panel_;
  Index across_;
  PanelPort entrance_;
  PanelPort exit_;
  std::vector<simd::Slot> factor_rows_;  // Of an even factor, by bin.
};

}  // namespace

bool suits_filter_work(const Lines& lines, PassTables& tables) {
  const Pass& pass = lines.passes.front();
  const bool multiplies = lines.action == Action::poisson || lines.factor_varies();
  return multiplies && !pass.real && !pass.is_mapped() &&
         tables.line_fft(pass, lines.precision, LineFft::Kind::strided).exit() != nullptr;
}

std::unique_ptr<Work> make_filter_work(Lines lines, PassTables& tables) {
  return std::make_unique<FilterWork>(std::move(lines), tables);
}

}  // namespace fftbench
