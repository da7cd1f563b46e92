// An FFT as stages of butterflies that work in place.
//
// A value's position has one digit for each stage, the first stage's being the highest, and a stage's
// butterflies run along their digit. Inputs and outputs lie in scrambled orders, which tables undo at no
// cost. A stage whose radix is coprime to those after it needs no twiddles (Good and Thomas).
#pragma once

#include <vector>

#include "cpu/native/wide_spectrum.h"

namespace fftbench {

struct Radices {
  std::vector<int> by_stage;
  int with_twiddles =
      0;  // So many first stages have them even if they are coprime, and so take inputs in order.

  // Whether the first or the last stage can transpose on the way, as was asked.
  bool transposes = false;
};

class Factoring {
 public:
  // `step` is the bytes between neighbouring positions.
  Factoring(const Radices& radices, Index step);

  // The transform that takes each input where this one leaves that output. All stages need twiddles.
  Factoring reversed() const;

  Index length() const { return std::ssize(slots_); }
  Index bytes() const { return bytes_; }
  int stages() const { return static_cast<int>(stages_.size()); }
  int radix(int stage) const { return stages_[stage].radix; }
  Index stride(int stage) const { return stages_[stage].stride; }

  // Between the positions of one butterfly.
  Index spacing(int stage) const { return std::ssize(stages_[stage].inputs_after); }

  // By position.
  Index slot(Index position) const { return slots_[position]; }
  Index input(Index position) const { return inputs_[position]; }
  Index output(Index position, bool inverse) const {
    return inverse && outputs_[position] > 0 ? length() - outputs_[position] : outputs_[position];
  }

  // By index.
  std::vector<Index> input_slots() const;
  std::vector<Index> output_slots(bool inverse) const;

  // The first positions of a stage's butterflies among `count` positions that are `step` apart.
  std::vector<Index> butterflies(int stage, Index first, Index count, Index step = 1) const;

  bool has_twiddles(int stage, Index butterfly) const;
  WideComplex twiddle(int stage, Index butterfly, int bin) const;

 private:
  struct Stage {
    int radix = 1;
    Index stride = 0;
    bool is_coprime = false;
    std::vector<Index> inputs_after;  // Of the transform that the later stages make up.
  };

  void number_positions(int with_twiddles);

  std::vector<Stage> stages_;
  Index bytes_ = 0;
  std::vector<Index> slots_;
  std::vector<Index> inputs_;
  std::vector<Index> outputs_;
  std::vector<WideComplex> roots_;
};

}  // namespace fftbench
