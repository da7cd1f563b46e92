#include "bench/hdf5/hdf5_handle.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "bench/job/watchdog.h"
#include "support/error.h"

namespace fftbench::hdf5 {
namespace {

constexpr hssize_t max_attribute_values = 1024;

std::string advice_for_other_format(std::string_view start) {
  const std::pair<std::string_view, const char*> formats[] = {
      {"CDF", "It is classic netCDF: convert it with `nccopy -k nc4`"},
      {"MATLAB 5", "It is an older MAT file: save it with -v7.3 in MATLAB, or -hdf5 in Octave"},
      {"# Created by Octave", "It is Octave's text format: use `save -hdf5`"},
      {"\x93NUMPY", "It is a NumPy file: write the array with h5py"},
      {"version https://git-lfs", "It is a Git LFS pointer: run `git lfs pull`"}};
  for (const auto& format : formats) {
    if (start.starts_with(format.first)) return format.second;
  }
  return start.empty() ? "It is empty: write it again"
                       : "Name a file saved by h5py, netCDF-4, MATLAB -v7.3 or Octave -hdf5";
}

// HDF5 calls this when any of its functions fails. Its callers would take a lack of memory for a damaged
// file, or for an absent attribute.
herr_t end_job_if_out_of_memory(hid_t stack, void* /*data*/) {
  const auto look = [](unsigned, const H5E_error2_t* error, void*) -> herr_t {
    if (error->min_num == H5E_NOSPACE || error->min_num == H5E_CANTALLOC) abort_for_memory();
    return 0;
  };
  return errno == ENOMEM ? H5Ewalk2(stack, H5E_WALK_UPWARD, look, nullptr) : 0;
}

Handle open_attribute(hid_t object, const char* name) {
  return Handle(H5Aexists(object, name) > 0 ? H5Aopen(object, name, H5P_DEFAULT) : H5I_INVALID_HID);
}

hssize_t value_count(const Handle& attribute) {
  return H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute)));
}

}  // namespace

void initialize() {
  // The library's own clean-up at exit crashes on a file that it failed to close, as on a full disk.
  H5dont_atexit();
  if (H5Eset_auto2(H5E_DEFAULT, end_job_if_out_of_memory, nullptr) < 0 && errno == ENOMEM) abort_for_memory();
}

std::string last_error() {
  std::string cause = "no reason given";
  const auto keep = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  // A failed system call is described at great length, with the part that matters in quotes.
  const std::string lead = "error message = '";
  const std::size_t at = cause.find(lead);
  if (at == std::string::npos) return cause;
  const std::size_t start = at + lead.size();
  return cause.substr(0, cause.find_first_of(",:")) + ": " +
         cause.substr(start, cause.find('\'', start) - start);
}

bool is_from_newer_hdf5(const std::string& cause) {
  return cause.find("version") != std::string::npos ||
         cause.find("unknown datatype class") != std::string::npos;
}

std::string newer_hdf5_advice(const std::string& cause) {
  return fmt::format(
      "it needs a newer HDF5 than {}.{} ({}). Build fftbench with one, or write the data in the earliest "
      "format, with complex numbers as a compound",
      H5_VERS_MAJOR, H5_VERS_MINOR, cause);
}

Handle open_for_reading(const std::string& path) {
  initialize();
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored)) {
    throw InputError(fmt::format("{} is a folder, a pipe or a device. Name an HDF5 file", path));
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    throw InputError(
        fmt::format("can't read {}: {}. Check the path: a relative one starts at the working directory, and "
                    "every node must see it",
                    path, std::strerror(errno)));
  }
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (file) return file;

  const std::string cause = last_error();
  if (cause.find("signature") != std::string::npos) {
    std::string start(64, '\0');
    start.resize(stream.read(start.data(), std::ssize(start)).gcount());
    throw InputError(fmt::format("{} is not an HDF5 file. {}", path, advice_for_other_format(start)));
  }
  if (is_from_newer_hdf5(cause))
    throw InputError(fmt::format("can't open {}: {}", path, newer_hdf5_advice(cause)));
  const bool in_use =
      cause.find("lock file") != std::string::npos || cause.find("already open") != std::string::npos;
  throw InputError(
      fmt::format("can't open {}: {}. {}", path, cause,
                  in_use ? "Close it in the program that writes it or, on a file system without locks, set "
                           "HDF5_USE_FILE_LOCKING=FALSE"
                         : "It is damaged or incomplete: copy or write it again"));
}

bool same_object(hid_t a, hid_t b) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t first, second;
  int order = 1;
  return H5Oget_info3(a, &first, H5O_INFO_BASIC) >= 0 && H5Oget_info3(b, &second, H5O_INFO_BASIC) >= 0 &&
         first.fileno == second.fileno && H5Otoken_cmp(a, &first.token, &second.token, &order) >= 0 &&
         order == 0;
#else
  H5O_info_t first, second;
  return H5Oget_info(a, &first) >= 0 && H5Oget_info(b, &second) >= 0 && first.fileno == second.fileno &&
         first.addr == second.addr;
#endif
}

std::vector<hsize_t> extents_of(hid_t space) {
  std::vector<hsize_t> extents(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  return extents;
}

std::vector<double> number_attribute(hid_t object, const char* name) {
  const Handle attribute = open_attribute(object, name);
  const hssize_t count = attribute ? value_count(attribute) : 0;
  if (count <= 0 || count > max_attribute_values) return {};
  std::vector<double> values(count);
  if (H5Aread(*attribute, H5T_NATIVE_DOUBLE, values.data()) < 0) return {};
  return values;
}

std::optional<std::string> text_attribute(hid_t object, const char* name) {
  const Handle attribute = open_attribute(object, name);
  if (!attribute || value_count(attribute) != 1) return std::nullopt;
  const Handle type(H5Aget_type(*attribute));
  if (H5Tget_class(*type) != H5T_STRING) return std::nullopt;
  if (H5Tis_variable_str(*type) > 0) {
    char* stored = nullptr;
    if (H5Aread(*attribute, *type, &stored) < 0 || stored == nullptr) return std::nullopt;
    std::string text = stored;
    H5free_memory(stored);
    return text;
  }
  std::string text(H5Tget_size(*type) + 1, '\0');
  if (H5Aread(*attribute, *type, text.data()) < 0) return std::nullopt;
  return text.substr(0, text.find('\0'));
}

}  // namespace fftbench::hdf5
