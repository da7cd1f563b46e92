#include "cli/compare/input.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <set>
#include <span>

#include "bench/config/config.h"
#include "bench/result/stored_result.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

namespace fs = std::filesystem;

std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());  // 600.0 reads as 600.
  if (!value.is_structured()) return value.dump();
  std::string text;
  for (const auto& item : value.items()) {
    text += (text.empty() ? "" : ",") + (value.is_object() ? item.key() + "=" : "");
    text += text_of(item.value());
  }
  return value.is_object() ? "{" + text + "}" : "[" + text + "]";
}

void flatten(const Json& object, Settings& settings, const std::string& prefix = "") {
  for (const auto& item : object.items()) {
    if (item.value().is_object()) {
      flatten(item.value(), settings, prefix + item.key() + ".");
    } else if (!item.value().is_null()) {
      settings[prefix + item.key()] = text_of(item.value());
    }
  }
}

// In today's spelling, and with its default for each key that the release which wrote it lacked.
Settings with_defaults(const Json& config) {
  Json whole = config_json({});
  try {
    whole = config_json(cases_from_json(config).cases.front());
  } catch (const InputError&) {
    whole.update(config);  // It has a key or a value of a later release.
  }
  Settings settings;
  flatten(whole, settings);
  return settings;
}

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  return object.contains(key) ? object[key] : absent;
}

std::vector<double> read_samples(const Json& timing, const std::string& direction) {
  // A clock can read 0 for a tiny case, and a ratio needs a positive time.
  constexpr double shortest_s = 1e-9;
  const auto time_of = [&](const Json& value) {
    if (!value.is_number() || value.get<double>() < 0) {
      throw Damage(fmt::format("timing.{} holds {}, which is no time", direction,
                               text::printable(text_of(value).substr(0, 40))));
    }
    return std::max(value.get<double>(), shortest_s);
  };
  const Json& list = member(timing, "samples_s");
  if (!list.is_null() && !list.is_array())
    throw Damage(fmt::format("timing.{}.samples_s is no list", direction));
  std::vector<double> samples;
  for (const Json& value : list) samples.push_back(time_of(value));
  if (samples.empty()) samples.push_back(time_of(member(timing, "median_s")));
  return samples;
}

CaseRun read_case(const Json& entry) {
  CaseRun run;
  run.requested = with_defaults(entry["requested"]);
  run.requested["ranks"] = entry["ranks"].dump();
  if (member(entry, "config").is_object()) {
    Json config{{"between_nodes", "mpi"}, {"combine", false}};  // What ran before there was a choice.
    config.update(entry["config"]);
    run.resolved = with_defaults(config);
  }
  for (const char* key : {"nodes", "shared_device", "shared_core", "staged"}) {
    if (entry.contains(key)) run.resolved[key] = text_of(entry[key]);
  }
  run.status = text_of(member(entry, "status"));
  if (!run.ran() && !run.failed() && run.status != "skipped") throw Damage("it has no known \"status\"");
  if (member(entry, "reason").is_string()) run.reason = entry["reason"].get<std::string>();
  if (!run.ran() || entry.contains("group")) return run;  // The times of verify mean nothing.

  if (!member(entry, "timing").is_object()) throw Damage("it ran, but lacks the object \"timing\"");
  const Json& disturbance = member(entry, "disturbance");
  for (const char* direction : {"forward", "inverse", "apply"}) {
    const Json& timing = member(entry["timing"], direction);
    if (!timing.empty())
      run.samples[direction] = {read_samples(timing, direction),
                                disturbance.is_number() ? disturbance.get<double>() : 0};
  }
  return run;
}

void add_results(const Json& document, const std::string& path, ResultSet& set) {
  flatten(document["environment"], set.environments.emplace_back());
  int number = 0;
  for (const Json& entry : document["cases"]) {
    number++;
    try {
      set.runs.push_back(read_case(entry));
    } catch (const Damage& damage) {
      throw Damage(fmt::format("in case {}, {}", number, damage.what()));
    }
  }
  if (member(document, "complete") == false) {
    set.warnings.push_back(fmt::format("{} is from a job that hasn't finished, or was ended early", path));
  }
}

