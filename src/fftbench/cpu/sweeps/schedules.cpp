#include "cpu/sweeps/schedules.h"

#include <functional>
#include <numeric>

#include "cpu/caches.h"
#include "cpu/sweeps/radix_search.h"

namespace fftbench {
namespace {

using simd::in_next_source;
using simd::in_scratch;
using simd::in_source;
using simd::in_target;
using Indices = std::vector<Index>;
using StageVisit = std::function<void(int stage, const Indices& butterflies)>;

// What several sweeps in a row may work on. The rest of the L1 cache is for tables, and for what passes
// through.
Index near_bytes() {
  constexpr Index eighths = 5;
  return l1_cache_bytes() * eighths / 8;
}

Indices counting(Index first, Index end) {
  Indices all(end - first);
  std::iota(all.begin(), all.end(), first);
  return all;
}

template <class Function>
Indices mapped(std::span<const Index> values, const Function& function) {
  Indices all;
  for (const Index value : values) all.push_back(function(value));
  return all;
}

void in_parts(std::span<const Index> all, Index most,
              const std::function<void(std::span<const Index>)>& visit) {
  const Index size = std::max<Index>(most, 1);
  for (Index first = 0; first < std::ssize(all); first += size)
    visit(all.subspan(first, std::min(size, std::ssize(all) - first)));
}

Indices positions_of(const Factoring& fft, int stage, std::span<const Index> butterflies) {
  Indices all;
  for (const Index first : butterflies) {
    for (int digit = 0; digit < fft.radix(stage); digit++) all.push_back(first + digit * fft.spacing(stage));
  }
  return all;
}

// From a stage on, for the block of positions at `first`: that stage, and then each of the blocks that it
// leaves.
void descend(const Factoring& fft, int stage, Index first, Index row_bytes, const StageVisit& visit) {
  const Index count = fft.radix(stage) * fft.spacing(stage);
  const bool goes_by_stage = stage + 2 >= fft.stages() || count * row_bytes <= near_bytes();
  for (int next = stage; next < (goes_by_stage ? fft.stages() : stage + 1); next++)
    visit(next, fft.butterflies(next, first, count));
  for (int digit = 0; digit < fft.radix(stage) && !goes_by_stage; digit++)
    descend(fft, stage + 1, first + digit * fft.spacing(stage), row_bytes, visit);
}

// Up to a stage, for the positions whose later digits are `low`: each of the blocks that it joins, and then
// that stage.
void ascend(const Factoring& fft, int stage, Index low, Index row_bytes, const StageVisit& visit) {
  const Index count = fft.length() / fft.spacing(stage);
  const bool goes_by_stage = stage <= 1 || count * row_bytes <= near_bytes();
  for (int digit = 0; digit < fft.radix(stage) && !goes_by_stage; digit++)
    ascend(fft, stage - 1, low + digit * fft.spacing(stage), row_bytes, visit);
  for (int next = goes_by_stage ? 0 : stage; next <= stage; next++)
    visit(next, fft.butterflies(next, low, count, fft.spacing(stage)));
}

void transform_inside(SweepWriter& writer, const Factoring& fft, const Tiles& tiles, int first_stage = 0) {
  descend(fft, 0, 0, std::ssize(tiles.slots) * writer.tile_bytes, [&](int stage, const Indices& butterflies) {
    if (stage >= first_stage) writer.inside(fft, stage, butterflies, tiles);
  });
}

// Rows of scratch from which a target is streamed. Streaming to several rows at once is slow.
class Staging {
 public:
  Staging(SweepWriter& writer, Index row_bytes, Index rows)
      : row_bytes_(row_bytes),
        pitch_((ceil_div(row_bytes, 64) | 1) * 64),
        first_(writer.take(rows * pitch_)) {}

  Indices rows(Index count) const {
    return mapped(counting(0, count), [&](Index row) { return first_ + row * pitch_; });
  }
  void stream(SweepWriter& writer, std::span<const Index> targets) const {
    writer.stream(rows(std::ssize(targets)), row_bytes_, targets);
  }

