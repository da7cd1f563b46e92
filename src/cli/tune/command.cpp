#include "cli/tune/command.h"

#include <map>

#include "bench/files/text_file.h"
#include "bench/job/console.h"
#include "cli/settings.h"
#include "cli/tune/tuning.h"
#include "engine/job.h"
#include "support/text.h"

namespace fftbench {
namespace {

// A sweep over tuned keys only narrows the search. Over any other key, it makes several searches.
std::vector<std::vector<Config>> group_by_problem(const std::vector<Config>& cases) {
  std::vector<std::vector<Config>> groups;
  std::map<std::string, std::size_t> index;
  for (const Config& config : cases) {
    Json rest = config_json(config);
    for (const char* key : {"pdims", "backend", "between_nodes", "combine", "engine", "chunks", "save"})
      rest.erase(key);
    const std::size_t at = index.try_emplace(json_text(rest), groups.size()).first->second;
    if (at == groups.size()) groups.emplace_back();
    groups[at].push_back(config);
  }
  return groups;
}

std::string config_text(const Config& config) {
  const Json json = config_json(config);
  std::vector<std::string> lines;
  for (const auto& item : json.items()) {
    if (!item.value().is_null())
      lines.push_back(fmt::format("  \"{}\": {}", item.key(), json_text(item.value())));
  }
  return "{\n" + text::join(lines, ",\n") + "\n}\n";
}

}  // namespace

ExitCode tune_command(const Options& options, Job& job) {
  const Communicator& world = job.world();
  std::vector<std::vector<Config>> groups;
  world.together([&] {
    check_budget(options.budget_s);
    groups = group_by_problem(load_cases(options.config, options.overrides).cases);
    if (groups.size() > 1 && options.output) {
      throw InputError(fmt::format(
          "the sweep makes {} different problems, and --output holds one config. Fix the swept keys with "
          "--set, or leave --output out to see each ranking",
          groups.size()));
    }
    for (const auto& path : {options.output, options.ranking}) {
      if (path && world.is_root()) check_writable(*path);
    }
  });

  ExitCode code = ExitCode::passed;
  std::size_t skipped = 0;
  std::FILE* const people = options.output == "-" || options.ranking == "-" ? stderr : stdout;
  Json searches = Json::array();
  ProgressMeter meter({.name = "tune", .budget_s = options.budget_s}, world.is_root());
  for (const std::vector<Config>& requests : groups) {
    const Tuned tuned =
        tune_problem(requests, job, options.budget_s / static_cast<double>(groups.size()), meter);
    if (tuned.refusal) {
      if (++skipped == groups.size()) throw Error(*tuned.refusal);
      if (world.is_root())
        print_note(fmt::format("warning: a problem of the sweep is skipped: {}", tuned.refusal->what()));
      continue;
    }
    world.together([&] {
      if (!world.is_root()) return;
      set_status_line("");
      fmt::print(people, "{}", tuned.report);
      std::fflush(people);
      searches.push_back(tuned.ranking);
      if (tuned.winner && options.output) write_atomically(*options.output, config_text(*tuned.winner));
    });
    if (!tuned.winner) {
      throw Error(tuned.code,
                  "none of the fastest candidates passed validation, so there is no choice. "
                  "`fftbench verify` shows whether the machine is at fault");
    }
    // The choice is sound, but a wrong result on this machine must not go unnoticed.
    if (tuned.code == ExitCode::failed) code = ExitCode::failed;
  }
  world.together([&] {
    if (options.ranking && world.is_root())
      write_atomically(*options.ranking, json_text({{"searches", searches}}, 2) + "\n");
  });
  return code;
}

}  // namespace fftbench
