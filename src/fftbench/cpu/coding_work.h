// The Coding step on the CPU.
#pragma once

#include <memory>

#include "cpu/thread_pool.h"
#include "exec/device.h"

namespace fftbench {

std::unique_ptr<Work> make_coding_work(const Coding& step);

}  // namespace fftbench