 private:
  Index row_bytes_;
  Index pitch_;
  Index first_;
};

// A pass along strided lines that lie side by side, with a row of the panel for each index.
class Columns {
 public:
  Columns(SweepWriter& writer, const ItemShape& shape, Index width, Route route)
      : tiles(writer.tiles_across(width)),
        row_bytes(width * 2 * writer.scalar_bytes),
        radices(search_radices(shape.last.length, writer.kernels, route)),
        fft(radices, (std::ssize(tiles.slots) | 1) * writer.tile_bytes),
        writer_(writer),
        shape_(shape),
        staged_rows_(std::max<Index>(fft.radix(route == Route::there_and_back ? 0 : fft.stages() - 1),
                                     near_bytes() / 4 / row_bytes)),
        rows_at_once_(shape.fetches ? staged_rows_ : fft.length()),
        staging_(writer, row_bytes, shape.streams && route != Route::array_to_lines ? staged_rows_ : 0),
        route_(route) {
    tiles.panel = writer.take(fft.bytes());
  }

  Tiles tiles;
  Index row_bytes;
  Radices radices;
  Factoring fft;

  // `of` is `fft` or its reverse.
  void add(const Factoring& of, int stage, const Indices& butterflies) const {
    if (stage == 0 && route_ != Route::lines_to_array && &of == &fft) {
      in_parts(butterflies, rows_at_once_ / of.radix(0),
               [&](std::span<const Index> some) { writer_.enter(of, some, tiles); });
    } else if (stage + 1 == of.stages() && route_ != Route::array_to_lines &&
               (&of != &fft || route_ != Route::there_and_back)) {
      leave(of, butterflies);
    } else {
      writer_.inside(of, stage, butterflies, tiles);
    }
  }

  StageVisit adder() const {
    return [this](int stage, const Indices& butterflies) { add(fft, stage, butterflies); };
  }

  Indices panel_rows(std::span<const Index> positions) const {
    return mapped(positions, [&](Index position) { return tiles.panel + fft.slot(position); });
  }

  // For a stage that transposes: the tiles, with the slot of each of their lanes among the bins of a line.
  Tiles tiles_of_lanes(const Indices& bins) const {
    Tiles all{tiles.panel, tiles.slots};
    for (const Index byte : tiles.columns) {
      for (int lane = 0; lane < writer_.lanes; lane++)
        all.columns.push_back(bins[byte / (2 * writer_.scalar_bytes) + writer_.kernels.column_of_lane[lane]]);
    }
    return all;
  }

  // For a transposition between the panel's rows and bins with these slots.
  Squares squares(const Indices& bins) const {
    Squares all;
    const Indices lanes = tiles_of_lanes(bins).columns;
    for (std::size_t tile = 0; tile < tiles.slots.size(); tile++) {
      for (const Index part : {0, writer_.kernels.vector_bytes}) {
        all.columns.push_back(tiles.slots[tile] + part);
        for (int lane = 0; lane < writer_.lanes; lane++)
          all.slots.push_back(lanes[tile * writer_.lanes + lane] + part);
      }
    }
    return all;
  }

 private:
  void leave(const Factoring& of, std::span<const Index> butterflies) const {
    const int last = of.stages() - 1;
    in_parts(butterflies, (shape_.streams ? staged_rows_ : rows_at_once_) / of.radix(last),
             [&](std::span<const Index> some) {
               const Indices rows = mapped(positions_of(of, last, some), [&](Index position) {
                 return of.output(position, shape_.action != Action::forward);
               });
               if (!shape_.streams) return writer_.leave(of, some, tiles, in_target, rows);
               writer_.leave(of, some, tiles, in_scratch, staging_.rows(std::ssize(rows)));
               staging_.stream(writer_, rows);
             });
  }

