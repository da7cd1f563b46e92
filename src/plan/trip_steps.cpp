#include "plan/trip_steps.h"

namespace fftbench {
namespace {

constexpr Index ring_alignment = 256;

std::string letter(int dim) { return {"bxyz"[dim]}; }

std::string compute_phase(const Trip& trip) {
  if (trip.leg.passes.empty()) return trip.fetches() ? "copy " + letter(trip.leg.dim) : "copy";
  std::string letters;
  for (const Pass& pass : trip.leg.passes) letters += letter(pass.dim);
  if (trip.action == Action::inverse) std::ranges::reverse(letters);
  constexpr std::array verbs{"fft ", "ifft ", "convolve ", "poisson "};
  return verbs[static_cast<int>(trip.action)] + letters;
}

// One side of a chunk: the views that the transform uses, and the messages for those it can't reach.
struct Side {
  std::vector<View> pieces;
  std::vector<Message> at_home;  // Parts of this rank's block, for others' lines.
  std::vector<Message> at_work;  // Parts of this rank's lines, for others' blocks.
  Index ring_end = 0;
};

class TripPlanner {
 public:
  TripPlanner(const Trip& trip, ProgramBuilder& builder)
      : trip_(trip), builder_(builder), rank_(builder.rank), dim_(trip.leg.dim) {
    const bool exchanges = (trip.fetches() || trip.returns()) && builder.sends_messages();
    fetches_ = exchanges && trip.fetches();
    returns_ = exchanges && trip.returns();
    if (exchanges) chunks_ = builder.strategy.chunks;
    chunk_dim_ = choose_chunk_dim();
  }

  // While one chunk is computed, the next arrives and the previous one leaves.
  void add_steps() {
    const std::string fetch = "exchange " + letter(dim_);
    const std::string give = (trip_.fetches() ? "return " : "exchange ") + letter(dim_);
    if (fetches_) builder_.declare(fetch);
    builder_.declare(compute_phase(trip_));
    if (returns_) builder_.declare(give);
    size_ring();

    std::vector<int> returned;
    Side next = source(0);
    int arriving = fetches_ ? builder_.start_exchange(fetch, {0, next.at_home, next.at_work}) : 0;
    for (int chunk = 0; chunk < chunks_; chunk++) {
      const Side now = std::move(next);
      const int arrived = arriving;
      if (returns_ && chunk >= 2) builder_.steps.push_back({give, Await{returned[chunk - 2]}});
      next = chunk + 1 < chunks_ ? source(chunk + 1) : Side{};
      if (fetches_) {
        if (chunk + 1 < chunks_) arriving = builder_.start_exchange(fetch, {0, next.at_home, next.at_work});
        builder_.steps.push_back({fetch, Await{arrived}});
      }
      const Side result = target(chunk);
      compute(chunk, now.pieces, result.pieces);
      if (returns_) returned.push_back(builder_.start_exchange(give, {0, result.at_work, result.at_home}));
    }
    for (int chunk = std::max(chunks_ - 2, 0); returns_ && chunk < chunks_; chunk++) {
      builder_.steps.push_back({give, Await{returned[chunk]}});
    }
  }

 private:
  Box all_lines(int rank) const {
    if (!trip_.returns()) return trip_.to.box(rank);
    return trip_.leg.work.box(trip_.to.shape, rank);
  }

  // The outermost dimension that has a part for each chunk, since that gives the longest runs.
  int choose_chunk_dim() const {
    const Box box = all_lines(0);
    int best = dim_ == 1 ? 2 : 1;
    for (int d = 0; d < dims; d++) {
      if (d == dim_) continue;
      if (box.extent(d) >= chunks_ && (d != batch_dim || box.extent(d) % chunks_ == 0)) return d;
      if (box.extent(d) > box.extent(best)) best = d;
    }
    return best;
  }

  // A rank's lines in one chunk, as long as they are in `array`.
  Box lines(const Array& array, int rank, int chunk) const {
    Box box = split(all_lines(rank), chunk_dim_, chunks_, chunk);
    box = with_range(box, dim_, 0, array.shape[dim_]);
    for (const Pass& pass : trip_.leg.passes) box = with_range(box, pass.dim, 0, array.shape[pass.dim]);
    return box;
  }

  // Whether messages of `array` can lie in the trip's other array, which the transform then works on in
  // place.
  bool lies_in(const Array& array, const Array& other) const {
    return other.distribution == trip_.leg.work && other.element == array.element &&
           other.shape[dim_] >= array.shape[dim_] && !other.tiled_for;
  }

