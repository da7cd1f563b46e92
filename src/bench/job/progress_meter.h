// How far long work has come, and the time left: a bar on a terminal, and plain lines in a log.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "support/clock.h"
#include "support/immovable.h"

namespace fftbench {

struct MeteredWork {
  std::string name;              // Such as "verify".
  std::size_t steps = 0;         // 0 if their number isn't known.
  double weight = 0;             // The sum of the steps' weights; 0 if each weighs 1.
  double budget_s = 0;           // If the work ends after this time at the latest.
  bool logs_every_step = false;  // Else a log gets a line every few seconds.
};

// While it lives, print only with print_note, which keeps clear of the bar. A meter that is made while
// another lives measures that one's present step, and they share the bar. Nothing here is collective.
class ProgressMeter : Immovable {
 public:
  // Only one rank of a job should be `audible`.
  ProgressMeter(MeteredWork work, bool audible);
  ~ProgressMeter();  // Removes the bar.

  // The step before it is done.
  void begin(const std::string& step, double weight = 1);

  // The present step took no time, so it says nothing about those to come.
  void discount_step();

  bool has_bar() const { return has_bar_; }

  // Shows on the bar what the present step is doing. False if there is no bar.
  static bool show_detail(const std::string& detail);

 private:
  double share_done() const;
  std::optional<double> seconds_left() const;
  std::string count_text() const;
  void draw(const std::string& detail);
  void log();

  MeteredWork work_;
  bool audible_;
  bool has_bar_;
  ProgressMeter* outer_ = nullptr;
  ProgressMeter* inner_ = nullptr;
  std::string step_;
  std::size_t begun_ = 0;
  double weight_done_ = 0;
  double step_weight_ = 0;
  Stopwatch watch_;
  double shown_s_ = 0;
};

}  // namespace fftbench