  SweepWriter& writer_;
  const ItemShape& shape_;
  Index staged_rows_;
  Index rows_at_once_;  // A sweep can't prefetch its own rows.
  Staging staging_;
  Route route_;
};

// A pass along contiguous lines, with a lane for each. A real line is a complex one of half the length.
class Rows {
 public:
  Rows(SweepWriter& writer, const ItemShape& shape)
      : writer_(writer),
        is_real_(shape.first.real),
        inverse_(shape.action == Action::inverse),
        radices_(search_radices(shape.first.length / (is_real_ ? 2 : 1), writer.kernels,
                                is_real_ && inverse_ ? Route::in_scratch : Route::from_rows)),
        fft_(radices_, writer.tile_bytes),
        inputs_(fft_.input_slots()),
        outputs_(fft_.output_slots(inverse_)) {
    if (is_real_) (inverse_ ? inputs_ : outputs_).push_back(fft_.bytes());
  }

  // The slots of a line's complex elements.
  const Indices& inputs() const { return inputs_; }
  const Indices& outputs() const { return outputs_; }
  Index line_bytes() const {
    return (fft_.bytes() / writer_.tile_bytes | 1) * writer_.tile_bytes +
           (is_real_ && fft_.bytes() / writer_.tile_bytes % 2 != 0 ? 2 * writer_.tile_bytes : 0);
  }

  Indices scalars(const Indices& elements, Index line = 0) const {
    Indices all;
    for (const Index slot : elements)
      all.insert(all.end(), {line + slot, line + slot + writer_.kernels.vector_bytes});
    return all;
  }

  Squares squares(const Indices& elements) const {
    Squares all;
    writer_.add_run(all, 0, scalars(elements));
    return all;
  }

  // Whether the first stage loads the lines, and is no part of transform().
  bool gathers() const { return radices_.transposes; }
  const Factoring& fft() const { return fft_; }

  void transform(const Tiles& lines) const {
    if (is_real_ && inverse_) writer_.mix_opposites(inputs_, lines, true);
    transform_inside(writer_, fft_, lines, int{gathers()});
    if (is_real_ && !inverse_) writer_.mix_opposites(outputs_, lines, false);
  }

 private:
  SweepWriter& writer_;
  bool is_real_;
  bool inverse_;
  Radices radices_;
  Factoring fft_;
  Indices inputs_;
  Indices outputs_;
};

// As many rows as stay in the L1 cache for all of their pass.
class Band {
 public:
  Band(SweepWriter& writer, const ItemShape& shape, const Rows& rows, Index most_rows, Index multiple,
       bool leaves)
      : writer_(writer),
        rows_(rows),
        streams_(shape.streams && leaves),
        groups_(round_up(
            std::clamp<Index>(near_bytes() / 2 / rows.line_bytes(), 1, ceil_div(most_rows, writer.lanes)),
            ceil_div(multiple, writer.lanes))),
        first_(writer.take(groups_ * rows.line_bytes())),
        loads_(rows.squares(rows.inputs())),
        stores_(rows.squares(rows.outputs())),
        staging_(writer, target_bytes(), streams_ ? size() : 0) {}

  Index size() const { return groups_ * writer_.lanes; }
  Index source_bytes() const { return std::ssize(rows_.inputs()) * 2 * writer_.scalar_bytes; }
  Index target_bytes() const { return std::ssize(rows_.outputs()) * 2 * writer_.scalar_bytes; }

  Tiles lines(Index rows) const {
    return {first_, mapped(counting(0, ceil_div(rows, writer_.lanes)),
                           [&](Index group) { return group * rows_.line_bytes(); })};
  }

  void load(const Indices& rows) const {
    const Tiles groups = lines(std::ssize(rows));
    rows_.gathers() ? writer_.gather(rows_.fft(), rows, groups)
                    : writer_.to_lanes(in_source, rows, loads_, groups);
  }

  // Where every `step`th of those rows has its first value.
  Indices lanes(Index rows, Index step) const {
    return mapped(counting(0, rows / step), [&](Index i) {
      return first_ + i * step / writer_.lanes * rows_.line_bytes() +
             i * step % writer_.lanes * writer_.scalar_bytes;
    });
  }

