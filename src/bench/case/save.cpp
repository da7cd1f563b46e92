#include "bench/case/save.h"

#include "bench/case/stored_spectrum.h"
#include "bench/input/signals.h"
#include "mpi/communicator.h"

namespace fftbench {
namespace {

enum Saved : std::size_t { input, output, kernel };

// As long as the result along the axes. Elsewhere it keeps its extents, and so broadcasts in NumPy.
Coord padded_kernel_shape(const Problem& problem) {
  Coord shape = problem.kernel_shape;
  if (problem.workload == Workload::multiply) return shape;
  for (const int dim : problem.axes) shape[dim] = output_shape(problem)[dim];
  return shape;
}

OutputSpec saved_file(const CaseData& data, bool overwrite) {
  OutputSpec spec{*data.config.save,
                  {input_dataset(data, "/input"), output_dataset(data, "/output")},
                  {data.input_file, data.kernel_file},
                  overwrite};
  if (data.problem.has_kernel()) {
    spec.datasets.push_back(
        new_dataset(data, "/kernel", data.problem.kernel_element(), padded_kernel_shape(data.problem)));
  }
  return spec;
}

}  // namespace

void check_save(const CaseData& data, bool overwrite, const Communicator& world) {
  if (data.config.save) check_output(saved_file(data, overwrite), world);
}

void save_case(const CaseData& data, bool overwrite, const HostBlock& output, const Communicator& world) {
  if (!data.config.save) return;
  const Problem& problem = data.problem;
  OutputFile file(saved_file(data, overwrite), world);
  file.write(Saved::input, data.input);
  file.write(Saved::output, output);
  if (problem.has_kernel()) {
    std::array<bool, dims> along{};
    for (const int dim : problem.axes) along[dim] = true;
    file.write(Saved::kernel, padded_kernel_source(data.kernel, problem.kernel_shape, along));
  }
  file.commit();
}

}  // namespace fftbench
