// The name of a file that must not outlive the job.
#pragma once

#include <string>

#include "support/immovable.h"

namespace fftbench {

class TemporaryName : Immovable {
 public:
  explicit TemporaryName(std::string path);
  ~TemporaryName();  // Removes the file, if it is there.

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// For a process that is about to end without destructors; on any thread. Other threads get no more names.
void remove_temporary_files();

}  // namespace fftbench
