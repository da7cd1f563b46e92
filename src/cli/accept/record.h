// What `accept` has found so far: as accept.json, as JUnit XML and as text for people.
#pragma once

#include <nlohmann/json.hpp>

#include "bench/result/judgement.h"

namespace fftbench {

struct StepRecord {
  std::string name;
  Judgement judgement;
  std::string summary;  // A few words.
  std::string file;     // Its result, if it has written one.
  double seconds = 0;
  bool has_ended = false;
  bool is_skipped = false;  // There was nothing for it to judge.
};

struct AcceptRecord {
  int ranks = 1;
  int nodes = 1;
  double budget_s = 0;
  double elapsed_s = 0;
  std::optional<DeviceKind> device;  // The one that is timed.
  std::optional<Fault> inject;
  std::vector<std::string> warnings;
  std::vector<StepRecord> steps;
  Json best = Json::array();

  // A step that has not ended is inconclusive, so that a job that is killed never looks passed.
  Judgement judgement() const;

  std::string json(const Json& environment) const;
  std::string junit() const;
  std::string text() const;
};

// Its verdict and its summary.
std::string outcome_text(const StepRecord& step);

}  // namespace fftbench
