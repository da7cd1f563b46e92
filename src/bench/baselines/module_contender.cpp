// A module's plan as a contender. The module only transforms. Loading, scaling and multiplying happen here.
#include <cmath>
#include <cstring>

#include "bench/baselines/baselines.h"
#include "bench/baselines/pointwise.h"
#include "bench/baselines/redistribute.h"
#include "bench/job/watchdog.h"
#include "bench/measure/sampler.h"
#include "engine/green.h"
#include "exec/host_memory.h"
#include "geometry/smooth.h"
#include "mpi/communicator.h"
#include "mpi/waiting.h"
#include "plan/defaults.h"
#include "plan/units.h"
#include "support/error.h"

namespace fftbench {
namespace {

// For a linear convolution or open boundaries, padded to lengths that other libraries are fast at.
Coord transformed_shape(const Problem& problem) {
  Coord shape = problem.shape;
  if (!problem.is_padded()) return shape;
  for (const int dim : problem.axes)
    shape[dim] = problem.open ? pass_length(problem, dim) : next_smooth(output_shape(problem)[dim]);
  return shape;
}

Coord transformed_bins(const Problem& problem) {
  Coord shape = transformed_shape(problem);
  if (const auto halved = problem.halved_dim()) shape[*halved] = shape[*halved] / 2 + 1;
  return shape;
}

HostBlock block_of(const fftbench_baseline_array& array, Element element) {
  Box box{std::to_array(array.start), std::to_array(array.start)};
  for (int dim = 0; dim < dims; dim++) box.hi[dim] += array.count[dim];
  return {static_cast<std::byte*>(array.data), element, box, std::to_array(array.stride)};
}

// Collective. A slip in a user's module gets a message, and not a crash in our loops.
void check_array(const char* name, const HostBlock& block, Index bytes, const Coord& shape, bool in_rows,
                 const Communicator& world) {
  const auto refuse = [&](const char* fault) {
    throw MachineError(std::string("the module's ") + name + fault);
  };
  world.together([&] {
    if (block.box.empty()) return;
    if (intersect(block.box, whole(shape)) != block.box) refuse(" reaches outside the shape");
    const Coord last{block.box.hi[0] - 1, block.box.hi[1] - 1, block.box.hi[2] - 1, block.box.hi[3] - 1};
    if (block.data == nullptr || std::ranges::min(block.strides) < 0 ||
        (offset_of(block.box, block.strides, last) + 1) * block.element.bytes() > bytes) {
      refuse(" doesn't fit in its bytes");
    }
    if (in_rows ? block.strides[inner_dim] != 1 : std::ranges::count(block.strides, 1) == 0)
      refuse(in_rows ? " needs a last stride of 1" : " needs a stride of 1");
  });
  const double points = world.sum(static_cast<double>(block.box.count()));
  world.together([&] {
    if (points != static_cast<double>(product(shape)))
      refuse(" is not split among the ranks so that each point has one");
  });
}

template <class Real>
class ModuleContender final : public Contender {
 public:
  ModuleContender(const Module& module, BaselineSetup setup, int setting, const Communicator& world)
      : module_(module), setup_(std::move(setup)), world_(world) {
    world_.together([&] { create(setting); });
    field_ = block_of(plan_.field, problem_.input_element());
    spectrum_ = block_of(plan_.spectrum, {problem_.precision, !problem_.has_real_kinds()});
    check_array("field", field_, plan_.field.bytes, shape_, true, world_);
    check_array("spectrum", spectrum_, plan_.spectrum.bytes, transformed_bins(problem_), false, world_);
    world_.together([&] {
      if (plan_.upload != nullptr && !problem_.has_spectrum())
        throw MachineError("a module on a GPU is timed for the workload fft alone");
    });
    if (problem_.workload == Workload::convolve) transform_kernel();
    if (problem_.workload == Workload::multiply) load_factor(setup_.operands.kernel, true, 1);
    if (problem_.open) load_factor(green_spectrum(problem_), false, std::pow(unit_scale(problem_), 2));
  }

  // Collective.
  void describe(PlannedBaseline& baseline) const {
    baseline.library.assign(plan_.library, strnlen(plan_.library, sizeof(plan_.library)));
    baseline.settings.assign(plan_.settings, strnlen(plan_.settings, sizeof(plan_.settings)));
    baseline.idle_ranks = static_cast<int>(world_.sum(plan_.idle != 0 || field_.box.empty() ? 1.0 : 0.0));
    baseline.on_gpu = plan_.upload != nullptr;
    baseline.setting_count = static_cast<int>(world_.max(std::max(plan_.setting_count, 1)));
    const bool splits_second = world_.any(field_.box.extent(2) < shape_[2]);
    const bool leads_row = field_.box.lo[2] == 0 && !field_.box.empty();
    const int rows = splits_second ? static_cast<int>(world_.sum(leads_row ? 1.0 : 0.0)) : world_.size();
    baseline.grid = {rows, world_.size() / rows};
  }

