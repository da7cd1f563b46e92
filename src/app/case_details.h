// The figures that explain a case's time. Every function that takes a job is collective.
#pragma once

#include "app/case_setup.h"
#include "io/case_result.h"

namespace fftbench {

class Contender;

void count_flops(const Problem& problem, CaseResult& result);

MemoryResult measure_memory(Session& session, const Job& job);

// Phases, ranks, the exchange and the copy limit. It destroys the session's data.
void measure_details(const Problem& problem, const Strategy& strategy, Session& session, Contender& ours,
                     Job& job, CaseResult& result);

// For a transpose. It allocates buffers of its own, so free the case's first.
void measure_raw_exchange(const Problem& problem, Strategy strategy, Job& job, CaseResult& result);

}  // namespace fftbench
