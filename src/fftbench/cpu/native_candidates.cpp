#include "cpu/native_candidates.h"

#include <limits>

#include "cpu/instruction_set.h"
#include "cpu/native/native_work.h"

namespace fftbench {

std::vector<NativeCandidates::Candidate> NativeCandidates::candidates_for(const Transform& step) {
  const std::vector<ItemShape> shapes = sweep_shapes(Lines(step));
  std::vector<Candidate> candidates(shapes.begin(), shapes.end());
  candidates.emplace_back();
  return candidates;
}

std::unique_ptr<Work> NativeCandidates::make(const Transform& step, const Candidate& candidate) {
  Lines lines(step);
  if (candidate) return make_sweep_work(std::move(lines), *candidate, programs_);
  if (lines.passes.size() == 2) {
    if (suits_narrow_plane_work(lines)) return make_narrow_plane_work(std::move(lines), tables_);
    return suits_plane_work(lines) ? make_plane_work(std::move(lines), tables_)
                                   : make_staged_plane_work(step, tables_);
  }
  if (lines.contiguous) return make_row_work(std::move(lines), tables_);
  return (suits_filter_work(lines, tables_) ? make_filter_work : make_column_work)(std::move(lines), tables_);
}

std::unique_ptr<Work> NativeCandidates::likeliest(const Transform& step) {
  const std::vector<Candidate> candidates = candidates_for(step);
  const auto winner = winners_.find(candidates);
  return make(step, winner != winners_.end() ? winner->second : candidates.front());
}

std::vector<std::unique_ptr<Work>> NativeCandidates::all(const Transform& step) {
  std::vector<std::unique_ptr<Work>> works;
  for (const Candidate& candidate : candidates_for(step)) works.push_back(make(step, candidate));
  return works;
}

std::unique_ptr<Work> NativeCandidates::fastest(const Transform& step, const Timer& seconds_of) {
  const std::vector<Candidate> candidates = candidates_for(step);
  const auto [winner, is_new] = winners_.try_emplace(candidates, candidates.front());
  if (is_new && candidates.size() > 1) {
    constexpr int fewest_rounds = 3;
    constexpr int most_rounds = 30;
    constexpr double enough_s = 0.1;
    const std::vector<std::unique_ptr<Work>> works = all(step);
    double best_s = std::numeric_limits<double>::infinity();
    double spent_s = 0;
    for (int round = 0; round < fewest_rounds || (round < most_rounds && spent_s < enough_s); round++) {
      for (std::size_t i = 0; i < works.size(); i++) {
        const double seconds = seconds_of(*works[i]);
        spent_s += seconds;
        if (seconds < best_s) winner->second = candidates[i];
        best_s = std::min(best_s, seconds);
      }
    }
  }
  return make(step, winner->second);
}

}  // namespace fftbench
