#include "cli/run/command.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "bench/case/baselines.h"
#include "bench/case/expectations.h"
#include "bench/case/log.h"
#include "bench/case/progress.h"
#include "bench/case/run_case.h"
#include "bench/files/text_file.h"
#include "bench/hdf5/stored_array.h"
#include "bench/input/case_data.h"
#include "bench/result/table.h"
#include "cli/run/report.h"
#include "engine/job.h"
#include "mpi/waiting.h"
#include "support/text.h"

namespace fftbench {
namespace {

// A mistake in the last case of a long sweep is found before the first one runs.
void check_cases(const Options& options, const std::vector<Config>& cases) {
  for (const Config& config : cases) {
    refuse_overwrite(options, config.input.file, "input file");
    refuse_overwrite(options, config.kernel.file, "kernel file");
    refuse_overwrite(options, config.save, "file of \"save\"");
    try {
      const CaseData data = describe_case(config);
      for (const auto& array : {data.input_file, data.kernel_file}) {
        for (const std::string& path : array ? array->files() : std::vector<std::string>{})
          refuse_overwrite(options, path, "file that holds the input");
      }
      check_expectations(config);
    } catch (const InputError& error) {
      if (cases.size() == 1) throw;
      throw InputError(
          fmt::format("{} (in the case {})", error.what(), settings_text(config, varying_keys(cases))));
    }
    report_progress();
  }
}

// The first rank reads the config for all. It may be a pipe, or lie on one node, and no rank can see another
// text.
CaseList load_shared_cases(const Options& options, const Communicator& world) {
  CaseList list;
  std::string packed;
  world.together([&] {
    if (!world.is_root()) return;
    list = load_cases(options.config, options.overrides);
    check_cases(options, list.cases);
    Json configs = Json::array();
    for (const Config& config : list.cases) configs.push_back(config_json(config));
    Json::to_cbor(configs, packed);
  });
  world.broadcast(packed);
  list.swept = world.any(list.swept);
  list.cases.clear();
  for (const Json& config : Json::from_cbor(packed))
    list.cases.push_back(cases_from_json(config).cases.front());
  return list;
}

// The cases' verdicts, earlier ones included.
struct Tally {
  ExitCode code = ExitCode::passed;
  int ran = 0;
  int skipped = 0;
  int unvalidated = 0;
  std::string foreign_baseline;  // Unlike one that is absent, it is a fault of the installation.

  void add(Status status, ExitCode own_code) {
    (status == Status::skipped ? skipped : ran)++;
    if (status == Status::unvalidated) unvalidated++;
    if (status != Status::skipped) code = graver(code, own_code);
  }

  // Why the run doesn't count as passed although no case failed, or nothing.
  std::string shortfall(bool strict) const {
    if (ran == 0) return "every case was skipped, so nothing ran; the reasons are above";
    if (strict && !foreign_baseline.empty())
      return fmt::format("--strict: the baseline {} is built for another MPI", foreign_baseline);
    if (!strict || skipped + unvalidated == 0) return {};
    return fmt::format("--strict: {} skipped and {} unvalidated", text::counted(skipped, "case"),
                       unvalidated);
  }
};

}  // namespace

void refuse_overwrite(const Options& options, const std::optional<std::string>& path, const char* role) {
  if (!options.output || options.output == "-" || !path || path->empty()) return;
  if (!same_file(*options.output, *path)) return;
  throw InputError(
      fmt::format("--output {} would overwrite the {}; choose another path", *options.output, role));
}

ExitCode run_command(const Options& options, Job& job) {
  const Communicator& world = job.world();
  const CaseList list = load_shared_cases(options, world);
  for (const Config& config : list.cases) check_modules(config, world);
  CaseLog log(options.output, job, options.resume);

  Tally tally;
  std::vector<Config> pending;
  std::vector<std::pair<const Config*, Status>> resumed;
  for (const Config& config : list.cases) {
    for (const Baseline& baseline : config.baselines) {
      if (is_foreign(baseline, world)) tally.foreign_baseline = baseline.name;
    }
    const std::optional<Status> earlier = options.resume ? log.earlier_status(config) : std::nullopt;
    if (earlier) {
      resumed.emplace_back(&config, *earlier);
      tally.add(*earlier, earlier == Status::failed ? ExitCode::failed : ExitCode::passed);
    } else {
      pending.push_back(config);
    }
  }

  RunReport report(options, list.cases, pending, world.is_root());
  for (const auto& [config, status] : resumed) report.resume(*config, status);
  if (tally.code == ExitCode::failed && world.is_root()) {
    print_note(fmt::format("{} holds a failed case, so this run fails too", *options.output));
  }
  std::string error_message;
  try {
    for (const Config& config : pending) {
      log.begin(config);
      report.begin(config);
      CaseResult result = run_case(
          config, job, {.may_skip = list.swept, .preview = options.preview, .overwrite = options.overwrite});
      log.add(result);
      tally.add(result.status, result.code);
      report.end(std::move(result));
    }
    log.finish();
    error_message = tally.shortfall(options.strict);
  } catch (const Error& error) {
    // When the disk fills up, the table still shows what ran, and a failed case still decides the exit code.
    if (dynamic_cast<const Agreed*>(&error) == nullptr) throw;
    error_message = error.what();
  }
  report.finish();
  world.together([&] { report.write_junit(error_message); });
  if (error_message.empty()) return tally.code;
  if (world.is_root()) print_note("error: " + error_message);
  return graver(tally.code, ExitCode::machine);
}

}  // namespace fftbench
