// The other datasets and files that a dataset's values lie in. HDF5 reads a missing one as zeros.
#pragma once

#include "bench/hdf5/missing_values.h"

namespace fftbench::hdf5 {

struct Outside {
  std::string file;
  std::string dataset;  // Empty for a file of raw bytes.
  std::vector<FillValue> fills;
  bool has_holes = false;  // In the part that is used.
};

// The sources of a virtual dataset, and theirs; or the files of external storage. Throws InputError if one is
// missing or too short. `name` is the dataset's, for that message.
std::vector<Outside> outside_data(hid_t dataset, const std::string& name);

std::string file_of(hid_t object);

}  // namespace fftbench::hdf5
