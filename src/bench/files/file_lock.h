// While it lives, no other job writes the file. The kernel drops the lock however its job ends, but a file
// system without locks can't protect anything.
#pragma once

#include <optional>
#include <string>

#include "bench/files/staged_file.h"
#include "bench/files/temporary_name.h"

namespace fftbench {

class FileLock : Immovable {
 public:
  // Removes what a killed job has left of the file's copies. Throws InputError if another job has the lock,
  // and what require_writable does.
  explicit FileLock(const std::string& path);

 private:
  std::optional<Descriptor> descriptor_;
  std::optional<TemporaryName> name_;  // Goes before the descriptor.
};

}  // namespace fftbench
