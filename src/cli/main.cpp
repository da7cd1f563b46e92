// The command line. CLI11 is slow to compile, so only this file includes it.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <thread>

#include "bench/config/config_keys.h"
#include "bench/job/console.h"
#include "bench/job/launcher.h"
#include "bench/job/memory_failure.h"
#include "bench/job/version.h"
#include "cli/commands.h"
#include "cli/manual/manual.h"
#include "support/text.h"

namespace fftbench {
namespace {

using Words = std::vector<std::string>;

constexpr const char* usage =
    R"(Without a command, "run" is meant. Start fftbench under srun or mpirun, or bare as one rank:
  fftbench --set shape=64x64x64
  mpirun -np 4 fftbench --config configs/cube512.json --output result.json
  srun --mpi={} fftbench accept --output accepted --require gpu,nccl
)";

constexpr const char* exit_codes = R"(  0  everything that ran passed, and something ran
  1  a validation or an "expect" failed, compare found a regression, or links or accept a fault
  2  the command line, config or input file is wrong
  3  this machine can't do it: no such device or backend, too little memory, a time-out, an I/O error
  4  inconclusive: the machine was too busy, or the noise too large, to judge
)";

constexpr const char* more_help =
    R"("fftbench COMMAND --help" lists a command's options, and docs/config.md the config keys.)";

// A list that grows by one word each time that the option is given.
CLI::Option* add_repeatable(CLI::App& command, const char* name, Words& words, const char* type,
                            const char* help) {
  return command.add_option(name, words, help)->type_name(type)->allow_extra_args(false);
}

CLI::Option* add_text(CLI::App& command, const char* name, std::optional<std::string>& text, const char* type,
                      const char* help) {
  const auto store = [&text, name](const std::string& value) {
    if (value.empty()) throw CLI::ValidationError(name, "the value is empty");
    text = value;
  };
  return command.add_option_function<std::string>(name, store, help)->type_name(type);
}

void add_config(CLI::App& command, Options& options) {
  add_text(command, "--config", options.config, "FILE", "The JSON config");
  add_repeatable(command, "--set", options.overrides, "KEY=VALUE",
                 "Override a config key; VALUE is JSON or a bare string. Repeatable");
}

void add_output(CLI::App& command, Options& options, const char* help) {
  add_text(command, "--output", options.output, "FILE", help);
}

void add_require(CLI::App& command, Options& options) {
  add_repeatable(command, "--require", options.require, "NAME,...", "Exit 3 unless all of these are usable")
      ->delimiter(',')
      ->transform(CLI::IsMember({"cpu", "gpu", "nccl", "mpi", "mpi-p2p", "peer", "cuda-aware-mpi"},
                                CLI::ignore_case));
}

void add_result(CLI::App& command, Options& options) {
  add_output(command, options, "Write the result JSON; - is standard output");
  add_require(command, options);
  command.add_flag("--strict", options.strict, "Exit 3 if a case was skipped or unvalidated");
}

void add_junit(CLI::App& command, Options& options) {
  add_text(command, "--junit", options.junit, "FILE", "Write JUnit XML");
}

void add_preview(CLI::App& command, Options& options) {
  command.add_flag("--preview", options.preview, "Print a corner of the result beside the reference's");
}

void add_overwrite(CLI::App& command, Options& options) {
  command.add_flag("--overwrite", options.overwrite,
                   "Replace an HDF5 dataset even if it lacks fftbench's mark");
}

void define_run(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("run", "Validate, then time, every case of a config");
  add_config(command, options);
  add_result(command, options);
  add_preview(command, options);
  add_junit(command, options);
  add_overwrite(command, options);
  command.add_flag("--resume", options.resume, "Skip the cases that are already in the output");
}

CLI::Validator at_least(int least) {
  return CLI::Range(least, std::numeric_limits<int>::max()).description("");
}