  void store(const Indices& rows) const {
    const Tiles groups = lines(std::ssize(rows));
    if (!streams_) return writer_.from_lanes(groups, stores_, in_target, rows);
    writer_.from_lanes(groups, stores_, in_scratch, staging_.rows(std::ssize(rows)));
    staging_.stream(writer_, rows);
  }

 private:
  SweepWriter& writer_;
  const Rows& rows_;
  bool streams_;
  Index groups_;
  Index first_;
  Squares loads_;
  Squares stores_;
  Staging staging_;
};

void prefetch(SweepWriter& writer, const ItemShape& shape, FetchedPart source, FetchedPart target) {
  if (!shape.fetches) return;
  writer.prefetch({source, shape.fetches_target ? target : FetchedPart{},
                   shape.action == Action::convolve ? source : FetchedPart{}});
}

// The first stage of the columns follows each band, while that is in the L1 cache.
void write_rows_then_columns(SweepWriter& writer, const ItemShape& shape) {
  const Rows rows(writer, shape);
  const Columns columns(writer, shape, std::ssize(rows.outputs()), Route::lines_to_array);
  const Factoring& fft = columns.fft;
  const bool joins = columns.radices.transposes;
  const Index radix = fft.radix(0);
  const Band band(writer, shape, rows, shape.last.length, joins ? radix : 1, false);
  const Tiles joined = columns.tiles_of_lanes(rows.outputs());
  const Squares to_panel = columns.squares(rows.outputs());
  Indices butterflies = fft.butterflies(0, 0, fft.length());
  std::ranges::sort(butterflies, std::less(), [&](Index position) { return fft.input(position); });
  Indices positions = positions_of(fft, 0, butterflies);
  for (Index i = 0; i < fft.length() && joins; i++)
    positions[i] = butterflies[i / radix] + (i % 4 * (radix / 4) + i % radix / 4) * fft.spacing(0);
  for (Index first = 0; first < fft.length(); first += band.size()) {
    const auto some = std::span(positions).subspan(first, std::min(band.size(), fft.length() - first));
    const Tiles lines = band.lines(std::ssize(some));
    band.load(mapped(some, [&](Index position) { return fft.input(position); }));
    rows.transform(lines);
    const Indices complete(butterflies.begin() + first / radix,
                           butterflies.begin() + (first + std::ssize(some)) / radix);
    if (joins) {
      writer.join(fft, complete, joined,
                  band.lanes(std::ssize(some), writer.kernels.piece_bytes / writer.scalar_bytes));
    } else {
      writer.from_lanes(lines, to_panel, in_scratch, columns.panel_rows(some));
      columns.add(fft, 0, complete);
    }
  }
  descend(fft, 0, 0, columns.row_bytes, [&](int stage, const Indices& some) {
    if (stage > 0) columns.add(fft, stage, some);
  });
  prefetch(writer, shape, {band.source_bytes()}, {columns.row_bytes});
}

// The last stage of the columns comes just before each band.
void write_columns_then_rows(SweepWriter& writer, const ItemShape& shape) {
  const Rows rows(writer, shape);
  const Columns columns(writer, shape, std::ssize(rows.inputs()), Route::array_to_lines);
  const Factoring& fft = columns.fft;
  const int last = fft.stages() - 1;
  const bool parts = columns.radices.transposes;
  const Index radix = fft.radix(last);
  const Band band(writer, shape, rows, shape.last.length, parts ? radix : 1, true);
  const Tiles parted = columns.tiles_of_lanes(rows.inputs());
  const Squares from_panel = columns.squares(rows.inputs());
  const auto output = [&](Index position) { return fft.output(position, shape.action == Action::inverse); };
  for (Index digit = 0; digit < fft.radix(last); digit++)
    ascend(fft, last - 1, digit, columns.row_bytes, columns.adder());
  Indices butterflies = fft.butterflies(last, 0, fft.length());
  std::ranges::sort(butterflies, std::less(), output);
  const Indices positions = positions_of(fft, last, butterflies);
  for (Index first = 0; first < fft.length(); first += band.size()) {
    const auto some = std::span(positions).subspan(first, std::min(band.size(), fft.length() - first));
    const Tiles lines = band.lines(std::ssize(some));
    const Indices needed(butterflies.begin() + ceil_div(first, radix),
                         butterflies.begin() + ceil_div(first + std::ssize(some), radix));
    if (parts) {
      writer.part(fft, needed, parted, band.lanes(std::ssize(some), writer.lanes));
    } else {
      columns.add(fft, last, needed);
      writer.to_lanes(in_scratch, columns.panel_rows(some), from_panel, lines);
    }
    rows.transform(lines);
    band.store(mapped(some, output));
  }
  prefetch(writer, shape, {columns.row_bytes}, {band.target_bytes()});
}

// A block's bins are multiplied, and start back, while it is in the L1 cache.
class Filter {
 public:
  Filter(SweepWriter& writer, const ItemShape& shape, const Columns& columns)
      : writer_(writer),
        shape_(shape),
        columns_(columns),
        there_(columns.fft),
        back_(there_.reversed()),
        positions_back_(there_.length()) {
    for (Index position = 0; position < back_.length(); position++)
      positions_back_[back_.input(position)] = position;
  }

