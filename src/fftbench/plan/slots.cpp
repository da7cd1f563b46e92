#include "plan/slots.h"

namespace fftbench {
namespace {

bool have_one_layout(const Array& a, const Array& b) {
  if (a.tiles || b.tiles || a.is_packed != b.is_packed || a.outer_dim != b.outer_dim) return false;
  const auto is_compact = [](const Array& array) { return array.early && !array.early->keeps_room; };
  return a.early == b.early || (!is_compact(a) && !is_compact(b));
}

// Walks back from the output. The trip `forced` is kept out of place.
void alternate(Chain& chain, int output, std::size_t forced) {
  int buffer = chain.back().to.buffer = output;
  for (std::size_t i = chain.size() - 1; i > 0; i--) {
    if (chain[i].from.buffer == chunk_buffer) continue;
    if (i == forced || !can_work_in_place(chain[i])) buffer = buffer == output ? int{work_buffer} : output;
    change_array(chain, i, [&](Array& array) { array.buffer = buffer; });
  }
  chain.front().from.buffer = input_buffer;
}

Trip copy_trip(const Array& from, const Array& to) {
  return {Action::forward, {inner_dim, {}, Engine::native, from.distribution, from.distribution}, from, to};
}

}  // namespace

bool can_work_in_place(const Trip& trip) {
  const Array& from = trip.from;
  const Array& to = trip.to;
  if (trip.leg.passes.empty() || from.distribution != to.distribution || to.buffer == chunk_buffer)
    return false;
  if (!have_one_layout(from, to)) return false;
  // The trip on the far side of an early part stores it in tiles.
  if ((from.early && !trip.fetches()) || (to.early && !trip.returns())) return false;
  if (from.element == to.element) return from.shape == to.shape && from.rows == to.rows;

  const Array& real = from.element.complex ? to : from;
  const Array& bins = from.element.complex ? from : to;
  Coord halved = real.shape;
  halved[inner_dim] = halved[inner_dim] / 2 + 1;
  return trip.leg.dim == inner_dim && trip.leg.passes.front().real && !bins.is_packed &&
         bins.rows == Rows::dense && bins.shape == halved && !real.distribution.splits(inner_dim) &&
         (real.rows == Rows::padded || !real.is_fixed) && !bins.has_callers_layout();
}

void prepend_copy(Chain& chain) {
  chain.insert(chain.begin(), copy_trip(chain.front().from, as_ours(chain.front().from)));
  chain[1].from = chain[0].to;
}

void append_copy(Chain& chain) {
  chain.push_back(copy_trip(as_ours(chain.back().to), chain.back().to));
  chain[chain.size() - 2].to = chain.back().from;
}

void place_chain(Chain& chain, bool in_place) {
  const int output = in_place ? input_buffer : output_buffer;
  alternate(chain, output, 0);
  if (chain.front().to.buffer == input_buffer && !can_work_in_place(chain.front())) {
    // The first trip can't overwrite the input, so the data must change buffers once more.
    std::size_t forced = chain.size() - 1;
    while (forced > 0 && !can_work_in_place(chain[forced])) forced--;
    if (forced == 0) {
      append_copy(chain);
      return place_chain(chain, in_place);
    }
    alternate(chain, output, forced);
  }
  for (std::size_t i = 0; i < chain.size(); i++) {
    const Trip& trip = chain[i];
    if (trip.from.buffer != trip.to.buffer || trip.from.element == trip.to.element) continue;
    change_array(chain, trip.from.element.complex ? i + 1 : i, [](Array& real) { real.rows = Rows::padded; });
  }
}

void place_kernel_chain(Chain& chain) {
  // A broadcast kernel's spectrum is smaller than a field, and is kept.
  const Array& factor = chain.back().to;
  bool is_broadcast = false;
  for (int d = 0; d < dims; d++) is_broadcast = is_broadcast || (factor.collapsed[d] && factor.shape[d] > 1);
  const int room = is_broadcast ? spare_buffer : factor_buffer;
  for (std::size_t i = chain.size(); i-- > 0;) {
    const Trip& trip = chain[i];
    const bool has_room = trip.from.element.complex || trip.from.rows == Rows::padded;
    const bool stays = has_room && can_work_in_place(trip) && !(is_broadcast && i + 1 == chain.size());
    const int buffer = stays ? trip.to.buffer : trip.to.buffer == work_buffer ? room : work_buffer;
    change_array(chain, i, [&](Array& array) { array.buffer = buffer; });
  }
}

}  // namespace fftbench
