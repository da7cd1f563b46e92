#include "bench/hdf5/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bench/files/file_lock.h"
#include "bench/hdf5/stored_array.h"
#include "mpi/communicator.h"
#include "support/error.h"

namespace fftbench {
namespace {

using hdf5::Handle;

constexpr Index metadata_bytes = 8192;  // More than a dataset's header takes.

// The mark of a dataset that we wrote: the attributes of a spectrum, or else one of its own.
constexpr std::array spectrum_attributes{"real_shape", "axes", "norm", "transform"};
constexpr const char* writer_attribute = "written_by";
constexpr const char* writer = "fftbench";

bool carries_mark(hid_t dataset) {
  return hdf5::text_attribute(dataset, writer_attribute) == writer ||
         std::ranges::all_of(spectrum_attributes,
                             [&](const char* name) { return H5Aexists(dataset, name) > 0; });
}

// Why the dataset can't be put at that path of an existing file, or empty.
std::string obstacle(hid_t file, const std::string& path, const OutputSpec& spec) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string part = path.substr(0, end);
    H5L_info_t link;
    if (H5Lexists(file, part.c_str(), H5P_DEFAULT) <= 0 ||
        H5Lget_info(file, part.c_str(), &link, H5P_DEFAULT) < 0)
      return "";
    if (link.type != H5L_TYPE_HARD) return part + " is a link to other data";
    const Handle object(H5Oopen(file, part.c_str(), H5P_DEFAULT));
    if (end != std::string::npos) {
      if (H5Iget_type(*object) != H5I_GROUP) return part + " is not a group";
      continue;
    }
    if (H5Iget_type(*object) != H5I_DATASET) return "it is a group, whose contents would be lost";
    for (const auto& input : spec.inputs) {
      if (input && input->lies_in(*object, spec.path))
        return "it is the input or a part of it, which would be overwritten";
    }
    if (!spec.overwrite && !carries_mark(*object))
      return "it exists without fftbench's mark, so only --overwrite replaces it";
  }
  return "";
}

std::unique_ptr<StagedFile> stage(const OutputSpec& spec) {
  Index bytes = 0;
  for (const NewDataset& dataset : spec.datasets)
    bytes += product(dataset.shape) * dataset.element.bytes() + metadata_bytes;
  std::error_code absent;
  const auto old_bytes = static_cast<Index>(std::filesystem::file_size(spec.path, absent));
  auto staged = std::make_unique<StagedFile>(spec.path, bytes + (absent ? 0 : old_bytes));
  if (!staged->has_old_contents()) return staged;
  Handle file;
  try {
    file = hdf5::open_for_reading(spec.path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("won't overwrite an existing file, so remove it or choose another name: {}",
                                 error.what()));
  }
  for (const NewDataset& dataset : spec.datasets) {
    const std::string reason = obstacle(*file, dataset.path, spec);
    if (!reason.empty()) {
      throw InputError(fmt::format("won't write {}:{}: {}. Choose another file or dataset", spec.path,
                                   dataset.path, reason));
    }
  }
  return staged;
}

