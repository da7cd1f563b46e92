// The narrow wire's format, over any lane type: a thread's scalar on a GPU, a SIMD vector on a CPU. Every
// device makes the same bytes of the same values.
//
// A *block* is 32 real values of one member. Each becomes a sign and a whole number of the block's *step*, in
// `Bits` bits, and the step itself takes 16 bits. The block is read as rows of 32 bytes, and each column is
// packed by itself into Bits / 8 rows, so no value changes its lane. A coded box has all its blocks, and then
// all their steps.
#pragma once

#include "kernels/butterfly.h"

namespace fftbench::kernels::wire {

using Long = long long;
using StepCode = unsigned short;

constexpr int block_values = 32;
constexpr int row_bytes = 32;
constexpr int walk_dims = 4;

FFTBENCH_INLINE constexpr int block_bytes(int bits) { return block_values * bits / 8; }

// Where a box's values lie, member after member. Zeros fill up a member's last block.
struct Walk {
  Long member_values;
  Long member_blocks;
  Long blocks;
  Long run;                 // Values that follow each other in memory.
  Long extents[walk_dims];  // In runs, the fastest first.
  Long strides[walk_dims];  // In bytes.
};

template <class Real>
struct Format;
template <>
struct Format<float> {
  using Word = unsigned;
  static constexpr int width = 32;
  static constexpr Word infinity = 0x7f800000;
  static constexpr float whole = 0x1p23F;  // From here on, the last place is 1.
  static constexpr float lift = 0x1p64F;
};
template <>
struct Format<double> {
  using Word = unsigned long long;
  static constexpr int width = 64;
  static constexpr Word infinity = 0x7ff0000000000000;
  static constexpr double whole = 0x1p52;
  static constexpr double lift = 0x1p128;
};

template <class Real>
using Word = typename Format<Real>::Word;
template <class Real>
constexpr int rows = block_values * sizeof(Real) / row_bytes;
template <class Real>
constexpr int columns = row_bytes / sizeof(Real);
template <class Real>
constexpr Word<Real> magnitude_mask = ~Word<Real>{0} >> 1;

template <class To, class From>
FFTBENCH_INLINE To same_bits(From from) {
  const union {
    From from;
    To to;
  } both{from};
  return both.to;
}

// A code is the first 16 bits of the step. In place of the sign it says whether the step was lifted out of
// the subnormal range, where it would have too few digits.
constexpr StepCode lifted = 0x8000;
constexpr StepCode not_a_number = 0x7fff;

// `largest` is the largest of the block's words without their signs, so a NaN beats any number.
template <class Real, int Bits>
FFTBENCH_INLINE StepCode code_for(Word<Real> largest) {
  using F = Format<Real>;
  if (largest >= F::infinity) return not_a_number;
  // The margin keeps the largest value from rounding up to 2^(Bits - 1) steps.
  constexpr Real step_share = Real{1 + 0x1p-10} / static_cast<Real>(Long{1} << (Bits - 1));
  const Real size = largest == 0 ? 1 : same_bits<Real>(largest);
  const bool is_tiny = size < Real{0x1p-60};
  const Real step = size * (is_tiny ? F::lift * step_share : step_share);
  return static_cast<StepCode>(((same_bits<Word<Real>>(step) >> (F::width - 16)) + 1) |
                               (is_tiny ? lifted : 0));
}

// Values are multiplied by `lift` before they are counted in steps, and by `drop` afterwards.
template <class Real>
struct Scale {
  Real step;
  Real lift;
  Real drop;
};

template <class Real>
FFTBENCH_INLINE Scale<Real> scale_of(StepCode code) {
  using F = Format<Real>;
  const Real step = same_bits<Real>(static_cast<Word<Real>>(code & ~lifted) << (F::width - 16));
  return {step, code < lifted ? 1 : F::lift, code < lifted ? 1 : 1 / F::lift};
}

// `Reals` and `Words` are Real and its word, or vectors of them. `values` are a column's rows as words.
template <class Real, int Bits, class Reals, class Words>
FFTBENCH_INLINE void pack(const Words* values, Scale<Real> scale, Words* packed) {
  using F = Format<Real>;
  constexpr Word<Real> sign = Word<Real>{1} << (Bits - 1);
  for (int row = 0; row < Bits / 8; row++) packed[row] = Words{};
  for (int row = 0; row < rows<Real>; row++) {
    const Reals rounded =
        same_bits<Reals>(values[row] & magnitude_mask<Real>) * scale.lift / scale.step + F::whole;
    const Words field = (same_bits<Words>(rounded) & (sign - 1)) | (values[row] >> (F::width - Bits) & sign);
    const int at = row * Bits / F::width;
    const int shift = row * Bits % F::width;
    packed[at] |= field << shift;
    if (shift + Bits > F::width) packed[at + 1] |= field >> (F::width - shift);
  }
}

template <class Real, int Bits, class Reals, class Words>
FFTBENCH_INLINE void unpack(const Words* packed, Scale<Real> scale, Words* values) {
  using F = Format<Real>;
  constexpr Word<Real> sign = Word<Real>{1} << (Bits - 1);
  const Reals finite = same_bits<Reals>(Words{} + (F::infinity - 1));
  for (int row = 0; row < rows<Real>; row++) {
    const int at = row * Bits / F::width;
    const int shift = row * Bits % F::width;
    Words field = packed[at] >> shift;
    if (shift + Bits > F::width) field |= packed[at + 1] << (F::width - shift);
    const Reals steps = same_bits<Reals>((field & (sign - 1)) | same_bits<Word<Real>>(F::whole)) - F::whole;
    const Reals size = steps * scale.step * scale.drop;
    values[row] = same_bits<Words>(size > finite ? finite : size) | (field & sign) << (F::width - Bits);
  }
}

template <int Bits>
struct BitCount {
  static constexpr int value = Bits;
};

// Calls work(BitCount<bits>()).
template <class Real, class Work>
FFTBENCH_INLINE void with_bits(int bits, Work work) {
  if (bits == 16) work(BitCount<16>());
  if (bits == 24) work(BitCount<24>());
  if constexpr (sizeof(Real) == sizeof(double)) {
    if (bits == 32) work(BitCount<32>());
    if (bits == 40) work(BitCount<40>());
    if (bits == 48) work(BitCount<48>());
  }
}

}  // namespace fftbench::kernels::wire
