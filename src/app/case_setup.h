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
  std::optional<ValidationSetup> validation;  // For make_validator; unset if `validate` is none.
  ExtraMemory extra;                          // For validation, and for a GPU's results on the host.
  MemoryNeed need;                            // The plan's and that.
};

// Resolves the autos in data.config, all but warmup and iterations. Refuses a case that can't run here or
// won't fit, and only then scans the input files.
CaseSetup set_up_case(CaseData& data, Job& job);

}  // namespace fftbench
