// The figures that explain a case's time. Every function that takes a case is collective.
#pragma once

#include "bench/case/case.h"

namespace fftbench {

class Contender;

void count_flops(const Problem& problem, CaseResult& result);

// Phases, ranks, the exchange and the copy limit. It destroys the arrays' data.
void measure_details(Case& run, Contender& ours);

// For a transpose. It ends the case's plan, to make room for buffers of its own.
void measure_raw_exchange(Case& run);

}  // namespace fftbench