// Makes the datasets in the staged file, without their values.
class Layouter {
 public:
  Layouter(const StagedFile& staged, const std::string& shown_path) : shown_path_(shown_path) {
    hdf5::initialize();
    const char* const path = staged.staged_path().c_str();
    file_ =
        Handle(checked(staged.has_old_contents() ? H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT)
                                                 : H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)));
  }

  void remove(const NewDataset& dataset) const {
    if (H5Lexists(*file_, dataset.path.c_str(), H5P_DEFAULT) > 0)
      checked(H5Ldelete(*file_, dataset.path.c_str(), H5P_DEFAULT));
  }

  // Returns the offset of the dataset's values.
  Index add(const NewDataset& dataset) const {
    const Handle links(H5Pcreate(H5P_LINK_CREATE));
    checked(H5Pset_create_intermediate_group(*links, 1));
    checked(H5Pset_char_encoding(*links, H5T_CSET_UTF8));
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_layout(*creation, H5D_CONTIGUOUS));
    checked(H5Pset_alloc_time(*creation, H5D_ALLOC_TIME_EARLY));
    checked(H5Pset_fill_time(*creation, H5D_FILL_TIME_NEVER));
    const Handle type = hdf5::memory_type({dataset.element, "r", "i"}, dataset.element.scalar);
    const Handle space = space_of(dataset.extents);
    const Handle made(
        checked(H5Dcreate2(*file_, dataset.path.c_str(), *type, *space, *links, *creation, H5P_DEFAULT)));
    for (const Attribute& attribute : dataset.attributes) add_attribute(*made, attribute);
    if (!carries_mark(*made)) add_attribute(*made, {writer_attribute, writer});
    return checked(static_cast<Index>(H5Dget_offset(*made)));
  }

  void close() { checked(H5Fclose(file_.release())); }

 private:
  template <class Status>
  Status checked(Status status) const {
    if (status < 0) refuse_write(shown_path_, hdf5::last_error());
    return status;
  }

  static Handle space_of(const std::vector<Index>& extents) {
    const std::vector<hsize_t> sizes(extents.begin(), extents.end());
    return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  }

  void add_attribute(hid_t dataset, const Attribute& attribute) const {
    const auto write = [&](hid_t type, const Handle& space, const void* value) {
      const Handle made(
          checked(H5Acreate2(dataset, attribute.name.c_str(), type, *space, H5P_DEFAULT, H5P_DEFAULT)));
      checked(H5Awrite(*made, type, value));
    };
    if (const auto* numbers = std::get_if<std::vector<Index>>(&attribute.value)) {
      return write(H5T_NATIVE_INT64, space_of({std::ssize(*numbers)}), numbers->data());
    }
    // As h5py writes a str.
    const Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(*type, H5T_VARIABLE));
    checked(H5Tset_cset(*type, H5T_CSET_UTF8));
    const char* const text = std::get<std::string>(attribute.value).c_str();
    write(*type, Handle(H5Screate(H5S_SCALAR)), &text);
  }

  const std::string& shown_path_;
  Handle file_;
};

}  // namespace

void check_output(const OutputSpec& spec, const Communicator& world) {
  std::optional<FileLock> lock;
  std::unique_ptr<StagedFile> staged;
  world.together([&] {
    if (!world.is_root()) return;
    lock.emplace(spec.path);
    staged = stage(spec);
  });
  std::string staged_path = staged ? staged->staged_path() : "";
  world.broadcast(staged_path);
  world.together([&] { const Descriptor reachable(staged_path, O_WRONLY, spec.path); });
}

OutputFile::OutputFile(OutputSpec spec, const Communicator& world)
    : spec_(std::move(spec)), world_(world), offsets_(spec_.datasets.size()) {
  world_.together([&] {
    if (!world_.is_root()) return;
    lock_ = std::make_unique<FileLock>(spec_.path);
    staged_ = stage(spec_);
    staged_path_ = staged_->staged_path();
    if (staged_->has_old_contents()) staged_->copy_old_contents();
    Layouter layouter(*staged_, spec_.path);
    // All removals come first, so that their space is used again.
    for (const NewDataset& dataset : spec_.datasets) layouter.remove(dataset);
    for (std::size_t i = 0; i < offsets_.size(); i++)
      offsets_[i] = static_cast<double>(layouter.add(spec_.datasets[i]));
    layouter.close();
  });
  world_.broadcast(staged_path_);
  world_.sum(offsets_);
}

OutputFile::~OutputFile() = default;

FilePlace OutputFile::place_of(std::size_t dataset) const {
  const NewDataset& target = spec_.datasets[dataset];
  return {staged_path_, spec_.path,     static_cast<Index>(offsets_[dataset]),
          target.shape, target.element, target.interleaved};
}

void OutputFile::write(std::size_t dataset, const HostBlock& block) {
  write_collectively(place_of(dataset), block, world_);
}

void OutputFile::write(std::size_t dataset, const Source& source) {
  write_collectively(place_of(dataset), source, world_);
}

void OutputFile::commit() {
  world_.together([&] {
    if (staged_) staged_->commit();
  });
}

}  // namespace fftbench
