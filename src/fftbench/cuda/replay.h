// Several steps as one CUDA graph. A graph holds addresses, so it is captured when a call brings the same
// allocations as an earlier one, and is launched only for those.
#pragma once

#include <span>

#include "cuda/tasks.h"

namespace fftbench {

// `tasks` are launch lists. They must outlive it, as must `spare`, the stream that it captures on. Null if
// they are too few to gain, or can't be replayed.
std::unique_ptr<Task> make_replay(std::span<Task* const> tasks, cudaStream_t spare, int rank);

}  // namespace fftbench