void define_plan(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("plan", "Show boxes, steps, messages and memory, without running");
  add_config(command, options);
  command.add_option("--ranks", options.ranks, "The ranks to plan for; else as many as pdims has, or 1")
      ->type_name("P,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(at_least(1));
  command.add_flag("--best", options.best, "Rank the strategies for each count by their predicted time");
  command
      .add_option("--ranks-per-node", options.ranks_per_node,
                  "The ranks on each node; else the machine's, or all on one")
      ->type_name("N")
      ->check(at_least(1));
  command.add_option("--rank", options.rank, "The rank to show in detail; else the largest")
      ->type_name("R")
      ->check(at_least(0));
  command.add_flag("--all", options.all, "List every rank and peer, however many");
  command.add_option("--format", options.format, "Text, JSON, or a Graphviz graph")
      ->type_name("NAME")
      ->transform(CLI::IsMember({"text", "json", "dot"}, CLI::ignore_case));
  add_text(command, "--machine", options.machine, "NAME|FILE",
           "Predict fit and time on a machine such as h100x8, a100x4 or cpu128");
  add_output(command, options,
             "Write the plan, as JSON unless --format says otherwise; - is standard output");
  command.add_flag("--strict", options.strict, "Exit 3 if a case is skipped or doesn't fit the machine");
}

void define_verify(CLI::App& app, Options& options) {
  CLI::App& command =
      *app.add_subcommand("verify", "Run the validation suite on this job's ranks and devices");
  add_config(command, options);
  add_result(command, options);
  command.add_flag("--thorough", options.thorough, "Add seeded random cases");
  add_junit(command, options);
}

void define_accept(CLI::App& app, Options& options) {
  CLI::App& command =
      *app.add_subcommand("accept", "Check, time and burn in this machine, and give one verdict");
  add_text(command, "--output", options.output, "DIR",
           "The folder for accept.json, junit.xml and each step's result")
      ->required();
  command.preparse_callback([&options](std::size_t) { options.budget_s = 600; });
  command.add_option("--budget", options.budget_s, "The time for all steps")
      ->type_name("SECONDS")
      ->default_str("600");
  add_config(command, options);
  add_require(command, options);
}

void define_links(CLI::App& app, Options& options) {
  CLI::App& command =
      *app.add_subcommand("links", "Measure bandwidth and latency between ranks, and name slow links");
  add_config(command, options);
  add_output(command, options, "Write every link as JSON; - is standard output");
  add_require(command, options);
  add_junit(command, options);
  add_text(command, "--machine-output", options.machine_output, "FILE",
           "Describe this machine, for plan --machine");
}

void define_tune(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("tune", "Find the fastest valid strategy for a config");
  add_config(command, options);
  add_output(command, options, "Write the winner as a ready config; - is standard output");
  add_require(command, options);
  command
      .add_option("--budget", options.budget_s, "The time for the search; validating the winner comes on top")
      ->type_name("SECONDS")
      ->capture_default_str();
  add_text(command, "--ranking", options.ranking, "FILE", "Write the ranking as JSON; - is standard output");
}

void define_transform(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("transform", "Transform a stored field into a spectrum, or back");
  command.add_option("IN", options.source, "The HDF5 file to read")->type_name("FILE[:/path]")->required();
  command.add_option("OUT", options.target, "The HDF5 file to write; the default path is /data")
      ->type_name("FILE[:/path]")
      ->required();
  command.add_flag("--inverse", options.inverse, "Go from a spectrum to its field");
  add_config(command, options);
  add_result(command, options);
  add_preview(command, options);
  add_overwrite(command, options);
}

void define_compare(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("compare", "Say which cases are faster, slower or the same");
  command.add_option("RESULTS", options.results, "The old and the new: result files, or folders of them")
      ->type_name("OLD NEW");
  command.add_option("--old", options.old_results, "In place of OLD: repeated jobs")->type_name("FILE");
  command.add_option("--new", options.new_results, "In place of NEW: repeated jobs")->type_name("FILE");
  command.add_option("--threshold", options.threshold, "The least change that counts")
      ->type_name("PERCENT")
      ->capture_default_str();
  add_repeatable(command, "--ignore", options.ignored_keys, "KEY,...",
                 "Match cases without these config keys")
      ->delimiter(',');
  add_output(command, options, "Write the comparison as JSON; - is standard output");
  add_junit(command, options);
}

void define_info(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("info", "Show ranks, devices, libraries and usable backends");
  add_output(command, options, "Write the same as JSON; - is standard output");
  add_require(command, options);
}

void define_config(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("config", "Print a config as strict JSON, for scripts");
  add_text(command, "FILE", options.config, "FILE", "The config")->required();
}

CommandHelp help_of(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    const bool is_repeated_help = command.get_parent() != nullptr && option == command.get_help_ptr();
    if (option->get_group().empty() || is_repeated_help) continue;
    OptionHelp& entry =
        help.options.emplace_back(OptionHelp{option->get_name(), "", option->get_description()});
    if (option->get_items_expected_max() == 0) continue;
    entry.value = option->get_type_name();
    entry.default_value = option->get_default_str();
    // CLI11 shows a choice as TYPE:{a,b}.
    if (const std::size_t at = entry.value.find(":{"); at != std::string::npos) {
      entry.choices = CLI::detail::split(entry.value.substr(at + 2, entry.value.size() - at - 3), ',');
      entry.value.resize(at);
    }
  }
  return help;
}

