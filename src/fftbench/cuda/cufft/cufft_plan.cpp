#include "cuda/cufft/cufft_plan.h"

#include <fmt/core.h>

#include "cuda/late_call.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr LateLibrary cufft{"libcufft", CUFFT_VER_MAJOR};

FFTBENCH_LATE_CALL(cufft, cufftCreate);
FFTBENCH_LATE_CALL(cufft, cufftDestroy);
FFTBENCH_LATE_CALL(cufft, cufftExecC2C);
FFTBENCH_LATE_CALL(cufft, cufftExecC2R);
FFTBENCH_LATE_CALL(cufft, cufftExecD2Z);
FFTBENCH_LATE_CALL(cufft, cufftExecR2C);
FFTBENCH_LATE_CALL(cufft, cufftExecZ2D);
FFTBENCH_LATE_CALL(cufft, cufftExecZ2Z);
FFTBENCH_LATE_CALL(cufft, cufftGetProperty);
FFTBENCH_LATE_CALL(cufft, cufftMakePlanMany64);
FFTBENCH_LATE_CALL(cufft, cufftSetAutoAllocation);
FFTBENCH_LATE_CALL(cufft, cufftSetStream);
FFTBENCH_LATE_CALL(cufft, cufftSetWorkArea);

// Only the codes that every version from CUDA 12 on has.
const char* describe(cufftResult status) {
  switch (status) {
    case CUFFT_ALLOC_FAILED:
      return "it ran out of memory";
    case CUFFT_INVALID_SIZE:
    case CUFFT_NOT_SUPPORTED:
      return "it doesn't support the size";
    case CUFFT_INVALID_VALUE:
      return "it refused an argument";
    case CUFFT_EXEC_FAILED:
      return "a kernel failed";
    case CUFFT_SETUP_FAILED:
      return "the library didn't start";
    default:
      return "an internal error";
  }
}

void check(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  throw MachineError(
      fmt::format("cuFFT failed to {}: {} (code {}); try a smaller shape, and check the GPU with nvidia-smi",
                  action, describe(status), static_cast<int>(status)));
}

cufftType type_of(const FftShape& shape) {
  const bool single = shape.precision == Scalar::float32;
  if (shape.kind == FftKind::real_to_complex) return single ? CUFFT_R2C : CUFFT_D2Z;
  if (shape.kind == FftKind::complex_to_real) return single ? CUFFT_C2R : CUFFT_Z2D;
  return single ? CUFFT_C2C : CUFFT_Z2Z;
}

long long* embed_of(FftLayout& layout) { return layout.embed.empty() ? nullptr : layout.embed.data(); }

cufftResult execute(cufftHandle plan, cufftType type, void* input, void* output, int direction) {
  using Single = cufftComplex;
  using Double = cufftDoubleComplex;
  switch (type) {
    case CUFFT_R2C:
      return cufftExecR2C(plan, static_cast<float*>(input), static_cast<Single*>(output));
    case CUFFT_C2R:
      return cufftExecC2R(plan, static_cast<Single*>(input), static_cast<float*>(output));
    case CUFFT_C2C:
      return cufftExecC2C(plan, static_cast<Single*>(input), static_cast<Single*>(output), direction);
    case CUFFT_D2Z:
      return cufftExecD2Z(plan, static_cast<double*>(input), static_cast<Double*>(output));
    case CUFFT_Z2D:
      return cufftExecZ2D(plan, static_cast<Double*>(input), static_cast<double*>(output));
    default:
      return cufftExecZ2Z(plan, static_cast<Double*>(input), static_cast<Double*>(output), direction);
  }
}

}  // namespace

std::string cufft_version() {
  std::string text;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int value = 0;
    cufftGetProperty(part, &value);
    text += fmt::format("{}{}", text.empty() ? "" : ".", value);
  }
  return text;
}

CufftPlan::Handle::Handle() { check(cufftCreate(&value), "create a plan"); }

CufftPlan::Handle::~Handle() { cufftDestroy(value); }

CufftPlan::CufftPlan(FftShape shape) : type_(type_of(shape)) {
  check(cufftSetAutoAllocation(handle_.value, 0), "leave the work area to its caller");
  check(cufftMakePlanMany64(handle_.value, static_cast<int>(shape.lengths.size()), shape.lengths.data(),
                            embed_of(shape.input), shape.input.stride, shape.input.distance,
                            embed_of(shape.output), shape.output.stride, shape.output.distance, type_,
                            shape.batch, &work_bytes_),
        "plan a transform");
}

void CufftPlan::run(void* input, void* output, bool inverse, void* work_area, cudaStream_t stream) {
  if (stream != stream_) {
    check(cufftSetStream(handle_.value, stream), "take a stream");
    stream_ = stream;
  }
  // Steps with different slices share a plan, and their work areas lie behind the slices.
  if (work_area != work_area_) {
    check(cufftSetWorkArea(handle_.value, work_area), "take its work area");
    work_area_ = work_area;
  }
  check(execute(handle_.value, type_, input, output, inverse ? CUFFT_INVERSE : CUFFT_FORWARD),
        "run a transform");
}

}  // namespace fftbench
