#include <fmt/core.h>

#include <sstream>

#include "bench/job/version.h"
#include "cli/manual/manual.h"
#include "support/text.h"

namespace fftbench {
namespace {

// So that troff takes none of it for a request, and what is copied from the page can be typed.
std::string roff(const std::string& plain) {
  std::string escaped = plain.starts_with('.') ? "\\&" : "";
  for (const char c : plain) {
    escaped += c == '-'    ? "\\-"
               : c == '\\' ? "\\e"
               : c == '\'' ? "\\(aq"
               : c == '"'  ? "\\(dq"
                           : std::string(1, c);
  }
  return escaped;
}

std::string option_entry(const OptionHelp& option) {
  std::string tag = option.is_operand() ? "" : fmt::format("\\fB{}\\fR", roff(option.name));
  if (!option.value.empty()) tag += fmt::format("{}\\fI{}\\fR", tag.empty() ? "" : " ", roff(option.value));
  std::string help = option.help;
  if (!option.choices.empty()) help += ": " + text::join(option.choices, ", ");
  if (!option.default_value.empty()) help += ". The default is " + option.default_value;
  return fmt::format(".TP\n{}\n{}.\n", tag, roff(help));
}

std::string synopsis(const CommandHelp& command, bool is_default) {
  std::string line = is_default ? fmt::format(R"(\fBfftbench\fR [\fB{}\fR])", command.name)
                                : fmt::format(R"(\fBfftbench {}\fR)", command.name);
  for (const OptionHelp& option : command.options) {
    if (option.is_operand()) line += fmt::format(" \\fI{}\\fR", roff(option.value));
  }
  const bool has_options = !std::ranges::all_of(command.options, &OptionHelp::is_operand);
  return line + (has_options ? " [\\fIoptions\\fR]\n" : "\n");
}

template <class Format>
std::string for_lines(const std::string& lines, const Format& format) {
  std::string formatted;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) formatted += format(line);
  return formatted;
}

}  // namespace

std::string man_page(const Manual& manual) {
  // The date is left out, so that the same source gives the same page.
  std::string page =
      fmt::format(".TH FFTBENCH 1 \"\" \"fftbench {}\" \"User Commands\"\n.nh\n.ad l\n", build_info.version);
  page += fmt::format(".SH NAME\nfftbench \\- {}\n.SH SYNOPSIS\n.nf\n", roff(manual.program.help));
  for (const CommandHelp& command : manual.commands)
    page += synopsis(command, &command == &manual.commands.front());

  page += ".fi\n.SH DESCRIPTION\n" + for_lines(manual.usage, [](const std::string& line) {
            return line.starts_with(' ') ? fmt::format(".IP\n{}\n", roff(line.substr(2)))
                                         : fmt::format(".PP\n{}\n", roff(line));
          });
  page += ".SH OPTIONS\n";
  for (const OptionHelp& option : manual.program.options) page += option_entry(option);
  page += ".SH COMMANDS\n";
  for (const CommandHelp& command : manual.commands) {
    page += fmt::format(".SS {}\n{}.\n", command.name, roff(command.help));
    for (const OptionHelp& option : command.options) page += option_entry(option);
  }
  page += fmt::format(".SH CONFIG KEYS\n{}.\n", text::join(manual.config_keys, ", "));
  page += ".SH EXIT STATUS\n" + for_lines(manual.exit_codes, [](const std::string& line) {
            const std::size_t code = line.find_first_not_of(' ');
            return fmt::format(".TP\n.B {}\n{}\n", line[code],
                               roff(line.substr(line.find_first_not_of(' ', code + 1))));
          });
  return page +
         ".SH SEE ALSO\n.BR mpirun (1),\n.BR srun (1).\n.PP\n"
         "The full manual is in share/doc/fftbench/docs of the installation: begin with guide.md. config.md "
         "explains each key.\n"
         "\\fBfftbench\\-plot\\fR draws results, and \\fBfftbench\\-submit\\fR runs studies under SLURM; "
         "both have \\fB\\-\\-help\\fR.\n";
}

}  // namespace fftbench
