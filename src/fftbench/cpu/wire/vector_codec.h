// The coders for the instruction set that the including file is compiled for, which names its namespace in
// FFTBENCH_ISA. They use no inline function of a library: the linker might pick this file's copy of it.
#pragma once

#include "cpu/wire/codec.h"
#include "kernels/wire.h"

namespace fftbench::kernels::wire::FFTBENCH_ISA {

#if defined(__AVX2__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif
constexpr int vectors_in_row = row_bytes / vector_bytes;

template <class Real>
struct Vectors;
template <>
struct Vectors<float> {
  using Reals = float __attribute__((vector_size(vector_bytes)));
  using Words = Word<float> __attribute__((vector_size(vector_bytes)));
  using Signed = int __attribute__((vector_size(vector_bytes)));
};
template <>
struct Vectors<double> {
  using Reals = double __attribute__((vector_size(vector_bytes)));
  using Words = Word<double> __attribute__((vector_size(vector_bytes)));
  using Signed = Long __attribute__((vector_size(vector_bytes)));
};

template <class Value>
FFTBENCH_INLINE Value load(const std::byte* from) {
  Value value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
FFTBENCH_INLINE void store(std::byte* to, Value value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class Real>
FFTBENCH_INLINE Word<Real> largest_in(const std::byte* block) {
  using Signed = typename Vectors<Real>::Signed;
  Signed largest{};
  for (int i = 0; i < rows<Real> * vectors_in_row; i++) {
    const auto size = same_bits<Signed>(load<typename Vectors<Real>::Words>(block + i * vector_bytes) &
                                        magnitude_mask<Real>);
    largest = size > largest ? size : largest;
  }
  constexpr int lanes = vector_bytes / sizeof(Real);
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    Signed other{};
    for (int lane = 0; lane < lanes; lane++) other[lane] = largest[lane ^ distance];
    largest = other > largest ? other : largest;
  }
  return largest[0];
}

// The steps of several blocks come first, since each is a long chain of scalar work.
template <class Real, int Bits>
void encode(CodedBlocks blocks) {
  using Words = typename Vectors<Real>::Words;
  constexpr std::int64_t together = 16;
  for (std::int64_t first = 0; first < blocks.count; first += together) {
    const std::int64_t end = first + together < blocks.count ? first + together : blocks.count;
    for (std::int64_t i = first; i < end; i++) {
      store(blocks.codes + i * sizeof(StepCode),
            code_for<Real, Bits>(largest_in<Real>(blocks.values + i * block_values * sizeof(Real))));
    }
    for (std::int64_t i = first; i < end; i++) {
      const Scale<Real> scale = scale_of<Real>(load<StepCode>(blocks.codes + i * sizeof(StepCode)));
      for (int part = 0; part < row_bytes; part += vector_bytes) {
        const std::byte* from = blocks.values + i * block_values * sizeof(Real) + part;
        std::byte* to = blocks.packed + i * block_bytes(Bits) + part;
        Words values[rows<Real>];
        Words packed[Bits / 8];
        for (int row = 0; row < rows<Real>; row++) values[row] = load<Words>(from + row * row_bytes);
        pack<Real, Bits, typename Vectors<Real>::Reals>(values, scale, packed);
        for (int row = 0; row < Bits / 8; row++) store(to + row * row_bytes, packed[row]);
      }
    }
  }
}

template <class Real, int Bits>
void decode(CodedBlocks blocks) {
  using Words = typename Vectors<Real>::Words;
  for (std::int64_t i = 0; i < blocks.count; i++) {
    const Scale<Real> scale = scale_of<Real>(load<StepCode>(blocks.codes + i * sizeof(StepCode)));
    for (int part = 0; part < row_bytes; part += vector_bytes) {
      const std::byte* from = blocks.packed + i * block_bytes(Bits) + part;
      std::byte* to = blocks.values + i * block_values * sizeof(Real) + part;
      Words packed[Bits / 8];
      Words values[rows<Real>];
      for (int row = 0; row < Bits / 8; row++) packed[row] = load<Words>(from + row * row_bytes);
      unpack<Real, Bits, typename Vectors<Real>::Reals>(packed, scale, values);
      for (int row = 0; row < rows<Real>; row++) store(to + row * row_bytes, values[row]);
    }
  }
}

template <class Real, bool Encodes>
void code_blocks(const CodedBlocks& blocks, int bits) {
  with_bits<Real>(bits, [&](auto count) {
    (Encodes ? encode<Real, decltype(count)::value> : decode<Real, decltype(count)::value>)(blocks);
  });
}

inline BlockCoder coder(bool encodes, bool float64) {
  if (float64) return encodes ? code_blocks<double, true> : code_blocks<double, false>;
  return encodes ? code_blocks<float, true> : code_blocks<float, false>;
}

}  // namespace fftbench::kernels::wire::FFTBENCH_ISA
