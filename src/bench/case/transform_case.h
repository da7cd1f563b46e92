// One transform from file to file.
#pragma once

#include "bench/case/case.h"

namespace fftbench {

struct TransformRequest {
  Config config;  // Its `input` is the file to read, a field or a spectrum.
  DataSpec target;
  bool inverse =
      false;  // Its check transforms the written field, and compares that with the stored spectrum.
  bool preview = false;
  bool overwrite = false;
};

// Collective, as Case::carry_out. It leaves the target as it was unless the result passed its check, or had
// none.
CaseResult transform_case(const TransformRequest& request, Job& job);

}  // namespace fftbench
