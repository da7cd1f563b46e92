#include <fmt/core.h>

#include "cli/manual/manual.h"
#include "support/text.h"

namespace fftbench {
namespace {

// It needs only bash. The fields are the commands' names, the default command, and two lists of cases.
constexpr const char* completion_script =
    R"script(# Completion of fftbench for bash, made by: fftbench --bash-completion

_fftbench_offer() {{ mapfile -t COMPREPLY < <(compgen "$@" -- "$word"); }}

_fftbench_files() {{
  compopt -o filenames 2>/dev/null
  _fftbench_offer "$1"
}}

# The last entry of a list with commas.
_fftbench_entry() {{
  local before=${{word%"${{word##*,}}"}} word=${{word##*,}}
  _fftbench_offer -P "$before" -W "$1"
}}

_fftbench_keys() {{
  compopt -o nospace 2>/dev/null
  _fftbench_offer -S = -W "$1"
}}

_fftbench() {{
  local commands='{0}' command='' options='' operands='' i
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  COMPREPLY=()
  for ((i = COMP_CWORD - 1; i > 0; i--)); do
    [[ " $commands " != *" ${{COMP_WORDS[i]}} "* ]] || command=${{COMP_WORDS[i]}}
  done
  # bash splits --output=FILE and KEY=VALUE into three words.
  if [[ $word == = ]]; then
    word=''
  elif [[ $previous == = ]]; then
    previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi

  case "${{command:-{1}}} $previous" in
{2}    *' input' | *' kernel' | *' save') _fftbench_files -f; return ;;
  esac
  case $command in
{3}  esac
  if [[ $word != -* && -n $operands ]]; then
    _fftbench_files -f
  elif [[ ${{COMP_WORDS[COMP_CWORD]}} != = && ${{COMP_WORDS[COMP_CWORD - 1]}} != = ]]; then
    _fftbench_offer -W "$options"
  fi
}}

complete -F _fftbench fftbench
)script";

std::string value_completion(const OptionHelp& option, const Manual& manual) {
  if (!option.choices.empty()) return fmt::format("_fftbench_entry '{}'; ", text::join(option.choices, " "));
  const std::string keys = text::join(manual.config_keys, " ");
  if (option.value == "KEY=VALUE") return fmt::format("_fftbench_keys '{}'; ", keys);
  if (option.value.starts_with("KEY")) return fmt::format("_fftbench_entry '{}'; ", keys);
  if (option.value == "DIR") return "_fftbench_files -d; ";
  return option.value.find("FILE") != std::string::npos ? "_fftbench_files -f; " : "";
}

std::string option_names(const CommandHelp& command) {
  std::string names;
  for (const OptionHelp& option : command.options) names += option.is_operand() ? "" : option.name + " ";
  return names;
}

}  // namespace

std::string bash_completion(const Manual& manual) {
  std::vector<std::string> names;
  std::string values;
  std::string options = fmt::format("    '') options=\"$commands {}{}\" ;;\n", option_names(manual.program),
                                    option_names(manual.commands.front()));
  for (const CommandHelp& command : manual.commands) {
    names.push_back(command.name);
    options +=
        fmt::format("    {}) options='{}--help'{} ;;\n", command.name, option_names(command),
                    std::ranges::any_of(command.options, &OptionHelp::is_operand) ? " operands=yes" : "");
    for (const OptionHelp& option : command.options) {
      if (option.is_operand() || option.value.empty()) continue;
      values += fmt::format("    '{} {}') {}return ;;\n", command.name, option.name,
                            value_completion(option, manual));
    }
  }
  return fmt::format(completion_script, text::join(names, " "), names.front(), values, options);
}

}  // namespace fftbench
