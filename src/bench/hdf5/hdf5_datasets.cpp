#include "bench/hdf5/hdf5_datasets.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <numeric>

#include "config/shape_text.h"
#include "config/spelling.h"
#include "support/error.h"

namespace fftbench::hdf5 {
namespace {

constexpr std::size_t max_listed = 40;

std::optional<Scalar> real_scalar(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_FLOAT) return H5Tget_size(type) <= 4 ? Scalar::float32 : Scalar::float64;
  if (kind == H5T_INTEGER || kind == H5T_ENUM) return Scalar::float64;  // h5py's booleans are an enum.
  return std::nullopt;
}

std::string member_name(hid_t type, unsigned member) {
  char* const stored = H5Tget_member_name(type, member);
  std::string name = stored != nullptr ? stored : "";
  H5free_memory(stored);
  return name;
}

bool is_one_of(const std::string& member, std::initializer_list<std::string_view> names) {
  std::string word = folded(member);
  std::erase(word, '-');
  return std::find(names.begin(), names.end(), word) != names.end();
}

std::optional<NumberType> complex_compound(hid_t type) {
  if (H5Tget_nmembers(type) != 2) return std::nullopt;
  const auto first = real_scalar(*Handle(H5Tget_member_type(type, 0)));
  const auto second = real_scalar(*Handle(H5Tget_member_type(type, 1)));
  if (!first || !second) return std::nullopt;
  for (const unsigned real : {0U, 1U}) {
    NumberType number{
        {std::max(*first, *second), true}, member_name(type, real), member_name(type, 1 - real)};
    if (is_one_of(number.real_name, {"r", "re", "real", "realpart"}) &&
        is_one_of(number.imaginary_name,
                  {"i", "j", "im", "img", "imag", "imaginary", "imagpart", "imaginarypart"})) {
      return number;
    }
  }
  return std::nullopt;
}

std::optional<NumberType> number_type(hid_t type) {
  if (const auto scalar = real_scalar(type)) return NumberType{{*scalar, false}};
#if H5_VERSION_GE(2, 0, 0)
  if (H5Tget_class(type) == H5T_COMPLEX) return NumberType{{*real_scalar(*Handle(H5Tget_super(type))), true}};
#endif
  return H5Tget_class(type) == H5T_COMPOUND ? complex_compound(type) : std::nullopt;
}

std::string not_numbers(hid_t type) {
  if (H5Tget_class(type) != H5T_COMPOUND) return "it holds no integers, floats or complex numbers";
  std::string members;
  for (int i = 0; i < H5Tget_nmembers(type); i++) members += (i > 0 ? ", " : "") + member_name(type, i);
  return fmt::format(
      "it is a compound of {}, where a complex number has two numbers named r and i, re and im, or real and "
      "imag",
      excerpt(members));
}

// TRIQS sets the attribute to "1", and ALPS to true.
bool says_paired(hid_t dataset) {
  constexpr const char* attribute = "__complex__";
  if (H5Aexists(dataset, attribute) <= 0) return false;
  if (const auto text = text_attribute(dataset, attribute)) return *text != "0" && folded(*text) != "false";
  return number_attribute(dataset, attribute) != std::vector{0.0};
}

Handle open_dataset(hid_t file, const std::string& path) {
  return Handle(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
}

// Octave stores each variable as a group of `type` and `value`. Gives the type, such as "matrix".
std::optional<std::string> octave_type(hid_t file, const std::string& group) {
  const Handle dataset = open_dataset(file, group + "/type");
  if (!dataset || !open_dataset(file, group + "/value")) return std::nullopt;
  const Handle type(H5Dget_type(*dataset));
  if (H5Tget_class(*type) != H5T_STRING || H5Sget_simple_extent_npoints(*Handle(H5Dget_space(*dataset))) != 1)
    return std::nullopt;
  std::string name(H5Tget_size(*type) + 1, '\0');
  if (H5Tis_variable_str(*type) <= 0) H5Dread(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, name.data());
  return name.substr(0, name.find('\0'));
}

double point_count(const DatasetInfo& info) {
  return std::accumulate(info.extents.begin(), info.extents.end(), 1.0, std::multiplies<>());
}

// Coordinates, text and the like, which tools store beside the arrays that their users think of.
bool is_auxiliary(hid_t file, const std::string& path, hid_t dataset, const DatasetInfo& info) {
  return point_count(info) == 1 || path.starts_with("/#") ||
         text_attribute(dataset, "CLASS") == "DIMENSION_SCALE" ||
         text_attribute(dataset, "MATLAB_class") == "char" ||
         octave_type(file, path.substr(0, path.rfind('/'))).value_or("").ends_with("string");
}

// Why an object that the file lists has just failed to open.
std::string unreadable() {
  const std::string cause = last_error();
  if (is_from_newer_hdf5(cause)) return newer_hdf5_advice(cause);
  return fmt::format("it is damaged, or a link to something missing ({})", cause);
}

struct Candidate {
  std::string path;
  DatasetInfo info;
};

struct Contents {
  std::vector<Candidate> suitable;
  std::vector<Candidate> unsuitable;
};

Contents contents_of(hid_t file) {
  std::vector<std::string> paths;
  // The type of the link's description differs between versions of HDF5.
  const auto note = [](hid_t, const char* name, const auto* link, void* list) -> herr_t {
    if (link->type != H5L_TYPE_SOFT)
      static_cast<std::vector<std::string>*>(list)->push_back(absolute_path(name));
    return 0;
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &paths);
  Contents contents;
  std::vector<Candidate> auxiliary;
  std::vector<Candidate> twice_batched;  // Only a config can make sense of these.
  for (const std::string& path : paths) {
    const Handle dataset(H5Oopen(file, path.c_str(), H5P_DEFAULT));
    if (!dataset) contents.unsuitable.push_back({path, {unreadable()}});
    if (!dataset || H5Iget_type(*dataset) != H5I_DATASET) continue;
    DatasetInfo info = inspect(*dataset);
    const std::string stem = path.substr(0, path.size() - 2);
    if ((path.ends_with(".r") || path.ends_with(".i")) && is_split(file, stem)) {
      info.type.element.complex = true;
      if (path.ends_with(".r")) contents.suitable.push_back({stem, info});
      continue;
    }
    auto& kind = !info.unsuitable_reason.empty()            ? contents.unsuitable
                 : info.extents.size() > dims               ? twice_batched
                 : is_auxiliary(file, path, *dataset, info) ? auxiliary
                                                            : contents.suitable;
    kind.push_back({path, info});
  }
  if (contents.suitable.empty()) contents.suitable = twice_batched.empty() ? auxiliary : twice_batched;
  // The field is likely to be among the largest.
  std::stable_sort(
      contents.suitable.begin(), contents.suitable.end(),
      [](const Candidate& a, const Candidate& b) { return point_count(a.info) > point_count(b.info); });
  return contents;
}

std::string listing(const std::vector<Candidate>& candidates) {
  std::string text;
  for (std::size_t i = 0; i < std::min(candidates.size(), max_listed); i++) {
    const DatasetInfo& info = candidates[i].info;
    text += fmt::format("\n  {}  {}", candidates[i].path,
                        !info.unsuitable_reason.empty()
                            ? info.unsuitable_reason
                            : list_text(info.extents) + (info.type.element.complex ? " complex" : ""));
  }
  if (candidates.size() > max_listed) text += fmt::format("\n  and {} more", candidates.size() - max_listed);
  return text;
}

std::string choices(const Contents& contents, const std::string& file_path) {
  if (contents.suitable.empty()) {
    return "There is no suitable dataset. Store the field as an array of numbers with one to three "
           "dimensions" +
           (contents.unsuitable.empty() ? "" : ". The file holds:" + listing(contents.unsuitable));
  }
  return fmt::format("Name one of these, as in {}:{} or with \"dataset\" in a config:{}", file_path,
                     contents.suitable[0].path, listing(contents.suitable));
}

}  // namespace

DatasetInfo inspect(hid_t dataset) {
  const Handle type(H5Dget_type(dataset));
  std::optional<NumberType> number = number_type(*type);
  if (!number) return {not_numbers(*type)};
  const Handle space(H5Dget_space(dataset));
  // MATLAB and Octave store an empty array's extents in place of its values.
  if (H5Sget_simple_extent_npoints(*space) == 0 || H5Aexists(dataset, "MATLAB_empty") > 0 ||
      H5Aexists(dataset, "OCTAVE_EMPTY_MATRIX") > 0) {
    return {"it is empty"};
  }
  std::vector<hsize_t> extents = extents_of(*space);
  if (!number->element.complex && says_paired(dataset)) {
    if (extents.empty() || extents.back() != 2)
      return {
          "it has the attribute __complex__, but no last dimension of 2 for the real and imaginary parts"};
    extents.pop_back();
    number->element.complex = number->is_paired = true;
  }
  const auto rank = static_cast<int>(extents.size());
  if (rank < 1 || rank > dims + 1) {
    return {fmt::format(
        "it has {} dimensions, where a field has one to three, and up to two more for a batch", rank)};
  }
  return {"", {extents.begin(), extents.end()}, *number};
}

bool is_split(hid_t file, const std::string& path) {
  if (H5Lexists(file, path.c_str(), H5P_DEFAULT) > 0) return false;
  std::vector<std::vector<Index>> extents;
  for (const char* suffix : {".r", ".i"}) {
    const Handle part = open_dataset(file, path + suffix);
    const DatasetInfo info = part ? inspect(*part) : DatasetInfo{"it is missing"};
    if (!info.unsuitable_reason.empty() || info.type.element.complex) return false;
    extents.push_back(info.extents);
  }
  return extents[0] == extents[1];
}

std::string find_dataset(hid_t file, const std::string& file_path, const std::string& wanted) {
  std::string path = absolute_path(wanted);
  if (path == "/") {
    const Contents contents = contents_of(file);
    if (contents.suitable.size() == 1) return contents.suitable[0].path;
    throw InputError(fmt::format("can't pick a dataset from {}. {}{}", file_path,
                                 contents.suitable.empty() ? "" : "It has several. ",
                                 choices(contents, file_path)));
  }
  if (is_split(file, path)) return path;
  if (octave_type(file, path)) path += "/value";
  const bool listed = H5Lexists(file, path.c_str(), H5P_DEFAULT) > 0;
  const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
  const std::string reason = !listed                               ? "there is no such dataset"
                             : !object                             ? unreadable()
                             : H5Iget_type(*object) != H5I_DATASET ? "it is a group, not a dataset"
                                                                   : inspect(*object).unsuitable_reason;
  if (reason.empty()) return path;
  throw InputError(
      fmt::format("can't use {}:{}: {}. {}", file_path, path, reason, choices(contents_of(file), file_path)));
}

std::string absolute_path(const std::string& dataset) {
  std::string path;
  for (const auto& part : std::filesystem::path(dataset).relative_path()) {
    if (!part.empty() && part != ".") path.append("/").append(part.string());
  }
  return path.empty() ? "/" : path;
}

Handle memory_type(const NumberType& stored, Scalar scalar) {
  const hid_t part = scalar == Scalar::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  if (!stored.element.complex || stored.is_paired) return Handle(H5Tcopy(part));
#if H5_VERSION_GE(2, 0, 0)
  if (stored.real_name.empty()) return Handle(H5Tcomplex_create(part));
#endif
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * bytes_of(scalar)));
  H5Tinsert(*type, stored.real_name.c_str(), 0, part);
  H5Tinsert(*type, stored.imaginary_name.c_str(), bytes_of(scalar), part);
  return type;
}

}  // namespace fftbench::hdf5
