// The one way from a config to its result, which run, transform, verify and tune all take.
#pragma once

#include "bench/case/progress.h"
#include "bench/input/case_data.h"
#include "bench/measure/called_plan.h"
#include "bench/result/case_result.h"

namespace fftbench {

// What to do beyond the config. To time without validating, set the config's `validate` to none.
struct CaseOptions {
  bool may_skip = false;    // A case that can't run on this job is skipped; otherwise it is an error.
  bool details = true;      // Measure the phases, each rank's share and the copy limit too.
  bool progress = true;     // Report long stages on standard error.
  double sampling_s = 3.0;  // About the longest that automatic iterations go on.
  int fewest_samples = 6;   // That they take, however long each lasts.
  bool preview = false;  // Keep a corner of the result in the checks, at some cost to the distributed method.
  bool overwrite = false;  // Replace a dataset even if it lacks our mark.
};

// A case under way. Its members are called in their order, are collective, and throw on every rank.
class Case : Immovable {
 public:
  // Runs the work, and gives the verdict on what it leaves in `result`. It prints no result and no error: a
  // refusal or a failure is in `status`, `reason` and `code`, and the job can go on. It throws only what the
  // ranks couldn't agree on, after which the job can't.
  static CaseResult carry_out(const Config& requested, Job& job, const CaseOptions& options,
                              const std::function<void(Case&)>& work);

  void describe(const std::function<CaseData()>& read);  // Sets `data`.

  // Resolves the autos in the result's config, all but warmup and iterations, and reads the input files.
  // Refuses a case that this job can't run, or has no room for.
  void admit(bool reads_output);

  void bind();
  void compute_reference();  // Unless `validate` is none.
  void note_memory();
  void warn(const std::vector<std::string>& warnings);

  const Communicator& world() const { return job.world(); }

  Job& job;
  const CaseOptions options;
  CaseProgress progress;
  CaseResult result;
  CaseData data;

  Choice choice;  // Its plan moves into `ours`.
  std::optional<ValidationSetup> validation;
  MemoryNeed need;  // Of the plan and the validation.
  std::optional<CalledPlan> ours;
  std::unique_ptr<Validator> validator;

 private:
  Case(const Config& requested, Job& job, const CaseOptions& options);
  void plan_validation(Validate method, bool reads_output);
  void give_verdict();

  ExtraMemory extra_;
  bool may_skip_ = false;  // Only while the question is whether this job can run the case.
};

// What to add to the reason for a failed check: empty unless native GPU kernels took part.
std::string native_gpu_advice(const Choice& choice);

}  // namespace fftbench
