// Which datasets of a file can be a field, and how their numbers are stored.
#pragma once

#include "bench/hdf5/hdf5_handle.h"
#include "geometry/element.h"

namespace fftbench::hdf5 {

struct NumberType {
  Element element;        // The narrower of our precisions that loses nothing, or else float64.
  std::string real_name;  // The members of a complex compound.
  std::string imaginary_name;
  bool is_paired = false;  // Complex, with the two parts along a last dimension that `extents` leaves out.
};

struct DatasetInfo {
  std::string unsuitable_reason;  // Empty if it can be a field; then the rest is set.
  std::vector<Index> extents;
  NumberType type;
};

DatasetInfo inspect(hid_t dataset);

// Whether a complex field lies in two real datasets, PATH.r and PATH.i, as Meep writes it.
bool is_split(hid_t file, const std::string& path);

// The full path of the dataset that `wanted` names or, if that is empty, of the file's one suitable dataset.
// Throws an InputError that lists the suitable ones.
std::string find_dataset(hid_t file, const std::string& file_path, const std::string& wanted);

// "/a/b" for "a//b/", and so on.
std::string absolute_path(const std::string& dataset);

// The type of `scalar` values in memory, with the layout of `stored`.
Handle memory_type(const NumberType& stored, Scalar scalar);

}  // namespace fftbench::hdf5
