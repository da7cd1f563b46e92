#include "bench/job/console.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>

namespace fftbench {
namespace {

constexpr const char* erase_line = "\r\033[K";

// The watchdog's thread prints too, and so does a failed allocation.
std::recursive_mutex console_mutex;
// With the cursor put back at its start. Empty while there is none.
std::string drawn_status;

// mpirun gives its ranks pipes, and copies what they write to its own standard error.
std::string final_standard_error() {
  constexpr int most_ancestors = 3;  // A wrapper script and MPICH's proxy may stand between.
  std::error_code ignored;
  std::string path = "/proc/self/fd/2";
  pid_t process = getppid();
  for (int step = 0; step < most_ancestors && std::filesystem::is_fifo(path, ignored); step++) {
    std::ifstream status(fmt::format("/proc/{}/stat", process));
    path = fmt::format("/proc/{}/fd/2", process);
    std::string name;
    char state = 0;
    status >> process >> name >> state >> process;
    for (const char* launcher : {"(mpirun", "(mpiexec", "(orterun", "(prterun"}) {
      if (name.starts_with(launcher)) return path;
    }
  }
  return "/proc/self/fd/2";
}

}  // namespace

void print_note(const std::string& message) {
  const std::scoped_lock lock(console_mutex);
  std::fputs(((drawn_status.empty() ? "" : erase_line) + message + "\n" + drawn_status).c_str(), stderr);
}

int terminal_columns() {
  const char* kind = std::getenv("TERM");
  const std::string path = final_standard_error();
  std::error_code ignored;
  if (kind == nullptr || kind == std::string("dumb") || !std::filesystem::is_character_file(path, ignored))
    return 0;
  winsize size{};
  const int terminal = open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC);
  ioctl(terminal, TIOCGWINSZ, &size);
  close(terminal);
  return size.ws_col;
}

void set_status_line(const std::string& line) {
  const std::scoped_lock lock(console_mutex);
  if (line.empty() && drawn_status.empty()) return;
  drawn_status = line.empty() ? "" : line + "\r";
  std::fputs((erase_line + drawn_status).c_str(), stderr);
}

void flush_standard_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw MachineError("standard output can't be written; check the disk that it goes to");
}

}  // namespace fftbench
