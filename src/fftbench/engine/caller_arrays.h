// The arrays of one call: what is wrong with them, and what a plan must be like to take them as they lie.
#pragma once

#include "engine/choice.h"
#include "engine/memory_pool.h"

namespace fftbench {

struct CallerArray {
  std::byte* data = nullptr;  // Its first element.

  // Where the language knows them. The array is then its elements and no more: it may lack the room that
  // `strides: "any"` asks for, and its gaps are the caller's.
  std::optional<Coord> strides;
};

constexpr std::array caller_roles{input_buffer, output_buffer, kernel_buffer};

// How one rank's two arrays lie to each other. With an empty one it can't tell.
enum class Sharing { unknown, apart, in_place, nested };

// All that matters of one rank's arrays, but the addresses of private ones.
struct ArrayForms {
  struct Form {
    Addressing addressing;
    Place place;  // Of the buffer's start.
    bool is_as_planned = true;
    bool is_reachable = true;  // Or no neighbour would want to.

    bool operator==(const Form&) const = default;
  };

  std::array<Form, caller_roles.size()> by_role;
  Sharing sharing = Sharing::unknown;
  bool keeps_source = false;  // Though the plan's own problem would not.

  bool operator==(const ArrayForms&) const = default;
};

struct TakenArrays {
  ArrayForms forms;
  std::array<std::byte*, caller_roles.size()> starts{};  // Of the buffers.
};

// Local, and allocates nothing. Throws InputError for what is wrong with them.
TakenArrays take_arrays(const Choice& choice, ProgramId program, const CallerArray& source,
                        const CallerArray& target, const MemoryPool& pool, bool has_neighbours);

// The problem for every rank's arrays, or nothing if the plan's own serves. Throws InputError, alike on every
// rank, if they contradict each other.
std::optional<Problem> problem_for(std::span<const ArrayForms> ranks, ProgramId program, bool adjoint,
                                   const Problem& planned, const Plan& steps);

// Whether no two elements of the view lie in one place, as far as its strides nest.
bool has_distinct_elements(const View& view);

}  // namespace fftbench
