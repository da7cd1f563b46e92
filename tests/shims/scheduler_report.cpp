// Replaces what the kernel says of this thread's waits for a core: it has waited for the share WAIT_SHARE of
// all time, or not at all. So a verdict doesn't depend on the machine that runs the test.
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// libstdc++'s streams open their files with it.
extern "C" FILE* fopen64(const char* filename, const char* modes) {
  static const auto real = reinterpret_cast<decltype(&fopen64)>(dlsym(RTLD_NEXT, "fopen64"));
  if (std::strcmp(filename, "/proc/thread-self/schedstat") != 0) return real(filename, modes);
  const char* share = std::getenv("WAIT_SHARE");
  if (share == nullptr) return real("/dev/null", modes);
  const std::chrono::duration<double, std::nano> now = std::chrono::steady_clock::now().time_since_epoch();
  FILE* file = std::tmpfile();
  std::fprintf(file, "0 %.0f\n", std::strtod(share, nullptr) * now.count());
  std::fseek(file, 0, SEEK_SET);
  return file;
}
