// Checks one step on any device against its definition in plan/step.h.
#pragma once

#include <gtest/gtest.h>

#include "exec/device.h"

namespace fftbench::testing {

// All views lie in buffer 0 of rank 0. Memory around them, and scratch, start as NaN. The step runs twice on
// fresh random input. Each time its target must be right and, unless it may be overwritten, all else intact.
::testing::AssertionResult carries_out(Device& device, const Step& step, Index misalignment = 0);

}  // namespace fftbench::testing
