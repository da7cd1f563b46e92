#include "plan/ends.h"

namespace fftbench {
namespace {

// As FFTW has it, wherever each row's bins can take the row's place.
bool pads_rows(const Problem& problem, const Array& array) {
  return problem.in_place && problem.has_transform() && !array.element.complex &&
         problem.halved_dim() == inner_dim && !problem.is_padded() && !problem.has_cutoff() &&
         !array.is_in_boxes() && !array.distribution.splits(inner_dim) && array.interleaved == 0;
}

bool lies_as_given(const Array& array, const std::vector<Addressing>& addressing) {
  for (int rank = 0; rank < std::ssize(addressing); rank++) {
    const View view = array.view(rank);
    const auto& [strides, offset] = addressing[rank];
    if (!view.box.empty() && (offset != 0 || !lie_alike(view.box, view.strides, strides))) return false;
  }
  return true;
}

// Strides that say nothing new are dropped, so that they cost nothing.
Array callers_array(Array array, const End& end, const Problem& problem) {
  array.is_fixed = true;
  array.end = std::make_shared<End>(End{end.boxes, {}, end.is_shared});
  const bool is_given = !end.addressing.empty();
  if (problem.batch_last && !is_given && array.shape[batch_dim] > 1)
    array.interleaved = array.shape[batch_dim];
  if (pads_rows(problem, array)) array.rows = Rows::padded;
  // Padding that no spectrum lies over may as well be the caller's ghost cells.
  const bool may_use_gaps = !is_given || array.rows == Rows::dense || problem.has_spectrum();
  if (may_use_gaps && lies_as_given(array, end.addressing)) return array;
  array.rows = Rows::dense;
  array.end = std::make_shared<End>(end);
  return array;
}

// A trip that exchanges its lines, or only copies, finds its field on the grid.
bool can_reach_bricks(const Trip& trip) {
  return !trip.fetches() && !trip.returns() && !trip.leg.passes.empty();
}

}  // namespace

Ends callers_ends(const Problem& problem, const Strategy& strategy) {
  const Array input{problem.shape, natural_distribution(problem, strategy.grid), problem.input_element(),
                    input_buffer};
  const Array output{output_shape(problem), result_distribution(problem, strategy), problem.output_element(),
                     problem.in_place ? input_buffer : output_buffer};
  Ends ends{callers_array(input, problem.input, problem), callers_array(output, problem.output, problem)};
  const auto is_open = [&](const End& end, const Array& array) {
    return problem.any_strides && !problem.adjoint && end.addressing.empty() && end.boxes.empty() &&
           array.interleaved == 0;
  };
  const bool has_open_input = is_open(problem.input, ends.input);
  if (!is_open(problem.output, ends.output) || problem.workload == Workload::gradient) return ends;
  if (problem.in_place && !has_open_input) return ends;
  for (Array* array : {&ends.output, problem.in_place ? &ends.input : &ends.output}) {
    array->is_fixed = false;
    array->rows = Rows::dense;
  }
  return ends;
}

Array on_chain(const Array& end) {
  return end.is_in_boxes() ? Array{end.shape, end.distribution, end.element} : end;
}

void join(Chain& chain, const Array& source, const Array& result, const Problem& problem,
          const Strategy& strategy) {
  const int second_stand_in = source.is_in_boxes() ? result_buffer : field_buffer;
  const std::array homes{source.is_in_boxes() ? int{field_buffer} : source.buffer,
                         result.is_in_boxes() ? second_stand_in : result.buffer};
  const auto has_bricks = [&](const Array& end, const Trip& trip) {
    return loads_bricks(problem, strategy) && end.is_in_boxes() && can_reach_bricks(trip) &&
           (end.buffer == input_buffer || problem.ends_in_field());
  };
  const bool loads = has_bricks(source, chain.front());
  const bool stores = has_bricks(result, chain.back()) && std::ranges::none_of(chain, &Trip::adds);
  const bool branches = problem.workload == Workload::gradient;
  for (Trip& trip : chain) {
    if (loads && trip.from.buffer == input_buffer && (branches || &trip == &chain.front()))
      trip.from.bricks = std::make_shared<Array>(source);
    if (stores && trip.to.buffer == output_buffer && (branches || &trip == &chain.back()))
      trip.to.bricks = std::make_shared<Array>(result);
    for (int* buffer : {&trip.from.buffer, &trip.to.buffer}) {
      if (*buffer <= output_buffer) *buffer = homes[*buffer];
    }
  }
}

}  // namespace fftbench
