// The C functions. No exception gets past them.
#include "fftbench/fftbench.h"

#include <fmt/core.h>

#include <cstdio>

#include "api/fortran_arrays.h"
#include "api/fortran_order.h"
#include "config/keys.h"
#include "config/size_limits.h"
#include "engine/order.h"
#include "geometry/axis_values.h"
#include "support/error.h"

using namespace fftbench;

struct fftbench_plan {  // NOLINT(readability-identifier-naming)
  std::unique_ptr<CallerPlan> engine;
  std::string config;
  std::string warnings;
};

namespace {

thread_local std::array<char, 2048> last_error{};  // So that recording an error can't fail.

int fail(ExitCode code, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return static_cast<int>(code);
}

template <class Work>
int guarded(Work work) {
  try {
    work();
    return 0;
  } catch (const Error& error) {
    return fail(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(ExitCode::machine, "out of host memory");
  } catch (const std::exception& exception) {
    return fail(ExitCode::machine, exception.what());
  }
}

// What local checks find wrong, for all ranks to hear of.
template <class Checks>
std::string fault_in(Checks checks) {
  try {
    checks();
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

template <class Type>
Type& required(Type* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is a null pointer");
  return *pointer;
}

CallerPlan& engine_of(const fftbench_plan* plan) { return *required(plan, "the plan").engine; }

Index bounded(Index index) { return std::clamp(index, -limits::points, limits::points); }

// The lists begin at that dimension.
Box box_of(const int64_t* start, const int64_t* count, int first_dim) {
  required(start, "start");
  required(count, "count");
  Box box;
  for (int d = first_dim; d < dims; d++) {
    const Index lo = bounded(start[d - first_dim]);
    box = with_range(box, d, lo, lo + bounded(count[d - first_dim]));
  }
  return box;
}

std::optional<GivenBlock> given_block(const fftbench_block* block) {
  if (block == nullptr) return std::nullopt;
  Coord strides{};
  std::ranges::transform(block->stride, strides.begin(), bounded);
  return GivenBlock{box_of(block->start, block->count, batch_dim), true, strides};
}

enum class Language { c, fortran };

Request request_in(Language language, const char* config) {
  required(config, "the config");
  return language == Language::c ? read_request(config) : read_fortran_request(config);
}

MPI_Comm from_fortran(MPI_Fint comm) { return mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL; }

int create(MPI_Comm comm, const char* config, Language language,
           const std::function<void(Order&)>& add_blocks, fftbench_plan** plan) {
  if (plan != nullptr) *plan = nullptr;
  return guarded([&] {
    auto [resolved, engine] = order_plan(comm, [&] {
      required(plan, "the place for the plan");
      Order order{request_in(language, config)};
      add_blocks(order);
      return order;
    });
    std::string warnings;
    for (const std::string& warning : engine->choice().warnings) warnings += warning + '\n';
    *plan = new fftbench_plan{
        std::move(engine),
        json_text(language == Language::c ? request_json(resolved) : fortran_json(resolved)), warnings};
  });
}

int create_with_blocks(MPI_Comm comm, const char* config, Language language, const fftbench_block* input,
                       const fftbench_block* output, fftbench_plan** plan) {
  const auto add_blocks = [&](Order& order) {
    order.input = given_block(input);
    order.output = given_block(output);
  };
  return create(comm, config, language, add_blocks, plan);
}

void describe(const Plan& steps, const View& view, fftbench_block& block) {
  block.bytes = steps.buffers[view.buffer].bytes;
  std::ranges::copy(view.box.lo, block.start);
  std::ranges::copy(view.box.extents(), block.count);
  std::ranges::copy(view.strides, block.stride);
}

template <class ViewOf>
int describe_block(const fftbench_plan* plan, fftbench_block* block, ViewOf view_of) {
  return guarded([&] {
    const Plan& steps = engine_of(plan).choice().plan;
    describe(steps, view_of(steps), required(block, "the block"));
  });
}

// `room` is how many values fit, if the language knows.
int axis_values(const fftbench_plan* plan, Quantity quantity, Language language, int axis, double* values,
                std::optional<Index> room = {}) {
  return guarded([&] {
    const Choice& choice = engine_of(plan).choice();
    if (axis < 1 || axis >= dims)
      throw InputError(fmt::format("axis is {}, but a block's axes have the indices 1 to 3", axis));
    const int dim = language == Language::c ? axis : dims - axis;
    const Plan& steps = choice.plan;
    const Box box =
        (quantity == Quantity::coordinate ? steps.input : steps.kernel.value_or(steps.output)).box;
    const Index count = box.extent(dim);
    if (room.value_or(count) < count)
      throw InputError(fmt::format("the array has {} values, but this rank's block has {} along axis {}",
                                   *room, count, axis));
    if (count > 0) required(values, "the array");
    fill_axis_values(quantity, choice.problem, dim, box.lo[dim], {values, static_cast<std::size_t>(count)});
  });
}

int query(const char* config, Language language, int ranks, int rank, fftbench_block* input,
          fftbench_block* output, size_t* workspace_bytes) {
  return guarded([&] {
    const Forecast found = forecast(request_in(language, config), ranks, rank);
    if (input != nullptr) describe(found.plan, found.plan.input, *input);
    if (output != nullptr) describe(found.plan, found.plan.output, *output);
    if (workspace_bytes != nullptr) *workspace_bytes = found.workspace_bytes;
  });
}

void check_precision(int bytes, const char* name, const Problem& problem) {
  if (bytes == 0 || bytes == bytes_of(problem.precision)) return;
  throw InputError(fmt::format(
      R"(the {} array holds float{}, but the plan's precision is {}. Change the array's type, or set "precision")",
      name, 8 * bytes, name_of(problem.precision)));
}

using Operands = std::array<CallerArray, 2>;

// `operands` is given the blocks that the call reads and writes.
template <class OperandsOf>
int execute(fftbench_plan* plan, fftbench_operation asked, int in_precision, int out_precision,
            const fftbench_call* call, OperandsOf operands_of) {
  return guarded([&] {
    CallerPlan& engine = engine_of(plan);
    const Plan& steps = engine.choice().plan;
    const fftbench_call given = call != nullptr ? *call : fftbench_call{};
    CallOptions options{static_cast<std::byte*>(given.workspace), {}, given.adjoint != 0, given.tag};
    if (given.cuda_stream != nullptr) options.stream = given.cuda_stream;
    const auto operation = static_cast<Operation>(std::min<unsigned>(asked, FFTBENCH_SET_KERNEL));
    Operands operands;
    options.refusal = fault_in([&] {
      if (static_cast<unsigned>(asked) > FFTBENCH_SET_KERNEL) throw InputError("the operation is unknown");
      check_precision(in_precision, "first", engine.choice().problem);
      check_precision(out_precision, "second", engine.choice().problem);
      const bool back = runs_back(operation, options.adjoint);
      if (operation != Operation::set_kernel) {
        operands = operands_of(back ? steps.output : steps.input, back ? steps.input : steps.output);
      } else if (steps.kernel) {
        operands = operands_of(*steps.kernel, *steps.kernel);
      }
    });
    engine.run(operation, operands[0], operands[1], options);
  });
}

}  // namespace

int fftbench_plan_create(MPI_Comm comm, const char* config_json, fftbench_plan** plan) {
  return create_with_blocks(comm, config_json, Language::c, nullptr, nullptr, plan);
}

int fftbench_plan_create_boxes(MPI_Comm comm, const char* config_json, const int64_t start[3],
                               const int64_t count[3], fftbench_plan** plan) {
  const auto add_box = [&](Order& order) { order.input = {box_of(start, count, 1)}; };
  return create(comm, config_json, Language::c, add_box, plan);
}

int fftbench_plan_create_blocks(MPI_Comm comm, const char* config_json, const fftbench_block* input,
                                const fftbench_block* output, fftbench_plan** plan) {
  return create_with_blocks(comm, config_json, Language::c, input, output, plan);
}

int fftbench_plan_create_fortran(MPI_Fint comm, const char* config_json, const int64_t start[3],
                                 const int64_t count[3], fftbench_plan** plan) {
  const auto add_box = [&](Order& order) {
    if (start != nullptr) order.input = {box_of(start, count, 1)};
  };
  return create(from_fortran(comm), config_json, Language::fortran, add_box, plan);
}

int fftbench_plan_create_blocks_fortran(MPI_Fint comm, const char* config_json, const fftbench_block* input,
                                        const fftbench_block* output, fftbench_plan** plan) {
  return create_with_blocks(from_fortran(comm), config_json, Language::fortran, input, output, plan);
}

int fftbench_plan_destroy(fftbench_plan* plan) {
  delete plan;
  return 0;
}

int fftbench_query(const char* config_json, int ranks, int rank, fftbench_block* input,
                   fftbench_block* output, size_t* workspace_bytes) {
  return query(config_json, Language::c, ranks, rank, input, output, workspace_bytes);
}

int fftbench_query_fortran(const char* config_json, int ranks, int rank, fftbench_block* input,
                           fftbench_block* output, size_t* workspace_bytes) {
  return query(config_json, Language::fortran, ranks, rank, input, output, workspace_bytes);
}

const char* fftbench_plan_config(const fftbench_plan* plan) {
  return guarded([&] { engine_of(plan); }) == 0 ? plan->config.c_str() : nullptr;
}

const char* fftbench_plan_warnings(const fftbench_plan* plan) {
  return guarded([&] { engine_of(plan); }) == 0 ? plan->warnings.c_str() : nullptr;
}

int fftbench_input_block(const fftbench_plan* plan, fftbench_block* block) {
  return describe_block(plan, block, [](const Plan& steps) { return steps.input; });
}

int fftbench_output_block(const fftbench_plan* plan, fftbench_block* block) {
  return describe_block(plan, block, [](const Plan& steps) { return steps.output; });
}

int fftbench_kernel_block(const fftbench_plan* plan, fftbench_block* block) {
  return describe_block(plan, block, [](const Plan& steps) {
    if (!steps.kernel) throw InputError("only the workloads convolve and multiply have a kernel");
    return *steps.kernel;
  });
}

int fftbench_coordinates(const fftbench_plan* plan, int axis, double* x) {
  return axis_values(plan, Quantity::coordinate, Language::c, axis, x);
}

int fftbench_wavenumbers(const fftbench_plan* plan, int axis, double* k) {
  return axis_values(plan, Quantity::wave_number, Language::c, axis, k);
}

int fftbench_weights(const fftbench_plan* plan, int axis, double* weights) {
  return axis_values(plan, Quantity::weight, Language::c, axis, weights);
}

int fftbench_axis_values_fortran(const fftbench_plan* plan, int quantity, int axis, double* values,
                                 int64_t size) {
  return axis_values(plan, static_cast<Quantity>(quantity), Language::fortran, axis, values, size);
}

int fftbench_workspace_bytes(const fftbench_plan* plan, size_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = engine_of(plan).workspace_bytes(); });
}

int fftbench_set_workspace(fftbench_plan* plan, void* workspace) {
  const fftbench_array address{workspace};
  return fftbench_set_workspace_fortran(plan, &address);
}

int fftbench_set_workspace_fortran(fftbench_plan* plan, const fftbench_array* workspace) {
  return guarded([&] {
    CallerPlan& engine = engine_of(plan);
    const std::string refusal = fault_in([&] {
      if (engine.workspace_bytes() > 0) required(static_cast<std::byte*>(workspace->data), "the workspace");
      check_fortran_workspace(*workspace, engine.workspace_bytes());
    });
    engine.set_workspace(static_cast<std::byte*>(workspace->data), refusal);
  });
}

int fftbench_set_stream(fftbench_plan* plan, void* cuda_stream) {
  return guarded([&] { engine_of(plan).set_stream(cuda_stream); });
}

int fftbench_alloc(fftbench_plan* plan, size_t bytes, void** memory) {
  if (memory != nullptr) *memory = nullptr;
  return guarded([&] {
    CallerPlan& engine = engine_of(plan);
    constexpr std::size_t beyond_any_node = std::size_t{1} << 50;
    const std::string refusal = fault_in([&] { required(memory, "the place for the memory"); });
    std::byte* start =
        engine.allocate(std::min(bytes, beyond_any_node), false, refusal)->base(engine.world().rank());
    required(memory, "memory") = start;
  });
}

int fftbench_free(fftbench_plan* plan, void* memory) {
  return guarded([&] { engine_of(plan).free(static_cast<std::byte*>(memory)); });
}

int fftbench_execute_typed(fftbench_plan* plan, fftbench_operation operation, const void* in,
                           int in_precision, void* out, int out_precision, const fftbench_call* call) {
  return execute(
      plan, operation, in_precision, out_precision, call, [&](const View& /*read*/, const View& /*written*/) {
        return Operands{{{static_cast<std::byte*>(const_cast<void*>(in))}, {static_cast<std::byte*>(out)}}};
      });
}

int fftbench_execute_fortran(fftbench_plan* plan, fftbench_operation operation, const fftbench_array* in,
                             const fftbench_array* out, const fftbench_call* call) {
  return execute(
      plan, operation, in->precision, out->precision, call, [&](const View& read, const View& written) {
        const Choice& choice = plan->engine->choice();
        const bool is_one = choice.problem.in_place && in->data == out->data && &read != &written;
        return Operands{
            fortran_operand(*in, read, "first", choice, is_one && &read == &choice.plan.output),
            fortran_operand(*out, written, "second", choice, is_one && &written == &choice.plan.output)};
      });
}

int fftbench_execute(fftbench_plan* plan, fftbench_operation operation, const void* in, void* out,
                     const fftbench_call* call) {
  return fftbench_execute_typed(plan, operation, in, 0, out, 0, call);
}

int fftbench_forward(fftbench_plan* plan, const void* field, void* spectrum) {
  return fftbench_execute(plan, FFTBENCH_FORWARD, field, spectrum, nullptr);
}

int fftbench_inverse(fftbench_plan* plan, void* spectrum, void* field) {
  return fftbench_execute(plan, FFTBENCH_INVERSE, spectrum, field, nullptr);
}

int fftbench_set_kernel(fftbench_plan* plan, const void* kernel) {
  return fftbench_execute(plan, FFTBENCH_SET_KERNEL, kernel, nullptr, nullptr);
}

int fftbench_apply(fftbench_plan* plan, const void* in, void* out) {
  return fftbench_execute(plan, FFTBENCH_APPLY, in, out, nullptr);
}

const char* fftbench_last_error() { return last_error.data(); }

const char* fftbench_version() { return FFTBENCH_VERSION; }
