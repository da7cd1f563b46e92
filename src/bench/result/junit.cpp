#include "bench/result/junit.h"

#include <fmt/core.h>

#include <map>

#include "config/config_text.h"

namespace fftbench {
namespace {

// Control characters have no spelling in XML 1.0, and stray bytes of a host's message may not be UTF-8.
std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char c : valid_utf8(text)) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\n') {
      escaped += fmt::format("&#{};", static_cast<int>(code));
    } else {
      escaped += code < 0x20 ? '?' : c;
    }
  }
  return escaped;
}

const char* element_of(Status status) {
  if (status == Status::passed) return nullptr;
  if (status == Status::failed) return "failure";
  return status == Status::error ? "error" : "skipped";
}

}  // namespace

std::string junit_text(const std::string& command, std::vector<JunitCase> cases,
                       const std::string& unfinished) {
  if (!unfinished.empty()) cases.push_back({"", "finished", Status::error, unfinished});
  std::string lines;
  std::map<std::string, int> counts;
  double total_s = 0;
  for (const JunitCase& entry : cases) {
    total_s += entry.seconds;
    lines += fmt::format("    <testcase classname=\"fftbench{}\" name=\"{}\" time=\"{:.3f}\">\n",
                         entry.group.empty() ? "" : "." + xml_text(entry.group), xml_text(entry.name),
                         entry.seconds);
    if (const char* element = element_of(entry.status)) {
      counts[element]++;
      // JUnit has no third verdict, and a skipped test is the one that neither passes nor fails.
      const char* opening = entry.status == Status::inconclusive
                                ? R"(type="inconclusive" message="inconclusive: )"
                                : R"(message=")";
      lines += fmt::format("      <{0} {1}{2}\">{3}</{0}>\n", element, opening, xml_text(entry.reason),
                           xml_text(entry.details));
    }
    lines += fmt::format("      <system-out>{}</system-out>\n    </testcase>\n", xml_text(entry.output));
  }
  const std::string totals =
      fmt::format(R"(name="fftbench {}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
                  command, cases.size(), counts["failure"], counts["error"], counts["skipped"], total_s);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, lines);
}

}  // namespace fftbench
