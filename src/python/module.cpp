// The native half of the Python package: a caller's plan on arrays that come as DLPack capsules or as
// buffers.
#include <fmt/ranges.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "config/keys.h"
#include "config/shape_text.h"
#include "engine/order.h"
#include "geometry/axis_values.h"
#include "support/error.h"
#include "xla/handlers.h"

namespace fftbench {
namespace {

namespace nb = nanobind;

enum class Block { input, output, kernel };

// The dimensions of the axes that users write. The batch is among them only if it is above 1.
std::vector<int> written_dims(const Request& request, Index batch) {
  const auto count = static_cast<int>(request.shape.size());
  std::vector<int> written;
  for (int axis = 0; axis < count; axis++) written.push_back(dim_of_axis(axis, count));
  if (batch > 1) written.insert(request.batch_last ? written.end() : written.begin(), batch_dim);
  return written;
}

Index batch_of(const Request& request, Block block) {
  const bool has_components = block == Block::output && request.workload == Workload::gradient;
  return request.batch.value_or(1) * (has_components ? component_count : 1);
}

// A block with the axes that users write.
struct ArrayLayout {
  ArrayLayout(const Plan& plan, Block block, const Request& request)
      : view(std::array{plan.input, plan.output, plan.kernel.value_or(View{})}[static_cast<int>(block)]),
        written(written_dims(request, batch_of(request, block))),
        bytes(plan.buffers[view.buffer].bytes) {
    for (const int dim : written) {
      start.push_back(view.box.lo[dim]);
      shape.push_back(view.box.extent(dim));
      strides.push_back(view.strides[dim]);
    }
    // A rank may lack the one index of an axis that is not written.
    if (view.box.empty() && std::ranges::count(shape, 0) == 0)
      shape[written.front() == batch_dim ? 1 : 0] = 0;
  }

  nb::dlpack::dtype dtype() const {
    const auto code = view.element.complex ? nb::dlpack::dtype_code::Complex : nb::dlpack::dtype_code::Float;
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * view.element.bytes()), 1};
  }

  std::string dtype_name() const {
    return fmt::format("{}{}", view.element.complex ? "complex" : "float", 8 * view.element.bytes());
  }

  auto for_python() const { return std::tuple(start, shape, dtype_name()); }

  View view;
  std::vector<int> written;
  Index bytes = 0;
  std::vector<Index> start;
  std::vector<Index> shape;
  std::vector<Index> strides;
};

using Slices = std::vector<std::array<std::optional<Index>, 2>>;

std::optional<GivenBlock> given_block(const std::optional<Slices>& slices, Block block,
                                      const Request& request) {
  if (!slices || request.shape.empty()) return std::nullopt;
  const Problem problem = describe_request(request).problem;
  const bool has_batch = slices->size() > request.shape.size();
  const std::vector<int> written = written_dims(request, has_batch ? 2 : 1);
  if (slices->size() != written.size()) {
    throw InputError(fmt::format("{} has {} slices, but the shape is {}. Give one for each axis",
                                 block == Block::input ? "box" : "out_box", slices->size(),
                                 list_text(request.shape)));
  }
  const Coord shape = block == Block::input ? problem.shape : output_shape(problem);
  GivenBlock given{whole(shape), has_batch};
  for (std::size_t i = 0; i < written.size(); i++) {
    const auto& [lo, hi] = (*slices)[i];
    given.box = with_range(given.box, written[i], lo.value_or(0), hi.value_or(shape[written[i]]));
  }
  return given;
}

class PythonPlan : Immovable {
 public:
  PythonPlan(MPI_Fint comm, const std::string& config, const std::optional<Slices>& box,
             const std::optional<Slices>& out_box, const std::string& refusal) {
    const nb::gil_scoped_release others_run;
    auto [resolved, plan] = order_plan(mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, [&] {
      if (!refusal.empty()) throw InputError(refusal);
      const Request request = read_request(config);
      return Order{request, given_block(box, Block::input, request),
                   given_block(out_box, Block::output, request)};
    });
    plan_ = std::move(plan);
    config_ = json_text(request_json(resolved));
    for (const Block block : {Block::input, Block::output, Block::kernel})
      layouts_.emplace_back(plan_->choice().plan, block, resolved);
  }

  // The collector calls this on one rank at a time, so it must not wait for the others.
  ~PythonPlan() {
    if (!plan_ || plan_->world().size() == 1) return;
    plan_->abandon();
    static_cast<void>(new (std::nothrow) std::shared_ptr(
        std::move(plan_)));  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
  }

  void close() {
    std::shared_ptr<CallerPlan> plan = std::move(plan_);
    const nb::gil_scoped_release others_run;
    if (plan && mpi_is_running()) plan->collect_arrays();
    plan.reset();
  }

