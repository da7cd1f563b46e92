#include "plan/halo_steps.h"

#include "plan/array.h"
#include "plan/packed.h"

namespace fftbench {
namespace {

constexpr const char* halo_phase = "exchange halos";

Box shifted(Box box, const Coord& by, Index sign) {
  for (int d = 0; d < dims; d++) box = with_range(box, d, box.lo[d] + sign * by[d], box.hi[d] + sign * by[d]);
  return box;
}

struct Piece {
  View block;
  View padded;
};

// Where the periodic images of a block meet a padded block, in an order that both ranks agree on.
std::vector<Piece> overlaps(const Problem& problem, const View& block, const View& padded) {
  if (block.box.empty() || padded.box.empty()) return {};
  std::vector<Coord> shifts{Coord{}};
  for (int d = 0; d < dims; d++) {
    const Index period = problem.shape[d];
    const Index images = problem.halo_periodic[d] ? ceil_div(problem.halo_width[d], period) : 0;
    std::vector<Coord> meeting;
    for (Coord shift : shifts) {
      for (shift[d] = -images * period; shift[d] <= images * period; shift[d] += period) {
        const bool meets =
            block.box.lo[d] + shift[d] < padded.box.hi[d] && block.box.hi[d] + shift[d] > padded.box.lo[d];
        if (meets) meeting.push_back(shift);
      }
    }
    shifts = std::move(meeting);
  }
  std::vector<Piece> pieces;
  for (const Coord& shift : shifts) {
    const View place = padded.clip(shifted(block.box, shift, 1));
    pieces.push_back({block.clip(shifted(place.box, shift, -1)), place});
  }
  return pieces;
}

Program clear_open_edges(const Problem& problem, const View& padded) {
  Program steps;
  const Box& box = padded.box;
  for (int d = 0; d < dims; d++) {
    if (problem.halo_periodic[d]) continue;
    for (const Box& edge :
         {with_range(box, d, box.lo[d], 0), with_range(box, d, problem.shape[d], box.hi[d])}) {
      if (!edge.empty()) steps.push_back({"pad", Clear{padded.clip(edge)}});
    }
  }
  return steps;
}

class HaloSteps {
 public:
  explicit HaloSteps(ProgramBuilder& builder)
      : builder_(builder),
        problem_(builder.problem),
        rank_(builder.rank),
        ranks_(builder.topology.rank_count()),
        adds_(problem_.halo_adds != problem_.adjoint),
        offers_(builder.has_neighbours() &&
                !(problem_.adjoint ? problem_.output : problem_.input).is_shared) {}

  // In place, the result is made apart from the source, which neighbours read meanwhile.
  void add() {
    const View source = source_of(rank_);
    const View result = end_view(false, rank_);
    for (const View& view : {source, result, target_of(rank_)})
      builder_.reserve(view.buffer, view.offset + view.span_bytes());
    builder_.declare(adds_ ? "strip" : "pad");
    if (ranks_ > 1) builder_.declare(halo_phase);
    builder_.declare(adds_ ? "add" : "strip");
    if (builder_.has_neighbours()) builder_.share(offers_ ? field_buffer : source.buffer);

    const View target = target_of(rank_);
    if (!adds_) near_ = clear_open_edges(problem_, target);
    const Box own = intersect(source.box, target.box);
    if (!own.empty() && !problem_.ends_nest)
      near_.push_back({adds_ ? "strip" : "pad", Copy{source.clip(own), target.clip(own)}});
    for (int peer = 0; peer < ranks_; peer++) builder_.reaches(peer) ? add_copies(peer) : add_messages(peer);
    builder_.exchange_beside(halo_phase, sends_, receives_, near_);
    builder_.steps.insert(builder_.steps.end(), far_.begin(), far_.end());
    if (target != result && !target.box.empty()) builder_.steps.push_back({"strip", Copy{target, result}});
  }

 private:
  View end_view(bool is_source, int rank) const {
    return halo_view(problem_, builder_.strategy.grid, is_source != problem_.adjoint, rank);
  }

  View source_of(int rank) const { return end_view(true, rank); }

