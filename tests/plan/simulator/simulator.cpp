#include "plan/simulator/simulator.h"

#include <fmt/format.h>

#include <cfenv>
#include <cstring>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <stdexcept>
#include <utility>

#include "cpu/cpu_device.h"
#include "cpu/lines.h"
#include "engine/green.h"
#include "exec/prepared_plan.h"
#include "plan/placement.h"
#include "plan/simulator/oracle.h"

namespace fftbench::testing {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

struct alignas(256) Page {
  std::array<std::byte, 256> bytes;
};

class EveryRank final : public Allocation {
 public:
  explicit EveryRank(const std::vector<Index>& sizes) {
    for (const Index bytes : sizes) pages_.emplace_back(ceil_div(bytes, sizeof(Page)));
    scrub();
  }
  std::byte* base(int rank) const override { return reinterpret_cast<std::byte*>(pages_[rank].data()); }
  Index held_bytes() const override { return 0; }
  void scrub() {
    for (auto& pages : pages_) {
      for (Page& page : pages) page.bytes.fill(std::byte{0xff});
    }
  }

  // Any arithmetic on these raises an exception, even in a lane whose result is dropped.
  template <class Real>
  void fill_with_signalling_nans() {
    for (auto& pages : pages_) {
      std::fill_n(reinterpret_cast<Real*>(pages.data()), pages.size() * sizeof(Page) / sizeof(Real),
                  std::numeric_limits<Real>::signaling_NaN());
    }
  }

 private:
  mutable std::vector<std::vector<Page>> pages_;
};

void check_end(const Problem& problem, const Plan& plan, const View& view, const End& end) {
  const Buffer& buffer = plan.buffers[view.buffer];
  require(end.is_shared || buffer.space != Space::shared, "neighbours stay out of private arrays");
  if (view.box.empty() || problem.ends_nest) return;
  if (!end.boxes.empty() && problem.workload != Workload::halo)
    require(view.box == end.boxes[plan.rank], "a block has the caller's box");
  if (!end.addressing.empty()) {
    const auto& [strides, offset] = end.addressing[plan.rank];
    require(lie_alike(view.box, view.strides, strides) && view.offset == offset,
            "a block lies as the caller's");
  }
  if (problem.in_place || (problem.any_strides && end.addressing.empty())) return;
  require(buffer.bytes == view.offset + view.span_bytes(), "an array is no larger than its block");
  require(!end.addressing.empty() || buffer.bytes == view.bytes(), "a dense array has no gaps");
}

class Job {
 public:
  Job(const Problem& problem, const Strategy& strategy, const Topology& topology, unsigned seed,
      Device* device)
      : strategy_(strategy), topology_(topology), device_(device), random_(seed) {
    Index scratch = 0;
    for (int rank = 0; rank < rank_count(strategy.grid); rank++) {
      plans.push_back(make_plan(problem, strategy, topology, rank));
      scratch = std::max(scratch, scratch_bytes(plans.back(), *device_));
      require(plans.back().forward_phases == plans[0].forward_phases, "ranks have the same phases");
      require(problem.workload == Workload::halo ||
                  plans.back().output.box == output_box(problem, strategy, rank),
              "output_box agrees with the plan");
      for (const auto& [view, end] :
           {std::pair{&Plan::input, &problem.input}, {&Plan::output, &problem.output}})
        check_end(problem, plans.back(), plans.back().*view, *end);
    }
    for (std::size_t buffer = 0; buffer < plans[0].buffers.size(); buffer++) {
      std::vector<Index> sizes;
      for (const Plan& plan : plans) sizes.push_back(plan.buffers[buffer].bytes);
      memory_.buffers.push_back(std::make_unique<EveryRank>(sizes));
    }
    scratch_ = std::make_unique<EveryRank>(std::vector{scratch});
    memory_.scratch = scratch_->base(0);
    const std::unique_ptr<Device> host = make_cpu_device({}, nullptr);
    for (const Plan& plan : plans) load_green(problem, plan, *host, memory_);
  }

  void set_kernel(const Field& kernel) {
    for (const Plan& plan : plans) {
      if (!plan.kernel) return;
      for_each_index(plan.kernel->box, [&](const Coord& at) { write(*plan.kernel, at, kernel[at]); });
    }
    run(&Plan::setup);
  }

