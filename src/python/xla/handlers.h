// The native half of fftbench.jax: XLA's custom call for the CPU and for CUDA.
#pragma once

#include <nanobind/nanobind.h>

namespace fftbench {

void define_xla_handlers(nanobind::module_& module);

}  // namespace fftbench
