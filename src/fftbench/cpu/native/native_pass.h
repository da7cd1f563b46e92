// One pass of the native engine on one vector of lines in scratch memory.
//
// A real line of even length is halved: each two of its values are one complex element. Other real lines may
// go in pairs, as the real and imaginary parts of one, whose bins are then two half spectra. Each takes on
// the other's rounding errors, so independent lines go alone, with zeros as imaginary parts. A real
// kind halves or pairs real lines likewise; paired, they stay the two parts of one.
#pragma once

#include <array>

#include "cpu/lines.h"
#include "cpu/native/native_maps.h"
#include "cpu/pass_tables.h"

namespace fftbench {

// What the bins of one vector of lines are multiplied by, in a convolve or poisson step.
struct Multiplier {
  std::byte* line = nullptr;           // A dense line of factors,
  const std::byte* scalars = nullptr;  // or one factor per bin for all the lanes,
  Index stride = 0;
  // or each lane's squared wave number across the line, for its real and then for its imaginary parts.
  std::array<double, std::size_t{2} * simd::most_lanes> wave_numbers{};
};

struct NativePass {
  // A pass of the kind `strided` or `reversed` goes through a PanelPort.
  NativePass(const Pass& pass, const Lines& lines, LineFft::Kind kind, PassTables& tables);

  const simd::Kernels& kernels;
  bool halves_maps;
  const LineFft& fft;
  Pass pass;
  Action action;
  bool conjugates;               // A convolution's factor.
  bool has_real_values = false;  // On the field's side.
  bool pairs_lines = false;
  LineFft::Skip joined;  // The stages that a PanelPort does as it loads and stores.
  PlacedMap in;
  PlacedMap out;
  std::vector<std::byte> squares;  // Of the wave numbers along the line, for poisson.
  std::vector<std::byte> slopes;   // i k for each bin, if it differentiates.

  int halves() const { return pairs_lines ? 2 : 1; }
  Index lines_at_once() const { return Index{kernels.lanes} * halves(); }
  bool reads_bins() const { return pass.real && action == Action::inverse; }
  bool writes_bins() const { return pass.real && action == Action::forward; }
  Index half_bytes() const { return (pass.bins() | 1) * 2 * kernels.vector_bytes; }
  Index bins_bytes() const { return std::max(halves() * half_bytes(), fft.line_bytes()); }

  // Of the elements that are loaded and stored, and of the values, of which a halved line has two in each.
  const simd::Slot* input_slots() const { return in.slots.empty() ? fft.input_slots() : in.slots.data(); }
  const simd::Slot* output_slots() const {
    return out.slots.empty() ? fft.output_slots(action != Action::forward) : out.slots.data();
  }
  const simd::Slot* value_input_slots() const {
    return fft.halved() ? fft.field_input_slots() : input_slots();
  }
  const simd::Slot* value_output_slots() const {
    return fft.halved() ? fft.field_output_slots(true) : output_slots();
  }

  // Zeroes the bins from `given` on, and multiplies the others by i k if the pass differentiates.
  void prepare_bins(simd::Slotted bins, Index given) const;

  // Makes a dense line of an even factor, for `count` lines from number `first` on. Idle lanes repeat the
  // last.
  void unfold_factor(const Lines& lines, Index first, Index count, std::byte* line) const;

  // What loads must multiply by: a real pass that isn't halved doubles its bins.
  double load_scale() const { return pass.real && !fft.halved() && action != Action::inverse ? 0.5 : 1; }

  // The input is in `bins` if reads_bins(), else in the input slots of `line`, up to index `given`. The
  // output is in `bins` if writes_bins(), else in the output slots of `line`. Only a complex pass may skip
  // stages.
  void run(std::byte* line, std::byte* bins, Index given, const Multiplier* multipliers, LineFft::Skip skip,
           std::byte* work, simd::Prefetch& ahead) const;

 private:
  void plan_maps(const Lines& lines, PassTables& tables);
  void clear(simd::Slotted elements, Index count) const;
  void multiply(simd::Slotted from, simd::Slotted to, const Multiplier& multiplier) const;
  void differentiate(simd::Slotted bins, Index count) const;
  void run_mapped(std::byte* line, std::byte* bins, const Multiplier* multipliers, LineFft::Skip skip,
                  std::byte* work, simd::Prefetch& ahead) const;

  std::array<PlacedMap, 2> turn_;  // Of a mapped pass with a factor: to its bins, and back.
};

// For a pass along rows, and along columns.
inline LineFft::Kind row_kind(const Lines& lines) {
  return lines.can_halve() ? LineFft::Kind::halved : LineFft::Kind::contiguous;
}
inline LineFft::Kind column_kind(const Lines& lines) {
  return lines.can_halve() ? LineFft::Kind::halved : LineFft::Kind::strided;
}

}  // namespace fftbench