  // Every rank's values, one after the other.
  std::vector<Value> values(View Plan::*view) const {
    std::vector<Value> all;
    for (const Plan& plan : plans)
      for_each_index((plan.*view).box, [&](const Coord& at) { all.push_back(read(plan.*view, at)); });
    return all;
  }

  void fill_at_random(View Plan::*view) {
    const auto next = [&] { return static_cast<double>(random_() % 64) / 32 - 1; };
    for (const Plan& plan : plans)
      for_each_index((plan.*view).box, [&](const Coord& at) { write(plan.*view, at, {next(), next()}); });
  }

  // The caller's buffers must be as they began, but for the elements of its two blocks.
  void check_gaps() {
    for (const Plan& plan : plans) {
      for (const View& view : {plan.input, plan.output}) {
        for_each_index(view.box, [&](const Coord& at) {
          std::memset(host_block(view, &memory_).at(at), 0xff, view.element.bytes());
        });
      }
      for (const int role : {input_buffer, output_buffer}) {
        const std::span bytes(memory_.buffers[role]->base(plan.rank), plan.buffers[role].bytes);
        require(std::ranges::count(bytes, std::byte{0xff}) == std::ssize(bytes), "gaps are left alone");
      }
    }
  }

  void fill(View Plan::*view, const Field& field) {
    for (const Plan& plan : plans)
      for_each_index((plan.*view).box, [&](const Coord& at) { write(plan.*view, at, field[at]); });
  }

  void write(const View& view, const Coord& at, Value wide) {
    const std::complex<float> narrow(wide);
    const bool is_wide = view.element.scalar == Scalar::float64;
    std::memcpy(host_block(view, &memory_).at(at), is_wide ? static_cast<const void*>(&wide) : &narrow,
                view.element.bytes());
  }

  Value read(const View& view, const Coord& at) const {
    std::complex<float> narrow;
    Value wide;
    const bool is_wide = view.element.scalar == Scalar::float64;
    std::memcpy(is_wide ? static_cast<void*>(&wide) : &narrow, host_block(view, &memory_).at(at),
                view.element.bytes());
    return is_wide ? wide : Value(narrow);
  }

  // Relative to the larger of the two norms.
  double error(View Plan::*view, const Field& expected, const Field& scale = Field({})) const {
    double difference = 0;
    double norm = 0;
    Index count = 0;
    for (const Plan& plan : plans) {
      for_each_index((plan.*view).box, [&](const Coord& at) {
        difference += std::norm(read(plan.*view, at) - expected[at]);
        norm += std::norm(expected[at]);
        count++;
      });
    }
    require(count == product(expected.shape), "the ranks' boxes tile the array");
    double other = 0;
    for (const Value& value : scale.values) other += std::norm(value);
    norm = std::max(norm, other);
    return std::sqrt(norm > 0 ? difference / norm : difference);
  }

  void run(Program Plan::*program) {
    ranks_.assign(plans.size(), {});
    const auto blocked = [&](int rank) { return !advance(rank, plans[rank].*program); };
    std::vector<int> order(plans.size());
    for (std::size_t rank = 0; rank < order.size(); rank++) order[rank] = static_cast<int>(rank);
    // One rank often runs as far ahead as it may, and a message is either as early or as late as it may be.
    do {
      if (random_() % 4 == 0) std::ranges::shuffle(order, random_);
    } while (!std::ranges::all_of(order, blocked));
    for (std::size_t rank = 0; rank < plans.size(); rank++) {
      require(ranks_[rank].next == (plans[rank].*program).size(), "no deadlock");
      require(ranks_[rank].awaited == ranks_[rank].started.size(), "every exchange is awaited");
      require(ranks_[rank].started.size() == ranks_[0].started.size(), "ranks have the same exchanges");
    }
  }

  std::vector<Plan> plans;
  bool traps = false;  // As the CPU does for a caller who asks.

 private:
  struct Rank {
    std::size_t next = 0;
    std::size_t awaited = 0;
    int fences = 0;
    bool in_fence = false;
    std::map<int, const Exchange*> started;
    std::map<std::pair<int, int>, bool>
        received;  // By exchange and sender, who for copies is the rank itself.
  };

