#include "cli/accept/record.h"

#include "bench/result/stored_result.h"
#include "support/text.h"

namespace fftbench {
namespace {

std::vector<StepRecord> with_unfinished_marked(std::vector<StepRecord> steps) {
  const auto first = std::ranges::find(steps, false, &StepRecord::has_ended);
  for (auto step = first; step != steps.end(); ++step) {
    step->summary = "not finished";
    step->judgement.add(
        {Cause::unfinished,
         fmt::format("The job is still running, or it ended without finishing the step {}.", first->name),
         "If it has ended, see its log for the cause, and run it again."});
  }
  return steps;
}

Status status_of(const StepRecord& step) {
  return step.is_skipped ? Status::skipped : step.judgement.verdict();
}

Json step_json(const StepRecord& step) {
  Json json{{"name", step.name}};
  json.update(step.judgement.json());
  json.update(Json{{"verdict", name_of(status_of(step))},
                   {"summary", step.summary},
                   {"seconds", step.seconds},
                   {"file", step.file.empty() ? Json() : Json(step.file)}});
  return json;
}

}  // namespace

Judgement AcceptRecord::judgement() const {
  Judgement whole;
  for (const StepRecord& step : with_unfinished_marked(steps)) {
    whole.note_disturbance(step.judgement.disturbance());
    for (const Finding& finding : step.judgement.findings()) {
      if (finding.cause != Cause::busy) whole.add(finding);
    }
  }
  return whole;
}

std::string AcceptRecord::json(const Json& environment) const {
  Json document{
      {"schema_version", schema_version}, {"command", "accept"}, {"complete", steps.back().has_ended}};
  document.update(judgement().json());
  document.update(Json{{"environment", environment},
                       {"ranks", ranks},
                       {"nodes", nodes},
                       {"device", device ? name_of(*device) : "auto"},
                       {"budget_s", budget_s},
                       {"elapsed_s", elapsed_s},
                       {"inject", inject ? Json(name_of(*inject)) : Json()},
                       {"warnings", warnings},
                       {"steps", Json::array()},
                       {"best", best}});
  for (const StepRecord& step : with_unfinished_marked(steps)) document["steps"].push_back(step_json(step));
  return json_text(document, 2) + "\n";
}

std::string AcceptRecord::junit() const {
  std::vector<JunitCase> cases;
  for (const StepRecord& step : with_unfinished_marked(steps)) {
    JunitCase& entry =
        cases.emplace_back(step.is_skipped ? JunitCase{"accept", step.name, Status::skipped, step.summary}
                                           : step.judgement.junit_case("accept", step.name));
    entry.output = step.summary;
    entry.seconds = step.seconds;
  }
  return junit_text("accept", cases, steps.back().has_ended ? "" : "the job ended before the command did");
}

std::string AcceptRecord::text() const {
  std::vector<text::Row> rows{{"step", "verdict", "took", "outcome"}};
  for (const StepRecord& step : steps)
    rows.push_back({step.name, name_of(status_of(step)), fmt::format("{:.0f} s", step.seconds),
                    text::printable(step.summary)});
  return judgement().text(fmt::format("{} on {}, in {:.0f} s of {:g}\n\n{}\n", text::counted(ranks, "rank"),
                                      text::counted(nodes, "node"), elapsed_s, budget_s,
                                      text::table(rows, "llrl")));
}

std::string outcome_text(const StepRecord& step) {
  return fmt::format("{}: {}", name_of(status_of(step)), text::printable(step.summary));
}

}  // namespace fftbench
