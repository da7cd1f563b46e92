// The decisions about a case that come before anything is allocated. Every function is collective, and throws
// on every rank.
#pragma once

#include <optional>

#include "app/session.h"
#include "io/case_data.h"
#include "validate/validator.h"

namespace fftbench {

struct CaseSetup {
  Strategy strategy;
  Box input_box;
  std::optional<ValidationSetup> validation;  // For make_validator; unset if `validate` is none.
  ExtraMemory extra;                          // For validation, and for a GPU's results on the host.
  MemoryNeed need;                            // The plan's and that.
};

// Resolves the autos in data.config, all but warmup and iterations. Refuses a case that this job can't run,
// or has no room for.
CaseSetup admit_case(CaseData& data, Job& job);

// Reads an admitted case's input files, and gives the validation the bounds that they set.
void scan_case(CaseData& data, CaseSetup& setup, const Job& job);

// Both.
CaseSetup set_up_case(CaseData& data, Job& job);

}  // namespace fftbench
