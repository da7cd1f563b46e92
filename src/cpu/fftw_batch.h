// FFTW plans for a batch of lines in scratch memory. Planning only ever touches scratch, so it can't wipe a
// field, and every execution sees the alignment that was planned for.
#pragma once

#include <compare>
#include <cstddef>

#include "geometry/element.h"
#include "plan/strategy.h"
#include "support/immovable.h"

namespace fftbench {

// Strides count the side's own elements: real ones on the field's side of a real transform.
struct BatchLayout {
  Index element_stride = 1;
  Index line_stride = 1;
  auto operator<=>(const BatchLayout&) const = default;
};

struct BatchShape {
  Scalar precision = Scalar::float32;
  bool real = false;
  bool inverse = false;
  bool in_place = true;
  Index length = 1;
  Index lines = 1;
  BatchLayout field;
  BatchLayout bins;
  auto operator<=>(const BatchShape&) const = default;
};

class FftwBatch : Immovable {
 public:
  // It overwrites both arrays.
  FftwBatch(const BatchShape& shape, Planning planning, std::byte* field, std::byte* bins);
  ~FftwBatch();

  // Thread-safe.
  void run(std::byte* field, std::byte* bins) const;

 private:
  BatchShape shape_;
  void* plan_ = nullptr;
};

// Without this, an estimated plan would reuse whatever an earlier case measured.
void forget_fftw_wisdom();

}  // namespace fftbench
