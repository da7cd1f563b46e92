#include "bench/files/temporary_name.h"

#include <unistd.h>

#include <mutex>
#include <vector>

namespace fftbench {
namespace {

std::recursive_mutex temporary_names_mutex;  // A failed allocation ends the job, even under this lock.
constinit std::vector<const TemporaryName*> temporary_names;  // That can be before main.

}  // namespace

TemporaryName::TemporaryName(std::string path) : path_(std::move(path)) {
  const std::scoped_lock lock(temporary_names_mutex);
  temporary_names.push_back(this);
}

TemporaryName::~TemporaryName() {
  const std::scoped_lock lock(temporary_names_mutex);
  unlink(path_.c_str());
  std::erase(temporary_names, this);
}

void remove_temporary_files() {
  temporary_names_mutex.lock();
  for (const TemporaryName* name : temporary_names) unlink(name->path().c_str());
}

}  // namespace fftbench
