// The CPU as a Device: the native SIMD engine, the FFTW engine, copies and threads.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "exec/host_memory.h"

namespace fftbench {

class ThreadPool;

using SharedAllocator = std::function<std::unique_ptr<Allocation>(Index bytes, const Spread& spread)>;

// Uses the strategy's `threads` and `planning`. Only the calling thread runs the progress hook, and
// `still_working` with it. Without a pool it has threads of its own.
std::unique_ptr<Device> make_cpu_device(const Strategy& strategy, SharedAllocator allocate_shared,
                                        std::function<void()> still_working = {},
                                        std::shared_ptr<ThreadPool> pool = nullptr);

// "avx512", "avx2", "neon" or "portable": the widest that this CPU runs, or what FFTBENCH_SIMD asks for.
// Throws if that variable names an unknown one, or one that this CPU lacks.
std::string cpu_instruction_set();

}  // namespace fftbench
