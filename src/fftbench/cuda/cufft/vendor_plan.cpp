#include "cuda/cufft/vendor_plan.h"

#include <fmt/core.h>

#include "plan/gpu_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr Index scratch_alignment = 256;

// With more calls than this, each must be worth its launch.
constexpr std::size_t few_calls = 32;
constexpr Index worthwhile_call_bytes = 4 << 20;

// A part that is scaled right after its transform is still in L2.
constexpr Index cached_part_bytes = 16 << 20;

// cuFFT's real inverse is undefined unless the bins 0 and length / 2 are Hermitian in the other dimensions.
// This drops the rest of them, as our own inverse does.
Elementwise making_hermitian(View spectrum, const std::vector<Pass>& passes) {
  const Pass& real = passes.front();
  spectrum.box.hi[real.dim] = real.length % 2 == 0 ? 2 : 1;
  spectrum.strides[real.dim] *= real.length / 2;
  Elementwise work{ElementAction::hermitian, spectrum, spectrum};
  for (const Pass& pass : passes) work.is_mirrored[pass.dim] = !pass.real;
  return work;
}

// An even factor's values for the bins past its end: its own, backward.
View mirror_image(View factor, const Pass& pass) {
  const Index first = factor.box.hi[pass.dim];
  factor.offset += (pass.length - first) * factor.strides[pass.dim] * factor.element.bytes();
  factor.strides[pass.dim] *= -1;
  factor.box = with_range(factor.box, pass.dim, first, pass.length);
  return factor;
}

// One point for each of the step's independent transforms.
Box batch_of(const Transform& step) {
  Box box = step.source.front().box;
  for (const Pass& pass : step.passes) box = with_range(box, pass.dim, 0, 1);
  return box;
}

// The one before the FFT and the one after it, which all slices share.
using LineMapPair = std::array<std::shared_ptr<const LineMap>, 2>;

LineMapPair shared_maps(const Pass& pass, bool inverse) {
  if (!pass.is_mapped()) return {};
  LineMaps maps = line_maps(pass, inverse);
  return {std::make_shared<const LineMap>(std::move(maps.before)),
          std::make_shared<const LineMap>(std::move(maps.after))};
}

// Operations, and what they need of scratch.
struct Draft {
  std::vector<VendorOperation> operations;
  Index slices_end = 0;
  Index work_bytes = 0;
};

class VendorPlanner {
 public:
  VendorPlanner(const WorkAreaOf& work_area_of, int rank, Index reserved_bytes)
      : work_area_of_(work_area_of), rank_(rank), reserved_bytes_(reserved_bytes) {}

  // In as few calls as the limit on the work area allows.
  std::optional<Draft> direct(const Transform& step) const {
    if (!lies_ready(step)) return std::nullopt;
    const Box batch = batch_of(step);
    const Index bytes_each = step.source.front().bytes() / batch.count();
    Index count = batch.count();
    if (step.scale != 1) count = std::clamp<Index>(cached_part_bytes / bytes_each, 1, count);
    for (; count > 0; count /= 2) {
      const std::vector<Box> parts = cut_box(batch, count);
      if (parts.size() > few_calls && parts.front().count() * bytes_each < worthwhile_call_bytes) break;
      if (auto draft = direct_in_parts(step, parts)) return draft;
    }
    return std::nullopt;
  }

  Draft single_pass(const Transform& step) const {
    if (auto draft = direct(step)) return *draft;
    const Pass& pass = step.passes.front();
    const Box lines = batch_of(step);
    const Index line_bytes = (pass.real ? pass.bins() : pass.fft_length()) * 2 * bytes_of(step.precision);
    for (Index count = std::max<Index>(vendor_slice_bytes(step) / line_bytes, 1);; count /= 2) {
      const std::optional<Draft> draft = in_slices(step, cut_box(lines, count));
      if (draft && (count == 1 || draft->work_bytes <= vendor_work_limit(step))) return *draft;
      if (count > 1) continue;
      throw MachineError(fmt::format("cuFFT can't plan even one line of length {}", pass.length));
    }
  }

 private:
  static bool lies_ready(const Transform& step) {
    if (step.action > Action::inverse || step.source.size() > 1 || step.target.size() > 1) return false;
    const View& source = step.source.front();
    const View& target = step.target.front();
    const bool inverse = step.action == Action::inverse;
    bool ready = source.owner == target.owner;
    for (const Pass& pass : step.passes) {
      ready = ready && pass.is_plain() && (inverse ? target : source).box.extent(pass.dim) == pass.length &&
              (inverse ? source : target).box.extent(pass.dim) == pass.bins();
    }
    const bool destroys_source = inverse && step.passes.front().real;
    return ready && (!destroys_source || step.may_overwrite_source || same_rows(source, target));
  }

