// An array of numbers in an HDF5 file, open for reading. Nothing here is collective.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/config/config.h"
#include "bench/hdf5/file_batch.h"
#include "bench/hdf5/hdf5_datasets.h"
#include "bench/hdf5/outside_data.h"
#include "bench/hdf5/packing.h"
#include "geometry/host_block.h"
#include "support/immovable.h"

namespace fftbench {

// The values that a read has found to be missing.
struct Missing {
  Index unwritten = 0;
  Index fills = 0;
  double fill = 0;  // The last of those met, as it is stored.
};

class StoredArray : Immovable {
 public:
  // Reads no values. `unpack` and `fill` are as in Config. Throws InputError.
  explicit StoredArray(const DataSpec& location, bool unpack = true, std::optional<double> fill = {});

  // From here on it shows the file's last dimension as the batch, together with the first if that is one too.
  void take_last_as_batch(bool first_too);

  const std::string& dataset_path() const { return dataset_path_; }
  std::string name() const { return file_path_ + ":" + dataset_path_; }
  hid_t dataset() const { return *parts_.front().dataset; }
  Element element() const { return element_; }

  const std::vector<Index>& stored_extents() const { return info_.extents; }
  const std::vector<Index>& extents() const { return extents_; }  // With any batch first.
  const FileBatch& moved_batch() const { return moved_batch_; }
  std::vector<Index> stored_index(std::vector<Index> index) const;

  // Whether any of its values lie in that dataset of an open file, or anywhere in the file at that path.
  bool lies_in(hid_t object, const std::string& path) const;
  std::vector<std::string> files() const;

  // What the header alone gives reason to say.
  std::vector<std::string> warnings() const;

  // Shows the box in dense pieces of bounded size, in an order that unpacks each chunk once. The pieces are
  // complex if the array is. `written_axes` places the array's axes, as in shape_text.h.
  Missing visit(const Box& box, int written_axes, Scalar scalar,
                const std::function<void(const HostBlock&)>& look) const;

 private:
  struct Part {
    hdf5::Handle dataset;
    hdf5::Packing packing;
    std::vector<hdf5::FillValue> fills;
    hdf5::Holes holes;
  };

  Part open_part(const std::string& path, bool unpack);
  hdf5::Slab slab_of(const Box& box, int written_axes) const;
  void read_part(const Part& part, const hdf5::Slab& slab, Scalar scalar, void* values) const;
  void read_and_decode(const HostBlock& dense, const hdf5::Slab& slab, Missing& missing) const;
  void read(const HostBlock& dense, int written_axes, Missing& missing) const;

  std::string file_path_;
  hdf5::Handle file_;
  std::string dataset_path_;
  std::vector<Part> parts_;  // One dataset, or the real and the imaginary parts.
  hdf5::DatasetInfo info_;
  Element element_;
  std::vector<Index> extents_;
  std::vector<Index> chunk_;  // Ones if it isn't chunked.
  FileBatch moved_batch_;
  std::vector<hdf5::Outside> outside_;
  std::optional<double> fill_;
};

// A real array fills a complex block with imaginary parts of zero.
Source stored_source(std::shared_ptr<const StoredArray> array, int written_axes);

}  // namespace fftbench
