// Adds datasets to a new or an existing HDF5 file, all or none. Every function is collective, and throws
// alike on every rank.
//
// The first rank lays the datasets out, each as one contiguous run of bytes, in a staged copy. All ranks then
// store the values there together.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "bench/hdf5/collective_write.h"
#include "support/immovable.h"

namespace fftbench {

class FileLock;
class StagedFile;
class StoredArray;

struct Attribute {
  std::string name;
  std::variant<std::string, std::vector<Index>> value;
};

struct NewDataset {
  std::string path;
  Element element;
  Coord shape{};
  std::vector<Index> extents;  // The shape as the file shows it.
  Index interleaved = 1;       // The members of the batch that lie side by side, in its last dimension.
  std::vector<Attribute> attributes;
};

struct OutputSpec {
  std::string path;
  // Each replaces a dataset of its name that carries our mark, unless that is one of `inputs`.
  std::vector<NewDataset> datasets;
  std::vector<std::shared_ptr<const StoredArray>> inputs;  // May hold nulls.
  bool overwrite = false;                                  // Datasets without the mark are replaced too.
};

// Throws what OutputFile would, as far as that can be known beforehand. It changes nothing.
void check_output(const OutputSpec& spec, const Communicator& world);

class OutputFile : Immovable {
 public:
  OutputFile(OutputSpec spec, const Communicator& world);
  ~OutputFile();  // Not collective. Without a commit, the file stays as it was.

  // The ranks' blocks must tile the dataset.
  void write(std::size_t dataset, const HostBlock& block);
  void write(std::size_t dataset, const Source& source);

  // Where what has been written can be read before the commit.
  const std::string& staged_path() const { return staged_path_; }

  void commit();

 private:
  FilePlace place_of(std::size_t dataset) const;

  OutputSpec spec_;
  const Communicator& world_;
  std::unique_ptr<FileLock> lock_;  // Both on the first rank.
  std::unique_ptr<StagedFile> staged_;
  std::string staged_path_;
  std::vector<double> offsets_;  // Of each dataset's first byte.
};

}  // namespace fftbench
