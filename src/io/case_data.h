// From a config to the problem and its data: reads the headers of input files and checks that all agrees.
#pragma once

#include <string>
#include <vector>

#include "geometry/host_block.h"
#include "io/config.h"

namespace fftbench {

class Communicator;

struct CaseData {
  Config config;    // With shape, real, precision, axes, batch and dataset paths filled in.
  Problem problem;  // Its bounds are right for generated data, and for files after scan_files.
  Source input;
  Source kernel;  // For convolve, over problem.kernel_shape.
  std::vector<std::string> warnings;
};

// Not collective, and quick: no array is read. Throws InputError.
CaseData describe_case(const Config& config);

// Collective. Each rank reads its box of the input files: refuses NaNs, warns of fill values, sets the
// bounds.
void scan_files(CaseData& data, const Box& input_box, const Communicator& world);

// The dimension (see box.h) of an axis of a shape as written with `written_axes` extents, and back.
int dim_of_axis(int axis, int written_axes);
std::vector<Index> written_index(const Coord& index, const Config& config);

}  // namespace fftbench
