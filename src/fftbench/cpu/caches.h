// The sizes of a core's own caches.
#pragma once

#include <unistd.h>

#include "geometry/box.h"

namespace fftbench {

// Some systems don't say, and get the smallest that is common.
inline Index l1_cache_bytes() {
  static const Index bytes = std::max<Index>(sysconf(_SC_LEVEL1_DCACHE_SIZE), Index{32} << 10);
  return bytes;
}

inline Index l2_cache_bytes() {
  static const Index bytes = std::max<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), Index{512} << 10);
  return bytes;
}

}  // namespace fftbench
