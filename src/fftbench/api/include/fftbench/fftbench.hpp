// fftbench's distributed FFT for C++11 and later: fftbench.h with an owner and exceptions.
#pragma once

#include <fftbench/fftbench.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace fftbench {
inline namespace v1 {

using Block = fftbench_block;
using Call = fftbench_call;

class Error : public std::runtime_error {
 public:
  Error(int code, const char* message) : std::runtime_error(message), code_(code) {}

  // 2 for bad input, 3 if this machine can't do it.
  int code() const { return code_; }

 private:
  int code_;
};

// It can be moved but not copied. Each member is the C function of its name, and throws Error. Destroying a
// plan is collective.
class Plan {
 public:
  Plan(MPI_Comm comm, const std::string& config_json) {
    fftbench_plan* plan = nullptr;
    check(fftbench_plan_create(comm, config_json.c_str(), &plan));
    plan_.reset(plan);
  }

  Plan(MPI_Comm comm, const std::string& config_json, const std::array<int64_t, 3>& start,
       const std::array<int64_t, 3>& count) {
    fftbench_plan* plan = nullptr;
    check(fftbench_plan_create_boxes(comm, config_json.c_str(), start.data(), count.data(), &plan));
    plan_.reset(plan);
  }

  // A null block leaves that end to the plan.
  Plan(MPI_Comm comm, const std::string& config_json, const Block* input, const Block* output) {
    fftbench_plan* plan = nullptr;
    check(fftbench_plan_create_blocks(comm, config_json.c_str(), input, output, &plan));
    plan_.reset(plan);
  }

  struct Query {
    Block input;
    Block output;
    size_t workspace_bytes;
  };

  static Query query(const std::string& config_json, int ranks, int rank) {
    Query found{};
    check(fftbench_query(config_json.c_str(), ranks, rank, &found.input, &found.output,
                         &found.workspace_bytes));
    return found;
  }

  fftbench_plan* get() const { return plan_.get(); }

  std::string config() const { return text_of(fftbench_plan_config(get())); }
  std::string warnings() const { return text_of(fftbench_plan_warnings(get())); }

  Block input_block() const { return ask(fftbench_input_block); }
  Block output_block() const { return ask(fftbench_output_block); }
  Block kernel_block() const { return ask(fftbench_kernel_block); }
  size_t workspace_bytes() const { return ask(fftbench_workspace_bytes); }

  std::vector<double> coordinates(int axis) const { return along(fftbench_coordinates, input_block(), axis); }
  std::vector<double> wavenumbers(int axis) const {
    return along(fftbench_wavenumbers, spectrum_block(), axis);
  }
  std::vector<double> weights(int axis) const { return along(fftbench_weights, spectrum_block(), axis); }

  void set_workspace(void* workspace) { check(fftbench_set_workspace(get(), workspace)); }
  void set_stream(void* cuda_stream) { check(fftbench_set_stream(get(), cuda_stream)); }

  template <class Element = void>
  Element* alloc(size_t bytes) {
    void* memory = nullptr;
    check(fftbench_alloc(get(), bytes, &memory));
    return static_cast<Element*>(memory);
  }

  void free(void* memory) { check(fftbench_free(get(), memory)); }

  // A pointer to any type, with the precision that the type tells of.
  template <class Void>
  struct Array {
    Array(std::nullptr_t /*none*/) {}  // NOLINT(google-explicit-constructor)
    template <class Element>
    Array(Element* start)
        : data(start), precision(precision_of(start)) {}  // NOLINT(google-explicit-constructor)

    Void* data = nullptr;
    int precision = 0;
  };
  using Source = Array<const void>;
  using Target = Array<void>;

  void execute(fftbench_operation operation, Source in, Target out, const Call& call = Call()) {
    check(fftbench_execute_typed(get(), operation, in.data, in.precision, out.data, out.precision, &call));
  }

  void forward(Source field, Target spectrum) { execute(FFTBENCH_FORWARD, field, spectrum); }
  void inverse(Source spectrum, Target field) { execute(FFTBENCH_INVERSE, spectrum, field); }
  void set_kernel(Source kernel) { execute(FFTBENCH_SET_KERNEL, kernel, nullptr); }
  void apply(Source in, Target out) { execute(FFTBENCH_APPLY, in, out); }

 private:
  struct Destroy {
    void operator()(fftbench_plan* plan) const { fftbench_plan_destroy(plan); }
  };

  static void check(int status) {
    if (status != 0) throw Error(status, fftbench_last_error());
  }

  static std::string text_of(const char* text) {
    check(text == nullptr ? 2 : 0);
    return text;
  }

  template <class Answer>
  Answer ask(int (*query)(const fftbench_plan*, Answer*)) const {
    Answer answer{};
    check(query(get(), &answer));
    return answer;
  }

  Block spectrum_block() const {
    Block kernel{};
    return fftbench_kernel_block(get(), &kernel) == 0 ? kernel : output_block();
  }

  std::vector<double> along(int (*fill)(const fftbench_plan*, int, double*), const Block& block,
                            int axis) const {
    std::vector<double> values(axis >= 1 && axis <= 3 ? static_cast<size_t>(block.count[axis]) : 0);
    check(fill(get(), axis, values.data()));
    return values;
  }

  std::unique_ptr<fftbench_plan, Destroy> plan_;
};

}  // namespace v1
}  // namespace fftbench
