// What a stream does to memory without a kernel.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>
#include <vector>

#include "gpu/fake_cuda/fake.h"

using namespace fftbench;

namespace {

void copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows) {
  for (size_t row = 0; row < rows; row++) {
    std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                width);
  }
}

// A wait and a write have the same members.
bool is_valid(const CUstreamBatchMemOpParams& operation) {
  const auto& wait = operation.waitValue;
  const bool known = operation.operation == CU_STREAM_MEM_OP_WAIT_VALUE_32
                         ? wait.flags == CU_STREAM_WAIT_VALUE_GEQ
                         : operation.operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 &&
                               wait.flags == CU_STREAM_WRITE_VALUE_DEFAULT;
  return known && wait.address % sizeof wait.value == 0 &&
         fake::is_on_device(reinterpret_cast<void*>(wait.address), sizeof wait.value);
}

bool carry_out(const CUstreamBatchMemOpParams& operation) {
  bool done = true;
  fake::with_device_memory([&] {
    const std::atomic_ref word(*reinterpret_cast<cuuint32_t*>(operation.waitValue.address));
    if (operation.operation == CU_STREAM_MEM_OP_WRITE_VALUE_32) {
      const bool is_lost = fake::is_set("FAKE_CUDA_LOST_STORES") &&
                           fake::is_imported(reinterpret_cast<void*>(operation.writeValue.address));
      if (!is_lost) word = operation.writeValue.value;
    } else {
      done = static_cast<std::int32_t>(word - operation.waitValue.value) >= 0;
    }
  });
  return done;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cudaError_t cudaMemsetAsync(void* data, int value, size_t bytes, cudaStream_t stream) {
  if (!fake::is_on_device(data, bytes) && !fake::is_pinned(data, bytes))
    return fake::refuse(cudaErrorInvalidValue, "to set memory that CUDA didn't allocate");
  return fake::enqueue_on_device(stream, [=] { std::memset(data, value, bytes); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t rows, cudaMemcpyKind, cudaStream_t stream) {
  if (width > to_pitch || width > from_pitch) return cudaErrorInvalidPitchValue;
  const auto overruns = [&](const void* start, size_t pitch) {
    return fake::is_on_device(start, 1) && !fake::is_on_device(start, (rows - 1) * pitch + width);
  };
  if (overruns(to, to_pitch) || overruns(from, from_pitch))
    return fake::refuse(cudaErrorInvalidValue, "a copy past the end of an allocation");
  if (fake::is_on_device(from, 1) || fake::is_pinned(from, 1))
    return fake::enqueue_on_device(stream, [=] { copy_rows(to, to_pitch, from, from_pitch, width, rows); });

  // Pageable memory is read before the call returns.
  std::vector<char> staged(width * rows);
  copy_rows(staged.data(), width, from, from_pitch, width, rows);
  return fake::enqueue_on_device(stream, [=, staged = std::move(staged)] {
    copy_rows(to, to_pitch, staged.data(), width, width, rows);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

CUresult cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* operations,
                            unsigned flags) {
  if (count >= 256) return fake::refuse(CUDA_ERROR_INVALID_VALUE, "256 memory operations or more at once");
  const std::span batch(operations, count);
  if (flags != 0 || !std::ranges::all_of(batch, is_valid))
    return fake::refuse(CUDA_ERROR_INVALID_VALUE, "a memory operation, for its kind, flags or address");
  cudaError_t status = cudaSuccess;
  for (const auto& operation : batch) status = fake::enqueue(stream, [=] { return carry_out(operation); });
  return fake::driver_status(status);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