  const std::string& config() const { return config_; }
  std::vector<std::string> warnings() const { return open()->choice().warnings; }
  const ArrayLayout& layout(Block block) const { return layouts_[static_cast<int>(block)]; }
  Index workspace_bytes() const { return open()->workspace_bytes(); }
  int gpu_ordinal() const { return open()->gpu_ordinal(); }

  nb::object empty(Block block, bool is_shared) {
    const std::shared_ptr<CallerPlan> plan = open();
    const Index bytes = std::max<Index>(layout(block).bytes, 1);
    std::shared_ptr<Allocation> allocation;
    {
      const nb::gil_scoped_release others_run;
      allocation = is_shared ? plan->allocate(bytes, true) : plan->allocate_private(bytes);
    }
    std::erase_if(arrays_, [](const auto& entry) { return entry.first.expired(); });
    arrays_.emplace_back(allocation, bytes);
    return array_in(std::move(allocation), block);
  }

  nb::object view_over(nb::handle array, Block block) const {
    nb::ndarray<nb::ro> other;
    if (nb::try_cast(array, other, false)) {
      if (auto allocation = own_array(other.data(), block)) return array_in(std::move(allocation), block);
    }
    throw InputError("over must be an array from empty_input() of this plan, with room for the output");
  }

  void run(Operation operation, nb::handle source, nb::handle target, bool adjoint, bool keeps_source,
           std::optional<std::uintptr_t> stream, const std::string& refusal) {
    const std::shared_ptr<CallerPlan> plan = open();
    const bool back = runs_back(operation, adjoint);
    const bool has_target = operation != Operation::set_kernel;
    CallOptions options{.adjoint = adjoint, .keeps_source = keeps_source, .refusal = refusal};
    if (stream) options.stream = reinterpret_cast<StreamHandle>(*stream);
    nb::ndarray<nb::ro> from;  // A capsule's memory lasts while these hold it.
    nb::ndarray<> to;
    std::array<CallerArray, 2> arrays;
    try {
      if (refusal.empty())
        arrays[0] = accept(source, !has_target ? Block::kernel : back ? Block::output : Block::input, from);
      if (refusal.empty() && has_target) arrays[1] = accept(target, back ? Block::input : Block::output, to);
    } catch (const InputError& error) {
      options.refusal = error.what();
    }
    const nb::gil_scoped_release others_run;
    plan->run(operation, arrays[0], arrays[1], options);
  }

 private:
  // Shared, since another thread may close the plan meanwhile.
  std::shared_ptr<CallerPlan> open() const {
    if (!plan_) throw InputError("the plan is closed");
    return plan_;
  }

  bool on_gpu() const { return open()->choice().strategy.device == DeviceKind::gpu; }
  std::byte* start_of(const Allocation& allocation) const { return allocation.base(open()->world().rank()); }

  std::shared_ptr<Allocation> own_array(const void* data, Block block) const {
    for (const auto& [weak, bytes] : arrays_) {
      std::shared_ptr<Allocation> allocation = weak.lock();
      if (allocation && start_of(*allocation) == data && bytes >= layout(block).bytes) return allocation;
    }
    return nullptr;
  }

  // The array keeps its memory alive, even past the plan.
  nb::object array_in(std::shared_ptr<Allocation> allocation, Block block) const {
    using Owner = std::shared_ptr<Allocation>;
    const ArrayLayout& wanted = layout(block);
    const std::vector<std::size_t> shape(wanted.shape.begin(), wanted.shape.end());
    std::byte* data = start_of(*allocation);
    const nb::capsule owner(new Owner(std::move(allocation)),
                            [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
    if (!on_gpu())
      return nb::ndarray<nb::numpy>(data, shape.size(), shape.data(), owner, wanted.strides.data(),
                                    wanted.dtype())
          .cast();
    return nb::ndarray<nb::array_api>(data, shape.size(), shape.data(), owner, wanted.strides.data(),
                                      wanted.dtype(), nb::device::cuda::value, gpu_ordinal())
        .cast();
  }

  template <class Array>
  CallerArray accept(nb::handle object, Block block, Array& array) const {
    constexpr std::array names{"input", "output", "kernel"};
    const ArrayLayout& wanted = layout(block);
    const auto refuse = [&](const std::string& fault) {
      throw InputError(fmt::format("the {} array {}", names[static_cast<int>(block)], fault));
    };
    if (!nb::try_cast(object, array, false) || !array.is_valid())
      refuse("must be an array of " + wanted.dtype_name());
    const std::span shape(array.shape_ptr(), array.ndim());
    const bool both_are_empty = wanted.view.box.empty() && array.size() == 0;
    if (!both_are_empty && !std::ranges::equal(shape, wanted.shape)) {
      refuse(fmt::format("has the shape ({}), but this rank's block is ({})", fmt::join(shape, ", "),
                         fmt::join(wanted.shape, ", ")));
    }
    if (array.dtype() != wanted.dtype()) refuse("must have the dtype " + wanted.dtype_name());
    if ((array.device_type() == nb::device::cpu::value) == on_gpu())
      refuse(on_gpu() ? "must be on the GPU" : R"(must be on the CPU, unless the plan has device="gpu")");
    if (array.device_type() == nb::device::cuda::value && array.device_id() != gpu_ordinal())
      refuse(fmt::format("is on GPU {}, but the plan is on GPU {}", array.device_id(), gpu_ordinal()));
    Coord strides = wanted.view.strides;
    for (std::size_t i = 0; i < shape.size() && !both_are_empty; i++)
      strides[wanted.written[i]] = array.stride(i);
    const bool is_ours =
        lie_alike(wanted.view.box, strides, wanted.view.strides) && own_array(array.data(), block);
    return {static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(array.data()))),
            is_ours ? std::nullopt : std::optional(strides)};
  }

