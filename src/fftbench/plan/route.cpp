#include "plan/route.h"

#include "plan/cpu_limits.h"
#include "plan/defaults.h"
#include "plan/gpu_limits.h"

namespace fftbench {
namespace {

bool contains(const std::vector<int>& list, int dim) { return std::ranges::find(list, dim) != list.end(); }

class Router {
 public:
  Router(const Problem& problem, const Strategy& strategy)
      : problem_(problem),
        strategy_(strategy),
        shape_(problem.shape),
        now_(natural_distribution(problem, strategy.grid)),
        computes_(problem.workload != Workload::transpose),
        applies_factor_(computes_ && !problem.has_spectrum()) {
    for (int dim = inner_dim; dim > batch_dim; dim--) {
      const bool needed =
          computes_ ? problem.transforms(dim) && period_of(problem.kinds[dim], pass_length(problem, dim)) > 1
                    : now_.splits(dim);
      if (needed || is_real(dim)) pending_.push_back(dim);
    }
    if (pending_.empty()) pending_.push_back(computes_ ? problem.axes.back() : inner_dim);
  }

  std::vector<Leg> route() {
    std::vector<Leg> legs;
    while (!pending_.empty()) legs.push_back(next_leg());
    // These bins are never stored, so the factor drops them with zeros.
    if (applies_factor_) legs.back().passes.front().dropped = 0;
    return legs;
  }

 private:
  bool is_real(int dim) const { return computes_ && dim == problem_.halved_dim(); }
  Pass pass(int dim) const { return pass_along(problem_, dim); }
  bool on_gpu() const { return strategy_.device == DeviceKind::gpu; }

  // The real pass must come before any other that makes the data complex.
  bool is_due(int dim) const {
    return is_real(dim) || problem_.kinds[dim] != AxisKind::fft ||
           std::ranges::none_of(pending_, [&](int other) { return is_real(other); });
  }

  // Whatever needs no exchange goes first.
  int next_dim() const {
    for (const int dim : pending_) {
      if (is_due(dim) && !now_.splits(dim)) return dim;
    }
    return *std::ranges::find_if(pending_, [&](int dim) { return is_due(dim); });
  }

  void take(int dim, Leg& leg) {
    std::erase(pending_, dim);
    if (!computes_) return;
    leg.passes.push_back(pass(dim));
    shape_[dim] = pass(dim).kept();
  }

  Leg next_leg() {
    const int dim = next_dim();
    Leg leg{dim, {}, strategy_.engines[dim], now_, now_};
    if (now_.splits(dim)) {
      const bool keeps_lines =
          applies_factor_ ? pending_.size() > 1 : !computes_ || problem_.layout == Layout::transposed;
      leg.work = with_whole(dim, keeps_lines);
      if (keeps_lines) now_ = leg.after = leg.work;
      take(dim, leg);
      return leg;
    }
    take(dim, leg);
    if (dim != inner_dim || !computes_) return leg;
    if (leg.engine == Engine::native) {
      add_fused_pass(leg);
    } else if (is_one_library_call()) {
      while (!pending_.empty()) take(pending_.front(), leg);
    }
    return leg;
  }

  void add_fused_pass(Leg& leg) {
    if (applies_factor_ && pending_.size() < 2) return;
    const Pass inner = leg.passes.front();
    for (const int dim : pending_) {
      if (now_.splits(dim) || strategy_.engines[dim] != Engine::native || !is_due(dim)) continue;
      // A plane may lie in several bricks along its rows, but not across them.
      if (loads_bricks(problem_, strategy_) && bricks_cut(dim)) continue;
      const Element between{problem_.precision, inner.real || !problem_.real};
      if ((on_gpu() ? gpu_can_fuse : cpu_can_fuse)(inner, pass(dim), between)) return take(dim, leg);
    }
  }

  bool bricks_cut(int dim) const {
    const auto starts_late = [&](const Box& box) { return !box.empty() && box.lo[dim] > 0; };
    return std::ranges::any_of(problem_.input.boxes, starts_late) ||
           (applies_factor_ && std::ranges::any_of(problem_.output.boxes, starts_late));
  }

  // Whether one cuFFT plan does the whole transform. Its work area then takes the place of the work buffer.
  bool is_one_library_call() const {
    const bool is_first_leg = !problem_.real || is_real(inner_dim);
    if (!on_gpu() || applies_factor_ || !is_first_leg || problem_.has_real_kinds() || problem_.has_cutoff() ||
        loads_bricks(problem_, strategy_))
      return false;
    return std::ranges::all_of(
        pending_, [&](int dim) { return !now_.splits(dim) && strategy_.engines[dim] == Engine::vendor; });
  }

  // Moves the cuts of `dim` to other dimensions.
  Distribution with_whole(int dim, bool keeps_lines) const {
    Distribution result = now_;
    std::erase_if(result.cuts, [dim](const Cut& cut) { return cut.dim == dim; });
    for (const Cut& cut : now_.cuts) {
      if (cut.dim != dim) continue;
      Distribution best;
      double best_cost = 0;
      for (int other = 1; other < dims; other++) {
        if (other == dim) continue;
        Distribution trial = result;
        trial.cuts.push_back({other, cut.direction});
        const double cost = static_cast<double>(trial.box(shape_, trial.largest_rank(shape_)).count()) *
                            penalty(trial.cuts.back(), keeps_lines);
        if (best.cuts.empty() || cost < best_cost) {
          best = trial;
          best_cost = cost;
        }
      }
      result = best;
    }
    return result;
  }

  // How much imbalance it is worth to leave a dimension whole. Cutting the inner one makes short runs;
  // cutting one that is still to be transformed widens its exchange, or adds one.
  double penalty(const Cut& cut, bool keeps_lines) const {
    const int dim = cut.dim;
    if (keeps_lines && now_.callers && std::ranges::count(now_.callers->result_cuts, cut) > 0) return 0;
    if (keeps_lines && contains(pending_, dim)) return now_.splits(dim) ? 2 : 4;
    return dim == inner_dim ? 1.34 : 1;
  }

  const Problem& problem_;
  const Strategy& strategy_;
  Coord shape_;
  Distribution now_;
  bool computes_;
  bool applies_factor_;
  std::vector<int> pending_;  // Inner dimension first.
};

}  // namespace

std::vector<Leg> find_route(const Problem& problem, const Strategy& strategy) {
  return Router(problem, strategy).route();
}

Distribution result_distribution(const Problem& problem, const Strategy& strategy) {
  if (problem.ends_in_field()) return natural_distribution(problem, strategy.grid);
  return find_route(problem, strategy).back().after;
}

}  // namespace fftbench
