#include "bench/measure/called_plan.h"

#include <cstring>

#include "mpi/waiting.h"
#include "support/clock.h"

namespace fftbench {
namespace {

constexpr int nan_byte = 0xff;  // All ones is a NaN in every precision.
constexpr Index ghost_width = 2;
constexpr Index piece_elements = Index{1} << 23;

void fill_with_nan(const HostBlock& block) {
  for_each_row(block.box, [&](const Coord& row) {
    std::memset(block.at(row), nan_byte, block.box.extent(inner_dim) * block.element.bytes());
  });
}

bool has_rows(const View& view) { return view.strides[inner_dim] == 1; }

// The view within an array that has ghost cells on every side, and the bytes of that array.
std::pair<View, Index> among_ghosts(View view, bool batch_last) {
  if (view.box.empty()) return {view, 0};
  const Box block = view.box;
  for (int d = 1; d < dims; d++)
    view.box = with_range(view.box, d, block.lo[d] - ghost_width, block.hi[d] + ghost_width);
  const Coord extents = view.box.extents();
  view.strides = batch_last ? interleaved_strides(extents, extents[batch_dim]) : dense_strides(extents);
  return {view.clip(block), view.bytes()};
}

}  // namespace

CalledPlan::CalledPlan(Choice choice, Job& job, Arrays arrays, const ExtraMemory& extra)
    : plan_(std::make_shared<Context>(job), std::move(choice), {}),
      arrays_(arrays),
      input_(plan().input),
      output_(plan().output) {
  const Strategy& strategy = plan_.choice().strategy;
  const bool has_grown = plan_.footprint().scratch_bytes > footprint(plan(), strategy).scratch_bytes;
  // On a GPU, cuFFT's plans and NCCL's connections have taken memory of their own by now.
  if (strategy.device == DeviceKind::gpu || job.world().any(has_grown))
    require_memory(memory_need(plan_.footprint(), strategy.device, extra), problem(), job);
  allocate_arrays();
}

void CalledPlan::allocate_arrays() {
  const Communicator& world = plan_.world();
  for (const int role : {input_buffer, output_buffer}) buffers_[role] = plan().buffers[role];
  if (arrays_ == Arrays::ghosts) {
    buffers_ = {};
    const auto offset_of = [&](const View& view) {
      return among_ghosts(view, problem().batch_last).first.offset;
    };
    const Index common =
        problem().in_place ? round_up(std::max(offset_of(input_), offset_of(output_)), 16) : 0;
    for (View* view : {&input_, &output_}) {
      const auto [interior, bytes] = among_ghosts(*view, problem().batch_last);
      *view = interior;
      view->offset = std::max(interior.offset, common);  // In place, both start at one address.
      buffers_[view->buffer].reserve(bytes + view->offset - interior.offset);
    }
    if (has_halos()) input_ = output_.clip(input_.box);  // They are filled where they lie.
  }
  // The kernel is needed only before there is an output.
  const Index kernel_bytes = plan().buffers[kernel_buffer].bytes;
  if (kernel_bytes > buffers_[output_.buffer].bytes) buffers_[kernel_buffer].bytes = kernel_bytes;

  Buffers all = plan().buffers;
  std::ranges::copy(buffers_, all.begin());
  if (!plan().green.empty()) all[factor_buffer] = {};  // The plan has it already.
  all.push_back({"scratch", plan_.footprint().scratch_bytes});
  world.together([&] { device().reserve(all); });
  for (const Buffer& buffer : buffers_) {
    std::shared_ptr<Allocation>& allocation = memory_.buffers.emplace_back();
    if (buffer.space == Space::shared && arrays_ == Arrays::shared) {
      allocation = plan_.allocate(buffer.bytes, false);
    } else {
      world.together([&] { allocation = plan_.allocate_private(buffer.bytes); });
    }
  }
  if (arrays_ == Arrays::shared) plan_.own_workspace();
}

void CalledPlan::set_kernel(const Source& kernel) {
  View view = *plan().kernel;
  if (buffers_[kernel_buffer].bytes == 0) view.buffer = output_.buffer;
  plan_.world().together([&] { fill(view, kernel); });
  plan_.run(Operation::set_kernel, {memory_.address(view)}, {});
  plan_.world().together([&] { wipe(view); });
}

void CalledPlan::call(ProgramId program, const CallOptions& options) {
  const auto array = [&](const View& view) {
    return CallerArray{memory_.address(view),
                       arrays_ == Arrays::ghosts ? std::optional(view.strides) : std::nullopt};
  };
  const bool is_forward = program == ProgramId::forward;
  const Operation operation = !problem().has_spectrum()       ? Operation::apply
                              : is_forward != options.adjoint ? Operation::forward
                                                              : Operation::inverse;
  plan_.run(operation, array(is_forward ? input_ : output_), array(is_forward ? output_ : input_), options);
}

void CalledPlan::run(ProgramId program, bool adjoint) {
  call(program, {.adjoint = adjoint, .after_step = after_step});
}

PhaseTimes CalledPlan::run_by_phase(ProgramId program) {
  const auto& names = program == ProgramId::inverse ? plan().inverse_phases : plan().forward_phases;
  PhaseTimes times{std::vector<double>(names.size())};
  const auto add = [&](const Step& step, double seconds) {
    const Stopwatch watch;
    if (after_step) after_step(step, seconds);
    seconds += watch.seconds();
    (is_local(step) ? times.compute_s : times.wait_s) += seconds;
    const auto phase = std::ranges::find(names, step.name);
    if (phase != names.end()) times.phase_s[phase - names.begin()] += seconds;
  };
  call(program, {.after_step = add});
  return times;
}

void CalledPlan::wipe(const Memory& memory, int role, const Buffer& buffer) {
  const Index bytes = buffer.bytes / bytes_of(Scalar::float32) * bytes_of(Scalar::float32);
  constexpr Index piece_bytes = Index{32} << 20;
  std::vector<std::byte> piece;
  for (Index first = 0; first < bytes; first += piece_bytes) {
    const View view = flat_view(role, plan().rank, first, std::min(piece_bytes, bytes - first));
    if (device().host_addressable() || buffer.space == Space::pinned) {
      std::memset(memory.address(view), nan_byte, view.bytes());
    } else {
      piece.resize(view.bytes(), std::byte{nan_byte});
      device().upload(dense_block(piece.data(), view.element, view.box), view, memory);
    }
    report_progress();
  }
}

void CalledPlan::wipe() {
  for (const int role : caller_roles) wipe(memory_, role, buffers_[role]);
  const Workspace& workspace = plan_.workspace();
  for (int role = 0; role < role_count; role++) {
    if (role != factor_buffer || plan().kernel)
      wipe(workspace.own_memory(), role, workspace.own_buffers()[role]);
  }
}

void CalledPlan::wipe(const View& view) { fill(view, fill_with_nan); }

// On a GPU the whole span passes through the host.
void CalledPlan::move_strided(const HostBlock& block, const View& view, bool stores) {
  const View part = view.clip(block.box);
  const View span = flat_view(part.buffer, part.owner, part.offset, part.span_bytes());
  std::vector<std::byte> copy(device().host_addressable() ? 0 : span.bytes());
  const HostBlock flat = dense_block(copy.data(), span.element, span.box);
  if (!copy.empty()) device().download(span, memory_, flat);
  const HostBlock strided{copy.empty() ? memory_.address(part) : copy.data(), part.element, part.box,
                          part.strides};
  for_each_index(block.box, [&](const Coord& at) {
    std::memcpy((stores ? strided : block).at(at), (stores ? block : strided).at(at), part.element.bytes());
  });
  if (!copy.empty() && stores) device().upload(flat, span, memory_);
}

void CalledPlan::fill(const View& view, const Source& source) {
  if (view.box.empty()) return;
  if (device().host_addressable() && has_rows(view))
    return source({memory_.address(view), view.element, view.box, view.strides});
  std::vector<std::byte> piece(std::min(view.box.count(), piece_elements) * view.element.bytes());
  for_each_piece(view.box, piece_elements, [&](const Box& box) {
    const HostBlock block = dense_block(piece.data(), view.element, box);
    source(block);
    write(block, view);
  });
}

HostBlock CalledPlan::read(const View& view, std::vector<std::byte>& spare) {
  if (view.box.empty()) return dense_block(nullptr, view.element, view.box);
  if (device().host_addressable() && has_rows(view))
    return {memory_.address(view), view.element, view.box, view.strides};
  spare.resize(view.bytes());
  const HostBlock block = dense_block(spare.data(), view.element, view.box);
  has_rows(view) ? device().download(view, memory_, block) : move_strided(block, view, false);
  return block;
}

void CalledPlan::write(const HostBlock& block, const View& view) {
  if (block.box.empty() ||
      (device().host_addressable() && block.data == memory_.address(view.clip(block.box))))
    return;
  has_rows(view) ? device().upload(block, view, memory_) : move_strided(block, view, true);
}

bool CalledPlan::has_kept_ghost_cells() {
  if (arrays_ != Arrays::ghosts) return true;
  wipe(input_);
  wipe(output_);
  std::vector<std::byte> spare;
  return std::ranges::all_of(caller_roles, [&](int role) {
    const HostBlock all = read(flat_view(role, plan().rank, 0, buffers_[role].bytes), spare);
    return std::count(all.data, all.data + buffers_[role].bytes, std::byte{nan_byte}) == buffers_[role].bytes;
  });
}

Index CalledPlan::held_bytes() const {
  Index bytes = device().table_bytes() - held_staging_bytes();
  for (const Memory* memory : {&memory_, &plan_.workspace().own_memory()}) {
    for (const auto& buffer : memory->buffers) bytes += buffer ? buffer->held_bytes() : 0;
  }
  return bytes;
}

Index CalledPlan::held_staging_bytes() const {
  const auto& staging = plan_.workspace().own_memory().buffers[staging_buffer];
  return staging ? staging->held_bytes() : 0;
}

}  // namespace fftbench
