// Sends the program SIGTERM when it begins to write an array, and holds that write up.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

extern "C" ssize_t pwrite(int fd, const void* buf, std::size_t n, off_t offset) {
  if (n < 100000) return syscall(SYS_pwrite64, fd, buf, n, offset);
  kill(getpid(), SIGTERM);
  while (true) pause();
}
