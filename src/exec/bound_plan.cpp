#include "exec/bound_plan.h"

#include <algorithm>
#include <chrono>

namespace fftbench {
namespace {

bool is_local(const Step& step) {
  return std::holds_alternative<Transform>(step.work) || std::holds_alternative<Copy>(step.work) ||
         std::holds_alternative<Clear>(step.work);
}

// Calls visit on boxes of at most `limit` elements that tile `box`.
void for_each_piece(const Box& box, Index limit, const std::function<void(const Box&)>& visit) {
  if (box.count() <= limit) return visit(box);
  int dim = 0;
  while (box.extent(dim) == 1) dim++;
  const Index parts = std::min(box.extent(dim), ceil_div(box.count(), limit));
  for (Index part = 0; part < parts; part++) for_each_piece(split(box, dim, parts, part), limit, visit);
}

}  // namespace

struct BoundPlan::BoundProgram {
  const Program* steps = nullptr;
  std::vector<std::unique_ptr<Task>> tasks;          // By step; null unless it is local.
  std::vector<std::unique_ptr<Transfer>> transfers;  // By exchange id.
  std::unique_ptr<Task> combined;
};

Index scratch_bytes(const Plan& plan, Device& device) {
  Index bytes = 0;
  for (const Program* program : {&plan.setup, &plan.forward, &plan.inverse}) {
    for (const Step& step : *program) {
      if (const auto* work = std::get_if<Transform>(&step.work)) {
        bytes = std::max(bytes, device.scratch_bytes(*work));
      }
    }
  }
  return bytes;
}

BoundPlan::BoundPlan(Plan plan, Device& device, Transport& transport, const Together& together)
    : plan_(std::move(plan)), device_(device), transport_(transport) {
  for (const Buffer& buffer : plan_.buffers) {
    together([&] { memory_.buffers.push_back(device_.allocate(buffer)); });
    memory_.spaces.push_back(buffer.space);
  }
  together([&] {
    memory_.scratch_bytes = scratch_bytes(plan_, device_);
    scratch_ = device_.allocate({"scratch", memory_.scratch_bytes, Space::local});
  });
  memory_.scratch = scratch_->base(plan_.rank);
  together([&] { device_.anticipate(plan_); });
  for (const Program* program : {&plan_.setup, &plan_.forward, &plan_.inverse}) {
    programs_.push_back(bind(*program, together));
  }
}

BoundPlan::~BoundPlan() = default;

std::unique_ptr<BoundPlan::BoundProgram> BoundPlan::bind(const Program& program, const Together& together) {
  auto bound = std::make_unique<BoundProgram>();
  bound->steps = &program;
  together([&] {
    std::vector<Task*> tasks;
    for (const Step& step : program) {
      bound->tasks.push_back(is_local(step) ? device_.prepare(step, memory_) : nullptr);
      tasks.push_back(bound->tasks.back().get());
    }
    if (!program.empty() && std::ranges::all_of(program, is_local)) bound->combined = device_.combine(tasks);
  });
  together([&] {
    for (const Step& step : program) {
      const auto* exchange = std::get_if<Exchange>(&step.work);
      if (exchange == nullptr) continue;
      bound->transfers.resize(std::max<std::size_t>(bound->transfers.size(), exchange->id + 1));
      bound->transfers[exchange->id] = transport_.prepare(*exchange, step.name, memory_);
    }
  });
  return bound;
}

void BoundPlan::carry_out(const BoundProgram& program, std::size_t index) {
  const Step& step = (*program.steps)[index];
  if (const auto* exchange = std::get_if<Exchange>(&step.work)) {
    if (!transport_.stream_ordered()) device_.synchronize();
    program.transfers[exchange->id]->start();
  } else if (const auto* await = std::get_if<Await>(&step.work)) {
    program.transfers[await->id]->wait();
  } else if (std::holds_alternative<Fence>(step.work)) {
    device_.synchronize();
    transport_.fence();
  } else {
    program.tasks[index]->run();
  }
}

void BoundPlan::run(Stage stage) {
  const BoundProgram& program = *programs_[static_cast<int>(stage)];
  device_.set_progress_hook([transport = &transport_] { transport->progress(); });
  if (program.combined) {
    program.combined->run();
  } else {
    for (std::size_t index = 0; index < program.steps->size(); index++) carry_out(program, index);
  }
  device_.synchronize();
}

PhaseTimes BoundPlan::run_by_phase(Stage stage) {
  using Clock = std::chrono::steady_clock;
  const BoundProgram& program = *programs_[static_cast<int>(stage)];
  const auto& names = stage == Stage::inverse ? plan_.inverse_phases : plan_.forward_phases;
  device_.set_progress_hook([transport = &transport_] { transport->progress(); });
  PhaseTimes times{std::vector<double>(names.size())};
  for (std::size_t index = 0; index < program.steps->size(); index++) {
    const Step& step = (*program.steps)[index];
    const auto start = Clock::now();
    carry_out(program, index);
    device_.synchronize();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    (is_local(step) ? times.compute_s : times.wait_s) += seconds;
    const auto phase = std::ranges::find(names, step.name);
    if (phase != names.end()) times.phase_s[phase - names.begin()] += seconds;
  }
  return times;
}

void BoundPlan::fill(const View& view, const Source& source) {
  if (view.box.empty()) return;
  if (device_.host_addressable())
    return source({memory_.address(view), view.element, view.box, view.strides});
  constexpr Index piece_elements = Index{1} << 23;
  std::vector<std::byte> piece(std::min(view.box.count(), piece_elements) * view.element.bytes());
  for_each_piece(view.box, piece_elements, [&](const Box& box) {
    const HostBlock block = dense_block(piece.data(), view.element, box);
    source(block);
    device_.upload(block, view, memory_);
  });
}

HostBlock BoundPlan::read(const View& view, std::vector<std::byte>& spare) {
  if (view.box.empty()) return dense_block(nullptr, view.element, view.box);
  if (device_.host_addressable()) return {memory_.address(view), view.element, view.box, view.strides};
  spare.resize(view.bytes());
  const HostBlock block = dense_block(spare.data(), view.element, view.box);
  device_.download(view, memory_, block);
  return block;
}

void BoundPlan::write(const HostBlock& block, const View& view) {
  if (block.box.empty()) return;
  const bool already_there =
      device_.host_addressable() && block.data == memory_.address(view.clip(block.box));
  if (!already_there) device_.upload(block, view, memory_);
}

Index BoundPlan::held_bytes() const {
  Index bytes = scratch_->held_bytes() + device_.table_bytes() - held_staging_bytes();
  for (const auto& buffer : memory_.buffers) bytes += buffer->held_bytes();
  return bytes;
}

Index BoundPlan::held_staging_bytes() const {
  Index bytes = 0;
  for (std::size_t i = 0; i < memory_.buffers.size(); i++) {
    if (memory_.spaces[i] == Space::pinned) bytes += memory_.buffers[i]->held_bytes();
  }
  return bytes;
}

}  // namespace fftbench
