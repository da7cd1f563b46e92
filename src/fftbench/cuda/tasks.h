// Prepared work on a GPU: a list of launches.
#pragma once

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

inline cudaStream_t stream_of(const Call& call) { return static_cast<cudaStream_t>(call.stream); }

using Launch = std::function<void(const Call&)>;

struct LaunchList final : Task {
  std::string name;
  std::vector<Launch> launches;
  bool can_replay = true;  // Not if a launch reads addresses from a table, which another call may change.

  void run(const Call& call) override;
};

// The seconds that one launch takes once it is warm.
double time_briefly(const std::function<void()>& launch, const std::function<void()>& wait);

}  // namespace fftbench
