// Gives the main thread a clock that each reading puts forward by a millisecond, so that one rank with one
// thread measures the same times on any machine. From SLOW_FROM_S seconds on, readings take five times as
// long.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  timespec real{};
  clock_gettime(CLOCK_MONOTONIC, &real);
  if (gettid() != getpid()) return time_point(seconds(real.tv_sec) + nanoseconds(real.tv_nsec));
  static const seconds start(real.tv_sec);
  static const char* const slow_from = std::getenv("SLOW_FROM_S");
  static milliseconds passed{0};
  const bool is_slow = slow_from != nullptr && passed >= seconds(std::strtol(slow_from, nullptr, 10));
  passed += milliseconds(is_slow ? 5 : 1);
  return time_point(start + passed);
}
