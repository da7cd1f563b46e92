// A step of the vendor engine: batches of lines are copied to scratch memory, transformed by FFTW while they
// are in the cache, and copied out. So FFTW needs to know nothing of pieces, padding or wire formats.
#pragma once

#include <functional>
#include <memory>

#include "cpu/fftw_batch.h"
#include "cpu/lines.h"
#include "cpu/thread_pool.h"

namespace fftbench {

// Gives the plan for a shape, whose two sides lie at these offsets in scratch memory; null if only sizing.
using BatchPlanner = std::function<const FftwBatch*(const BatchShape& shape, Index field, Index bins)>;

std::unique_ptr<Work> make_vendor_work(Lines lines, const BatchPlanner& planner);

}  // namespace fftbench
