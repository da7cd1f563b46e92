// The command line, parsed. A command reads only the flags that it offers.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fftbench {

struct Options {
  std::string command = "run";
  std::string command_line;  // As typed, quoted for a shell.

  std::optional<std::string> config;
  std::vector<std::string> overrides;  // Each --set KEY=VALUE, in order.
  std::optional<std::string> output;   // "-" is standard output.
  std::vector<std::string> require;    // Devices and backends; checked before the command starts.
  bool strict = false;
  bool preview = false;
  bool resume = false;
  bool overwrite = false;
  std::optional<std::string> junit;

  // plan
  std::vector<int> ranks;
  bool best = false;
  std::optional<int> ranks_per_node;
  std::optional<int> rank;
  std::optional<std::string> format;  // "text", "json" or "dot".
  bool all = false;
  std::optional<std::string> machine;

  // verify
  bool thorough = false;

  // links
  std::optional<std::string> machine_output;

  // tune and accept
  double budget_s = 60;
  std::optional<std::string> ranking;

  // transform: FILE or FILE:/dataset
  std::string source;
  std::string target;
  bool inverse = false;

  // compare
  std::vector<std::string> results;  // OLD and NEW, unless --old and --new give the sides.
  std::vector<std::string> old_results;
  std::vector<std::string> new_results;
  std::vector<std::string> ignored_keys;
  std::string threshold = "10%";
};

}  // namespace fftbench
