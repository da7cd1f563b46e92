// Prepared work on a GPU: a list of launches, or a CUDA graph of several such lists.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/runtime.h"
#include "exec/device.h"

namespace fftbench {

// Shows in Nsight Systems; costs next to nothing without it.
class ProfileRange : Immovable {
 public:
  explicit ProfileRange(const std::string& name);
  ~ProfileRange();
};

struct LaunchList final : Task {
  std::string name;
  std::vector<std::function<void()>> launches;
  std::vector<std::shared_ptr<const void>> tables;  // What the launches read.

  void run() override;
};

// The seconds that one run takes once it is warm. `task` is on `stream`.
double time_briefly(Task& task, cudaStream_t stream);

// `tasks` are launch lists on `stream`. Null if they are too few to gain, or if CUDA can't capture them.
std::unique_ptr<Task> make_graph(std::span<Task* const> tasks, cudaStream_t stream);

}  // namespace fftbench
