// Sends the program the signal in ENDING_SIGNAL when it begins to write an array, and holds that write up.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>

extern "C" ssize_t pwrite(int fd, const void* buf, std::size_t n, off_t offset) {
  if (n < 100000) return syscall(SYS_pwrite64, fd, buf, n, offset);
  kill(getpid(), std::stoi(std::getenv("ENDING_SIGNAL")));
  while (true) pause();
}
