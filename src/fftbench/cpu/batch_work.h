// A step of the vendor engine, or of very long native lines: batches of lines are copied to scratch memory,
// transformed there, and copied out. So the transform needs to know nothing of pieces or padding.
#pragma once

#include <functional>
#include <memory>

#include "cpu/batch_fft.h"
#include "cpu/lines.h"
#include "cpu/pass_tables.h"
#include "cpu/thread_pool.h"

namespace fftbench {

// Gives the plan for a shape, whose two sides lie at these offsets in scratch memory.
// It may be null if the work is only to be sized.
using BatchPlanner = std::function<const BatchFft*(const BatchShape& shape, Index field, Index bins)>;

std::unique_ptr<Work> make_batch_work(Lines lines, bool is_native, const BatchPlanner& planner,
                                      PassTables& tables);

}  // namespace fftbench