void add_manual(CLI::App& app, const char* name, std::string (*make)(const Manual&), const char* help) {
  const auto print = [&app, make] {
    Manual manual{help_of(app), {}, config_key_names(), fmt::format(usage, srun_plugin()), exit_codes};
    for (const CLI::App* command : app.get_subcommands({})) manual.commands.push_back(help_of(*command));
    throw CLI::CallForVersion(make(manual), 0);
  };
  app.add_flag_callback(name, print, help);
}

bool takes_value(const CLI::App& app, const std::string& word) {
  return std::ranges::any_of(app.get_subcommands({}), [&](const CLI::App* command) {
    const CLI::Option* option = command->get_option_no_throw(word);
    return option != nullptr && option->get_items_expected_min() > 0;
  });
}

// The words with the command first, wherever it stood, or with "run" if there is none.
Words with_command(const CLI::App& app, Words words) {
  Words names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (words.empty())
    throw InputError("nothing to run; give --config FILE or --set shape=64x64x64, or try --help");
  if (words.front() == "help") words.front() = "--help";
  for (auto word = words.begin(); word < words.end(); ++word) {
    if (word->starts_with('-')) {
      if (takes_value(app, *word) && word + 1 < words.end()) ++word;
    } else if (std::ranges::find(names, *word) != names.end()) {
      std::rotate(words.begin(), word, word + 1);
      return words;
    } else if (word == words.begin()) {
      throw InputError(fmt::format("\"{}\" is no command. The commands are {}; a config goes after --config",
                                   *word, text::join(names, ", ")));
    }
  }
  if (words.size() > 1 || app.get_option_no_throw(words.front()) == nullptr)
    words.insert(words.begin(), "run");
  return words;
}

std::string shell_line(Words words) {
  for (std::string& word : words) word = text::shell_word(word);
  return text::join(words, " ");
}

// Empty after --help or --version. Throws InputError.
std::optional<Options> parse(const Words& typed) {
  Options options;
  options.command_line = shell_line(typed);
  CLI::App app("Validates and times distributed 3D FFTs on CPUs and GPUs.", "fftbench");
  for (const auto define : {define_run, define_accept, define_plan, define_verify, define_links, define_tune,
                            define_transform, define_compare, define_info, define_config}) {
    define(app, options);
  }
  app.set_version_flag("--version", version_text, "Print the versions of fftbench and its libraries");
  for (CLI::App* command : app.get_subcommands({})) {
    command->set_version_flag("--version", version_text)->group("");
  }
  add_manual(app, "--man-page", man_page, "Print the man page");
  add_manual(app, "--bash-completion", bash_completion, "Print the completion script for bash");
  app.footer(
      fmt::format("{}\nExit codes:\n{}\n{}", fmt::format(usage, srun_plugin()), exit_codes, more_help));
  app.require_subcommand(0, 1);

  const Words words = with_command(app, {typed.begin() + 1, typed.end()});
  options.command = words.front();
  const auto show = [](const std::string& text) {
    if (launcher_rank() == 0) fmt::print("{}", text);
    return std::nullopt;
  };
  try {
    Words reversed(words.rbegin(), words.rend());
    app.parse(reversed);
  } catch (const CLI::CallForVersion& version) {
    return show(version.what());
  } catch (const CLI::CallForHelp&) {
    const bool general = app.get_subcommands().empty();
    return show(app.help() + (general ? "\n" + app.get_subcommand("run")->help("fftbench") : ""));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see \"fftbench {} --help\"", error.what(), options.command));
  }
  return options;
}

// Before main, since CLI11's globals allocate.
[[gnu::constructor(101)]] void guard_allocations() { end_job_when_new_fails(); }

}  // namespace
}  // namespace fftbench

int main(int argc, char** argv) {
  using namespace fftbench;
  try {
    const std::optional<Options> options = parse({argv, argv + argc});
    return options ? static_cast<int>(dispatch(*options)) : 0;
  } catch (const Error& error) {
    // Every rank finds the same fault. The others linger, lest the launcher kill rank 0 before it has spoken.
    if (launcher_rank() == 0) print_error(error.what());
    if (launcher_rank() != 0) std::this_thread::sleep_for(std::chrono::seconds(1));
    return static_cast<int>(error.code());
  }
}
