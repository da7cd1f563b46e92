#include "app/transform_case.h"

#include "app/case_details.h"
#include "app/case_progress.h"
#include "app/case_setup.h"
#include "io/file_scan.h"
#include "io/stored_array.h"
#include "io/stored_spectrum.h"

namespace fftbench {
namespace {

// The steps that both directions take, in their own orders.
class Transformer : Immovable {
 public:
  Transformer(const TransformRequest& request, Job& job, CaseResult& result)
      : request_(request),
        job_(job),
        result_(result),
        progress_(request.config.name, job.world().is_root()) {}

  void forward() {
    world().together([&] { data_ = describe_case(request_.config); });
    prepare({request_.target.file, {output_dataset(data_, request_.target.dataset)}, {data_.input_file}});
    const HostBlock spectrum = compute(Stage::forward, data_.input, plan().input, plan().output);
    if (setup_.validation) check(spectrum);
    if (result_.validation.passed()) write(spectrum)->commit();
  }

  void inverse() {
    std::shared_ptr<const StoredArray> stored;
    world().together([&] {
      stored = std::make_shared<const StoredArray>(request_.config.input);
      data_ = describe_inverse(request_.config, *stored);
      if (data_.problem.narrow_wire()) {
        throw InputError(
            R"(a narrow wire is scaled by the field's range, which --inverse doesn't know beforehand. Set wire to "exact")");
      }
    });
    data_.config.input = {Signal::file, request_.config.input.file, stored->dataset_path()};
    prepare({request_.target.file, {input_dataset(data_, request_.target.dataset)}, {stored}});
    scan_array(*stored, plan().output.box, data_, world());
    result_.warnings = data_.warnings;

    const Source spectrum = hermitian_part(stored_source(stored, axis_count()), data_.problem);
    const auto file = write(compute(Stage::inverse, spectrum, plan().output, plan().input));
    if (setup_.validation) {
      world().together([&] {
        const DataSpec written{Signal::file, file->staged_path(), request_.target.dataset};
        setup_.validation->input = stored_source(std::make_shared<const StoredArray>(written), axis_count());
        session_->bound().fill(plan().output, spectrum);
      });
      check(session_->bound().read(plan().output, spare_));
      setup_.validation.reset();  // It holds the staged file open.
    }
    if (result_.validation.passed()) file->commit();
  }

 private:
  const Communicator& world() const { return job_.world(); }
  const Plan& plan() const { return session_->plan(); }
  int axis_count() const { return static_cast<int>(data_.config.shape.size()); }

  void prepare(OutputSpec target) {
    progress_.stage("planning");
    target_ = std::move(target);
    result_.config = data_.config;
    check_output(target_, world());
    data_.config.save = target_.path;  // So that the memory counts a GPU's result on the host.
    setup_ = set_up_case(data_, job_);
    data_.config.save.reset();
    result_.config = data_.config;
    result_.warnings = data_.warnings;
    result_.validation.method = *data_.config.validate;
    result_.shared_device = job_.shared_device(setup_.strategy.device);
    result_.shared_core = job_.shared_core(setup_.strategy.threads);
    result_.staged = setup_.strategy.staged;
    session_.emplace(data_.problem, setup_.strategy, job_, setup_.extra);
    result_.memory = measure_memory(*session_, job_);
    result_.stages.plan_s = progress_.elapsed_s();
  }

  HostBlock compute(Stage stage, const Source& source, const View& from, const View& to) {
    BoundPlan& bound = session_->bound();
    progress_.stage("reading " + request_.config.input.file);
    const Stopwatch watch;
    world().together([&] { bound.fill(from, source); });
    result_.stages.generate_s = watch.seconds();
    progress_.stage("transforming");
    bound.run(stage);
    world().barrier();
    const HostBlock block = bound.read(to, spare_);
    if (const auto fault = data_.config.inject)
      world().together([&] { plant_fault(*fault, block, world()); });
    return block;
  }

  void check(const HostBlock& spectrum) {
    progress_.stage("validating");
    const Stopwatch watch;
    setup_.validation->preview = request_.preview;
    const auto validator = make_validator(*setup_.validation, world());
    result_.stages.reference_s = watch.seconds();
    result_.validation.forward = validator->check_output(spectrum);
    result_.stages.check_s = watch.seconds() - result_.stages.reference_s;
    result_.validation.tolerance = validator->tolerance();
    result_.validation.checks = 1;
    for (const std::string& warning : validator->warnings()) result_.warnings.push_back(warning);
  }

  std::unique_ptr<OutputFile> write(const HostBlock& block) {
    progress_.stage("writing " + target_.path);
    auto file = std::make_unique<OutputFile>(target_, world());
    file->write(0, block);
    return file;
  }

  const TransformRequest& request_;
  Job& job_;
  CaseResult& result_;
  CaseProgress progress_;
  CaseData data_;
  OutputSpec target_;
  CaseSetup setup_;
  std::optional<Session> session_;
  std::vector<std::byte> spare_;
};

}  // namespace

void transform_forward(const TransformRequest& request, Job& job, CaseResult& result) {
  Transformer(request, job, result).forward();
}

void transform_inverse(const TransformRequest& request, Job& job, CaseResult& result) {
  Transformer(request, job, result).inverse();
}

}  // namespace fftbench