  void check_view(const View& view, int rank) const {
    const Buffer& buffer = plans[view.owner].buffers[view.buffer];
    require(!view.box.empty(), "no view is empty");
    require(view.offset >= 0 && view.offset + view.span_bytes() <= buffer.bytes,
            "views lie within their buffers");
    const bool mapped = buffer.space == Space::shared && topology_.same_node(rank, view.owner);
    require(view.owner == rank || mapped, "only shared memory of the node is used");
  }

  void check_messages(const std::vector<Message>& messages, int rank) const {
    const bool may_be_cut = strategy_.message_limit_bytes < Strategy().message_limit_bytes;
    std::set<int> peers;
    for (const auto& [peer, view] : messages) {
      check_view(view, rank);
      require(view.owner == rank && peer != rank, "a message goes from this rank's memory to another rank");
      require(view.offset % 16 == 0 && view.bytes() % 16 == 0, "messages are aligned");
      require(view.bytes() == view.span_bytes(), "messages are contiguous");
      require(view.buffer == messages.front().view.buffer, "the messages of one direction share a buffer");
      require(view.bytes() <= strategy_.message_limit_bytes, "messages keep to the limit");
      require((plans[rank].buffers[view.buffer].space == Space::pinned) == strategy_.staged,
              "staged messages are on the host");
      require(peers.insert(peer).second || may_be_cut, "a peer gets one message");
    }
  }

  void copy_bytes(const View& source, const View& target) const {
    require(source.bytes() == target.bytes(), "sends match receives");
    std::memcpy(memory_.address(target), memory_.address(source), source.bytes());
  }

  // Whether both have started, so that the messages from one to the other are now delivered.
  bool deliver(int id, int from, int to) {
    if (!ranks_[from].started.contains(id) || !ranks_[to].started.contains(id)) return false;
    if (std::exchange(ranks_[to].received[{id, from}], true)) return true;
    const auto with = [](std::vector<Message> messages, int peer) {
      std::erase_if(messages, [&](const Message& message) { return message.peer != peer; });
      return messages;
    };
    const auto sent = with(ranks_[from].started[id]->sends, to);
    const auto places = with(ranks_[to].started[id]->receives, from);
    require(sent.size() == places.size(), "sends match receives");
    for (std::size_t i = 0; i < sent.size(); i++) copy_bytes(sent[i].view, places[i].view);
    return true;
  }

  bool deliver_all(int id, int rank) {
    if (!std::exchange(ranks_[rank].received[{id, rank}], true)) {
      for (const Copy& copy : ranks_[rank].started.at(id)->copies) {
        check_view(copy.source, rank);
        check_view(copy.target, rank);
        copy_bytes(copy.source, copy.target);
      }
    }
    bool done = true;
    for (const Message& message : ranks_[rank].started.at(id)->sends) done &= deliver(id, rank, message.peer);
    for (const Message& message : ranks_[rank].started.at(id)->receives)
      done &= deliver(id, message.peer, rank);
    return done;
  }

  bool advance(int rank, const Program& program) {
    Rank& state = ranks_[rank];
    if (state.next == program.size()) return false;
    const Step& step = program[state.next];
    if (const auto* exchange = std::get_if<Exchange>(&step.work)) {
      require(exchange->id == std::ssize(state.started), "exchanges are numbered in order");
      check_messages(exchange->sends, rank);
      check_messages(exchange->receives, rank);
      state.started[exchange->id] = exchange;
      if (random_() % 2 == 0) deliver_all(exchange->id, rank);
    } else if (const auto* await = std::get_if<Await>(&step.work)) {
      if (!deliver_all(await->id, rank)) return false;
      state.awaited++;
    } else if (std::holds_alternative<Fence>(step.work)) {
      if (!std::exchange(state.in_fence, true)) return ++state.fences > 0;
      for (int other = 0; other < static_cast<int>(plans.size()); other++) {
        if (topology_.same_node(rank, other) && ranks_[other].fences < state.fences) return false;
      }
      state.in_fence = false;
    } else {
      compute(step, rank);
    }
    state.next++;
    return true;
  }

