// The functions of CUDA's runtime that we call.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda/late_call.h"

namespace fftbench {

inline constexpr LateLibrary cudart{"libcudart", CUDART_VERSION / 1000};

FFTBENCH_LATE_CALL(cudart, cudaDeviceGetAttribute);
FFTBENCH_LATE_CALL(cudart, cudaDeviceGetP2PAttribute);
FFTBENCH_LATE_CALL(cudart, cudaDeviceGetStreamPriorityRange);
FFTBENCH_LATE_CALL(cudart, cudaDeviceSynchronize);
FFTBENCH_LATE_CALL(cudart, cudaDriverGetVersion);
FFTBENCH_LATE_CALL(cudart, cudaEventCreateWithFlags);
FFTBENCH_LATE_CALL(cudart, cudaEventDestroy);
FFTBENCH_LATE_CALL(cudart, cudaEventRecord);
FFTBENCH_LATE_CALL(cudart, cudaFree);
FFTBENCH_LATE_CALL(cudart, cudaFreeHost);
FFTBENCH_LATE_CALL(cudart, cudaGetDevice);
FFTBENCH_LATE_CALL(cudart, cudaGetDeviceCount);
FFTBENCH_LATE_CALL(cudart, cudaGetDeviceProperties);
FFTBENCH_LATE_CALL(cudart, cudaGetErrorName);
FFTBENCH_LATE_CALL(cudart, cudaGetErrorString);
FFTBENCH_LATE_CALL(cudart, cudaGetLastError);
FFTBENCH_LATE_CALL(cudart, cudaGraphDestroy);
FFTBENCH_LATE_CALL(cudart, cudaGraphExecDestroy);
FFTBENCH_LATE_CALL(cudart, cudaGraphInstantiateWithFlags);
FFTBENCH_LATE_CALL(cudart, cudaGraphLaunch);
FFTBENCH_LATE_CALL(cudart, cudaInitDevice);
FFTBENCH_LATE_CALL(cudart, cudaIpcCloseMemHandle);
FFTBENCH_LATE_CALL(cudart, cudaIpcGetMemHandle);
FFTBENCH_LATE_CALL(cudart, cudaIpcOpenMemHandle);
FFTBENCH_LATE_CALL(cudart, cudaMemGetInfo);
FFTBENCH_LATE_CALL(cudart, cudaMemcpy2DAsync);
FFTBENCH_LATE_CALL(cudart, cudaMemcpyAsync);
FFTBENCH_LATE_CALL(cudart, cudaMemsetAsync);
FFTBENCH_LATE_CALL(cudart, cudaPointerGetAttributes);
FFTBENCH_LATE_CALL(cudart, cudaSetDevice);
FFTBENCH_LATE_CALL(cudart, cudaStreamBeginCapture);
FFTBENCH_LATE_CALL(cudart, cudaStreamCreateWithPriority);
FFTBENCH_LATE_CALL(cudart, cudaStreamDestroy);
FFTBENCH_LATE_CALL(cudart, cudaStreamEndCapture);
FFTBENCH_LATE_CALL(cudart, cudaStreamIsCapturing);
FFTBENCH_LATE_CALL(cudart, cudaStreamQuery);
FFTBENCH_LATE_CALL(cudart, cudaStreamWaitEvent);
#if CUDART_VERSION >= 12050
FFTBENCH_LATE_CALL(cudart, cudaGetDriverEntryPointByVersion);
#else
FFTBENCH_LATE_CALL(cudart, cudaGetDriverEntryPoint);
#endif

// The header that NCCL's includes overloads these two.
inline constexpr LateCall<cudart, "cudaHostAlloc", cudaError_t(void**, std::size_t, unsigned)>
    cudaHostAlloc{};
inline constexpr LateCall<cudart, "cudaMalloc", cudaError_t(void**, std::size_t)> cudaMalloc{};

}  // namespace fftbench
