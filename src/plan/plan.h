// A plan is data: one rank's buffers and steps. Making one needs no MPI, CUDA, FFTW, pointer or clock, so one
// process can print, check and cost a job of any size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geometry/problem.h"
#include "plan/step.h"

namespace fftbench {

enum class Space {
  local,   // Where the rank computes.
  shared,  // The same, and mapped by every rank of the node.
  pinned,  // Page-locked host memory of a GPU rank.
};

struct Buffer {
  std::string name;
  Index bytes = 0;  // May be 0.
  Space space = Space::local;
};

struct Plan {
  int rank = 0;
  std::vector<Buffer> buffers;

  // The boxes may be empty, and the rows padded. The two overlap if the problem is in place.
  View input;
  View output;
  std::optional<View> padded;  // For halo: the block with its halos, in indices that may be out of range.

  // For convolve: turns the kernel into its spectrum. Beforehand `output` must hold the kernel, zero-padded
  // along the axes and broadcast over the other dimensions. It overwrites `input` only if in place.
  Program setup;

  Program
      forward;  // From `input` to `output`: the workload. It keeps `input` unless the problem is in place.
  Program inverse;  // For fft: from `output`, which it destroys, to `input`.

  // Every rank's phase names in order, including those in which this rank has nothing to do.
  std::vector<std::string> forward_phases;
  std::vector<std::string> inverse_phases;
};

// Throws InputError if the strategy can't compute the problem, alike on every rank.
Plan make_plan(const Problem& problem, const Strategy& strategy, const Topology& topology, int rank);

}  // namespace fftbench
