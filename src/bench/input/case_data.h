// From a config to the problem and its data: reads the headers of input files and checks that all agrees.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/config/config.h"
#include "bench/hdf5/file_batch.h"
#include "geometry/host_block.h"

namespace fftbench {

class Communicator;
class MaskedMembers;
class StoredArray;

struct CaseData {
  Config config;    // With its defaults and dataset paths spelled out. Its autos stay.
  Problem problem;  // Its bounds are right for generated data, and for files after scan_files.
  Source input;
  Source kernel;  // If it has one, over problem.kernel_shape.
  std::vector<std::string> warnings;
  std::shared_ptr<const StoredArray> input_file;  // Null for generated data.
  std::shared_ptr<const StoredArray> kernel_file;
  FileBatch file_batch;  // For the files that the case writes.

  bool may_be_masked =
      false;  // NaNs are then no fault, if they leave some of the independent transforms whole.
  std::shared_ptr<const MaskedMembers> masked;
};

// Opens a field or a spectrum, with the batch where the config says that it is.
std::shared_ptr<const StoredArray> open_field(const DataSpec& location, const Config& config);

// How the files of a case keep its batch, given the file that it reads, and the config before that was
// opened.
FileBatch file_batch_of(const StoredArray& array, int written_axes, const Config& requested);

// The source with zeros for the masked members.
Source unmasked(Source source, const CaseData& data);

// Not collective, and quick: no array is read. Throws InputError.
CaseData describe_case(const Config& requested);

// Collective. Each rank reads its box of the input files, to set the bounds. A NaN, a missing value
// or an infinity fails the case, with an Error whose code is `failed`.
void scan_files(CaseData& data, const Box& input_box, const Communicator& world);

}  // namespace fftbench
