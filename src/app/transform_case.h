// One transform from file to file. Both functions are collective. They fill in `result` as they go, and leave
// the target as it was unless the result passed its check, or had none.
#pragma once

#include "io/case_result.h"

namespace fftbench {

class Job;

struct TransformRequest {
  Config config;  // Its `input` is the file to read, a field or a spectrum.
  DataSpec target;
  bool preview = false;
};

void transform_forward(const TransformRequest& request, Job& job, CaseResult& result);

// The check transforms the written field with the reference, and compares that with the stored spectrum.
void transform_inverse(const TransformRequest& request, Job& job, CaseResult& result);

}  // namespace fftbench
