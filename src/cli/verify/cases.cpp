#include "cli/verify/cases.h"

#include <fmt/core.h>

#include <random>

#include "bench/input/case_data.h"
#include "cli/verify/variants.h"
#include "geometry/smooth.h"
#include "plan/defaults.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

using Shape = std::vector<Index>;

// Odd, prime, uneven, with an axis of one, and too small for the ranks.
const std::vector<Shape> awkward_shapes{{13, 17, 19}, {10, 7, 6}, {16, 32, 18}, {1, 8, 6},  {15, 9, 35},
                                        {5, 1, 4},    {3, 4, 1},  {24, 20, 64}, {2, 11, 37}};

constexpr int random_case_count = 400;

// Every grid while they are few; else both slabs, and the pencils nearest to square.
std::vector<Grid> grids_of(const VerifyScope& scope) {
  const auto& pdims = scope.settings.request.pdims;
  std::vector<Grid> grids;
  for (int first = 1; first <= scope.ranks; first++) {
    const Grid grid{first, scope.ranks / first};
    const bool wanted = pdims[0].value_or(grid[0]) == grid[0] && pdims[1].value_or(grid[1]) == grid[1];
    if (scope.ranks % first == 0 && wanted) grids.push_back(grid);
  }
  if (grids.empty()) {
    throw InputError(fmt::format("pdims doesn't fit {}; leave it out to verify every grid",
                                 text::counted(scope.ranks, "rank")));
  }
  if (grids.size() <= 6 || scope.thorough) return grids;
  const std::size_t middle = grids.size() / 2;
  return {grids.front(), grids[middle - 1], grids[middle], grids.back()};
}

bool runs_natively(const Config& config) {
  const Problem problem = describe_case(config).problem;
  return std::all_of(problem.axes.begin(), problem.axes.end(),
                     [&](int dim) { return native_supports(problem, *config.request.device, dim); });
}

// Grows the split axes until every rank holds data, and so every link carries some.
Shape filling(Shape shape, const Grid& grid) {
  for (const int axis : {0, 1}) {
    while (shape[axis] < std::max(grid[0], grid[1])) shape[axis] = 2 * shape[axis] + shape[axis] % 2;
  }
  return shape;
}

class Suite {
 public:
  explicit Suite(const VerifyScope& scope)
      : scope_(scope), settings_(scope.settings), grids_(grids_of(scope)), random_(scope.settings.seed) {
    for (const Engine engine : {Engine::native, Engine::vendor}) {
      if (settings_.request.engine.empty() || settings_.request.engine.front() == engine)
        engines_.push_back(engine);
    }
  }

  std::vector<VerifyCase> build() {
    for (const VerifyTarget& target : scope_.targets) {
      for (const Engine engine : engines_) {
        for (const Grid& grid : grids_) {
          add_transforms(base(target, engine, grid));
          add_variants(base(target, engine, grid));
          if (target.backend == Backend::peer && scope_.nodes > 1)
            add_node_routes(base(target, engine, grid));
        }
        add_large(base(target, engine, grids_[turn_++ % grids_.size()]));
      }
    }
    for (int i = 0; scope_.thorough && i < random_case_count; i++) add_random();
    add_faults();
    share_burn_in();
    return std::move(cases_);
  }

 private:
  Config base(const VerifyTarget& target, Engine engine, const Grid& grid) const {
    Config config = settings_;
    config.request.device = target.device;
    config.request.backend = target.backend;
    config.request.engine = {engine};
    config.request.pdims = {grid[0], grid[1]};
    config.request.planning = Planning::estimate;
    config.request.threads = 1;
    config.warmup = settings_.warmup.value_or(0);
    config.iterations = settings_.iterations.value_or(2);
    config.duration_s.reset();
    return config;
  }

  Index pick(Index lo, Index hi) { return lo + static_cast<Index>(random_() % (hi - lo + 1)); }
  bool coin() { return pick(0, 1) == 0; }

  template <class Value>
  Value one_of(const std::vector<Value>& values) {
    return values[random_() % values.size()];
  }

  void choose_shape(Request& request) {
    request.shape = awkward_shapes[turn_ % awkward_shapes.size()];
    if (turn_++ % 2 == 0) request.shape = filling(request.shape, {*request.pdims[0], *request.pdims[1]});
  }

  void choose_basics(Request& request) {
    request.precision = settings_.request.precision.value_or(coin() ? Scalar::float32 : Scalar::float64);
    request.layout = coin() ? Layout::natural : Layout::transposed;
    request.real = coin();
  }