  void compute(const Step& step, int rank) {
    if (const auto* transform = std::get_if<Transform>(&step.work)) {
      for (const auto* side : {&transform->source, &transform->target}) {
        const bool is_spectrum = (side == &transform->target) == (transform->action == Action::forward);
        const int dim = (is_spectrum ? transform->passes.back() : transform->passes.front()).dim;
        require(side->size() == 1 || transform->passes.size() == 1 || transform->engine == Engine::native,
                "of several passes, only native ones have pieces");
        Index end = 0;
        for (const View& view : *side) {
          check_view(view, rank);
          require(view.strides[inner_dim] == 1, "a transform's rows are contiguous");
          require(std::exchange(end, view.box.hi[dim]) == view.box.lo[dim], "pieces follow each other");
        }
      }
      if (transform->factor) check_view(*transform->factor, rank);
    } else if (const auto* copy = std::get_if<Copy>(&step.work)) {
      check_view(copy->source, rank);
      check_view(copy->target, rank);
    } else if (const auto* coding = std::get_if<Coding>(&step.work)) {
      check_view(coding->values, rank);
      check_view(coding->coded, rank);
    }
    const std::unique_ptr<Task> task = device_->prepare(step, memory_);
    const auto* transform = std::get_if<Transform>(&step.work);
    transform != nullptr && transform->precision == Scalar::float32
        ? scratch_->fill_with_signalling_nans<float>()
        : scratch_->fill_with_signalling_nans<double>();
    std::feclearexcept(FE_ALL_EXCEPT);
    task->run({memory_});
    require(!traps || std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0,
            "valid input raises no floating-point exception");
  }

  Strategy strategy_;
  Topology topology_;
  Device* device_;
  std::mt19937 random_;
  Memory memory_;
  std::unique_ptr<EveryRank> scratch_;
  std::vector<Rank> ranks_;
};

// Every cell of every padded block has a small whole number of its own, so the sums are exact.
Outcome simulate_adding(const Problem& problem, Job& job, unsigned seed) {
  std::mt19937 random(seed);
  Field sums(problem.shape);
  for (const Plan& plan : job.plans) {
    for_each_index(plan.input.box, [&](Coord at) {
      const Value value(static_cast<double>(random() % 64),
                        problem.real ? 0 : static_cast<double>(random() % 64));
      job.write(plan.input, at, value);
      for (int d = 0; d < dims; d++) {
        const Index n = problem.shape[d];
        if (!problem.halo_periodic[d] && (at[d] < 0 || at[d] >= n)) return;
        at[d] = (at[d] % n + n) % n;
      }
      sums[at] += value;
    });
  }
  job.run(&Plan::forward);
  return {job.error(&Plan::output, sums)};
}

double inner_product(const std::vector<Value>& a, const std::vector<Value>& b) {
  require(a.size() == b.size(), "an adjoint has the same blocks");
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); i++) sum += (a[i] * std::conj(b[i])).real();
  return sum;
}

// How far <A x, y> is from <x, B y>, for the program that runs one way and the adjoint that runs the other.
double adjoint_error(Job& plain, Job& adjoint, bool is_forward) {
  const auto source = is_forward ? &Plan::input : &Plan::output;
  const auto result = is_forward ? &Plan::output : &Plan::input;
  plain.fill_at_random(source);
  adjoint.fill_at_random(result);
  const std::vector<Value> x = plain.values(source);
  const std::vector<Value> y = adjoint.values(result);
  plain.run(is_forward ? &Plan::forward : &Plan::inverse);
  adjoint.run(is_forward ? &Plan::inverse : &Plan::forward);
  const std::vector<Value> ax = plain.values(result);
  const std::vector<Value> by = adjoint.values(source);
  const double size =
      std::max(inner_product(ax, ax) * inner_product(y, y), inner_product(x, x) * inner_product(by, by));
  return std::abs(inner_product(ax, y) - inner_product(x, by)) / std::max(std::sqrt(size), 1e-2);
}

double halo_error(const Problem& problem, const Job& job, const Field& input) {
  double error = 0;
  for (const Plan& plan : job.plans) {
    for_each_index(plan.output.box, [&](const Coord& at) {
      error += std::abs(job.read(plan.output, at) - expected_halo(problem, input, at));
    });
  }
  return error;
}

