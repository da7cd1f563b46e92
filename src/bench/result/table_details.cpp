// The texts about one case.
#include "bench/input/case_data.h"
#include "bench/result/table.h"
#include "config/shape_text.h"
#include "support/text.h"

namespace fftbench {
namespace {

std::string bytes_text(Index bytes) { return text::bytes(static_cast<double>(bytes)); }

std::string rate_text(Index bytes, double seconds) {
  return text::three_digits(static_cast<double>(bytes) / seconds / 1e9) + " GB/s";
}

std::string value_text(std::complex<double> value, bool complex) {
  return complex ? fmt::format("{:.8g}{:+.8g}i", value.real(), value.imag())
                 : fmt::format("{:.8g}", value.real());
}

bool has_complex_input(const Request& request) { return !request.real.value_or(true); }
bool has_complex_output(const Request& request) {
  return has_complex_input(request) ||
         (request.workload == Workload::fft && transform_name(request) != "r2r");
}

std::string validation_line(const ValidationResult& validation) {
  if (!validation.forward) return "none";
  const std::string checks = text::counted(validation.checks, "round");
  if (validation.tolerance == 0)
    return fmt::format("{}, exact, {} checked", name_of(validation.method), checks);
  return fmt::format(
      "{}, {} checked; relative L2 error {:.1e}{}; tolerance {:.1e}", name_of(validation.method), checks,
      validation.forward->rel_l2,
      validation.roundtrip ? fmt::format(", round trip {:.1e}", validation.roundtrip->rel_l2) : "",
      validation.tolerance);
}

std::string phases_line(const CaseResult& result, Direction direction) {
  std::vector<std::string> parts;
  for (const PhaseResult& phase : result.phases) {
    if (phase.direction == direction) parts.push_back(phase.name + " " + text::seconds(phase.median_s));
  }
  return text::join(parts, ", ");
}

std::string exchange_line(const ExchangeResult& exchange) {
  std::string line =
      fmt::format("{} per rank in {}: {} bus bandwidth", bytes_text(exchange.bytes),
                  text::seconds(exchange.seconds), rate_text(exchange.bytes, exchange.seconds));
  if (exchange.saved_bytes > 0) line += "; the wire saves " + bytes_text(exchange.saved_bytes);
  return line;
}

std::string distances_text(const Timings& timings, double least_s) {
  std::vector<std::string> distances;
  for (const auto& [direction, timing] : timings)
    distances.push_back(fmt::format("{} {:.2f}x", name_of(direction), timing.median_s / least_s));
  return text::join(distances, ", ");
}

std::string link_line(const ExchangeResult& exchange, const Timings& timings) {
  const double raw_s = exchange.raw_all_to_all->median_s;
  return fmt::format("a raw all-to-all ({}) takes {}: {}; {}", exchange.raw_backend, text::seconds(raw_s),
                     rate_text(exchange.bytes, raw_s), distances_text(timings, raw_s));
}

std::string limit_line(const LimitResult& limit, const Timings& timings) {
  const double two_copies_s = 2 * limit.copy.median_s;
  return fmt::format("two copies take {}; {}; the field {} in cache", text::seconds(two_copies_s),
                     distances_text(timings, two_copies_s), limit.fits_in_cache ? "fits" : "doesn't fit");
}

std::string memory_line(const MemoryResult& memory) {
  return fmt::format(
      "{} per rank, or {:.2f} local fields; planned {}{}", bytes_text(memory.peak_bytes),
      static_cast<double>(memory.peak_bytes) / static_cast<double>(memory.local_field_bytes),
      bytes_text(memory.planned_bytes),
      memory.staging_bytes > 0 ? "; pinned on the host " + bytes_text(memory.staging_bytes) : "");
}

std::string worst_line(const char* what, const std::optional<Check>& check, bool complex,
                       const Request& request) {
  if (!check || check->passed || !check->worst) return {};
  const Sample& worst = *check->worst;
  return fmt::format("  worst {}: {} on rank {}; found {}, expected {}\n", what,
                     list_text(written_output_index(worst.index, request)), worst.rank,
                     value_text(worst.found, complex), value_text(worst.expected, complex));
}

}  // namespace

std::string outcome_text(const CaseResult& result) {
  std::string line = name_of(result.status);
  for (const auto& [direction, timing] : result.timing) {
    line += fmt::format(", {} {}", name_of(direction), text::seconds(timing.median_s));
  }
  return line;
}

std::string details_text(const CaseResult& result) {
  if (result.timing.empty()) return {};
  const Config& config = result.config;
  std::vector<text::Row> rows{
      {"job", fmt::format(
                  "{} on {}, {} each, {}; {} after {}", text::counted(result.ranks, "rank"),
                  text::counted(result.nodes, "node"), text::counted(*config.request.threads, "thread"),
                  text::counted(*config.request.chunks, "chunk"), text::counted(*config.iterations, "sample"),
                  text::counted(*config.warmup, "warm-up round"))},
      {"validation", validation_line(result.validation)}};
  if (result.burn_in) {
    rows.push_back(
        {"burn-in",
         fmt::format("{} checked in {}; drift {:.0f}%", text::counted(result.burn_in->rounds, "round"),
                     text::seconds(result.burn_in->duration_s), 100 * drift(result.burn_in->windows))});
  }
  for (const auto& entry : result.timing) {
    const std::string phases = phases_line(result, entry.first);
    if (!phases.empty()) rows.push_back({name_of(entry.first), phases});
  }
  if (result.exchange) rows.push_back({"exchange", exchange_line(*result.exchange)});
  if (result.exchange && result.exchange->raw_all_to_all)
    rows.push_back({"link", link_line(*result.exchange, result.timing)});
  if (result.limit) rows.push_back({"limit", limit_line(*result.limit, result.timing)});
  rows.push_back({"memory", memory_line(result.memory)});
  for (const BaselineResult& baseline : result.baselines) {
    if (baseline.timing.empty()) continue;
    rows.push_back(
        {text::printable(baseline.asked.name), text::printable(baseline.library + "; " + baseline.settings) +
                                                   "; planned in " + text::seconds(baseline.plan_s)});
  }
  return text::table(rows, "ll");
}

std::string failure_text(const CaseResult& result) {
  const Request& request = result.config.request;
  const char* output = request.workload == Workload::fft ? "bin" : "value";
  std::string lines = worst_line(output, result.validation.forward, has_complex_output(request), request);
  if (lines.empty()) {
    lines = worst_line("value after the round trip", result.validation.roundtrip, has_complex_input(request),
                       request);
  }
  if (!result.reproducer) return lines;
  std::vector<std::string> versions;
  for (const auto& [name, version] : result.reproducer->versions) versions.push_back(name + " " + version);
  return lines + fmt::format("  reproduce: {}\n  versions: {}\n", result.reproducer->command,
                             text::join(versions, "; "));
}

std::string preview_text(const CaseResult& result) {
  const std::optional<Check>& check = result.validation.forward;
  if (!check || check->corner.empty()) return "  no preview, since there is no reference to show\n";
  const bool complex = has_complex_output(result.config.request);
  std::vector<text::Row> rows{{"index", "result", "reference"}};
  for (const Sample& sample : check->corner) {
    rows.push_back({list_text(written_output_index(sample.index, result.config.request)),
                    value_text(sample.found, complex), value_text(sample.expected, complex)});
  }
  return text::table(rows, "lrr", 2);
}

}  // namespace fftbench