  void add(VerifyGroup group, const std::string& label, Config config) {
    if (settings_.request.precision && config.request.precision != settings_.request.precision) return;
    if (settings_.request.threads) config.request.threads = settings_.request.threads;
    if (!config.validate) config.validate = coin() ? Validate::gather : Validate::distributed;
    if (std::count(config.request.engine.begin(), config.request.engine.end(), Engine::native) > 0 &&
        !runs_natively(config)) {
      for (int axis = 0; axis < std::ssize(config.request.shape); axis++) {
        // Type 1 transforms twice a length that is one more or one less.
        const AxisKind kind =
            config.request.axes.empty() && config.request.kinds.size() == config.request.shape.size()
                ? config.request.kinds[axis]
                : AxisKind::fft;
        const Index shift = kind == AxisKind::dct1 ? -1 : kind == AxisKind::dst1 ? 1 : 0;
        config.request.shape[axis] = next_smooth(config.request.shape[axis] + shift) - shift;
      }
      if (!runs_natively(config)) return;
    }
    config.name = fmt::format("{}-{}-{}", settings_.name, cases_.size() + 1, label);
    cases_.push_back({group, std::move(config)});
  }

  void add_transforms(Config config) {
    config.validate = settings_.validate.value_or(Validate::gather);
    for (const Scalar precision : {Scalar::float32, Scalar::float64}) {
      for (const Layout layout : {Layout::natural, Layout::transposed}) {
        for (const bool real : {true, false}) {
          config.request.precision = precision;
          config.request.layout = layout;
          config.request.real = real;
          choose_shape(config.request);
          add(VerifyGroup::transforms, real ? "r2c" : "c2c", config);
        }
      }
    }
  }

  void add_variants(const Config& plain) {
    for (const Variant& variant : variants()) {
      Config config = plain;
      choose_shape(config.request);
      choose_basics(config.request);
      variant.apply(config);
      add(variant.group, variant.name, config);
    }
  }

  // Each way in which peer's messages can pass between nodes.
  void add_node_routes(Config config) {
    const bool has_nccl = config.request.device == DeviceKind::gpu &&
                          std::ranges::count(scope_.targets, Backend::nccl, &VerifyTarget::backend) > 0;
    config.request.chunks = 3;
    for (const Carrier carrier : {Carrier::mpi, Carrier::nccl}) {
      if (carrier == Carrier::nccl && !has_nccl) continue;
      for (const bool combine : {false, true}) {
        config.request.between_nodes = carrier;
        config.request.combine = combine;
        choose_shape(config.request);
        choose_basics(config.request);
        add(VerifyGroup::options, "between-nodes", config);
      }
    }
  }

  // Messages of this size take other protocols than small ones, and the field leaves the first caches.
  void add_large(Config config) {
    config.request.shape = filling({96, 120, 128}, {*config.request.pdims[0], *config.request.pdims[1]});
    for (int axis = 0; config.request.shape[0] * config.request.shape[1] * config.request.shape[2] <
                       scope_.ranks * Index{1 << 18};
         axis++) {
      config.request.shape[2 - axis % 3] *= 2;
    }
    config.request.precision = settings_.request.precision.value_or(Scalar::float32);
    config.request.threads.reset();
    add(VerifyGroup::large, "large", config);
  }

  void add_random() {
    const VerifyTarget target = one_of(scope_.targets);
    const Engine engine = one_of(engines_);
    Config config = base(target, engine, one_of(grids_));
    choose_basics(config.request);
    config.seed = random_() % 1000000;
    const int axes = coin() ? 3 : static_cast<int>(pick(1, 3));
    config.request.shape.clear();
    const Index longest = axes == 3 ? 40 : axes == 2 ? 200 : 5000;
    for (int axis = 0; axis < axes; axis++) config.request.shape.push_back(pick(1, coin() ? 8 : longest));
    config.request.workload = one_of<Workload>(
        {Workload::fft, Workload::fft, Workload::fft, Workload::convolve, Workload::convolve,
         Workload::poisson, Workload::transpose, Workload::halo, Workload::gradient, Workload::multiply});
    config.request.batch = coin() ? 1 : pick(1, 3);
    config.request.in_place = coin() && config.request.workload != Workload::gradient;
    if (pick(0, 4) == 0) set_bricks(config.request);
    config.request.threads = pick(0, 3) == 0 ? 2 : 1;
    if (coin()) config.request.chunks = pick(1, 5);
    if (config.request.workload == Workload::halo) {
      HaloSpec& halo = config.request.halo.emplace();
      halo.adds = coin();
      for (int axis = 0; axis < axes; axis++) {
        halo.width.push_back(pick(0, 6));
        halo.periodic.push_back(coin());
      }
    } else if (config.request.workload != Workload::transpose) {
      choose_transform(config);
    }
    add(VerifyGroup::random, "random", config);
  }