  bool add_call(Draft& draft, const std::vector<Pass>& passes, const std::optional<LibraryFft>& call) const {
    const std::optional<Index> work_bytes = call ? work_area_of_(call->shape) : std::nullopt;
    if (!work_bytes) return false;
    draft.work_bytes = std::max(draft.work_bytes, *work_bytes);
    if (call->shape.kind == FftKind::complex_to_real)
      draft.operations.emplace_back(making_hermitian(call->source, passes));
    draft.operations.emplace_back(*call);
    return true;
  }

  std::optional<Draft> direct_in_parts(const Transform& step, const std::vector<Box>& parts) const {
    Draft draft;
    for (Box part : parts) {
      for (const Pass& pass : step.passes) part.hi[pass.dim] = pass.length;
      const View source = step.source.front().clip(part);
      const View target = step.target.front().clip(part);
      if (!add_call(draft, step.passes,
                    library_call(step.passes, step.action == Action::inverse, source, target)) ||
          draft.work_bytes > vendor_work_limit(step)) {
        return std::nullopt;
      }
      if (step.scale != 1)
        draft.operations.emplace_back(Elementwise{ElementAction::copy, target, target, step.scale});
    }
    return draft;
  }

  // A dense array in scratch. Columns stay side by side, so that gathering them is coalesced; real lines
  // always become rows, the one layout in which cuFFT's real transforms are well defined.
  static View slice_view(const Pass& pass, const Box& lines, Element element, Index offset) {
    View view{scratch_buffer, 0, offset, element};
    view.box = with_range(lines, pass.dim, 0, element.complex ? pass.bins() : pass.length);
    const bool as_rows = pass.real || pass.dim == inner_dim;
    Index size = as_rows ? view.box.extent(pass.dim) : 1;
    for (int d = inner_dim; d >= 0; d--) {
      if (d == pass.dim) continue;
      view.strides[d] = size;
      size *= view.box.extent(d);
    }
    view.strides[pass.dim] = as_rows ? 1 : size;
    return view;
  }

  void gather(Draft& draft, const Transform& step, const View& slice) const {
    const int dim = step.passes.front().dim;
    Index end = 0;
    for (const View& piece : staggered(step.source, rank_, &View::owner)) {
      draft.operations.emplace_back(
          Elementwise{ElementAction::copy, piece.clip(slice.box), slice.clip(piece.box)});
      end = std::max(end, piece.box.hi[dim]);
    }
    if (end < slice.box.hi[dim]) {
      draft.operations.emplace_back(clearing(slice.clip(with_range(slice.box, dim, end, slice.box.hi[dim]))));
    }
  }

  bool add_transform(Draft& draft, const Pass& pass, bool inverse, const View& from, const View& to) const {
    if (pass.length > 1) return add_call(draft, {pass}, library_call({pass}, inverse, from, to));
    if (from != to) draft.operations.emplace_back(Elementwise{ElementAction::copy, from, to});
    return true;
  }

  // Its lines lie in `values` before and after, and pass through `room`.
  bool add_mapped(Draft& draft, const Pass& pass, const LineMapPair& maps, const View& values,
                  const View& room) const {
    const auto add_map = [&](const std::shared_ptr<const LineMap>& map, const View& from, const View& to) {
      draft.operations.emplace_back(Elementwise{ElementAction::map,
                                                from,
                                                to.clip(with_range(to.box, pass.dim, 0, std::ssize(*map))),
                                                1,
                                                {},
                                                map,
                                                pass.dim});
    };
    add_map(maps[0], values, room);
    const bool planned = add_transform(draft, {pass.dim, pass.fft_length()}, false, room, room);
    add_map(maps[1], room, values);
    return planned;
  }

  static void add_factors(Draft& draft, const Transform& step, const View& spectrum) {
    const Pass& pass = step.passes.front();
    if (step.action == Action::convolve) {
      std::vector factors{*step.factor};
      if (!step.factor->element.complex) factors.push_back(mirror_image(*step.factor, pass));
      for (const View& factor : factors) {
        Elementwise product{ElementAction::multiply, factor.clip(spectrum.box), spectrum.clip(factor.box)};
        product.conjugates = step.conjugates_factor;
        if (!product.target.box.empty()) draft.operations.emplace_back(product);
      }
    }
    if (step.action == Action::poisson)
      draft.operations.emplace_back(Elementwise{ElementAction::poisson, spectrum, spectrum, 1, step.waves});
    if (!pass.differentiates) return;
    Elementwise derivative{ElementAction::differentiate, spectrum, spectrum};
    derivative.waves[pass.dim] = step.waves[pass.dim];
    derivative.conjugates = step.conjugates_factor;
    draft.operations.emplace_back(derivative);
  }

