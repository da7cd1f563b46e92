// Every workload by its definition, on whole arrays and in quadratic time.
#pragma once

#include <complex>
#include <vector>

#include "geometry/problem.h"

namespace fftbench::testing {

using Value = std::complex<double>;

struct Field {
  explicit Field(const Coord& shape) : shape(shape), values(product(shape)) {}

  Value& operator[](const Coord& at) { return values[offset_of(whole(shape), dense_strides(shape), at)]; }
  Value operator[](const Coord& at) const {
    return values[offset_of(whole(shape), dense_strides(shape), at)];
  }

  Coord shape;
  std::vector<Value> values;
};

// Exact in float32, and at most 1 in magnitude.
Field random_field(const Coord& shape, bool real, unsigned seed);

Field expected_output(const Problem& problem, const Field& input, const Field& kernel);

Field expected_round_trip(const Problem& problem, const Field& input);

// At an index that may be out of range.
Value expected_halo(const Problem& problem, const Field& input, Coord at);

}  // namespace fftbench::testing
