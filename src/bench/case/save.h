// The file of the key `save`: a case's input, output and kernel, for NumPy to check.
// Both calls are collective, throw alike on every rank, and do nothing if the key is unset.
#pragma once

#include "bench/input/case_data.h"

namespace fftbench {

// Throws unless save_case could write its file. It changes nothing, so call it before the work starts.
void check_save(const CaseData& data, bool overwrite, const Communicator& world);

// Writes all datasets or none. The input and the kernel come from their sources, the output from the block.
void save_case(const CaseData& data, bool overwrite, const HostBlock& output, const Communicator& world);

}  // namespace fftbench
