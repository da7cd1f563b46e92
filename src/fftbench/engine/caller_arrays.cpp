#include "engine/caller_arrays.h"

#include "support/error.h"

namespace fftbench {
namespace {

constexpr Index gpu_alignment = 16;  // For cuFFT, and for the kernels' widest loads.

Index address_of(const std::byte* data) { return reinterpret_cast<Index>(data); }

// One of a call's arrays.
struct Operand {
  Operand(const View& planned, const CallerArray& array, const Choice& choice)
      : view(planned), data(array.data), is_exact(array.strides.has_value()) {
    for (int d = 0; d < dims && array.strides && !view.box.empty(); d++) {
      if (view.box.extent(d) > 1) view.strides[d] = (*array.strides)[d];
    }
    const Problem& problem = choice.problem;
    const bool plan_uses_gaps = problem.any_strides || (problem.in_place && !problem.has_spectrum());
    is_as_planned = view.strides == planned.strides && !(is_exact && plan_uses_gaps);
    if (view.box.empty()) return;
    if (data == nullptr) throw InputError("an array is a null pointer");
    const bool on_gpu = choice.strategy.device == DeviceKind::gpu;
    if (address_of(data) % (on_gpu ? view.element.bytes() : bytes_of(view.element.scalar)) != 0)
      throw InputError("an array is not aligned to its elements");
    if (view.strides != planned.strides && std::ranges::min(view.strides) <= 0)
      throw InputError("an array has a stride that is not positive. Pass a copy");
  }

  Index end() const { return address_of(data) + view.span_bytes(); }
  Index stride_bytes(int dim) const { return view.strides[dim] * view.element.bytes(); }

  // How far its elements reach within each period of that many bytes.
  Index reach_within(Index period) const {
    Index reach = view.element.bytes();
    for (int d = 0; d < dims; d++) {
      if (stride_bytes(d) % period != 0) reach += (view.box.extent(d) - 1) * stride_bytes(d);
    }
    return reach;
  }

