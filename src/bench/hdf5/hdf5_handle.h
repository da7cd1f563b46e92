// Ownership of HDF5's identifiers, its error texts, and attributes.
#pragma once

#include <hdf5.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fftbench::hdf5 {

// Owns an identifier of any kind. It is false if the call that made it failed.
class Handle {
 public:
  explicit Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  hid_t operator*() const { return id_; }
  explicit operator bool() const { return id_ >= 0; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

// Call before any other HDF5 function: it keeps the library from printing its own errors.
void initialize();

// The innermost cause of the HDF5 call that has just failed.
std::string last_error();

// Whether such a cause is a format or a type that only a later HDF5 knows, and what to do then.
bool is_from_newer_hdf5(const std::string& cause);
std::string newer_hdf5_advice(const std::string& cause);

// Throws an InputError that says what the file is instead, and how to convert it.
Handle open_for_reading(const std::string& path);

// Whether two handles, of any files, are the same stored object.
bool same_object(hid_t a, hid_t b);

std::vector<hsize_t> extents_of(hid_t space);

// Empty if the attribute is absent or holds no numbers.
std::vector<double> number_attribute(hid_t object, const char* name);
std::optional<std::string> text_attribute(hid_t object, const char* name);

}  // namespace fftbench::hdf5
