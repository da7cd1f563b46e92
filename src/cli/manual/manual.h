// The command line as plain data, and the man page and the bash completion that are made from it.
#pragma once

#include <string>
#include <vector>

namespace fftbench {

struct OptionHelp {
  std::string name;   // "--output", or "IN" for an operand.
  std::string value;  // Such as "FILE"; empty for a flag.
  std::string help;
  std::string default_value;
  std::vector<std::string> choices;

  bool is_operand() const { return !name.starts_with('-'); }
};

struct CommandHelp {
  std::string name;
  std::string help;
  std::vector<OptionHelp> options;
};

struct Manual {
  CommandHelp program;                // With the options that need no command.
  std::vector<CommandHelp> commands;  // The first is the default.
  std::vector<std::string> config_keys;
  std::string usage;  // Lines for people; those that start with a space are commands or a table.
  std::string exit_codes;
};

std::string man_page(const Manual& manual);
std::string bash_completion(const Manual& manual);

}  // namespace fftbench
