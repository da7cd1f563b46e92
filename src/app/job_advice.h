// What silently ruins a benchmark, found from the ranks' descriptions alone.
#pragma once

#include <string>
#include <vector>

#include "app/job.h"

namespace fftbench {

// Each is a warning with its remedy, or empty.
std::string shared_core_warning(const std::vector<RankInfo>& ranks);
std::string shared_gpu_warning(const std::vector<RankInfo>& ranks);
std::string gpu_binding_warning(const std::vector<RankInfo>& ranks, const Topology& topology);

}  // namespace fftbench
