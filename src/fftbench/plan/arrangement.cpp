#include "plan/arrangement.h"

#include "plan/slots.h"

namespace fftbench {
namespace {

// Whether any rank shares lines with one of another node.
bool spans_nodes(const Distribution& distribution, int dim, const Topology& topology) {
  for (int rank = 0; rank < topology.rank_count(); rank++) {
    Grid first = distribution.position(rank);
    for (const Cut& cut : distribution.cuts) first[cut.direction] *= cut.dim == dim ? 0 : 1;
    if (!topology.same_node(rank, distribution.rank_at(first))) return true;
  }
  return false;
}

void cut_along(Trip& trip, int dim, int chunks) {
  trip.chunk_dim = dim;
  const Index extent =
      (dim == trip.leg.dim ? trip.from.box(trip.from.largest_rank()) : trip.most_lines(trip.to)).extent(dim);
  trip.chunks = static_cast<int>(std::clamp<Index>(extent, 1, chunks));
}

// The outermost dimension that has a part for each chunk, since that gives the longest runs. A trip that only
// copies can do better: cut along its lines, the messages land in one piece.
int chunk_dim_as_it_lies(const Trip& trip, int chunks) {
  const Box box = trip.most_lines(trip.to);
  int best = trip.leg.dim == 1 ? 2 : 1;
  for (int d = 0; d < dims; d++) {
    if (d == trip.leg.dim && trip.leg.passes.empty()) return d;
    if (d == trip.leg.dim) continue;
    if (box.extent(d) >= chunks && (d != batch_dim || box.extent(d) % chunks == 0)) return d;
    if (box.extent(d) > box.extent(best)) best = d;
  }
  return best;
}

// Even blocks come in a few sizes, which the grid's corners have between them.
bool lie_alike(const Array& a, const Array& b) {
  const Grid& grid = a.distribution.grid;
  std::vector<int> ranks{0, grid[1] - 1, rank_count(grid) - grid[1], rank_count(grid) - 1};
  if (a.distribution.callers) ranks = a.distribution.callers->ranks;
  return std::ranges::all_of(ranks, [&](int rank) {
    return a.view(rank).has_strides_of(b.view(rank)) && a.bytes(rank) == b.bytes(rank);
  });
}

// Trips are numbered i, and arrays k.
class Packer {
 public:
  Packer(Chain& chain, const Problem& problem, const Strategy& strategy, bool for_early)
      : chain_(chain),
        size_(static_cast<int>(chain.size())),
        chunks_(strategy.chunks),
        for_early_(for_early) {
    Chain placed = chain;
    place_chain(placed, problem.in_place);
    is_free_.push_back(false);
    for (int k = 1; k < size_; k++) {
      const bool sent_twice = is_sent_by(k - 1, k) && is_sent_by(k, k);
      is_free_.push_back(!sent_twice && (!problem.in_place || placed[k].from.buffer == work_buffer));
    }
    is_free_.push_back(problem.has_spectrum() && !problem.in_place && !chain.back().to.has_callers_layout());
  }

  void pack_sides(int i) {
    const Trip& trip = chain_[i];
    if (trip.leg.passes.empty()) return;
    const std::array sides{packed_for(i, i), packed_for(i, i + 1)};
    // A trip that would work in place must not be left with two layouts.
    const bool in_place = i > 0 && trip.fetches() && can_work_in_place(trip);
    if (in_place && (!sides[0] || !sides[1])) return;
    for (const int side : {0, 1}) {
      if (!sides[side]) continue;
      const Array& array = *sides[side];
      cut_along(chain_[i], array.outer_dim == batch_dim ? inner_dim : array.outer_dim, chunks_);
      if (array.tiles || for_early_ || !lie_alike(array, array_at(i + side))) lay_out(i + side, side, array);
    }
  }

 private:
  const Array& array_at(int k) const { return k < size_ ? chain_[k].from : chain_.back().to; }

  // A dense result may count as packed where that changes nothing.
  bool can_lie_as(int k, const Array& model) const {
    Array packed = array_at(k);
    packed.is_packed = true;
    packed.outer_dim = model.outer_dim;
    return is_free_[k] && (!packed.is_fixed || lie_alike(packed, array_at(k)));
  }

