#include "bench/files/file_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>

#include "support/error.h"

namespace fftbench {

FileLock::FileLock(const std::string& path) {
  require_writable(path);
  const std::string lock_path = path_beside(path, ".fftbench-lock");
  // A job that ends removes the file, perhaps after it was opened here.
  for (struct stat status{}; status.st_nlink == 0; fstat(descriptor_->get(), &status)) {
    descriptor_.emplace(lock_path, O_RDWR | O_CREAT, path);
    if (flock(descriptor_->get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw InputError(fmt::format("another job is writing {}. Give each job its own file", path));
  }
  name_.emplace(lock_path);
  remove_partial_copies(path);
}

}  // namespace fftbench
