// A handler for XLA on the CPU that runs the CUDA handler on the stand-in for CUDA. It moves the call's
// buffers to the device and supplies a stream, and waits for nothing but that stream.
#include <cuda_runtime_api.h>
#include <xla/ffi/api/ffi.h>

#include <deque>
#include <thread>
#include <utility>

namespace {

XLA_FFI_Handler* cuda_handler = nullptr;
cudaStream_t stream = nullptr;

void require(cudaError_t status) {
  if (status != cudaSuccess) std::abort();
}

class DeviceBuffer {
 public:
  DeviceBuffer(void* buffer, bool is_result)
      : buffer_(*static_cast<XLA_FFI_Buffer*>(buffer)), host_(buffer_.data), is_result_(is_result) {
    if (buffer_.dtype == XLA_FFI_DataType_TOKEN) return;
    bytes_ = xla::ffi::AnyBuffer(&buffer_).size_bytes();
    require(cudaMalloc(&buffer_.data, bytes_));
    if (!is_result) require(cudaMemcpyAsync(buffer_.data, host_, bytes_, cudaMemcpyHostToDevice, stream));
  }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  ~DeviceBuffer() {
    if (bytes_ == 0) return;
    if (is_result_) require(cudaMemcpyAsync(host_, buffer_.data, bytes_, cudaMemcpyDeviceToHost, stream));
    while (cudaStreamQuery(stream) == cudaErrorNotReady) std::this_thread::yield();
    retired.push_back(std::exchange(buffer_.data, host_));
  }

  // Freeing waits for every stream, so it comes after all results are read.
  inline static std::deque<void*> retired;

 private:
  XLA_FFI_Buffer& buffer_;
  void* host_;
  bool is_result_;
  std::size_t bytes_ = 0;
};

}  // namespace

extern "C" void set_cuda_handler(XLA_FFI_Handler* handler) {
  cuda_handler = handler;
  require(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0));
}

extern "C" XLA_FFI_Error* as_on_a_gpu(XLA_FFI_CallFrame* frame) {
  if (frame->extension_start != nullptr) return cuda_handler(frame);  // XLA asks for its version.
  XLA_FFI_Api api = *frame->api;
  api.XLA_FFI_Stream_Get = [](XLA_FFI_Stream_Get_Args* query) -> XLA_FFI_Error* {
    query->stream = stream;
    return nullptr;
  };
  XLA_FFI_CallFrame on_gpu = *frame;
  on_gpu.api = &api;
  for (void* memory : std::exchange(DeviceBuffer::retired, {})) require(cudaFree(memory));
  std::deque<DeviceBuffer> buffers;
  for (int i = 0; i < frame->args.size; i++) buffers.emplace_back(frame->args.args[i], false);
  for (int i = 0; i < frame->rets.size; i++) buffers.emplace_back(frame->rets.rets[i], true);
  return cuda_handler(&on_gpu);
}
