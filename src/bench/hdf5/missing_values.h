// How a dataset says that it lacks a value: by a fill value, or by having no storage for it.
#pragma once

#include <complex>
#include <map>
#include <span>

#include "bench/hdf5/hdf5_handle.h"

namespace fftbench::hdf5 {

struct FillValue {
  std::complex<double> value;
  bool is_rounded = false;   // Only its digits in float32 count.
  bool is_compound = false;  // Then it takes both parts to match; else it may stand for either.

  // A real number has its value in both parts.
  bool matches(std::complex<double> stored) const;
};

// Those of attributes such as _FillValue, the dataset's own unless that is 0, and netCDF's default.
std::vector<FillValue> fill_values(hid_t dataset);

// A box in a dataset's own dimensions.
struct Slab {
  std::vector<hsize_t> start;
  std::vector<hsize_t> count;
};

Slab whole_slab(hid_t space);

// Chunks that were never written, a whole dataset that wasn't, or the parts of a virtual one without a
// source.
class Holes {
 public:
  // The dataset must outlive it. One without filters must be read with no chunk cache, since HDF5 takes a
  // chunk in the cache for written.
  explicit Holes(hid_t dataset);

  bool exist() const { return exist_; }
  bool meet(const Slab& slab) const;

  // For each value of the slab, in C order, whether it lies in a hole.
  std::vector<bool> mask(const Slab& slab) const;

 private:
  bool is_written(const std::vector<hsize_t>& chunk_start) const;
  std::vector<Slab> unwritten_chunks(const Slab& slab) const;

  hid_t dataset_;
  bool exist_ = false;
  std::vector<hsize_t> chunk_;                               // Empty unless it is chunked.
  std::vector<Slab> mapped_;                                 // What the sources of a virtual dataset fill.
  mutable std::map<std::vector<hsize_t>, hsize_t> answers_;  // Chunks' stored bytes, by their start.
};

}  // namespace fftbench::hdf5
