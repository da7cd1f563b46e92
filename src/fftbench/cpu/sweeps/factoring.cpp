#include "cpu/sweeps/factoring.h"

#include <numeric>

namespace fftbench {

// A long stride is made an odd count of steps, so that a butterfly's values share no set of the cache.
Factoring::Factoring(const Radices& radices, Index step) : stages_(radices.by_stage.size()) {
  Index steps = 1;
  for (int stage = stages(); stage-- > 0;) {
    stages_[stage] = {radices.by_stage[stage], steps * step};
    steps *= radices.by_stage[stage];
    if (steps % 16 == 0 && stage > 0) steps++;
  }
  bytes_ = steps * step;
  number_positions(radices.with_twiddles);
  roots_ = unit_roots(length());
}

void Factoring::number_positions(int with_twiddles) {
  slots_ = inputs_ = outputs_ = {0};
  for (int index = stages(); index-- > 0;) {
    Stage& stage = stages_[index];
    const Index radix = stage.radix;
    const Index rest = length();
    stage.is_coprime = index >= with_twiddles && std::gcd(radix, rest) == 1;
    stage.inputs_after = inputs_;
    const std::vector<Index> outputs_after = outputs_;
    for (auto* table : {&slots_, &inputs_, &outputs_}) table->resize(radix * rest);
    for (Index digit = 0; digit < radix; digit++) {
      for (Index low = 0; low < rest; low++) {
        const Index position = digit * rest + low;
        slots_[position] = digit * stage.stride + slots_[low];
        inputs_[position] =
            (rest * digit + (stage.is_coprime ? radix : 1) * stage.inputs_after[low]) % (radix * rest);
        Index& bin = outputs_[position];
        bin = stage.is_coprime ? outputs_after[low] : digit + radix * outputs_after[low];
        while (bin % radix != digit) bin += rest;
      }
    }
  }
}

Factoring Factoring::reversed() const {
  Factoring back = *this;
  std::ranges::reverse(back.stages_);
  back.number_positions(stages());
  return back;
}

std::vector<Index> Factoring::input_slots() const {
  std::vector<Index> slots(length());
  for (Index position = 0; position < length(); position++) slots[input(position)] = slot(position);
  return slots;
}

std::vector<Index> Factoring::output_slots(bool inverse) const {
  std::vector<Index> slots(length());
  for (Index position = 0; position < length(); position++) slots[output(position, inverse)] = slot(position);
  return slots;
}

std::vector<Index> Factoring::butterflies(int stage, Index first, Index count, Index step) const {
  std::vector<Index> firsts;
  for (Index position = first; position < first + count * step; position += step) {
    if (position / spacing(stage) % radix(stage) == 0) firsts.push_back(position);
  }
  return firsts;
}

bool Factoring::has_twiddles(int stage, Index butterfly) const {
  return !stages_[stage].is_coprime && radix(stage) > 1 && butterfly % spacing(stage) != 0;
}

WideComplex Factoring::twiddle(int stage, Index butterfly, int bin) const {
  const Index rest = spacing(stage);
  return roots_[length() / (rest * radix(stage)) * stages_[stage].inputs_after[butterfly % rest] * bin];
}

}  // namespace fftbench
