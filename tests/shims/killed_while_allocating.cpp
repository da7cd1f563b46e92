// Kills the program once it has made a file for shared memory.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

extern "C" int ftruncate(int fd, off_t length) noexcept {
  const auto status = static_cast<int>(syscall(SYS_ftruncate, fd, length));
  const std::string name = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd)).filename();
  return name.starts_with("fftbench-") ? std::raise(SIGKILL) : status;
}
