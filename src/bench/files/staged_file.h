// Changes a file by working on a copy beside it, which replaces it in one step. Whenever the program ends,
// the file is either as it was or complete. Nothing here is collective.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/files/temporary_name.h"
#include "geometry/box.h"
#include "support/immovable.h"

namespace fftbench {

// The file that a chain of links ends at, which need not exist.
std::filesystem::path final_target(std::filesystem::path path);

// For a file that belongs to the one at `path`, and lies beside its final target.
std::string path_beside(const std::string& path, const std::string& suffix);

// The files whose paths are `stem` and a number, of these digits.
std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& stem, const char* digits);

// Throws InputError for a path that can't be a file, and MachineError for one that can't be written.
void require_writable(const std::string& path);

// Those that StagedFile has made of the file, in jobs that were killed. No other job may be writing it.
void remove_partial_copies(const std::string& path);

// An open file. Each function throws a MachineError that names `shown_path`.
class Descriptor : Immovable {
 public:
  Descriptor(const std::string& path, int flags, std::string shown_path, mode_t mode = 0666);
  ~Descriptor();

  int get() const { return descriptor_; }
  void write(const std::byte* data, Index bytes, Index offset) const;
  void append(std::string_view text) const;
  void sync() const;  // A network file system may report a full disk only now.

 private:
  int descriptor_;
  std::string shown_path_;
};

[[noreturn]] void refuse_write(const std::string& path, const std::string& cause);

class StagedFile : Immovable {
 public:
  // Makes the copy's file, still empty, if there is room for `bytes`. It is removed unless it is committed.
  // Throws as require_writable.
  StagedFile(std::string path, Index bytes);

  const std::string& staged_path() const { return staged_.path(); }
  bool has_old_contents() const { return old_ && old_->st_size > 0; }

  void copy_old_contents() const;
  void replace();
  void commit();  // The same, unless another program has changed the file meanwhile.

 private:
  std::string path_;
  std::string target_;  // With links followed.
  std::optional<struct stat> old_;
  TemporaryName staged_;
};

}  // namespace fftbench