  void reset() override {
    if (!spectrum_.box.empty()) std::memset(spectrum_.data, 0xff, plan_.spectrum.bytes);
    load(setup_.operands.input, problem_.shape);
  }

  void restore() override {
    if (fresh_) return;
    if (!problem_.has_spectrum()) return load(setup_.operands.input, problem_.shape);
    copy(plan_.download);
    Pointwise<Real>::scale(values_of(field_), plan_.field.bytes / sizeof(Real), 1 / points());
    copy(plan_.upload);
  }

  void wipe_input() override {
    if (field_.data == spectrum_.data || field_.box.empty()) return;
    copy(plan_.download);
    std::memset(field_.data, 0xff, plan_.field.bytes);
    copy(plan_.upload);
  }

  void forward() override {
    fresh_ = false;
    transform(module_.forward);
    if (problem_.has_spectrum()) return;
    const Slab slab{spectrum_.box, spectrum_.strides};
    if (problem_.has_kernel()) {
      Pointwise<Real>::multiply(values_of(spectrum_), slab, factor_, factor_strides_, setup_.threads);
    } else if (problem_.open) {
      Pointwise<Real>::multiply_by_reals(values_of(spectrum_), slab, factor_, factor_strides_,
                                         setup_.threads);
    } else {
      Pointwise<Real>::solve_poisson(values_of(spectrum_), slab, problem_, setup_.threads);
    }
    inverse();
  }

  void inverse() override { transform(module_.inverse); }

  HostBlock output(std::vector<std::byte>& spare) override {
    copy(plan_.download);
    if (!problem_.has_spectrum()) return redistribute(field_, 1, setup_.output_box, spare, world_);
    return redistribute(spectrum_, forward_scale(problem_), setup_.output_box, spare, world_);
  }

  HostBlock roundtrip(std::vector<std::byte>& spare) override {
    copy(plan_.download);
    return redistribute(field_, 1 / points(), setup_.input_box, spare, world_);
  }

 private:
  static Real* values_of(const HostBlock& block) { return reinterpret_cast<Real*>(block.data); }

  // An exception can't pass through the module.
  static void* allocate(void* owner, std::size_t bytes) noexcept try {
    auto& arrays = static_cast<ModuleContender*>(owner)->arrays_;
    return arrays.emplace_back(allocate_host(static_cast<Index>(bytes)))->base(0);
  } catch (const OutOfMemory&) {
    abort_for_memory();
  }

  void create(int setting) {
    asked_ = {.axis_count = static_cast<int>(problem_.axes.size()),
              .is_real = problem_.real,
              .is_double = problem_.precision == Scalar::float64,
              .in_place = problem_.in_place,
              .transposed = problem_.layout == Layout::transposed || !problem_.has_spectrum(),
              .threads = setup_.threads,
              .rank = world_.rank(),
              .ranks = world_.size(),
              .comm = MPI_Comm_c2f(world_.handle()),
              .setting = setting,
              .allocate = allocate,
              .owner = this};
    std::ranges::copy(shape_, asked_.shape);
    std::ranges::copy(problem_.axes, asked_.axes);
    for (int i = 0; i < asked_.axis_count; i++)
      asked_.kinds[i] = static_cast<int>(problem_.kinds[problem_.axes[i]]);
    if (const char* reason = module_.create(&asked_, &plan_)) throw MachineError(reason);
    created_.reset(&plan_);
    if (problem_.has_real_kinds() && plan_.does_kinds == 0)
      throw MachineError("its module has no cosine or sine transforms");
  }

  void transform(decltype(Module::forward) function) {
    const Waiting waiting("a baseline");
    if (const char* reason = function(&plan_))
      throw MachineError(std::string("a baseline failed: ") + reason);
  }

  void copy(void (*function)(void*)) const {
    if (function != nullptr) function(plan_.state);
  }

  double points() const {
    double count = 1;
    for (const int dim : problem_.axes)
      count *= static_cast<double>(period_of(problem_.kinds[dim], shape_[dim]));
    return count;
  }

  void load(const Source& source, const Coord& shape) {
    world_.together([&] {
      if (shape != shape_ && !field_.box.empty()) std::memset(field_.data, 0, plan_.field.bytes);
      const HostBlock block = field_.clip(whole(shape));
      if (!block.box.empty()) source(block);
    });
    copy(plan_.upload);
    fresh_ = true;
  }

  void transform_kernel() {
    load(setup_.operands.kernel, output_shape(problem_));
    transform(module_.forward);
    if (spectrum_.box.empty()) return;
    factor_ = static_cast<Real*>(allocate(this, plan_.spectrum.bytes));
    std::memcpy(factor_, spectrum_.data, plan_.spectrum.bytes);
    Pointwise<Real>::scale(factor_, plan_.spectrum.bytes / sizeof(Real), 1 / points());
    factor_strides_ = spectrum_.strides;
    for (int dim = 0; dim < dims; dim++) {
      if (!problem_.transforms(dim) && problem_.kernel_shape[dim] == 1) factor_strides_[dim] = 0;
    }
  }

