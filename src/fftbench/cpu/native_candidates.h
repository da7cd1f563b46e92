// The ways in which the native engine can do a step whose lines need no folding.
#pragma once

#include <functional>

#include "cpu/pass_tables.h"
#include "cpu/sweeps/sweep_work.h"

namespace fftbench {

class NativeCandidates {
 public:
  using Timer = std::function<double(Work& work)>;

  // The one that is likeliest to be fastest, or has won a race.
  std::unique_ptr<Work> likeliest(const Transform& step);

  // Those that are worth timing, that one first.
  std::vector<std::unique_ptr<Work>> all(const Transform& step);

  // Times them in turns, once for all like steps.
  std::unique_ptr<Work> fastest(const Transform& step, const Timer& seconds_of);

  PassTables& tables() { return tables_; }
  Index table_bytes() const { return tables_.bytes() + programs_.bytes(); }

 private:
  // No shape stands for the work by lines, which suits every step.
  using Candidate = std::optional<ItemShape>;

  static std::vector<Candidate> candidates_for(const Transform& step);
  std::unique_ptr<Work> make(const Transform& step, const Candidate& candidate);

  PassTables tables_;
  SweepPrograms programs_;
  std::map<std::vector<Candidate>, Candidate> winners_;
};

}  // namespace fftbench