  void add_block(int stage, Index first) const {
    const Index count = there_.radix(stage) * there_.spacing(stage);
    const int last = there_.stages() - 1;
    const bool goes_by_stage = stage + 1 == last || count * columns_.row_bytes <= near_bytes();
    const int end = goes_by_stage ? last : stage + 1;
    const auto butterflies = [&](int of) { return there_.butterflies(of, first, count); };
    const auto butterflies_back = [&](int of) {
      return mapped(butterflies(of),
                    [&](Index position) { return positions_back_[there_.output(position, false)]; });
    };
    for (int next = stage; next < end; next++) columns_.add(there_, next, butterflies(next));
    if (goes_by_stage) {
      writer_.turn(there_, back_, butterflies(last), butterflies_back(last), columns_.tiles, shape_.squares);
    }
    for (int digit = 0; digit < there_.radix(stage) && !goes_by_stage; digit++)
      add_block(stage + 1, first + digit * there_.spacing(stage));
    for (int next = end; next-- > stage;) columns_.add(back_, last - next, butterflies_back(next));
  }

 private:
  SweepWriter& writer_;
  const ItemShape& shape_;
  const Columns& columns_;
  const Factoring& there_;
  Factoring back_;
  Indices positions_back_;  // By bin.
};

void write_strip(SweepWriter& writer, const ItemShape& shape) {
  const bool filters = shape.action == Action::convolve || shape.action == Action::poisson;
  const Columns columns(writer, shape, shape.count, filters ? Route::there_and_back : Route::between_arrays);
  if (filters) {
    Filter(writer, shape, columns).add_block(0, 0);
  } else {
    descend(columns.fft, 0, 0, columns.row_bytes, columns.adder());
  }
  // The line that a strip's first column shares with the strip before is there already.
  prefetch(writer, shape, {columns.row_bytes, 63}, {columns.row_bytes, 63});
}

void write_rows(SweepWriter& writer, const ItemShape& shape) {
  const Rows rows(writer, shape);
  const Band band(writer, shape, rows, shape.count, 1, true);
  for (Index first = 0; first < shape.count; first += band.size()) {
    const Indices some = counting(first, std::min(first + band.size(), shape.count));
    band.load(some);
    rows.transform(band.lines(std::ssize(some)));
    band.store(some);
  }
  prefetch(writer, shape, {band.source_bytes()}, {band.target_bytes()});
}

// Complex passes can go in either order.
void write_plane(SweepWriter& writer, const ItemShape& shape) {
  (shape.first.real && shape.action == Action::inverse ? write_columns_then_rows : write_rows_then_columns)(
      writer, shape);
}

void write_planes(SweepWriter& writer, const ItemShape& shape) {
  const bool inverse = shape.action == Action::inverse;
  const bool rows_come_last = inverse && shape.first.real;
  const Rows rows(writer, shape);
  const Factoring fft(search_radices(shape.last.length, writer.kernels, Route::in_scratch),
                      rows.line_bytes());
  const Index panel = writer.take(fft.bytes());
  const std::array lines{fft.input_slots(), fft.output_slots(inverse)};

  // Calls visit(the planes' rows at `first`, first, end, pitch) for each part of those rows that lies in one
  // piece of the source (0) or the target (1).
  const auto by_runs = [&](int side, Index first, Index end, const auto& visit) {
    for (const RowRun& run : shape.runs[side]) {
      const Index last = std::min(end, run.end);
      if (first >= last) continue;
      visit(counting(first * shape.count, (first + 1) * shape.count), first, last, run.pitch);
      first = last;
    }
  };
  // Between the panel and those rows. Dense ones are one run.
  const auto move = [&](int side, Index first_row, Index end_row) {
    by_runs(side, first_row, end_row, [&](const Indices& planes, Index first, Index end, Index pitch) {
      const Indices& elements = side == 0 ? rows.inputs() : rows.outputs();
      const bool is_dense = pitch == std::ssize(elements) * 2 * writer.scalar_bytes;
      Squares squares;
      Indices run;
      for (Index row = first, start = first; row < end; row++) {
        const Indices slots = rows.scalars(elements, lines[side][row] - lines[side][first]);
        run.insert(run.end(), slots.begin(), slots.end());
        if (is_dense && row + 1 < end) continue;
        writer.add_run(squares, (std::exchange(start, row + 1) - first) * pitch, std::exchange(run, {}));
      }
      const Tiles group{panel, {lines[side][first]}};
      side == 0 ? writer.to_lanes(in_source, planes, squares, group)
                : writer.from_lanes(group, squares, in_target, planes);
    });
  };
  // Cuts `count` things of that size into even parts that stay in the L1 cache.
  const auto by_parts = [&](Index count, Index bytes, const std::function<void(Index, Index)>& visit) {
    const Index parts = std::min(count, ceil_div(count * bytes, near_bytes()));
    for (Index part = 0; part < parts; part++) visit(count * part / parts, count * (part + 1) / parts);
  };
  const auto along_rows = [&] {
    by_parts(fft.length(), rows.line_bytes(), [&](Index first, Index end) {
      const Indices& slots = lines[rows_come_last ? 1 : 0];
      const Tiles band{panel, {slots.begin() + first, slots.begin() + end}};
      if (rows.gathers()) {
        by_runs(0, first, end, [&](const Indices& planes, Index from, Index to, Index pitch) {
          writer.gather(rows.fft(), planes, {panel, {slots.begin() + from, slots.begin() + to}}, pitch);
        });
      } else if (!rows_come_last) {
        move(0, first, end);
      }
      rows.transform(band);
      if (rows_come_last) move(1, first, end);
    });
  };

  rows_come_last ? move(0, 0, fft.length()) : along_rows();
  Indices bins = rows_come_last ? rows.inputs() : rows.outputs();
  std::ranges::sort(bins);
  by_parts(std::ssize(bins), fft.length() * writer.tile_bytes, [&](Index first, Index end) {
    transform_inside(writer, fft, {panel, {bins.begin() + first, bins.begin() + end}});
  });
  rows_come_last ? along_rows() : move(1, 0, fft.length());
  const auto first_run = [&](int side) {
    return FetchedPart{shape.runs[side][0].end * shape.runs[side][0].pitch, 0, shape.count};
  };
  prefetch(writer, shape, first_run(0), first_run(1));
}

}  // namespace

void write_program(const ItemShape& shape, SweepProgram& program) {
  SweepWriter writer(program, shape.precision, shape.scale);
  constexpr std::array by_kind{write_strip, write_rows, write_plane, write_planes};
  by_kind[static_cast<int>(shape.kind)](writer, shape);
  writer.finish();
}

}  // namespace fftbench
