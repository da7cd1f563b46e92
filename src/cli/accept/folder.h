// The folder that `accept` writes. Only one rank has it.
#pragma once

#include <filesystem>
#include <optional>

#include "bench/files/file_lock.h"

namespace fftbench {

// While it lives no other job can claim the folder.
class ClaimedFolder {
 public:
  // Makes it, and moves an earlier run's files into a folder within it, so that they neither pass for this
  // run's nor are lost. Throws InputError if it can't be a folder, if another job has it, or if the config
  // is among those files.
  ClaimedFolder(const std::filesystem::path& path, const std::optional<std::string>& config);

 private:
  std::optional<FileLock> lock_;
};

}  // namespace fftbench
