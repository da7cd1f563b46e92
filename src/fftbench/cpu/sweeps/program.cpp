#include "cpu/sweeps/program.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "cpu/instruction_set.h"

namespace fftbench {

namespace {

void append_twiddles(std::vector<double>& scalars, const Factoring& fft, int stage, Index butterfly,
                     double scale) {
  for (int bin = 1; bin < fft.radix(stage); bin++) {
    const std::complex<double> twiddle(fft.twiddle(stage, butterfly, bin) * static_cast<long double>(scale));
    scalars.insert(scalars.end(), {twiddle.real(), twiddle.imag()});
  }
}

}  // namespace

Index SweepProgram::bytes() const {
  Index total = std::ssize(sweeps) * Index{sizeof(simd::Sweep)};
  for (const auto& list : rows) total += std::ssize(list) * Index{sizeof(Index)};
  for (const std::string& table : tables) total += std::ssize(table);
  return total;
}

SweepWriter::SweepWriter(SweepProgram& program, Scalar precision, double scale)
    : kernels(sweep_kernels(precision)),
      lanes(kernels.lanes),
      tile_bytes(Index{2} * kernels.vector_bytes),
      scalar_bytes(bytes_of(precision)),
      program_(program),
      scale_(scale) {}

// Kernels look ahead beyond the end of a list.
void SweepWriter::finish() {
  const auto farthest = std::ranges::max_element(program_.sweeps, std::less(), &simd::Sweep::rows_ahead);
  for (auto& list : program_.rows) {
    if (!list.empty()) list.resize(list.size() + farthest->rows_ahead, Index{list.back()});
  }
  for (std::size_t place = 0; place < program_.ascending.size(); place++) {
    std::vector<int>& entries = program_.ascending[place];
    entries.resize(program_.rows[place].size());
    std::iota(entries.begin(), entries.end(), 0);
    std::ranges::sort(entries, std::less(), [&](int entry) { return program_.rows[place][entry]; });
  }
}

template <class To, class From>
const To* SweepWriter::keep(const From& values) {
  const std::vector<To> converted(values.begin(), values.end());
  const auto* bytes = reinterpret_cast<const char*>(converted.data());
  return reinterpret_cast<const To*>(
      program_.tables.emplace(bytes, bytes + converted.size() * sizeof(To)).first->data());
}

const void* SweepWriter::keep_scalars(std::span<const double> values) {
  if (scalar_bytes == sizeof(float)) return keep<float>(values);
  return keep<double>(values);
}

Tiles SweepWriter::tiles_across(Index width) const {
  Tiles tiles;
  for (Index column = 0; column < width; column += lanes) {
    tiles.slots.push_back(column / lanes * tile_bytes);
    tiles.columns.push_back(std::min(column, width - lanes) * 2 * scalar_bytes);
  }
  return tiles;
}

void SweepWriter::add_run(Squares& squares, Index byte, std::span<const Index> slots) const {
  for (Index next = 0; next < std::ssize(slots); next += lanes) {
    const Index first = std::min(next, std::ssize(slots) - lanes);
    squares.columns.push_back(byte + first * scalar_bytes);
    squares.slots.insert(squares.slots.end(), slots.begin() + first, slots.begin() + first + lanes);
  }
}

simd::Sweep& SweepWriter::add(simd::Sweep::Kernel kernel, std::span<const Index> offsets, const Tiles& tiles,
                              Index weight) {
  std::vector<Index> relative(offsets.begin(), offsets.end());
  for (Index& offset : relative) offset -= offsets.front();
  weights_.push_back(weight);
  row_counts_.push_back(0);
  return program_.sweeps.emplace_back(simd::Sweep{.kernel = kernel,
                                                  .count = static_cast<int>(offsets.size()),
                                                  .tiles = static_cast<int>(tiles.slots.size()),
                                                  .panel = tiles.panel + offsets.front(),
                                                  .offsets = keep<simd::Slot>(relative),
                                                  .slots = keep<simd::Slot>(tiles.slots),
                                                  .columns = keep<Index>(tiles.columns)});
}

void SweepWriter::add_rows(simd::Sweep& sweep, simd::Place place, std::span<const Index> rows,
                           Index multiple) {
  std::vector<Index>& list = program_.rows[place];
  sweep.place = place;
  sweep.row = static_cast<int>(list.size());
  list.insert(list.end(), rows.begin(), rows.end());
  list.resize(sweep.row + round_up(std::ssize(rows), multiple), rows.back());
  row_counts_.back() = std::ssize(list) - sweep.row;
}

const void* SweepWriter::keep_twiddles(const Factoring& fft, int stage, std::span<const Index> butterflies,
                                       double scale) {
  std::vector<double> twiddles;
  for (const Index first : butterflies) append_twiddles(twiddles, fft, stage, first, scale);
  return keep_scalars(twiddles);
}

simd::Sweep& SweepWriter::add_stage(const simd::Sweep::Kernel (&kernels)[2], const Factoring& fft, int stage,
                                    std::span<const Index> butterflies, const Tiles& tiles, double scale) {
  const bool has_twiddles =
      std::ranges::any_of(butterflies, [&](Index first) { return fft.has_twiddles(stage, first); });
  std::vector<Index> offsets;
  for (const Index first : butterflies) offsets.push_back(fft.slot(first));
  simd::Sweep& sweep =
      add(kernels[has_twiddles ? 1 : 0], offsets, tiles, Index{fft.radix(stage)} * (has_twiddles ? 4 : 3));
  sweep.stride = fft.stride(stage);
  if (has_twiddles) sweep.scalars = keep_twiddles(fft, stage, butterflies, scale);
  return sweep;
}

void SweepWriter::inside(const Factoring& fft, int stage, std::span<const Index> butterflies,
                         const Tiles& tiles) {
  if (fft.radix(stage) == 1 || butterflies.empty()) return;
  // A first butterfly has no twiddles, which is worth a call of its own where it has many tiles.
  const auto& both = kernels.by_radix[fft.radix(stage)].inside;
  if (butterflies.size() > 1 && tiles.slots.size() >= 4 && !fft.has_twiddles(stage, butterflies[0]) &&
      fft.has_twiddles(stage, butterflies[1])) {
    add_stage(both, fft, stage, butterflies.first(1), tiles);
    butterflies = butterflies.subspan(1);
  }
  add_stage(both, fft, stage, butterflies, tiles);
}

void SweepWriter::enter(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles) {
  std::vector<Index> rows;
  for (const Index first : butterflies) {
    for (int digit = 0; digit < fft.radix(0); digit++)
      rows.push_back(fft.input(first + digit * fft.spacing(0)));
  }
  simd::Sweep& sweep = add_stage(kernels.by_radix[fft.radix(0)].enter, fft, 0, butterflies, tiles, scale_);
  add_rows(sweep, simd::in_source, rows);
}

void SweepWriter::leave(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles,
                        simd::Place place, std::span<const Index> rows) {
  const int last = fft.stages() - 1;
  simd::Sweep& sweep = add_stage({kernels.by_radix[fft.radix(last)].leave}, fft, last, butterflies, tiles);
  add_rows(sweep, place, rows);
}

void SweepWriter::gather(const Factoring& fft, std::span<const Index> rows, const Tiles& lines, Index pitch) {
  std::vector<Index> butterflies = fft.butterflies(0, 0, fft.length());
  std::ranges::sort(butterflies, std::less(), [&](Index first) { return fft.input(first); });
  Tiles turns{lines.panel, {}, {0}};
  for (const Index first : butterflies) turns.slots.push_back(fft.slot(first));
  const Index together = kernels.piece_bytes / (2 * scalar_bytes);
  simd::Sweep& sweep =
      add(kernels.by_radix[fft.radix(0)].gather, lines.slots, turns, together * fft.radix(0) * 5);
  sweep.tiles = static_cast<int>(std::ssize(butterflies) / together);
  sweep.stride = fft.stride(0);
  sweep.scalars = keep_twiddles(fft, 0, butterflies, scale_);
  sweep.pitch = pitch;
  add_rows(sweep, simd::in_source, rows, lanes);
}

void SweepWriter::join(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles,
                       std::span<const Index> lines) {
  add_rows(add_stage(kernels.by_radix[fft.radix(0)].join, fft, 0, butterflies, tiles), simd::in_scratch,
           lines);
}

void SweepWriter::part(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles,
                       std::span<const Index> lines) {
  const int last = fft.stages() - 1;
  add_rows(add_stage({kernels.by_radix[fft.radix(last)].part}, fft, last, butterflies, tiles),
           simd::in_scratch, lines);
}

void SweepWriter::add_squares(simd::Sweep::Kernel kernel, simd::Place place, std::span<const Index> rows,
                              const Squares& squares, const Tiles& groups) {
  simd::Sweep& sweep =
      add(kernel, groups.slots, {groups.panel, squares.slots, squares.columns}, 3 * lanes / 2);
  sweep.tiles = static_cast<int>(squares.columns.size());
  add_rows(sweep, place, rows, lanes);
}

void SweepWriter::to_lanes(simd::Place place, std::span<const Index> rows, const Squares& squares,
                           const Tiles& groups) {
  add_squares(kernels.to_lanes[place == simd::in_source && scale_ != 1 ? 1 : 0], place, rows, squares,
              groups);
}

void SweepWriter::from_lanes(const Tiles& groups, const Squares& squares, simd::Place place,
                             std::span<const Index> rows) {
  add_squares(kernels.from_lanes, place, rows, squares, groups);
}

// Bins k and length - k share the twiddle -i exp(-pi i k / length).
void SweepWriter::mix_opposites(std::span<const Index> bins, const Tiles& tiles, bool inverse) {
  const Index length = std::ssize(bins) - 1;
  if (opposites_ == nullptr) {
    std::vector<double> twiddles;
    for (Index k = 0; 2 * k <= length; k++) {
      const std::complex<double> root(unit_root(k, 2 * length));
      twiddles.insert(twiddles.end(),
                      {root.imag() * (inverse ? 1 : 0.5), root.real() * (inverse ? 1 : -0.5)});
    }
    opposites_ = keep_scalars(twiddles);
  }
  simd::Sweep& sweep = add(inverse ? kernels.combine : kernels.separate, tiles.slots,
                           {tiles.panel, {bins.begin(), bins.end()}}, 5);
  sweep.tiles = static_cast<int>(length / 2);
  sweep.stride = length;
  sweep.scalars = opposites_;
}

void SweepWriter::turn(const Factoring& there, const Factoring& back, std::span<const Index> butterflies,
                       std::span<const Index> butterflies_back, const Tiles& tiles,
                       std::span<const double> squares) {
  const int radix = back.radix(0);
  std::vector<Index> bins;
  std::vector<double> scalars;
  for (std::size_t i = 0; i < butterflies.size(); i++) {
    append_twiddles(scalars, back, 0, butterflies_back[i], 1);
    for (int digit = 0; digit < radix; digit++) {
      bins.push_back(there.output(butterflies[i] + digit, false));
      if (!squares.empty()) scalars.push_back(squares[bins.back()]);
    }
  }
  const simd::RadixKernels& own = kernels.by_radix[radix];
  simd::Sweep& sweep =
      add_stage({squares.empty() ? own.multiply : own.divide}, there, there.stages() - 1, butterflies, tiles);
  weights_.back() *= 3;
  sweep.scalars = keep_scalars(scalars);
  if (!squares.empty()) return;
  add_rows(sweep, simd::in_factor, bins);
}

void SweepWriter::stream(std::span<const Index> staged, Index bytes, std::span<const Index> rows) {
  simd::Sweep& sweep = add(kernels.stream, staged, {.columns = {bytes}}, 0);
  sweep.rows_ahead = static_cast<int>(rows.size());
  add_rows(sweep, simd::in_target, rows);
}

// Rows are fetched as late as the memory's pace allows, so that few wait in the cache. That is found
// backwards, over three items. Pieces of fetch_bytes are numbered through all three, in the order of their
// use.
void SweepWriter::prefetch(const std::array<FetchedPart, simd::in_scratch>& parts) {
  constexpr Index items = 3;
  constexpr double slack = 1.05;
  constexpr double slowest_pace = 0.03;  // In pieces for each unit of weight.
  struct Queue {
    Index in_row = 0;
    Index in_item = 0;
    Index needed = 0;   // From here on they are needed after this sweep,
    Index fetched = 0;  // and from here on a later sweep fetches them.
  };
  std::array<Queue, simd::in_scratch> queues;
  std::vector<simd::Sweep>& sweeps = program_.sweeps;
  const auto turns = [&](Index i) { return Index{sweeps[i].count} * sweeps[i].tiles; };
  double pace = 0;
  for (std::size_t place = 0; place < queues.size(); place++) {
    const Index in_row = ceil_div(parts[place].bytes, simd::fetch_bytes);
    const Index in_item = in_row * std::min(parts[place].rows, std::ssize(program_.rows[place]));
    queues[place] = {in_row, in_item, items * in_item, items * in_item};
    pace += static_cast<double>(in_item);
  }
  Index weight = 0;
  for (Index i = 0; i < std::ssize(sweeps); i++) weight += turns(i) * weights_[i];
  pace = std::max(slack * pace / static_cast<double>(weight), slowest_pace);

  for (Index item = items; item-- > 0;) {
    for (Index i = std::ssize(sweeps); i-- > 0;) {
      simd::Sweep& sweep = sweeps[i];
      const auto longest = std::ranges::max_element(
          queues, std::less(), [](const Queue& queue) { return queue.fetched - queue.needed; });
      if (Queue& queue = *longest; queue.fetched > queue.needed && turns(i) > 0) {
        const Index owner = (queue.fetched - 1) / queue.in_item;
        const auto room = static_cast<Index>(std::ceil(pace * static_cast<double>(turns(i) * weights_[i])));
        const Index first = std::max({queue.needed, owner * queue.in_item, queue.fetched - room});
        const Index count = std::exchange(queue.fetched, first) - first;
        const Index place = longest - queues.begin();
        if (item == 0) {
          sweep.fetch = {.rate = static_cast<int>(count * simd::fetch_unit / turns(i)),
                         .place = static_cast<simd::Place>(owner > 0 ? simd::in_next_source + place : place),
                         .row = static_cast<int>(first % queue.in_item / queue.in_row),
                         .begin = static_cast<int>(parts[place].begin),
                         .bytes = static_cast<int>(parts[place].bytes),
                         .at = static_cast<int>(first % queue.in_row * simd::fetch_bytes)};
        }
      }
      if (row_counts_[i] == 0 || sweep.place == simd::in_scratch) continue;
      Queue& queue = queues[sweep.place];
      queue.needed = item * queue.in_item + std::min(sweep.row * queue.in_row, queue.in_item);
    }
  }
}

}  // namespace fftbench
