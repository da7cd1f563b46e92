#pragma once

namespace fftbench {

// The key `arrays`: what the command hands to the library.
enum class Arrays {
  shared,  // As planned, and from fftbench_alloc where neighbours need that.
  own,     // As planned, in memory that no other rank reaches.
  ghosts,  // The same, as the interior of arrays with ghost cells.
};

}  // namespace fftbench
