// The strategies that `tune` chooses among.
#pragma once

#include <string>
#include <vector>

#include "bench/config/config.h"
#include "cli/tune/search.h"
#include "engine/resolve.h"

namespace fftbench {

struct Candidate {
  Config config;  // As requested, with a value for each tuned key that was auto, and for the device.
  Levels levels{};
};

// Every distinct strategy that the requests allow and the resources offer, the default first. The requests
// differ only in tuned keys. If there is none, throws what a run of the first request would.
std::vector<Candidate> list_candidates(const std::vector<Config>& requests, const Problem& problem,
                                       const Resources& resources);

// With auto for each tuned key that auto resolves to the same strategy.
Request with_needless_keys_dropped(Request request, const Resources& resources);

// The values of pdims, backend, engine and chunks. Peer's has what goes with it, as in "peer+nccl+combine".
std::array<std::string, 4> tuned_values(const Request& request);

}  // namespace fftbench