  // It lies as the spectrum does, and is the same for the whole batch.
  void load_factor(const Source& source, bool is_complex, double scale) {
    constexpr Index piece_elements = Index{1} << 16;
    const Element element{problem_.precision, is_complex};
    const Box box = with_range(spectrum_.box, batch_dim, 0, spectrum_.box.empty() ? 0 : 1);
    factor_strides_ = spectrum_.strides;
    factor_strides_[batch_dim] = 0;
    world_.together([&] {
      if (box.empty()) return;
      factor_ = static_cast<Real*>(allocate(this, plan_.spectrum.bytes / 2 * element.components()));
      std::vector<Real> values(piece_elements * element.components());
      for_each_piece(box, piece_elements, [&](const Box& piece) {
        const HostBlock block = dense_block(values.data(), element, piece);
        source(block);
        Pointwise<Real>::scale(values.data(), piece.count() * element.components(), scale / points());
        for_each_index(piece, [&](const Coord& at) {
          std::memcpy(factor_ + offset_of(box, factor_strides_, at) * element.components(), block.at(at),
                      element.bytes());
        });
      });
    });
  }

  const Module& module_;
  BaselineSetup setup_;
  const Problem& problem_ = setup_.problem;
  Coord shape_ = transformed_shape(problem_);
  const Communicator& world_;
  std::vector<std::unique_ptr<Allocation>> arrays_;
  fftbench_baseline_problem asked_{};
  fftbench_baseline_plan plan_{};
  std::unique_ptr<fftbench_baseline_plan, decltype(Module::destroy)> created_{nullptr, module_.destroy};
  HostBlock field_;
  HostBlock spectrum_;
  Real* factor_ = nullptr;
  Coord factor_strides_{};
  bool fresh_ = false;  // Whether the field holds the input as it was loaded.
};

template <class Real>
PlannedBaseline plan_as_set(const Module& module, BaselineSetup setup, int threads, int setting,
                            const Communicator& world) {
  setup.threads = threads;
  auto contender = std::make_unique<ModuleContender<Real>>(module, std::move(setup), setting, world);
  PlannedBaseline baseline;
  contender->describe(baseline);
  baseline.contender = std::move(contender);
  return baseline;
}

// The best of a few rounds, since noise only adds.
double trial_s(Contender& contender, const Problem& problem, const Communicator& world) {
  contender.reset();
  std::vector<Series> series{{&contender, problem.has_spectrum()}};
  sample_all_but_last(series, {.limit_s = 0.1, .fewest = 4}, world, [](int) {});
  return std::ranges::min(series[0].forward_s) +
         (problem.has_spectrum() ? std::ranges::min(series[0].inverse_s) : 0);
}

}  // namespace

PlannedBaseline plan_module(const Module& module, const BaselineSetup& setup, const Communicator& world) {
  const auto plan = setup.problem.precision == Scalar::float64 ? plan_as_set<double> : plan_as_set<float>;
  PlannedBaseline baseline = plan(module, setup, setup.threads, 0, world);

  // A library uses the threads that it is given even where they cost more than they gain.
  constexpr Index points_worth_a_thread = Index{1} << 18;
  const bool is_small = product(setup.problem.shape) / world.size() / setup.threads <= points_worth_a_thread;
  std::vector<std::pair<int, int>> trials;
  for (int setting = 0; setting < baseline.setting_count; setting++) {
    trials.emplace_back(setup.threads, setting);
    if (is_small && setup.threads > 1 && !baseline.on_gpu) trials.emplace_back(1, setting);
  }
  if (trials.size() == 1) return baseline;

  std::vector<double> times_s{trial_s(*baseline.contender, setup.problem, world)};
  for (const auto& [threads, setting] : std::span(trials).subspan(1)) {
    baseline = {};  // Two might not fit in memory.
    const std::string refusal = refusal_of([&, trial = std::pair(threads, setting)] {
      baseline = plan(module, setup, trial.first, trial.second, world);
    });
    times_s.push_back(refusal.empty() ? trial_s(*baseline.contender, setup.problem, world) : HUGE_VAL);
  }
  const auto best = trials[std::ranges::min_element(times_s) - times_s.begin()];
  if (best == trials.back()) return baseline;
  baseline = {};
  return plan(module, setup, best.first, best.second, world);
}

Index module_host_bytes(const Problem& problem, int ranks) {
  const Box spectrum = whole(transformed_bins(problem));
  Index elements = 0;
  for (int dim = 1, long_dims = 0; dim < dims && long_dims < 2; dim++) {
    if (spectrum.extent(dim) == 1) continue;
    elements = std::max(elements, split(spectrum, dim, ranks, 0).count());
    long_dims++;
  }
  // Beside its arrays: the result moved to our boxes, and one message of that or the library's workspace.
  const Index arrays = (problem.in_place ? 1 : 2) + (problem.has_kernel() || problem.open ? 1 : 0) + 2;
  return arrays * elements * 2 * bytes_of(problem.precision);
}

}  // namespace fftbench
