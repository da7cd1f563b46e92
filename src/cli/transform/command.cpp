#include "cli/transform/command.h"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "bench/case/log.h"
#include "bench/case/stored_spectrum.h"
#include "bench/case/transform_case.h"
#include "bench/config/config_keys.h"
#include "bench/files/text_file.h"
#include "bench/hdf5/stored_array.h"
#include "bench/result/table.h"
#include "config/config_text.h"
#include "engine/job.h"

namespace fftbench {
namespace {

void refuse_keys_of_run(const CaseList& list) {
  const Config& config = list.cases.front();
  const std::pair<bool, const char*> keys[] = {{list.swept, "sweep"},
                                               {config.request.workload != Workload::fft, "workload"},
                                               {config.save.has_value(), "save"},
                                               {config.duration_s.has_value(), "duration_s"},
                                               {config.expect != Expectations{}, "expect"}};
  for (const auto& key : keys) {
    if (!key.first) continue;
    throw InputError(fmt::format(
        R"(transform computes one FFT, so it can't honour "{0}". Pass --set {0}=null, or use `fftbench run` with "input" and "save")",
        key.second));
  }
}

// What the config changes of what a spectrum says about itself. That may be meant, but seldom is.
void warn_of_overruled_attributes(const StoredArray& spectrum, const Config& stored, const Config& config) {
  const Json said = config_json(stored);
  const Json used = config_json(config);
  for (const std::string key : {"shape", "axes", "norm", "transform", "kinds", "cutoff"}) {
    if (H5Aexists(spectrum.dataset(), key == "shape" ? "real_shape" : key.c_str()) <= 0 ||
        said[key] == used[key])
      continue;
    print_note(fmt::format("warning: {} was made with {} {}, but is inverted with {}, as asked",
                           spectrum.name(), key, said[key].dump(), used[key].dump()));
  }
}

Config load_config(const Options& options) {
  const DataSpec source = file_location(options.source);
  const StoredArray array(source, false);
  Config defaults = options.inverse ? stored_settings(array) : Config{};
  defaults.name = valid_utf8(std::filesystem::path(source.file).stem());
  defaults.request.precision = array.element().scalar;
  defaults.input = source;
  const CaseList list = load_cases(options.config, options.overrides, defaults);
  refuse_keys_of_run(list);
  Config config = list.cases.front();
  config.input = source;
  if (options.inverse) warn_of_overruled_attributes(array, defaults, config);
  if (config.warmup || config.iterations || !config.baselines.empty()) {
    print_note("warning: transform times nothing, so warmup, iterations and baselines have no effect");
  }
  return config;
}

void refuse_output_over(const std::filesystem::path& path, const Options& options) {
  if (!options.output || path.empty() || !same_file(*options.output, path)) return;
  throw InputError(fmt::format("--output is for the result JSON, and would overwrite {}. Choose another path",
                               path.string()));
}

// The first rank reads the config for all, since it may be a pipe.
TransformRequest read_request(const Options& options, const Communicator& world) {
  DataSpec target = file_location(options.target);
  target.dataset = hdf5::absolute_path(target.dataset);
  if (target.dataset == "/") target.dataset = "/data";
  std::string packed;
  world.together([&] {
    if (!world.is_root()) return;
    const Config config = load_config(options);
    std::vector<std::string> paths = StoredArray(config.input, false).files();
    paths.push_back(target.file);
    for (const std::string& path : paths) refuse_output_over(path, options);
    Json::to_cbor(config_json(config), packed);
  });
  world.broadcast(packed);
  return {cases_from_json(Json::from_cbor(packed)).cases.front(), target, options.inverse, options.preview,
          options.overwrite};
}

std::string summary(const TransformRequest& request, const Options& options, const CaseResult& result) {
  const Config& config = result.config;
  const ValidationResult& validation = result.validation;
  const std::string verdict =
      validation.forward
          ? fmt::format("passed ({}): relative L2 error {:.1e}, tolerance {:.1e}", name_of(validation.method),
                        validation.forward->rel_l2, validation.tolerance)
          : "unvalidated";
  return fmt::format("{}:{} -> {}:{}\n{}{} {} of the shape {}{} over the axes {}, norm {}\n{}\n",
                     config.input.file, config.input.dataset, request.target.file, request.target.dataset,
                     options.inverse ? "inverse " : "", name_of(*config.request.precision),
                     transform_name(config.request) + variant_text(config.request),
                     list_text(config.request.shape),
                     config.request.batch > 1 ? fmt::format(" in a batch of {}", *config.request.batch) : "",
                     list_text(config.request.axes), name_of(config.request.norm), verdict);
}

void report(const TransformRequest& request, const Options& options, const CaseResult& result) {
  for (const std::string& warning : result.warnings) print_note("warning: " + warning);
  if (result.status == Status::error) return print_note("error: " + result.reason);
  std::string lines;
  if (result.status == Status::failed) {
    print_note(fmt::format("FAILED, so {} was not written: {}", request.target.file, result.reason));
    std::fputs(failure_text(result).c_str(), stderr);
  } else {
    lines = summary(request, options, result);
  }
  if (options.preview) lines += "\nPreview of the spectrum:\n" + preview_text(result);
  std::fputs(lines.c_str(), options.output == "-" || options.output == "/dev/stdout" ? stderr : stdout);
  std::fflush(stdout);
}

}  // namespace

ExitCode transform_command(const Options& options, Job& job) {
  const Communicator& world = job.world();
  const TransformRequest request = read_request(options, world);
  CaseLog log(options.output, job);
  log.begin(request.config);
  CaseResult result = transform_case(request, job);
  if (result.reproducer && options.inverse) result.reproducer->command = options.command_line;
  if (world.is_root()) report(request, options, result);
  log.add(result);
  log.finish();
  if (!options.strict || result.status != Status::unvalidated) return result.code;
  if (world.is_root()) print_note("error: --strict: the transform is unvalidated");
  return ExitCode::machine;
}

}  // namespace fftbench