  bool is_sent_by(int i, int k) const {
    if (i < 0 || i == size_ || !chain_[i].sends_messages) return false;
    return i == k ? chain_[i].fetches() : chain_[i].returns();
  }

  // The inner dimension can't be the outermost, but a pass along it can store tiles.
  std::optional<Array> packed_for(int i, int k) const {
    if (!is_free_[k] || !is_sent_by(i, k)) return std::nullopt;
    const Trip& trip = chain_[i];
    Array array = array_at(k);
    const std::optional<Tiles> deal = deal_of(array, trip.leg.work);
    if (!deal) return std::nullopt;
    array.is_packed = true;
    array.outer_dim = deal->dim;
    if (deal->dim != inner_dim) return can_lie_as(k, array) ? std::optional(array) : std::nullopt;

    const int neighbour = k == i ? i - 1 : i + 1;
    if (neighbour == size_ || chain_[neighbour].leg.passes.size() != 1 ||
        chain_[neighbour].leg.dim != inner_dim || chain_[neighbour].leg.work != array.distribution) {
      return std::nullopt;
    }
    array.tiles = deal;
    const int across = trip.leg.dim == 1 ? 2 : 1;
    array.outer_dim = array.shape[across] > 1 ? across : batch_dim;
    return array;
  }

  // Gives array k the layout of `model`, and so those that share its memory, before it or after it.
  void lay_out(int k, int side, const Array& model) {
    const int i = side == 0 ? k - 1 : k;
    const int beyond = side == 0 ? k - 1 : k + 1;
    const bool spreads = !model.tiles && i >= 0 && i < size_ && can_lie_as(beyond, model) &&
                         !is_sent_by(beyond - 1, beyond) && !is_sent_by(beyond, beyond) &&
                         chain_[i].from.element == chain_[i].to.element && can_work_in_place(chain_[i]);
    change_array(chain_, k, [&](Array& array) {
      array.is_packed = true;
      array.outer_dim = model.outer_dim;
      array.tiles = model.tiles;
    });
    if (spreads) lay_out(beyond, side, model);
  }

  Chain& chain_;
  int size_;
  int chunks_;
  bool for_early_;
  std::vector<bool> is_free_;  // Whether an array's layout is ours to choose.
};

}  // namespace

std::optional<Tiles> deal_of(const Array& array, const Distribution& work) {
  Tiles deal;
  for (const Cut& cut : work.cuts) {
    if (std::ranges::count(array.distribution.cuts, cut) > 0) continue;
    if (!deal.parts.empty() && cut.dim != deal.dim) return std::nullopt;
    const std::span<const Index> bounds = work.bounds(cut, array.shape);
    deal.bounds.insert(deal.bounds.end(), bounds.begin(), bounds.end());
    deal.dim = cut.dim;
    deal.parts.push_back(work.grid[cut.direction]);
  }
  return deal;
}

bool needs_messages(const Distribution& distribution, int dim, const Strategy& strategy,
                    const Topology& topology) {
  return distribution.splits(dim) &&
         (strategy.backend != Backend::peer || spans_nodes(distribution, dim, topology));
}

void cut_into_chunks(Chain& chain, const Strategy& strategy, const Topology& topology) {
  for (Trip& trip : chain) {
    trip.sends_messages = needs_messages(trip.from.distribution, trip.leg.dim, strategy, topology) ||
                          needs_messages(trip.to.distribution, trip.leg.dim, strategy, topology);
    trip.sends_messages = trip.sends_messages && (trip.fetches() || trip.returns());
    if (trip.sends_messages) cut_along(trip, chunk_dim_as_it_lies(trip, strategy.chunks), strategy.chunks);
  }
}

void pack_exchanged_arrays(Chain& chain, const Problem& problem, const Strategy& strategy, bool for_early) {
  Packer packer(chain, problem, strategy, for_early);
  for (int i = 0; i < std::ssize(chain); i++) packer.pack_sides(i);
}

void cut_tiles_into_chunks(Chain& chain) {
  for (std::size_t i = 0; i < chain.size(); i++) {
    const Trip& trip = chain[i];
    const auto cut = [&](Array& array) {
      if (array.tiles && trip.chunk_dim == inner_dim) array.tiles->parts.push_back(trip.chunks);
    };
    if (trip.fetches()) change_array(chain, i, cut);
    if (trip.returns()) change_array(chain, i + 1, cut);
  }
}

}  // namespace fftbench