  std::optional<Draft> in_slices(const Transform& step, const std::vector<Box>& slices) const {
    const Pass& pass = step.passes.front();
    const std::array maps{shared_maps(pass, false), shared_maps(pass, true)};
    Draft draft;
    for (const Box& lines : slices) {
      const View room = slice_view({pass.dim, pass.fft_length(), pass.real}, lines, {step.precision, true},
                                   reserved_bytes_);
      const Index behind = round_up(room.offset + room.bytes(), scratch_alignment);
      const Element value{step.precision, !pass.real && step.source.front().element.complex};
      const View field = pass.real || pass.is_mapped() ? slice_view(pass, lines, value, behind) : room;
      const View& spectrum = pass.is_mapped() ? field : room;
      draft.slices_end = std::max(draft.slices_end, field.offset + field.bytes());
      const auto transform = [&](bool inverse) {
        if (pass.is_mapped()) return add_mapped(draft, pass, maps[inverse ? 1 : 0], field, room);
        return add_transform(draft, pass, inverse, inverse ? spectrum : field, inverse ? field : spectrum);
      };

      gather(draft, step, step.action == Action::inverse ? spectrum : field);
      if (step.action != Action::inverse && !transform(false)) return std::nullopt;
      add_factors(draft, step, spectrum);
      if (step.action != Action::forward && !transform(true)) return std::nullopt;
      const View& result = step.action == Action::forward ? spectrum : field;
      for (const View& piece : staggered(step.target, rank_, &View::owner)) {
        draft.operations.emplace_back(
            Elementwise{ElementAction::copy, result.clip(piece.box), piece.clip(result.box), step.scale});
      }
    }
    return draft;
  }

  const WorkAreaOf& work_area_of_;
  int rank_;
  Index reserved_bytes_;  // At the start of scratch.
};

// For several passes that one call can't do, or not within its share of memory. Of three, the inner two stay
// together if they can, since cuFFT can't address the middle one alone.
Draft pass_by_pass(const Transform& step, const WorkAreaOf& work_area_of, int rank) {
  const Box box = between_box(step);
  const View spare{scratch_buffer,
                   step.source.front().owner,
                   0,
                   {step.precision, true},
                   box,
                   dense_strides(box.extents())};
  const View between = between_view(step).value_or(spare);
  Draft all;
  all.slices_end = between == spare ? round_up(spare.bytes(), scratch_alignment) : 0;
  const VendorPlanner planner(work_area_of, rank, all.slices_end);

  const std::vector<Pass> order = passes_in_order(step);
  const View& target = step.target.front();
  View from = step.source.front();
  const auto part = [&](std::size_t first, const std::vector<Pass>& passes) {
    const bool is_last = first + passes.size() == order.size();
    Box result = from.box;
    for (const Pass& pass : passes) result.hi[pass.dim] = target.box.hi[pass.dim];
    Transform some = step;
    some.passes = passes;
    some.source = {from};
    some.target = {is_last ? target : between.clip(result)};
    some.scale = is_last ? step.scale : 1;
    some.may_overwrite_source = step.may_overwrite_source || first > 0;
    return some;
  };
  const std::size_t plane_at = step.action == Action::inverse ? 1 : 0;
  for (std::size_t next = 0; next < order.size();) {
    std::optional<Draft> draft;
    Transform done;
    if (order.size() == 3 && next == plane_at)
      draft = planner.direct(done = part(next, {step.passes[0], step.passes[1]}));
    if (!draft) draft = planner.single_pass(done = part(next, {order[next]}));
    all.operations.insert(all.operations.end(), draft->operations.begin(), draft->operations.end());
    all.slices_end = std::max(all.slices_end, draft->slices_end);
    all.work_bytes = std::max(all.work_bytes, draft->work_bytes);
    from = done.target.front();
    next += done.passes.size();
  }
  return all;
}

}  // namespace

VendorPlan plan_vendor(const Transform& step, const WorkAreaOf& work_area_of, int rank) {
  const VendorPlanner planner(work_area_of, rank, 0);
  std::optional<Draft> draft = step.passes.size() == 1 ? planner.single_pass(step) : planner.direct(step);
  if (!draft) draft = pass_by_pass(step, work_area_of, rank);
  const Index offset = round_up(draft->slices_end, scratch_alignment);
  return {std::move(draft->operations), offset, offset + draft->work_bytes};
}

}  // namespace fftbench
