// Several steps on a batch as one, so that each member goes through all of them while it is in the cache.
#pragma once

#include <memory>

#include "cpu/thread_pool.h"
#include "plan/step.h"

namespace fftbench {

// Whether that gains, and no member's steps touch the memory of another.
bool can_go_by_members(std::span<const Transform> steps, Index threads);

// Each work keeps the members apart.
std::unique_ptr<Work> make_member_work(std::vector<std::unique_ptr<Work>> works, Index members);

}  // namespace fftbench
