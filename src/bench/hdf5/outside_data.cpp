#include "bench/hdf5/outside_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "mpi/waiting.h"
#include "support/error.h"
#include "system/node_resources.h"

namespace fftbench::hdf5 {
namespace {

namespace fs = std::filesystem;

// HDF5 tells a text's length when it is given no room for it.
template <class Get>
std::string text_from(const Get& get) {
  std::string text(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(text.data(), text.size() + 1);
  return text;
}

// A mapping without an end numbers its sources with %b, and lasts as long as they do.
std::string first_of_pattern(std::string name) {
  for (std::size_t at = name.find('%'); at != std::string::npos && at + 1 < name.size();
       at = name.find('%', at + 1))
    name.replace(at, 2, name[at + 1] == 'b' ? "0" : "%");
  return name;
}

// In the places that HDF5 tries, in its order. It offers no call that says which one it took.
std::string find_source(fs::path name, hid_t dataset) {
  if (name == ".") return file_of(dataset);
  std::error_code absent;
  if (name.is_absolute() && fs::exists(name, absent)) return name;
  if (name.is_absolute()) name = name.filename();
  const fs::path home = fs::absolute(file_of(dataset)).parent_path();
  std::vector<fs::path> folders;
  std::istringstream prefixes(environment_text("HDF5_VDS_PREFIX").value_or(""));
  for (std::string prefix; std::getline(prefixes, prefix, ':');)
    folders.emplace_back(prefix.starts_with("${ORIGIN}") ? home.string() + prefix.substr(9) : prefix);
  folders.insert(folders.end(), {home, ".", fs::weakly_canonical(file_of(dataset), absent).parent_path()});
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / name, absent)) return folder / name;
  }
  return {};
}

// The box around what a mapping takes from its source. Empty if the source is too small for it.
std::optional<Slab> mapped_part(hid_t source, hid_t creation, std::size_t mapping) {
  const hssize_t points = H5Sget_select_npoints(*Handle(H5Pget_virtual_vspace(creation, mapping)));
  const Handle space(H5Dget_space(source));
  Slab part = whole_slab(*space);
  if (points <= 0) return part;  // It is negative for a mapping without an end.
  const Handle wanted(H5Pget_virtual_srcspace(creation, mapping));
  if (H5Sget_select_type(*wanted) != H5S_SEL_HYPERSLABS || extents_of(*wanted).size() != part.count.size())
    return H5Sget_simple_extent_npoints(*space) >= points ? std::optional(part) : std::nullopt;
  std::vector<hsize_t> last(part.count.size());
  H5Sget_select_bounds(*wanted, part.start.data(), last.data());
  if (!std::ranges::equal(last, part.count, std::less())) return std::nullopt;
  for (std::size_t dim = 0; dim < last.size(); dim++) part.count[dim] = last[dim] + 1 - part.start[dim];
  return part;
}

void add_raw_files(hid_t dataset, hid_t creation, const std::string& name, std::vector<Outside>& found) {
  const Handle access(H5Dget_access_plist(dataset));
  const fs::path prefix =
      text_from([&](char* text, std::size_t room) { return H5Pget_efile_prefix(*access, text, room); });
  hsize_t left = H5Sget_simple_extent_npoints(*Handle(H5Dget_space(dataset))) *
                 H5Tget_size(*Handle(H5Dget_type(dataset)));
  for (int part = 0; part < H5Pget_external_count(creation) && left > 0; part++) {
    std::array<char, 4096> stored{};
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_external(creation, part, stored.size() - 1, stored.data(), &offset, &bytes);
    bytes = std::min(bytes, left);
    left -= bytes;
    const std::string path = prefix / stored.data();
    std::error_code absent;
    const std::uintmax_t size = fs::file_size(path, absent);
    if (absent) {
      throw InputError(
          fmt::format("{} keeps its values in {}, which is missing. HDF5 looks for it from the working "
                      "directory, or from HDF5_EXTFILE_PREFIX",
                      name, path));
    }
    if (size < offset + bytes)
      throw InputError(
          fmt::format("{} keeps its values in {}, which has {} of its {} bytes. Copy or write it again", name,
                      path, size, offset + bytes));
    found.push_back({path});
  }
}

void add_outside(hid_t dataset, const std::string& name, int depth, std::vector<Outside>& found) {
  constexpr int deepest = 16;
  if (depth > deepest) throw InputError(name + " is a virtual dataset whose sources lead back to itself");
  const Handle creation(H5Dget_create_plist(dataset));
  add_raw_files(dataset, *creation, name, found);
  std::size_t mappings = 0;
  if (H5Pget_layout(*creation) == H5D_VIRTUAL) H5Pget_virtual_count(*creation, &mappings);
  for (std::size_t mapping = 0; mapping < mappings; mapping++) {
    const auto stored = [&](auto get) {
      return first_of_pattern(
          text_from([&](char* text, std::size_t room) { return get(*creation, mapping, text, room); }));
    };
    const std::string file_name = stored(H5Pget_virtual_filename);
    Outside source{find_source(file_name, dataset), stored(H5Pget_virtual_dsetname)};
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format(
          "{} is a virtual dataset, and its source {}:{} {}. That part would be read as its fill value", name,
          file_name, source.dataset, cause));
    };
    if (source.file.empty())
      refuse("is missing: put that file beside it, or name its folder in HDF5_VDS_PREFIX");
    const Handle file = open_for_reading(source.file);
    const Handle part(H5Dopen2(*file, source.dataset.c_str(), H5P_DEFAULT));
    if (!part) refuse("is not in that file");
    add_outside(*part, name, depth + 1, found);
    const std::optional<Slab> taken = mapped_part(*part, *creation, mapping);
    if (!taken) refuse("is smaller than the part that it is to fill");
    source.fills = fill_values(*part);
    source.has_holes = Holes(*part).meet(*taken);
    found.push_back(source);
    report_progress();
  }
}

}  // namespace

std::string file_of(hid_t object) {
  return text_from([&](char* text, std::size_t room) { return H5Fget_name(object, text, room); });
}

std::vector<Outside> outside_data(hid_t dataset, const std::string& name) {
  std::vector<Outside> found;
  add_outside(dataset, name, 0, found);
  return found;
}

}  // namespace fftbench::hdf5