// Each step counts as a case without times.
void add_steps(const Json& document, ResultSet& set) {
  for (const Json& step : document.at("steps")) {
    CaseRun& run = set.runs.emplace_back();
    run.requested = {{"name", "accept " + step.at("name").get<std::string>()},
                     {"ranks", document.at("ranks").dump()}};
    run.status = step.at("verdict");
    if (!run.ran() && !run.failed() && run.status != "skipped") throw Damage("a step has no known verdict");
    run.reason = step.at("summary");
    for (const Json& finding : step.at("findings")) {
      if (finding.at("verdict") != run.status) continue;
      run.reason = finding.at("reason");
      if (run.ran())
        run.doubt = {finding.at("kind") == "busy" ? Cause::busy : Cause::unchecked, run.reason,
                     finding.at("next")};
      break;
    }
  }
}

// A user's own result may have that name too. A damaged one is named when it is read as such a result.
bool is_acceptance(const fs::path& path) try {
  return path.filename() == "accept.json" && fs::exists(path) &&
         member(read_json(path), "command") == "accept";
} catch (const Damage&) {
  return false;
}

class Reader {
 public:
  ResultSet take() { return std::move(set_); }

  void read(const fs::path& path) {
    std::error_code absent;
    const std::size_t before = files_;
    if (is_acceptance(path)) return read_accept(path);
    if (!fs::is_directory(path, absent)) return read_file(path, Stranger::refuse);
    try {
      read_folder(path, Stranger::warn);
    } catch (const fs::filesystem_error& error) {
      throw InputError(fmt::format("can't list all of {}: {}. Name its result files instead", path.string(),
                                   error.code().message()));
    }
    if (files_ > before) return;
    throw InputError(
        fmt::format("the folder {} holds no result of fftbench. Name one with the files that `fftbench run "
                    "--output` wrote",
                    path.string()));
  }

 private:
  // What to do about sound JSON that is no result.
  enum class Stranger { refuse, warn, ignore };

  void read_folder(const fs::path& folder, Stranger stranger) {
    if (is_acceptance(folder / "accept.json")) return read_accept(folder / "accept.json");
    if (fs::exists(folder / "study.json")) stranger = Stranger::ignore;
    for (const fs::directory_entry& entry :
         std::set(fs::directory_iterator(folder), fs::directory_iterator())) {
      if (entry.is_directory() && !entry.is_symlink()) read_folder(entry.path(), stranger);
      if (entry.is_regular_file() && entry.path().extension() == ".json") read_file(entry.path(), stranger);
    }
  }

  void read_accept(const fs::path& path) {
    const bool is_new = with_file(path, [&] {
      const Json document = read_json(path);
      flatten(document.at("environment"), set_.environments.emplace_back());
      add_steps(document, set_);
      return true;
    });
    const fs::path timing = path.parent_path() / "timing.json";
    if (!is_new || !fs::exists(timing)) return;
    const std::size_t first = set_.runs.size();
    read_file(timing, Stranger::refuse);
    for (CaseRun& run : std::span(set_.runs).subspan(first)) {
      run.is_accepts_choice = true;
      for (const char* key : {"baselines", "inject"}) run.requested.erase(key);
    }
  }

  void read_file(const std::string& path, Stranger stranger) {
    with_file(path, [&] {
      const std::optional<Json> document = read_result(path);
      if (document) {
        add_results(*document, path, set_);
      } else if (stranger == Stranger::refuse) {
        throw InputError(
            fmt::format("{} is not a result of fftbench: it lacks \"schema_version\" or "
                        "\"environment\". Name a file that `fftbench run --output` wrote",
                        path));
      } else if (stranger == Stranger::warn) {
        set_.warnings.push_back(fmt::format("{} is not a result of fftbench, and is left out", path));
      }
      return document.has_value();
    });
  }

  // `work` says whether the file held results. One that is reached twice is still one job: this is then
  // false.
  bool with_file(const std::string& path, const std::function<bool()>& work) {
    std::error_code absent;
    const fs::path canonical = fs::canonical(path, absent);
    if (seen_.contains(canonical)) {
      files_++;
      return false;
    }
    const auto refuse = [&](const std::string& damage) {
      return InputError(
          fmt::format("{} is damaged, or not a result of fftbench: {}. Leave it out, or run its job again",
                      path, damage));
    };
    try {
      if (!work()) return false;
    } catch (const Damage& damage) {
      throw refuse(damage.what());
    } catch (const Json::exception&) {
      throw refuse("a field is missing, or of the wrong type");
    }
    if (!absent) seen_.insert(canonical);
    files_++;
    return true;
  }

  ResultSet set_;
  std::set<fs::path> seen_;
  std::size_t files_ = 0;  // With results, counted each time that they are reached.
};

}  // namespace

ResultSet read_results(const std::vector<std::string>& paths) {
  Reader reader;
  for (const std::string& path : paths) reader.read(path);
  return reader.take();
}

}  // namespace fftbench
