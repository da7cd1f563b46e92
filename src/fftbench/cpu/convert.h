// Copies runs of scalars, times a scale.
#pragma once

#include "cpu/native/simd/kernels.h"
#include "geometry/element.h"

namespace fftbench {

class Converter {
 public:
  // With `streams`, a plain copy bypasses the caches.
  Converter(Scalar scalar, double scale, bool streams);

  // Whether the data could as well be used where it lies.
  bool is_plain_copy() const { return scale_ == 1 && !streams_; }

  void operator()(std::byte* to, const std::byte* from, Index scalars) const;

  // The same for `count` elements that lie some bytes apart on each side.
  struct Pitches {
    Index to = 0;
    Index from = 0;
  };
  void strided(std::byte* to, const std::byte* from, Pitches pitches, Index count, Index components) const;

  // The same for rows that may follow each other in memory, from a staging area that has a spare cache line
  // before each. Streaming part of a line is slow, so one that two rows share goes with the second.
  struct Row {
    std::byte* to = nullptr;
    std::byte* staged = nullptr;
  };
  void store_row(const std::byte* previous, Row row, Row next, Index scalars) const;

  // The distance between such staged rows. It is an odd count of cache lines, so that they share no set.
  static Index staged_pitch(Index bytes) { return ((ceil_div(bytes, line_bytes) + 1) | 1) * line_bytes; }
  static constexpr Index line_bytes = 64;

  // Ends an item of work, so that other cores see what was streamed.
  void finish() const;

 private:
  const simd::Kernels* kernels_;
  Scalar scalar_;
  double scale_;
  bool streams_;
};

}  // namespace fftbench
