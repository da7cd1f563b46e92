#include "bench/case/transform_case.h"

#include <cmath>

#include "bench/case/stored_spectrum.h"
#include "bench/hdf5/stored_array.h"
#include "bench/input/file_scan.h"
#include "bench/input/masked_members.h"

namespace fftbench {
namespace {

void prepare(Case& run, const OutputSpec& target) {
  check_output(target, run.world());
  run.data.may_be_masked = true;
  run.admit(true);
  run.bind();
}

HostBlock compute(Case& run, ProgramId program, const Source& source, std::vector<std::byte>& spare) {
  CalledPlan& ours = *run.ours;
  run.progress.stage("reading " + run.data.config.input.file);
  const Stopwatch watch;
  run.world().together(
      [&] { ours.fill(program == ProgramId::forward ? ours.input() : ours.output(), source); });
  run.result.stages.generate_s = watch.seconds();
  run.progress.stage("transforming");
  ours.run(program);
  run.world().barrier();
  const HostBlock block = ours.read(program == ProgramId::forward ? ours.output() : ours.input(), spare);
  if (const auto fault = run.data.config.inject)
    run.world().together([&] { plant_fault(*fault, block, run.world()); });
  return block;
}

// `failure` opens the reason if it doesn't pass.
void check(Case& run, const HostBlock& spectrum, const std::string& failure) {
  run.compute_reference();
  const Stopwatch watch;
  const Check check = run.validator->check_output(spectrum);
  run.result.stages.check_s = watch.seconds();
  run.result.validation = {run.result.validation.method, run.validator->tolerance(), check, std::nullopt, 1};
  run.warn(run.validator->warnings());
  run.validator.reset();
  if (!check.passed) run.result.reason = failure + check.reason + native_gpu_advice(run.choice);
}

std::unique_ptr<OutputFile> write(Case& run, const OutputSpec& target, const HostBlock& block) {
  run.progress.stage("writing " + target.path);
  auto file = std::make_unique<OutputFile>(target, run.world());
  if (run.data.masked) run.data.masked->fill(block, NAN);
  file->write(0, block);
  return file;
}

void forward(Case& run, const TransformRequest& request) {
  CaseData& data = run.data;
  run.describe([&] { return describe_case(request.config); });
  const OutputSpec target{request.target.file,
                          {output_dataset(data, request.target.dataset)},
                          {data.input_file},
                          request.overwrite};
  prepare(run, target);
  std::vector<std::byte> spare;
  const HostBlock spectrum = compute(run, ProgramId::forward, data.input, spare);
  if (run.validation) check(run, spectrum, "the spectrum is wrong: ");
  if (run.result.validation.passed()) write(run, target, spectrum)->commit();
}

void inverse(Case& run, const TransformRequest& request) {
  CaseData& data = run.data;
  std::shared_ptr<const StoredArray> stored;
  run.describe([&] {
    stored = open_field(request.config.input, request.config);
    CaseData described = describe_inverse(request.config, *stored);
    described.config.input = {Signal::file, request.config.input.file, stored->dataset_path()};
    return described;
  });
  const OutputSpec target{
      request.target.file, {input_dataset(data, request.target.dataset)}, {stored}, request.overwrite};
  prepare(run, target);
  const View& bins = run.ours->output();
  scan_array(*stored, bins.box, data, run.world());
  run.warn(data.warnings);
  const auto axis_count = static_cast<int>(data.config.request.shape.size());
  const Source spectrum = unmasked(hermitian_part(stored_source(stored, axis_count), data.problem), data);
  std::vector<std::byte> spare;
  const auto file = write(run, target, compute(run, ProgramId::inverse, spectrum, spare));
  if (run.validation) {
    run.world().together([&] {
      const DataSpec written{Signal::file, file->staged_path(), request.target.dataset};
      run.validation->input = unmasked(stored_source(open_field(written, data.config), axis_count), data);
      run.ours->fill(bins, spectrum);
    });
    check(run, run.ours->read(bins, spare), "the field doesn't give the stored spectrum back: ");
    run.validation->input = {};  // It holds the staged file open.
  }
  if (run.result.validation.passed()) file->commit();
}

}  // namespace

CaseResult transform_case(const TransformRequest& request, Job& job) {
  return Case::carry_out(request.config, job, {.preview = request.preview},
                         [&](Case& run) { (request.inverse ? inverse : forward)(run, request); });
}

}  // namespace fftbench