  View target_of(int rank) const {
    const View view = end_view(false, rank);
    if (!problem_.in_place) return view;
    return {work_buffer, rank, 0, view.element, view.box, dense_strides(view.box.extents())};
  }

  // What goes from one rank to another, but for a block's own cells. The order of sums is fixed.
  std::vector<Copy> copies(int from, int to) const {
    const View source = source_of(from);
    const View target = target_of(to);
    std::vector<Copy> all;
    for (const auto& [block, padded] : overlaps(problem_, adds_ ? target : source, adds_ ? source : target)) {
      if (from != to || padded.box != block.box)
        all.push_back(adds_ ? Copy{padded, block, 1, true} : Copy{block, padded});
    }
    return all;
  }

  // Where neighbours can't reach the source, each rank first offers them its pieces in a buffer of ours.
  std::vector<View> offered(int from, int to) const {
    std::vector<View> views;
    Index offset = 0;
    for (int peer = 0; peer <= to; peer++) {
      if (peer == from || !builder_.reaches(peer)) continue;
      for (const Copy& copy : copies(from, peer)) {
        const View view =
            packed({field_buffer, from, offset, copy.source.element, copy.source.box}, batch_dim);
        offset += as_message(view).bytes();
        if (peer == to) views.push_back(view);
      }
    }
    return views;
  }

  void add_copies(int peer) {
    std::vector<Copy> incoming = copies(peer, rank_);
    if (offers_ && peer != rank_ && !incoming.empty()) {
      const std::vector<View> theirs = offered(peer, rank_);
      for (std::size_t i = 0; i < incoming.size(); i++) incoming[i].source = theirs[i];
      const std::vector<Copy> outgoing = copies(rank_, peer);
      const std::vector<View> own = offered(rank_, peer);
      for (std::size_t i = 0; i < own.size(); i++) {
        builder_.steps.push_back({halo_phase, Copy{outgoing[i].source, own[i]}});
        builder_.reserve(field_buffer, own[i].offset + own[i].span_bytes());
      }
    }
    for (const Copy& copy : incoming)
      near_.push_back({peer != rank_ ? halo_phase : adds_ ? "add" : "pad", copy});
  }

  void add_messages(int peer) {
    for (const Copy& copy : copies(rank_, peer)) sends_.push_back({peer, copy.source});
    for (Copy copy : copies(peer, rank_)) {
      if (!adds_) {
        receives_.push_back({peer, copy.target});
        continue;
      }
      copy.source =
          packed({ring_buffer, rank_, landed_bytes_, copy.source.element, copy.source.box}, batch_dim);
      landed_bytes_ += as_message(copy.source).bytes();
      builder_.reserve(ring_buffer, landed_bytes_);
      receives_.push_back({peer, copy.source, batch_dim, true});
      far_.push_back({"add", copy});
    }
  }

  ProgramBuilder& builder_;
  const Problem& problem_;
  int rank_;
  int ranks_;
  bool adds_;
  bool offers_;
  std::vector<Parcel> sends_;
  std::vector<Parcel> receives_;
  Program near_;  // While the messages travel,
  Program far_;   // and after them.
  Index landed_bytes_ = 0;
};

}  // namespace

View halo_view(const Problem& problem, const Grid& grid, bool is_input, int rank) {
  const std::vector<Box>& boxes = problem.input.boxes;
  Box box = boxes.empty() ? natural_box(problem.shape, grid, rank) : boxes[rank];
  const bool is_padded = is_input == problem.halo_adds;
  if (!is_padded && problem.ends_nest) return halo_view(problem, grid, !is_input, rank).clip(box);
  if (is_padded) box = with_halos(box, problem);
  const int buffer = is_input || problem.in_place ? input_buffer : output_buffer;
  return callers_view({buffer, rank, 0, problem.input_element(), box},
                      is_input ? problem.input : problem.output,
                      problem.batch_last ? problem.shape[batch_dim] : 0);
}

void add_halo_steps(ProgramBuilder& builder) { HaloSteps(builder).add(); }

}  // namespace fftbench