  View view;
  std::byte* data;
  bool is_exact;
  bool is_as_planned;
};

// Two components of one array, or two ranges of its rows, lie among each other and still apart.
bool lie_apart(const Operand& a, const Operand& b) {
  if (a.end() <= address_of(b.data) || b.end() <= address_of(a.data)) return true;
  for (int d = 0; d < dims; d++) {
    if (a.view.box.extent(d) == 1) continue;
    const Index period = a.stride_bytes(d);
    const Index distance = ((address_of(b.data) - address_of(a.data)) % period + period) % period;
    if (a.reach_within(period) <= distance && distance + b.reach_within(period) <= period) return true;
  }
  return false;
}

bool is_interior(const Operand& block, const Operand& padded) {
  const View interior = padded.view.clip(block.view.box);
  return block.data == padded.data + (interior.offset - padded.view.offset) &&
         interior.has_strides_of(block.view);
}

Sharing sharing_of(const Operand& input, const Operand& output, const Problem& problem) {
  if (input.view.box.empty() || output.view.box.empty()) return Sharing::unknown;
  if (lie_apart(input, output)) return Sharing::apart;
  if (problem.workload == Workload::halo &&
      (problem.halo_adds ? is_interior(output, input) : is_interior(input, output)))
    return Sharing::nested;
  if (problem.in_place) return Sharing::in_place;
  throw InputError(problem.workload == Workload::halo
                       ? "the two arrays overlap, but the block is not the interior of the one with halos"
                       : "the two arrays overlap, but the plan is not in_place");
}

}  // namespace

bool has_distinct_elements(const View& view) {
  std::array order{0, 1, 2, 3};
  std::ranges::sort(order, std::less(), [&](int dim) { return view.strides[dim]; });
  Index reach = 1;
  for (const int dim : order) {
    if (view.box.extent(dim) <= 1) continue;
    if (view.strides[dim] < reach) return view.box.empty();
    reach += (view.box.extent(dim) - 1) * view.strides[dim];
  }
  return true;
}

TakenArrays take_arrays(const Choice& choice, ProgramId program, const CallerArray& source,
                        const CallerArray& target, const MemoryPool& pool, bool has_neighbours) {
  const Plan& plan = choice.plan;
  const DeviceKind device = choice.strategy.device;
  TakenArrays taken;
  // For arrays that lie in one buffer.
  const auto place = [&](std::initializer_list<std::pair<Role, const Operand*>> operands) {
    std::byte* start = nullptr;
    Index end = 0;
    for (const auto& [role, operand] : operands) {
      const bool is_empty = operand->view.box.empty();
      if (is_empty ? start == nullptr : end == 0 || operand->data < start) start = operand->data;
      if (!is_empty) end = std::max(end, operand->end());
    }
    if (device == DeviceKind::gpu) start -= address_of(start) % gpu_alignment;
    for (const auto& [role, operand] : operands) {
      const Index offset = operand->view.box.empty() ? 0 : operand->data - start;
      const Index room = plan.buffers[operand->view.buffer].bytes;
      const bool is_as_planned = operand->is_as_planned && offset == 0 && (start != nullptr || room == 0);
      const bool has_room = is_as_planned && choice.problem.in_place == (operands.size() > 1);
      const Index bytes = std::max(end > 0 ? end - address_of(start) : 0, has_room ? room : 0);
      const Place found = has_neighbours && bytes > 0 ? pool.find(start, bytes, device) : Place{};
      taken.forms.by_role[role] = {{operand->view.strides, offset},
                                   found,
                                   is_as_planned,
                                   !has_neighbours || bytes == 0 || found.id != 0};
      taken.starts[role] = start;
    }
  };
  if (program == ProgramId::setup) {
    const Operand kernel(*plan.kernel, source, choice);
    place({{kernel_buffer, &kernel}});
    return taken;
  }
  const bool is_forward = program == ProgramId::forward;
  const Operand input(plan.input, is_forward ? source : target, choice);
  const Operand output(plan.output, is_forward ? target : source, choice);
  if (!has_distinct_elements((is_forward ? output : input).view))
    throw InputError("the array for the result has elements that lie in one place");
  const Sharing sharing = taken.forms.sharing = sharing_of(input, output, choice.problem);
  if (sharing >= Sharing::in_place || (sharing == Sharing::unknown && choice.problem.in_place)) {
    place({{input_buffer, &input}, {output_buffer, &output}});
  } else {
    place({{input_buffer, &input}});
    place({{output_buffer, &output}});
  }
  return taken;
}

std::optional<Problem> problem_for(std::span<const ArrayForms> ranks, ProgramId program, bool adjoint,
                                   const Problem& planned, const Plan& steps) {
  const Sharing sharing = std::ranges::max(ranks, std::less(), &ArrayForms::sharing).sharing;
  for (const ArrayForms& rank : ranks) {
    if (rank.sharing != Sharing::unknown && rank.sharing != sharing)
      throw InputError("the two arrays overlap on some ranks, but not in the same way on all");
  }
  Problem problem = planned;
  problem.any_strides = false;
  problem.adjoint = adjoint;
  problem.ends_nest = sharing == Sharing::nested;
  if (sharing != Sharing::unknown) problem.in_place = sharing == Sharing::in_place;
  problem.overwrites_input =
      planned.overwrites_input && std::ranges::none_of(ranks, &ArrayForms::keeps_source);
  bool is_as_planned = !adjoint && !problem.ends_nest && problem.in_place == planned.in_place &&
                       problem.overwrites_input == planned.overwrites_input;
  for (const auto& [role, end] : {std::pair{input_buffer, &problem.input},
                                  {output_buffer, &problem.output},
                                  {kernel_buffer, &problem.kernel}}) {
    if ((role == kernel_buffer) != (program == ProgramId::setup)) continue;
    end->addressing.clear();
    for (const ArrayForms& rank : ranks) {
      const ArrayForms::Form& form = rank.by_role[role];
      end->addressing.push_back(form.addressing);
      end->is_shared = end->is_shared && form.is_reachable;
      is_as_planned = is_as_planned && form.is_as_planned;
    }
    is_as_planned = is_as_planned && (end->is_shared || steps.buffers[role].space != Space::shared);
  }
  if (problem.in_place || problem.ends_nest)
    problem.input.is_shared = problem.output.is_shared = problem.input.is_shared && problem.output.is_shared;
  return is_as_planned ? std::nullopt : std::optional(std::move(problem));
}

}  // namespace fftbench
