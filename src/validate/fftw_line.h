// One serial FFTW plan in double or long double, for a contiguous line. It is the reference's only transform.
#pragma once

#include "geometry/box.h"
#include "support/immovable.h"

struct fftw_plan_s;
struct fftwl_plan_s;

namespace fftbench::validation {

enum class Sign { forward = -1, inverse = 1 };

struct LineKind {
  bool long_double = false;
  bool real = false;  // Then forward is real to half spectrum, and inverse the reverse.
  Sign sign = Sign::forward;
  Index length = 1;
};

class FftwLine : Immovable {
 public:
  explicit FftwLine(const LineKind& kind);
  ~FftwLine();

  // Unnormalised. The arrays are distinct and aligned to 64 bytes, and `from` is destroyed. Thread-safe.
  void execute(void* from, void* to) const;

 private:
  LineKind kind_;
  fftw_plan_s* double_plan_ = nullptr;
  fftwl_plan_s* long_plan_ = nullptr;
};

}  // namespace fftbench::validation
