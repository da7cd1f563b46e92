// The key `expect`. A limit is met or missed only if neither noise nor a busy machine could make it seem so.
#pragma once

#include "bench/result/case_result.h"

namespace fftbench {

// Throws InputError for one that the config gives no way to judge.
void check_expectations(const Config& config);

// The first that a timed case clearly misses, or nothing.
std::string missed_expectation(const CaseResult& result);

// Makes a case that has not failed inconclusive, if one of them can't be judged.
void doubt_expectations(CaseResult& result);

}  // namespace fftbench
