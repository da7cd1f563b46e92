// The calls of kernels that do one item of a step, and their tables.
#pragma once

#include <array>
#include <limits>
#include <set>
#include <span>
#include <string>

#include "cpu/native/simd/sweep_kernels.h"
#include "cpu/scratch_layout.h"
#include "cpu/sweeps/factoring.h"
#include "support/immovable.h"

namespace fftbench {

struct SweepProgram : Immovable {
  std::vector<simd::Sweep> sweeps;

  // By place, in the order of their use: the indices of an array's rows, and the offsets of those in scratch.
  std::array<std::vector<Index>, simd::in_scratch + 1> rows;
  std::array<std::vector<int>, simd::in_scratch> ascending;  // The entries of those lists, by their indices.

  ScratchLayout scratch;
  std::set<std::string> tables;  // Equal ones are kept once, which also spares the cache.

  Index bytes() const;
};

// Transforms that lie side by side in scratch, and the columns of an array that they belong to.
struct Tiles {
  Index panel = 0;
  std::vector<Index> slots;
  std::vector<Index> columns;
};

// Where a row's scalars go in a transposition.
struct Squares {
  std::vector<Index> columns;
  std::vector<Index> slots;  // As many for each column as there are lanes.
};

// The bytes to prefetch of the first rows in a place's list.
struct FetchedPart {
  Index bytes = 0;
  Index begin = 0;
  Index rows = std::numeric_limits<Index>::max();
};

class SweepWriter {
 public:
  SweepWriter(SweepProgram& program, Scalar precision, double scale);

  // After the last sweep.
  void finish();

  const simd::SweepKernels& kernels;
  const Index lanes;
  const Index tile_bytes;
  const Index scalar_bytes;

  Index take(Index bytes) { return program_.scratch.take(bytes); }

  // Covers `width` columns, at least one tile of them. If their end cuts a tile, that moves back and
  // overlaps.
  Tiles tiles_across(Index width) const;

  // Appends a run of scalars, at least one for each lane, that begins at that byte of a row.
  void add_run(Squares& squares, Index byte, std::span<const Index> slots) const;

  // The butterflies of a stage that begin at these positions.
  void inside(const Factoring& fft, int stage, std::span<const Index> butterflies, const Tiles& tiles);
  void enter(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles);
  void leave(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles, simd::Place place,
             std::span<const Index> rows);

  // The first stage of lines, straight from rows of the source: `lanes` rows for each line or, given a pitch,
  // the same ones for all.
  void gather(const Factoring& fft, std::span<const Index> rows, const Tiles& lines, Index pitch = 0);

  // A first or last stage from or to lanes of lines; see RadixKernels for `lines` and the tiles' columns.
  void join(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles,
            std::span<const Index> lines);
  void part(const Factoring& fft, std::span<const Index> butterflies, const Tiles& tiles,
            std::span<const Index> lines);

  // Each `lanes` rows are one group, which has a tile. The last row fills up the last group.
  void to_lanes(simd::Place place, std::span<const Index> rows, const Squares& squares, const Tiles& groups);
  void from_lanes(const Tiles& groups, const Squares& squares, simd::Place place,
                  std::span<const Index> rows);

  // Between the transform of a real line's pairs of values and its bins, which have these slots.
  void mix_opposites(std::span<const Index> bins, const Tiles& tiles, bool inverse);

  // The last stage of `there`, and the first of `back`, in which the butterflies have other positions.
  // Without squares of wave numbers, by bin, the factor is an array.
  void turn(const Factoring& there, const Factoring& back, std::span<const Index> butterflies,
            std::span<const Index> butterflies_back, const Tiles& tiles, std::span<const double> squares);

  void stream(std::span<const Index> staged, Index bytes, std::span<const Index> rows);

  // Has each row of the arrays prefetched before the first sweep that needs it, if need be by the item
  // before.
  void prefetch(const std::array<FetchedPart, simd::in_scratch>& parts);

 private:
  template <class To, class From>
  const To* keep(const From& values);
  const void* keep_scalars(std::span<const double> values);

  simd::Sweep& add(simd::Sweep::Kernel kernel, std::span<const Index> offsets, const Tiles& tiles,
                   Index weight);
  simd::Sweep& add_stage(const simd::Sweep::Kernel (&kernels)[2], const Factoring& fft, int stage,
                         std::span<const Index> butterflies, const Tiles& tiles, double scale = 1);
  const void* keep_twiddles(const Factoring& fft, int stage, std::span<const Index> butterflies,
                            double scale);
  void add_rows(simd::Sweep& sweep, simd::Place place, std::span<const Index> rows, Index multiple = 1);
  void add_squares(simd::Sweep::Kernel kernel, simd::Place place, std::span<const Index> rows,
                   const Squares& squares, const Tiles& groups);

  SweepProgram& program_;
  double scale_;
  std::vector<Index> weights_;       // Of each sweep: roughly, the tiles that it moves in a turn.
  std::vector<Index> row_counts_;    // Of each sweep, in its place's list.
  const void* opposites_ = nullptr;  // The twiddles of the program's one real pass.
};

}  // namespace fftbench