  Side side(const Array& array, const Array& other, int chunk, Index ring_offset) const {
    Side side{.ring_end = ring_offset};
    const Box mine = lines(array, rank_, chunk);
    const bool direct = lies_in(array, other);
    const auto run_at_work = [&](int worker, const Box& block) {
      return direct ? other.view(worker).clip(block).run_elements() : block.count();
    };
    const bool moves = array.distribution != trip_.leg.work;
    for (const int peer : moves ? array.distribution.group(dim_, rank_) : std::vector{rank_}) {
      for (const View& view : array.views(peer, mine)) {
        if (builder_.reaches(peer)) {
          side.pieces.push_back(view);
          continue;
        }
        const Box& block = view.box;
        if (direct) {
          side.pieces.push_back(other.view(rank_).clip(block));
        } else {
          side.pieces.push_back(
              {ring_buffer, rank_, side.ring_end, view.element, block, dense_strides(block.extents())});
          side.ring_end += round_up(view.bytes(), ring_alignment);
        }
        side.at_work.push_back(
            {peer, side.pieces.back(), std::min(view.run_elements(), run_at_work(rank_, block))});
      }
      if (builder_.reaches(peer)) continue;
      for (const View& view : array.views(rank_, lines(array, peer, chunk))) {
        side.at_home.push_back({peer, view, std::min(view.run_elements(), run_at_work(peer, view.box))});
      }
    }
    return side;
  }

  // The first chunk is the largest. Lines go back from where they arrived if they keep their size.
  void size_ring() {
    const Index source_bytes = side(trip_.from, trip_.to, 0, 0).ring_end;
    const Index target_bytes = side(trip_.to, trip_.from, 0, 0).ring_end;
    const bool alike = trip_.from.element == trip_.to.element && trip_.from.shape == trip_.to.shape;
    target_offset_ = alike ? 0 : source_bytes;
    slot_bytes_ = std::max(source_bytes, target_offset_ + target_bytes);
    slots_ = std::min(chunks_, fetches_ && returns_ ? 3 : 2);
    builder_.reserve(ring_buffer, slots_ * slot_bytes_);
  }

  Side source(int chunk) const { return side(trip_.from, trip_.to, chunk, chunk % slots_ * slot_bytes_); }
  Side target(int chunk) const {
    return side(trip_.to, trip_.from, chunk, chunk % slots_ * slot_bytes_ + target_offset_);
  }

  void compute(int chunk, const std::vector<View>& source, const std::vector<View>& target) {
    if (source.empty()) return;
    if (trip_.leg.passes.empty()) {
      for (const View& piece : source) {
        const View place = target.front().clip(piece.box);
        if (place != piece) builder_.steps.push_back({compute_phase(trip_), Copy{piece, place, trip_.scale}});
      }
      return;
    }
    const Problem& problem = builder_.problem;
    Transform step{trip_.action, trip_.leg.engine, problem.precision, trip_.leg.passes,
                   source,       target,           trip_.scale};
    step.may_overwrite_source = trip_.from.buffer != input_buffer || problem.in_place;
    if (trip_.factor) {
      View factor = trip_.factor->view(rank_);
      factor.box = trip_.leg.work.box(trip_.factor->shape, rank_);
      for (int d = 0; d < dims; d++) factor.strides[d] *= trip_.factor->collapsed[d] ? 0 : 1;
      step.factor = factor.clip(lines(*trip_.factor, rank_, chunk));
    }
    if (trip_.action == Action::poisson) {
      for (const int dim : problem.axes) step.periods[dim] = problem.shape[dim];
    }
    builder_.steps.push_back({compute_phase(trip_), std::move(step)});
  }

  const Trip& trip_;
  ProgramBuilder& builder_;
  int rank_;
  int dim_;
  bool fetches_ = false;
  bool returns_ = false;
  int chunks_ = 1;
  int chunk_dim_ = 0;
  int slots_ = 1;
  Index slot_bytes_ = 0;
  Index target_offset_ = 0;
};

}  // namespace

void add_chain_steps(const Chain& chain, ProgramBuilder& builder) {
  bool just_fenced = false;
  for (const Trip& trip : chain) {
    for (const Array* array : {&trip.from, &trip.to}) {
      builder.reserve(array->buffer, array->bytes(builder.rank));
      const bool exchanged = array->distribution != trip.leg.work;
      if (exchanged && builder.shares_memory()) builder.buffers[array->buffer].space = Space::shared;
    }
    const bool needs_fences = builder.shares_memory() && (trip.fetches() || trip.returns());
    if (needs_fences && !just_fenced) builder.fence();
    TripPlanner(trip, builder).add_steps();
    if (needs_fences) builder.fence();
    just_fenced = needs_fences;
  }
}

}  // namespace fftbench
