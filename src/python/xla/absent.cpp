// For a build without XLA's header.
#include "handlers.h"

void fftbench::define_xla_handlers(nanobind::module_& /*module*/) {}