  std::shared_ptr<CallerPlan> plan_;
  std::string config_;
  std::vector<ArrayLayout> layouts_;                                 // By block.
  std::vector<std::pair<std::weak_ptr<Allocation>, Index>> arrays_;  // From `empty`, with their bytes.
};

auto query(const std::string& config, int ranks, int rank) {
  const Forecast found = forecast(read_request(config), ranks, rank);
  const auto layout = [&](Block block) { return ArrayLayout(found.plan, block, found.request).for_python(); };
  return std::tuple(json_text(request_json(found.request)), layout(Block::input), layout(Block::output),
                    layout(Block::kernel), found.workspace_bytes);
}

std::vector<Index> whole_shape(const std::string& config, Block block) {
  const auto [request, problem] = describe_request(read_request(config));
  const Coord shape =
      std::array{problem.shape, output_shape(problem), problem.kernel_shape}[static_cast<int>(block)];
  std::vector<Index> extents;
  for (const int dim : written_dims(request, batch_of(request, block))) extents.push_back(shape[dim]);
  return extents;
}

void fill_axis(const std::string& config, Quantity quantity, int axis, Index first,
               const nb::ndarray<double, nb::c_contig, nb::device::cpu>& values) {
  const auto [request, problem] = describe_request(read_request(config));
  fill_axis_values(quantity, problem, dim_of_axis(axis, static_cast<int>(request.shape.size())), first,
                   {values.data(), values.size()});
}

void order_streams(int ordinal, std::uintptr_t waiter, std::uintptr_t first) {
  const OnGpu on_gpu(ordinal);
  make_stream_wait(reinterpret_cast<StreamHandle>(waiter), reinterpret_cast<StreamHandle>(first));
}

void translate(const std::exception_ptr& thrown, void* /*state*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetString(error.code() == ExitCode::bad_input ? PyExc_ValueError : PyExc_RuntimeError,
                    error.what());
  }
}

}  // namespace
}  // namespace fftbench

NB_MODULE(_engine, module) {  // NOLINT
  using namespace fftbench;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = FFTBENCH_VERSION;
  nb::enum_<Block>(module, "Block")
      .value("input", Block::input)
      .value("output", Block::output)
      .value("kernel", Block::kernel);
  nb::enum_<Operation>(module, "Operation")
      .value("forward", Operation::forward)
      .value("inverse", Operation::inverse)
      .value("apply", Operation::apply)
      .value("set_kernel", Operation::set_kernel);
  nb::enum_<Quantity>(module, "Quantity")
      .value("coordinate", Quantity::coordinate)
      .value("wave_number", Quantity::wave_number)
      .value("weight", Quantity::weight);
  define_xla_handlers(module);
  module.def("query", query);
  module.def("whole_shape", whole_shape);
  module.def("fill_axis", fill_axis);
  module.def("order_streams", order_streams);
  nb::class_<PythonPlan>(module, "Plan")
      .def(nb::init<MPI_Fint, const std::string&, const std::optional<Slices>&, const std::optional<Slices>&,
                    const std::string&>())
      .def("close", &PythonPlan::close)
      .def("config", &PythonPlan::config)
      .def("warnings", &PythonPlan::warnings)
      .def("workspace_bytes", &PythonPlan::workspace_bytes)
      .def("layout", [](const PythonPlan& plan, Block block) { return plan.layout(block).for_python(); })
      .def("empty", &PythonPlan::empty)
      .def("view_over", &PythonPlan::view_over)
      .def("run", &PythonPlan::run, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg());
}
