#include "bench/job/progress_meter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/job/console.h"
#include "support/text.h"

namespace fftbench {
namespace {

ProgressMeter* outermost_meter = nullptr;

std::string time_left_text(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s left", std::max(1.0, std::ceil(seconds)));
  if (seconds < 7200) return fmt::format("{:.0f} min left", seconds / 60);
  return fmt::format("{:.1f} h left", seconds / 3600);
}

// A line that wraps can't be redrawn. No character takes more columns than bytes.
std::string cut_to_columns(std::string line, std::size_t columns) {
  if (line.size() <= columns) return line;
  while (columns > 0 && (line[columns] & 0xc0) == 0x80) columns--;
  line.resize(columns);
  return line;
}

}  // namespace

ProgressMeter::ProgressMeter(MeteredWork work, bool audible)
    : work_(std::move(work)), audible_(audible), has_bar_(audible && terminal_columns() > 0) {
  if (work_.weight == 0) work_.weight = static_cast<double>(work_.steps);
  if (!audible_) return;
  for (ProgressMeter* meter = outermost_meter; meter != nullptr; meter = meter->inner_) outer_ = meter;
  (outer_ != nullptr ? outer_->inner_ : outermost_meter) = this;
}

ProgressMeter::~ProgressMeter() {
  if (!audible_) return;
  (outer_ != nullptr ? outer_->inner_ : outermost_meter) = nullptr;
  if (!show_detail("")) set_status_line("");
}

void ProgressMeter::begin(const std::string& step, double weight) {
  weight_done_ += std::exchange(step_weight_, weight);
  step_ = step;
  begun_++;
  if (audible_ && !show_detail("")) log();
}

void ProgressMeter::discount_step() { work_.weight -= std::exchange(step_weight_, 0); }

bool ProgressMeter::show_detail(const std::string& detail) {
  if (outermost_meter == nullptr || !outermost_meter->has_bar_) return false;
  constexpr double least_pause_s = 0.1;  // Details may come between a case's samples, thousands a second.
  if (detail.empty() || outermost_meter->watch_.seconds() > outermost_meter->shown_s_ + least_pause_s)
    outermost_meter->draw(detail);
  return true;
}

double ProgressMeter::share_done() const {
  const double done = weight_done_ + (inner_ != nullptr ? step_weight_ * inner_->share_done() : 0);
  const double of_work = work_.weight > 0 ? done / work_.weight : 0;
  const double of_budget = work_.budget_s > 0 ? watch_.seconds() / work_.budget_s : 0;
  return std::min(1.0, std::max(of_work, of_budget));
}

std::optional<double> ProgressMeter::seconds_left() const {
  const double share = share_done();
  if (share == 0) return std::nullopt;
  return watch_.seconds() * (1 - share) / share;
}

std::string ProgressMeter::count_text() const {
  return work_.steps > 0 ? fmt::format("{} {}/{}", work_.name, begun_, work_.steps) : work_.name;
}

void ProgressMeter::draw(const std::string& detail) {
  constexpr std::size_t cells = 20;
  if (!detail.empty()) shown_s_ = watch_.seconds();
  const double share = share_done();
  std::string line =
      fmt::format("[{:<{}}] {:3.0f}%", std::string(static_cast<std::size_t>(share * cells), '#'), cells,
                  std::floor(100 * share));
  if (const std::optional<double> left = seconds_left()) line += ", " + time_left_text(*left);
  for (const ProgressMeter* meter = this; meter != nullptr; meter = meter->inner_) {
    line += " | " + meter->count_text();
    if (meter->inner_ != nullptr) continue;
    if (!detail.empty()) line += ", " + detail;
    if (!meter->step_.empty()) line += ": " + meter->step_;
  }
  set_status_line(cut_to_columns(text::printable(line), std::max(terminal_columns(), 2) - 1));
}

void ProgressMeter::log() {
  constexpr double least_pause_s = 5;
  constexpr double most_lines_per_doubling = 10;
  const double pause_s = std::max(least_pause_s, shown_s_ / most_lines_per_doubling);
  if (!work_.logs_every_step && watch_.seconds() < shown_s_ + pause_s) return;
  shown_s_ = watch_.seconds();
  const std::optional<double> left = seconds_left();
  print_note(fmt::format("{}{}: {}", count_text(), left ? ", about " + time_left_text(*left) : "", step_));
}

}  // namespace fftbench
