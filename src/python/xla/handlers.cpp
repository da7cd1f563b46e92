// A call's operands are a token, the source and perhaps a kernel. Its results are a token, the target and
// perhaps a workspace. The tokens put all calls in one order, which is the same on every process.
#include "handlers.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <sys/mman.h>
#include <xla/ffi/api/ffi.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "plans.h"

namespace fftbench {
namespace {

namespace ffi = xla::ffi;

// A call on the CPU waits for the other processes. On one of XLA's threads it could hold up a collective of
// XLA's own that they reached first, and both would wait for ever.
class CallThread {
 public:
  CallThread() {
    std::thread([this] {
      for (;;) next()();
    }).detach();
  }

  void push(std::function<void()> work) {
    {
      const std::lock_guard lock(mutex_);
      queue_.push_back(std::move(work));
    }
    pushed_.notify_one();
  }

 private:
  std::function<void()> next() {
    std::unique_lock lock(mutex_);
    pushed_.wait(lock, [this] { return !queue_.empty(); });
    std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    return work;
  }

  std::mutex mutex_;
  std::condition_variable pushed_;
  std::deque<std::function<void()>> queue_;
};

struct XlaState {
  std::mutex mutex;
  XlaPlans plans;
  CallThread thread;
};

// Never destroyed: ending a plan is collective, and a process may exit alone.
XlaState& xla_state() {
  static auto* const state = new XlaState;
  return *state;
}

// Python's main thread gives it when it next runs, so this one needn't wait for the interpreter.
void warn_later(const std::string& text) {
  const auto warn = [](void* kept) {
    const std::unique_ptr<std::string> message(static_cast<std::string*>(kept));
    return PyErr_WarnEx(PyExc_UserWarning, message->c_str(), 1);
  };
  auto* message = new std::string(text);
  if (Py_AddPendingCall(warn, message) != 0) delete message;
}

ffi::Error run_call(const XlaCall& call) {
  try {
    const std::lock_guard lock(xla_state().mutex);
    for (const std::string& warning : xla_state().plans.run(call)) warn_later(warning);
    return ffi::Error::Success();
  } catch (const std::exception& error) {
    return {ffi::ErrorCode::kFailedPrecondition, std::string("fftbench: ") + error.what()};
  }
}

std::byte* start_of(const ffi::AnyBuffer& buffer) { return static_cast<std::byte*>(buffer.untyped_data()); }

XlaCall call_of(ffi::RemainingArgs operands, ffi::RemainingRets results, std::string_view plan,
                std::int64_t operation, bool adjoint, std::int64_t tag) {
  XlaCall call{std::string(plan), static_cast<Operation>(operation)};
  call.source = start_of(*operands.get<ffi::AnyBuffer>(1));
  if (operands.size() > 2) call.kernel = start_of(*operands.get<ffi::AnyBuffer>(2));
  call.target = start_of(*results.get<ffi::AnyBuffer>(1).value());
  if (results.size() > 2) call.options.workspace = start_of(*results.get<ffi::AnyBuffer>(2).value());
  call.options.adjoint = adjoint;
  call.options.tag = tag;
  return call;
}

// XLA's large buffers are fresh from the system, and faults on small pages cost as much as the transform.
void ask_for_huge_pages(const ffi::AnyBuffer& buffer) {
  constexpr std::size_t huge_page = 2 << 20;
  void* start = buffer.untyped_data();
  std::size_t bytes = buffer.size_bytes();
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

ffi::Future run_on_cpu(ffi::RemainingArgs operands, ffi::RemainingRets results, std::string_view plan,
                       std::int64_t operation, bool adjoint, std::int64_t tag) {
  ask_for_huge_pages(*results.get<ffi::AnyBuffer>(1).value());
  ffi::Promise promise;
  ffi::Future future(promise);
  xla_state().thread.push(
      [call = call_of(operands, results, plan, operation, adjoint, tag), promise]() mutable {
        ffi::Error error = run_call(call);
        error.success() ? promise.SetAvailable() : promise.SetError(std::move(error));
      });
  return future;
}

// XLA launches a GPU's work from one thread, in the program's order.
ffi::Error run_on_cuda(void* stream, ffi::RemainingArgs operands, ffi::RemainingRets results,
                       std::string_view plan, std::int64_t operation, bool adjoint, std::int64_t tag) {
  XlaCall call = call_of(operands, results, plan, operation, adjoint, tag);
  call.options.stream = static_cast<StreamHandle>(stream);
  return run_call(call);
}

template <class Binding>
auto with_call(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::string_view>("plan")
      .template Attr<std::int64_t>("operation")
      .template Attr<bool>("adjoint")
      .template Attr<std::int64_t>("tag");
}

XLA_FFI_DEFINE_HANDLER(cpu_handler, run_on_cpu, with_call(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(cuda_handler, run_on_cuda,
                       with_call(ffi::Ffi::Bind().Ctx<ffi::PlatformStream<void*>>()));

}  // namespace

void define_xla_handlers(nanobind::module_& module) {
  namespace nb = nanobind;
  module.def("xla_handlers", [] {
    xla_state();  // Its thread takes this one's cores and floating-point mode, not those of one of XLA's.
    nb::dict handlers;
    handlers["cpu"] = nb::capsule(reinterpret_cast<void*>(cpu_handler));
    handlers["CUDA"] = nb::capsule(reinterpret_cast<void*>(cuda_handler));
    return handlers;
  });
  module.def("connect_xla", [](MPI_Fint world) { xla_state().plans.connect(MPI_Comm_f2c(world)); });
  module.def(
      "close_xla_plans",
      [](const std::optional<std::string>& owner) {
        const nb::gil_scoped_release others_run;
        const std::lock_guard lock(xla_state().mutex);
        xla_state().plans.close(owner);
      },
      nb::arg().none());
}

}  // namespace fftbench
