#include "plan/gpu_limits.h"

namespace fftbench {

bool gpu_native_supports(const Pass& pass, Scalar /*precision*/) {
  Index rest = pass.length;
  for (const int prime : {2, 3, 5, 7}) {
    while (rest % prime == 0) rest /= prime;
  }
  return rest == 1 && pass.length <= 4096;
}

bool gpu_native_preferred(const Pass& pass, Scalar precision) { return gpu_native_supports(pass, precision); }

bool gpu_can_fuse(const Pass& inner, const Pass& outer, Scalar precision) {
  return inner.bins() * outer.length * 2 * bytes_of(precision) <= Index{17} << 20;
}

Index gpu_scratch_estimate(const Transform& step) {
  return step.engine == Engine::vendor ? step.target.front().bytes() : 0;
}

}  // namespace fftbench