  void choose_transform(Config& config) {
    const auto count = static_cast<int>(config.request.shape.size());
    if (coin()) {
      for (int axis = 0; axis < count; axis++)
        config.request.axes.insert(config.request.axes.begin() + pick(0, axis), axis);
      config.request.axes.resize(pick(1, count));
    }
    config.request.norm = one_of<Norm>({Norm::backward, Norm::ortho, Norm::forward});
    config.request.linear = config.request.workload == Workload::convolve && coin();
    if (coin())
      choose_axis_keys(config.request,
                       config.request.axes.empty() ? count : static_cast<int>(config.request.axes.size()));
    if (pick(0, 4) == 0) config.input.signal = Signal::plane_waves;
    if (pick(0, 3) == 0)
      config.request.wire = 8 * pick(2, config.request.precision == Scalar::float64 ? 6 : 3);
    if (coin()) return;
    config.request.engine.clear();
    for (int axis = 0; axis < count; axis++) config.request.engine.push_back(one_of(engines_));
  }

  void choose_axis_keys(Request& request, int axes) {
    std::vector<AxisKind> kinds;
    const bool is_open = axes > 1 && pick(0, 2) == 0;
    for (int i = 0; i < axes && request.workload != Workload::convolve; i++) {
      if (shows_spectrum(request.workload)) {
        kinds.push_back(static_cast<AxisKind>(coin() ? 0 : pick(1, 8)));
        request.cutoff.push_back(coin() ? no_cutoff : two_thirds);
        continue;
      }
      if (is_open || request.workload == Workload::poisson)
        request.boundary.push_back(is_open ? Boundary::open : static_cast<Boundary>(pick(0, 4)));
      request.lengths.push_back(static_cast<double>(pick(2, 20)) / 2);
      request.second_order = !is_open && coin();
    }
    if (!kinds.empty()) set_kinds(request, kinds);
  }

  // Each method meets every fault in an fft, and the subtlest one in every other kind of result.
  void add_faults() {
    if (settings_.inject || settings_.validate == Validate::none) return;
    const std::array faults{Fault::nan, Fault::one_bin, Fault::swap_blocks, Fault::conjugate, Fault::scale};
    std::vector<Variant> subjects = variants();
    std::erase_if(subjects, [](const Variant& variant) {
      constexpr std::array<std::string_view, 15> names{
          "convolve",    "poisson",  "transpose",     "halo",          "dct2",
          "kinds-mixed", "cutoff",   "bricks",        "poisson-walls", "gradient",
          "halo-add",    "multiply", "poisson-mixed", "poisson-open",  "gradient-open"};
      return std::ranges::count(names, variant.name) == 0;
    });
    subjects.insert(subjects.begin(), {"fft", VerifyGroup::faults, [](Config& /*config*/) {}});
    for (const Variant& subject : subjects) {
      for (const Validate method : {Validate::gather, Validate::distributed}) {
        for (const Fault fault : faults) {
          if (settings_.validate.value_or(method) != method ||
              (&subject != subjects.data() && fault != Fault::one_bin))
            continue;
          const VerifyTarget& target = scope_.targets[turn_ % scope_.targets.size()];
          Config config = base(target, engines_[turn_ % engines_.size()], grids_[turn_ / 2 % grids_.size()]);
          turn_++;
          choose_basics(config.request);
          config.request.shape = filling({12, 10, 14}, {*config.request.pdims[0], *config.request.pdims[1]});
          subject.apply(config);
          config.validate = method;
          config.inject = fault;
          config.expect = {};
          add(VerifyGroup::faults, "planted-" + name_of(fault), config);
        }
      }
    }
  }

  void share_burn_in() {
    if (!settings_.duration_s) return;
    const auto is_large = [](const VerifyCase& entry) { return entry.group == VerifyGroup::large; };
    const auto count = static_cast<double>(std::count_if(cases_.begin(), cases_.end(), is_large));
    for (VerifyCase& entry : cases_) {
      if (is_large(entry)) entry.config.duration_s = *settings_.duration_s / count;
    }
  }

  const VerifyScope& scope_;
  const Config& settings_;
  std::vector<Grid> grids_;
  std::vector<Engine> engines_;
  std::mt19937_64 random_;  // Its output, unlike a distribution's, is the same with every library.
  std::size_t turn_ = 0;
  std::vector<VerifyCase> cases_;
};

}  // namespace

std::string name_of(VerifyGroup group) {
  constexpr std::array names{"transforms", "options", "workloads", "large", "random", "faults"};
  return names.at(static_cast<std::size_t>(group));
}

const std::vector<std::string>& verify_keys() {
  static const std::vector<std::string> keys{"device", "backend",    "engine",  "precision", "pdims",
                                             "seed",   "validate",   "threads", "warmup",    "iterations",
                                             "inject", "duration_s", "expect",  "timeout_s"};
  return keys;
}

std::vector<VerifyCase> verify_cases(const VerifyScope& scope) { return Suite(scope).build(); }

}  // namespace fftbench