Outcome simulate_plain(const Problem& problem, Job& job, const Field& kernel, unsigned seed) {
  if (problem.halo_adds) return simulate_adding(problem, job, seed);
  const Field input = random_field(problem.shape, problem.real, seed);
  job.fill(&Plan::input, input);
  job.run(&Plan::forward);

  Problem uncut = problem;
  uncut.cutoff = {};
  Outcome outcome{problem.workload == Workload::halo
                      ? halo_error(problem, job, input)
                      : job.error(&Plan::output, expected_output(problem, input, kernel),
                                  !problem.has_cutoff()    ? Field({})
                                  : problem.has_spectrum() ? expected_output(uncut, input, kernel)
                                                           : input)};
  if (!problem.in_place) outcome.input_error = job.error(&Plan::input, input);
  if (!problem.has_spectrum()) return outcome;
  const std::vector<Value> spectrum = job.values(&Plan::output);
  if (!problem.in_place) job.fill(&Plan::input, Field(problem.shape));
  job.run(&Plan::inverse);
  require(problem.in_place || problem.overwrites_input || job.values(&Plan::output) == spectrum,
          "an inverse keeps its spectrum");
  outcome.input_error += job.error(&Plan::input, expected_round_trip(problem, input), input);
  return outcome;
}

}  // namespace

void fit_factor(Problem& problem) {
  if (problem.workload != Workload::multiply) return;
  problem.kernel_shape = spectrum_shape(problem);
  problem.kernel_shape[batch_dim] = 1;
}

Outcome simulate(Problem problem, const Strategy& strategy, const Topology& topology, unsigned seed,
                 Device* device) {
  fit_factor(problem);
  const Field kernel = random_field(problem.kernel_shape, !problem.kernel_element().complex, seed + 1);
  const std::unique_ptr<Device> cpu = make_cpu_device(strategy, nullptr);
  if (device == nullptr) device = cpu.get();
  const bool checks_adjoint = std::exchange(problem.adjoint, false);
  const bool has_gaps =
      !problem.input.addressing.empty() && !problem.output.addressing.empty() && !problem.in_place;
  Job job(problem, strategy, topology, seed, device);
  job.traps = device == cpu.get();
  job.set_kernel(kernel);
  Outcome outcome = simulate_plain(problem, job, kernel, seed);
  if (has_gaps) job.check_gaps();
  if (!checks_adjoint) return outcome;

  problem.adjoint = true;
  Job adjoint(problem, strategy, topology, seed + 2, device);
  adjoint.set_kernel(kernel);
  outcome.adjoint_error = adjoint_error(job, adjoint, true);
  if (problem.has_spectrum()) outcome.adjoint_error += adjoint_error(job, adjoint, false);
  if (has_gaps) adjoint.check_gaps();
  return outcome;
}

double wire_error(const Problem& problem) {
  return problem.codes_messages()
             ? std::ldexp(problem.workload == Workload::gradient ? 64 : 8, -problem.wire_bits)
             : 0;
}

std::string describe(const Problem& problem, const Strategy& strategy) {
  const auto number = [](auto value) { return static_cast<int>(value); };
  std::string axis_keys =
      fmt::format("any {} overwrites {} batch_last {} nest {} adjoint {} ", problem.any_strides,
                  problem.overwrites_input, problem.batch_last, problem.ends_nest, problem.adjoint);
  for (const End* end : {&problem.input, &problem.output})
    axis_keys += fmt::format("(boxes {} strides {} shared {}) ", end->boxes.size(), end->addressing.size(),
                             end->is_shared);
  for (const int dim : problem.axes)
    axis_keys += fmt::format("kind {} cutoff {} side {} open {} ", number(problem.kinds[dim]),
                             problem.cutoff[dim].value_or(-1), problem.sides[dim], problem.open);
  return axis_keys + fmt::format(
                         "workload {} shape {} axes {} real {} precision {} wire {} layout {} in_place {} "
                         "kernel {} linear {} | "
                         "grid {} "
                         "backend {} device {} engines {}{}{} chunks {} threads {} staged {} combine {}",
                         number(problem.workload), fmt::join(problem.shape, "x"),
                         fmt::join(problem.axes, ","), problem.real, number(problem.precision),
                         problem.wire_bits, number(problem.layout), problem.in_place,
                         fmt::join(problem.kernel_shape, "x"), problem.linear, fmt::join(strategy.grid, "x"),
                         number(strategy.backend), number(strategy.device), number(strategy.engines[1]),
                         number(strategy.engines[2]), number(strategy.engines[3]), strategy.chunks,
                         strategy.threads, strategy.staged, strategy.combine);
}

}  // namespace fftbench::testing
