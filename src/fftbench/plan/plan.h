// A plan is data: one rank's buffers and steps. Making one needs no MPI, CUDA, FFTW, pointer or clock, so one
// process can print, check and cost a job of any size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geometry/problem.h"
#include "plan/step.h"

namespace fftbench {

// Steps name their buffers by these roles, which index Plan::buffers.
enum Role {
  input_buffer,
  output_buffer,
  kernel_buffer,  // A caller's kernel.
  work_buffer,
  factor_buffer,   // What the spectrum is multiplied by.
  chunk_buffer,    // One chunk, between two trips that take turns.
  ring_buffer,     // The lines under way, at the rank that transforms them.
  early_buffer,    // An array's early part, at its own rank,
  landing_buffer,  // and at the ranks that transform it.
  packing_buffer,  // Messages that can't be sent from where they lie.
  wire_buffer,     // Messages in a narrow wire's form.
  outbox_buffer,   // A node's combined messages.
  inbox_buffer,
  staging_buffer,  // A GPU's messages in host memory.
  field_buffer,    // A field in the grid's split, where the caller has another.
  result_buffer,   // The same for a result.
  branch_buffer,  // With the work buffer, these hold what a gradient's components share, and what they don't.
  spare_buffer,
  spill_buffer,   // The bins that don't fit in a real field.
  gather_buffer,  // The rows of a part of an array that has none.
  role_count
};

enum class Space {
  local,   // Where the rank computes.
  shared,  // The same, and mapped by every rank of the node.
  pinned,  // Page-locked host memory of a GPU rank.
};

struct Buffer {
  std::string name;
  Index bytes = 0;  // May be 0.
  Space space = Space::local;

  void reserve(Index least_bytes) { bytes = std::max(bytes, least_bytes); }
};

enum class ProgramId { setup, forward, inverse };

struct Plan {
  int rank = 0;
  std::vector<Buffer> buffers;

  // The caller's arrays. The boxes may be empty, and a block with halos has indices that are out of range.
  // The two overlap if the problem is in place.
  View input;
  View output;
  std::optional<View> kernel;  // Where it is broadcast, its one index is 0.

  // For open boundaries: where the factor must lie before any program runs. A gradient has one for each of
  // the axes, from the first.
  std::vector<View> green;

  Program setup;    // Turns the kernel into the factor.
  Program forward;  // From `input` to `output`: the workload. It keeps `input` unless that is in place.
  Program inverse;  // From `output` to `input`: an fft's inverse, or another workload's adjoint.

  // Every rank's phase names in order, including those in which this rank has nothing to do.
  std::vector<std::string> forward_phases;
  std::vector<std::string> inverse_phases;

  std::array<Program*, 3> programs() { return {&setup, &forward, &inverse}; }
  std::array<const Program*, 3> programs() const { return {&setup, &forward, &inverse}; }
};

bool has_program(const Problem& problem, ProgramId program);

// Throws InputError if the strategy can't compute the problem, alike on every rank. With `only`, the plan
// has no other program, and only that one's buffers.
Plan make_plan(const Problem& asked, const Strategy& strategy, const Topology& topology, int rank,
               std::optional<ProgramId> only = {});

}  // namespace fftbench
