// An owned cuFFT plan, whose work area is the caller's.
#pragma once

#include <cufft.h>

#include "cuda/cufft/library_fft.h"
#include "support/immovable.h"

namespace fftbench {

std::string cufft_version();

class CufftPlan : Immovable {
 public:
  // Throws MachineError if cuFFT can't plan the shape.
  explicit CufftPlan(FftShape shape);

  Index work_bytes() const { return static_cast<Index>(work_bytes_); }

  // Only enqueues. `inverse` matters for complex transforms alone.
  void run(void* input, void* output, bool inverse, void* work_area, cudaStream_t stream);

 private:
  struct Handle : Immovable {
    Handle();
    ~Handle();
    cufftHandle value = 0;
  };

  Handle handle_;
  cufftType type_;
  std::size_t work_bytes_ = 0;
  std::optional<void*> work_area_;
  std::optional<cudaStream_t> stream_;
};

}  // namespace fftbench
