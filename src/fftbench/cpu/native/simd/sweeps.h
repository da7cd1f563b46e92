// The kernels of sweep_kernels.h.
#pragma once

#include "cpu/native/simd/movers.h"
#include "cpu/native/simd/pointwise.h"
#include "cpu/native/simd/sweep_kernels.h"

#define FFTBENCH_INLINED __attribute__((always_inline))

namespace fftbench::simd::FFTBENCH_ISA {

template <class Real>
using Tile = Complex<Vector<Real>>;

template <class Real>
consteval int column_of(int lane) {
  constexpr int half = block_lanes<Real> / 2;
  return lane / half % 2 * lanes<Real> / 2 + lane / block_lanes<Real> * half + lane % half;
}

template <class Real, int Part>
struct PartOfColumns {
  static consteval int at(int i, int /*width*/) { return 2 * column_of<Real>(i) + Part; }
};

template <class Real, int Half>
struct HalfOfColumns {
  static consteval int at(int i, int width) {
    int lane = 0;
    while (column_of<Real>(lane) != (Half * width + i) / 2) lane++;
    return lane + i % 2 * width;
  }
};

// GCC would load a value again for each of its uses.
template <class Real>
FFTBENCH_INLINE Tile<Real> load_once(const std::byte* from) {
  auto re = read<Vector<Real>>(from);
  auto im = read<Vector<Real>>(from + vector_bytes);
#if defined(__SSE2__)
  asm("" : "+v"(re));
  asm("" : "+v"(im));
#endif
  return {re, im};
}

template <class Real>
FFTBENCH_INLINE Tile<Real> read_columns(const std::byte* from) {
  const auto [low, high] = load_once<Real>(from);
  return {shuffle<Real, PartOfColumns<Real, 0>>(low, high), shuffle<Real, PartOfColumns<Real, 1>>(low, high)};
}

template <class Real>
FFTBENCH_INLINE void write_columns(std::byte* to, const Tile<Real>& tile) {
  write(to, shuffle<Real, HalfOfColumns<Real, 0>>(tile.re, tile.im));
  write(to + vector_bytes, shuffle<Real, HalfOfColumns<Real, 1>>(tile.re, tile.im));
}

// Keeps the compiler from deriving a pointer for each row from this one, for which there are too few
// registers.
template <class Pointer>
FFTBENCH_INLINE Pointer opaque(Pointer pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

// Goes through tiles at even distances. An address is one of a few pointers, plus a multiple of the stride.
class Strided {
 public:
  FFTBENCH_INLINE Strided(std::byte* first, Size stride) : first_(first), stride_(stride) {
    asm volatile("" : "+r"(first_), "+r"(stride_));
  }
  FFTBENCH_INLINE std::byte* operator[](int j) const {
    return opaque(first_ + j / 3 * opaque(3 * stride_)) + j % 3 * stride_;
  }

 private:
  std::byte* first_;
  Size stride_;
};

// Carries out a Fetch. What only a new row needs stays in memory, since registers are scarce.
class Fetcher {
 public:
  FFTBENCH_INLINE Fetcher(const Sweep& sweep, Bench& bench) : sweep_(sweep), bench_(bench) {
    if (sweep.fetch.rate == 0) return;
    bench.fetched_row = sweep.fetch.row;
    at_ = start_row() + sweep.fetch.at;
  }

  FFTBENCH_INLINE void operator()() {
    for (credit_ += sweep_.fetch.rate; credit_ >= 0; credit_ -= fetch_unit) {
      if (at_ >= bench_.fetched_end) at_ = start_row();
#pragma GCC unroll 4
      for (Size line = 0; line < fetch_bytes; line += cache_line_bytes) __builtin_prefetch(at_ + line, 0, 2);
      at_ += fetch_bytes;
    }
  }

 private:
  FFTBENCH_INLINE const std::byte* start_row() {
    asm volatile("" : : : "memory");
    const RowList& rows = bench_.places[sweep_.fetch.place];
    const std::byte* const first = rows.base + rows.offsets[bench_.fetched_row++] + sweep_.fetch.begin;
    bench_.fetched_end = first + sweep_.fetch.bytes;
    return first;
  }

  const Sweep& sweep_;
  Bench& bench_;
  const std::byte* at_ = nullptr;
  int credit_ = -1;
};

// A butterfly that asks for its inputs as late, and hands over its outputs as early, as it can, so that 16
// registers nearly suffice for a radix of 8. It has them all before it hands over the first.
template <class Real, int Radix>
struct LazyButterfly {
  static constexpr int a = Radix == 1 ? 1 : kernels::first_factor(Radix);
  static constexpr int b = Radix / a;
  using Split = kernels::CompositeButterfly<Real, a, b>;

  template <int J, class Get, int... I>
  static FFTBENCH_INLINE void column(const Get& get, Tile<Real>* table, Indices<I...> /*rows*/) {
    Tile<Real> part[a] = {get(Split::template input<I, J>)...};
    kernels::butterfly<Real, a>(part);
    ((table[I * b + J] = kernels::rotate<Real, (Split::coprime ? 0 : I * J), Radix>(part[I])), ...);
  }

  template <int I, class Put, int... J>
  static FFTBENCH_INLINE void row(const Put& put, Tile<Real>* table, Indices<J...> /*columns*/) {
    kernels::butterfly<Real, b>(table + I * b);
    (put(Split::template output<I, J>, table[I * b + J]), ...);
  }

  template <class Get, class Put, int... I, int... J>
  static FFTBENCH_INLINE void run(const Get& get, const Put& put, Indices<I...> rows, Indices<J...> columns) {
    Tile<Real> table[Radix];
    (column<J>(get, table, rows), ...);
    (row<I>(put, table, columns), ...);
  }

  template <class Get, class Put>
  static FFTBENCH_INLINE void run(const Get& get, const Put& put) {
    run(get, put, Count<a>{}, Count<b>{});
  }
};

FFTBENCH_INLINE std::byte* panel_of(const Sweep& sweep, const Bench& bench) {
  return bench.places[in_scratch].base + sweep.panel;
}

template <class Lane, class Factor>
FFTBENCH_INLINE Complex<Lane> scaled(const Complex<Lane>& value, Factor scale) {
  return {value.re * scale, value.im * scale};
}

enum class Role { enter, inside, leave };

template <class Real, int Radix, Role Is, bool Twiddled>
void sweep_butterflies(const Sweep& sweep, Bench& bench) {
  const auto scale = static_cast<Real>(bench.scale);
  const auto* twiddles = static_cast<const Complex<Real>*>(sweep.scalars);
  const Size* rows = Is == Role::inside ? nullptr : bench.places[sweep.place].offsets + sweep.row;
  Fetcher fetch(sweep, bench);
  for (Size b = 0; b < sweep.count; b++) {
    std::byte* const first = opaque(panel_of(sweep, bench) + sweep.offsets[b]);
    int t = 0;
    do {
      std::byte* const tile = first + sweep.slots[t];
      std::byte* const column =
          Is == Role::inside ? nullptr : opaque(bench.places[sweep.place].base + sweep.columns[t]);
      const Strided tiles(tile, sweep.stride);
      const auto get = [&](int j) FFTBENCH_INLINED -> Tile<Real> {
        if constexpr (Is != Role::enter) return load_once<Real>(tiles[j]);
        const Tile<Real> value = read_columns<Real>(column + rows[j]);
        return Twiddled ? value : scaled(value, scale);
      };
      const auto put = [&](int k, const Tile<Real>& bin) FFTBENCH_INLINED {
        if constexpr (Is == Role::leave) {
          write_columns<Real>(column + rows[k], bin);
        } else if (Twiddled && k > 0) {
          store(tiles[k], multiply(bin, twiddles[k - 1]));
        } else {
          store(tiles[k], Is == Role::enter && Twiddled ? scaled(bin, scale) : bin);
        }
      };
      LazyButterfly<Real, Radix>::run(get, put);
      fetch();
    } while (++t < sweep.tiles);
    if constexpr (Twiddled) twiddles += Radix - 1;
    if constexpr (Is != Role::inside) rows += Radix;
  }
}

// Loads can put a vector together from two pieces, which spares the slowest step of a transposition.
constexpr int piece_bytes = vector_bytes == 64 ? 32 : 16;
template <class Real>
constexpr int piece_lanes = piece_bytes / sizeof(Real);

// Vector j gets scalar j of the pieces at from(0), from(1) and so on.
template <class Real, class From>
FFTBENCH_INLINE void load_across(const From& from, Vector<Real>* v) {
  constexpr int count = piece_lanes<Real>;
  constexpr int block = block_lanes<Real>;
#pragma GCC unroll 8
  for (int i = 0; i < count; i++) {
#if defined(__AVX512F__)
    const __m512 low = _mm512_castps256_ps512(read<__m256>(from(i)));
    v[i] = __builtin_bit_cast(Vector<Real>, _mm512_insertf32x8(low, read<__m256>(from(i + count)), 1));
#elif defined(__AVX2__)
    const __m256 low = _mm256_castps128_ps256(read<__m128>(from(i)));
    v[i] = __builtin_bit_cast(Vector<Real>, _mm256_insertf128_ps(low, read<__m128>(from(i + count)), 1));
#else
    v[i] = read<Vector<Real>>(from(i));
#endif
  }
  transpose_blocks<Real>(v);
  if constexpr (count > block) {
    transpose_blocks<Real>(v + block);
#pragma GCC unroll 4
    for (int i = 0; i < block; i++) {
      const Vector<Real> low = shuffle<Real, SwapBlocks<block, 0>>(v[i], v[i + block]);
      v[i + block] = shuffle<Real, SwapBlocks<block, 1>>(v[i], v[i + block]);
      v[i] = low;
    }
  }
}

// Calls put(j, lane j of each of the vectors at from(0), from(1) and so on).
template <class Real, class From, class Put>
FFTBENCH_INLINE void transpose_loaded(const From& from, const Put& put) {
  Vector<Real> v[lanes<Real>];
  load_across<Real>(from, v);
  if constexpr (vector_bytes > piece_bytes)
    load_across<Real>([&](int i) FFTBENCH_INLINED { return from(i) + piece_bytes; }, v + piece_lanes<Real>);
#pragma GCC unroll 16
  for (int j = 0; j < lanes<Real>; j++) put(j, v[j]);
}

// Entries of a table, where no store can change them.
template <int Count>
struct Offsets {
  Size at[Count];

  FFTBENCH_INLINE explicit Offsets(const Size* table) {
#pragma GCC unroll 16
    for (int i = 0; i < Count; i++) at[i] = table[i];
  }
};

template <class Real, bool ToLanes, bool Scales = false>
void sweep_squares(const Sweep& sweep, Bench& bench) {
  const auto scale = static_cast<Real>(bench.scale);
  const RowList& array = bench.places[sweep.place];
  Fetcher fetch(sweep, bench);
  for (Size group = 0; group < sweep.count; group++) {
    const Size* const rows = array.offsets + sweep.row + group * lanes<Real>;
    std::byte* const first = opaque(panel_of(sweep, bench) + sweep.offsets[group]);
    const Slot* slots = sweep.slots;
    for (const Size *at = sweep.columns, *const end = at + sweep.tiles; at != end;
         at++, slots += lanes<Real>) {
      std::byte* const column = opaque(array.base + *at);
      const auto in_row = [&](int i) FFTBENCH_INLINED { return column + rows[i]; };
      const auto in_lanes = [&](int i) FFTBENCH_INLINED { return first + slots[i]; };
      if constexpr (ToLanes) {
        transpose_loaded<Real>(in_row, [&](int j, Vector<Real> v)
                                           FFTBENCH_INLINED { write(in_lanes(j), Scales ? v * scale : v); });
      } else {
        transpose_loaded<Real>(in_lanes,
                               [&](int j, Vector<Real> v) FFTBENCH_INLINED { write(in_row(j), v); });
      }
      fetch();
    }
  }
}

template <class Real, int Radix>
void sweep_gathered(const Sweep& sweep, Bench& bench) {
  constexpr int together = piece_lanes<Real> / 2;
  const Size apart = Size{piece_bytes} * sweep.tiles;
  const auto scale = static_cast<Real>(bench.scale);
  const RowList& array = bench.places[sweep.place];
  Fetcher fetch(sweep, bench);
  for (Size b = 0; b < sweep.count; b++) {
    const Offsets<lanes<Real>> rows(array.offsets + sweep.row + (sweep.pitch != 0 ? 0 : b * lanes<Real>));
    std::byte* const first = opaque(panel_of(sweep, bench) + sweep.offsets[b]);
    const auto* twiddles = static_cast<const Complex<Real>*>(sweep.scalars);
    const Slot* slots = sweep.slots;
    const std::byte* column = array.base + sweep.columns[0] + b * sweep.pitch;
    for (const std::byte* const end = column + apart; column != end; column += piece_bytes) {
      Tile<Real> seconds[Radix];
      const auto get = [&](int j) FFTBENCH_INLINED -> Tile<Real> {
        const std::byte* const at = opaque(column + j * apart);
        Vector<Real> v[piece_lanes<Real>];
        load_across<Real>([&](int i) FFTBENCH_INLINED { return at + rows.at[i]; }, v);
        if constexpr (together == 2) seconds[j] = {v[2], v[3]};
        return {v[0], v[1]};
      };
      const auto finish = [&](const auto& inputs) FFTBENCH_INLINED {
        const Strided tiles(first + *slots++, sweep.stride);
        LazyButterfly<Real, Radix>::run(inputs, [&](int k, const Tile<Real>& bin) FFTBENCH_INLINED {
          store(tiles[k], k == 0 ? scaled(bin, scale) : multiply(bin, twiddles[k - 1]));
        });
        twiddles += Radix - 1;
      };
      finish(get);
      if constexpr (together == 2)
        finish([&](int j) FFTBENCH_INLINED -> Tile<Real> { return {seconds[j].re, seconds[j].im}; });
      fetch();
    }
  }
}

template <class Real, int Radix, bool Twiddled>
void sweep_joined(const Sweep& sweep, Bench& bench) {
  constexpr int block = piece_lanes<Real>;
  const auto* twiddles = static_cast<const Complex<Real>*>(sweep.scalars);
  const RowList& lines = bench.places[in_scratch];
  Fetcher fetch(sweep, bench);
  for (Size b = 0; b < sweep.count; b++) {
    const std::byte* blocks[Radix / block];
#pragma GCC unroll 4
    for (int i = 0; i < Radix / block; i++)
      blocks[i] = opaque(lines.base + lines.offsets[sweep.row + b * (Radix / block) + i]);
    std::byte* tile = panel_of(sweep, bench) + sweep.offsets[b];
    for (const Size *slots = sweep.columns, *const end = slots + Size{sweep.tiles} * lanes<Real>;
         slots != end; slots += lanes<Real>) {
      const Strided tiles(tile, sweep.stride);
      Vector<Real> re[block];
      Vector<Real> im[block];
      const auto get = [&](int j) FFTBENCH_INLINED -> Tile<Real> {
        const int rank = j % (Radix / 4) * 4 + j / (Radix / 4);
        if (rank % block == 0) {
          load_across<Real>([&](int i) FFTBENCH_INLINED { return blocks[rank / block] + slots[i]; }, re);
          load_across<Real>(
              [&](int i) FFTBENCH_INLINED { return blocks[rank / block] + slots[i] + vector_bytes; }, im);
        }
        return {re[rank % block], im[rank % block]};
      };
      LazyButterfly<Real, Radix>::run(get, [&](int k, const Tile<Real>& bin) FFTBENCH_INLINED {
        store(tiles[k], Twiddled && k > 0 ? multiply(bin, twiddles[k - 1]) : bin);
      });
      tile = opaque(tile + element_bytes);
      fetch();
    }
    if constexpr (Twiddled) twiddles += Radix - 1;
  }
}

template <class Real, int Radix>
void sweep_parted(const Sweep& sweep, Bench& bench) {
  constexpr int groups = Radix / lanes<Real>;
  const RowList& lines = bench.places[in_scratch];
  Fetcher fetch(sweep, bench);
  for (Size b = 0; b < sweep.count; b++) {
    std::byte* line[groups];
#pragma GCC unroll 4
    for (int i = 0; i < groups; i++) line[i] = opaque(lines.base + lines.offsets[sweep.row + b * groups + i]);
    std::byte* tile = panel_of(sweep, bench) + sweep.offsets[b];
    for (const Size *slots = sweep.columns, *const end = slots + Size{sweep.tiles} * lanes<Real>;
         slots != end; slots += lanes<Real>) {
      const Strided tiles(tile, sweep.stride);
      Vector<Real> parts[2][Radix];
      LazyButterfly<Real, Radix>::run([&](int j) FFTBENCH_INLINED { return load_once<Real>(tiles[j]); },
                                      [&](int k, const Tile<Real>& bin)
                                          FFTBENCH_INLINED { parts[0][k] = bin.re, parts[1][k] = bin.im; });
      const Offsets<lanes<Real>> to(slots);
#pragma GCC unroll 8
      for (int square = 0; square < 2 * groups; square++) {
        Vector<Real>* const v = parts[square % 2] + square / 2 * lanes<Real>;
        transpose<Real>(v);
#pragma GCC unroll 16
        for (int i = 0; i < lanes<Real>; i++)
          write(line[square / 2] + to.at[i] + square % 2 * vector_bytes, v[i]);
      }
      tile = opaque(tile + element_bytes);
      fetch();
    }
  }
}

template <class Real, bool Forward>
void sweep_opposites(const Sweep& sweep, Bench& bench) {
  const Size length = sweep.stride;
  const Slot* const slots = sweep.slots;
  const auto* const twiddles = static_cast<const Complex<Real>*>(sweep.scalars);
  Fetcher fetch(sweep, bench);
  for (Size b = 0; b < sweep.count; b++) {
    std::byte* const line = panel_of(sweep, bench) + sweep.offsets[b];
    const Tile<Real> first = load<Real>(line + slots[0]);
    if constexpr (Forward) {
      store<Vector<Real>>(line + slots[0], {first.re + first.im, Vector<Real>{}});
      store<Vector<Real>>(line + slots[length], {first.re - first.im, Vector<Real>{}});
    } else {
      const auto last = read<Vector<Real>>(line + slots[length]);
      store<Vector<Real>>(line + slots[0], {first.re + last, first.re - last});
    }
    for (Size k = 1; 2 * k <= length; k++) {
      std::byte* const low = line + slots[k];
      std::byte* const high = line + slots[length - k];
      const auto bins = mix_opposites(BinPair<Vector<Real>>{load_once<Real>(low), load_once<Real>(high)},
                                      twiddles[k], Real{Forward ? 0.5 : 1});
      store(low, bins.a);
      store(high, bins.b);
      fetch();
    }
  }
}

template <class Real, int Radix, bool Divides>
void sweep_turns(const Sweep& sweep, Bench& bench) {
  const auto* scalars = static_cast<const Real*>(sweep.scalars);
  const Real sign = bench.conjugates ? -1 : 1;
  const RowList& array = bench.places[sweep.place];
  const Size* rows = array.offsets + sweep.row;
  Fetcher fetch(sweep, bench);
  for (Size b = 0; b < sweep.count;
       b++, scalars += 2 * (Radix - 1) + (Divides ? Radix : 0), rows += Divides ? 0 : Radix) {
    std::byte* const first = opaque(panel_of(sweep, bench) + sweep.offsets[b]);
    const auto* const twiddles = reinterpret_cast<const Complex<Real>*>(scalars);
    const Real* const squares = scalars + 2 * (Radix - 1);
    for (Size t = 0; t < sweep.tiles; t++) {
      const Strided tiles(first + t * element_bytes, sweep.stride);
      const std::byte* const factors =
          opaque(Divides ? bench.across + t * vector_bytes : array.base + sweep.columns[t]);
      Tile<Real> bins[Radix];
      const auto filtered = [&](int k) FFTBENCH_INLINED -> Tile<Real> {
        // Only a butterfly's first bin can be the mean.
        if constexpr (Divides)
          return scaled(bins[k], minus_reciprocal<Real>(read<Vector<Real>>(factors) + squares[k], k == 0));
        const Tile<Real> factor = read_columns<Real>(factors + rows[k]);
        return multiply(bins[k], Tile<Real>{factor.re, factor.im * sign});
      };
      LazyButterfly<Real, Radix>::run([&](int j) FFTBENCH_INLINED { return load_once<Real>(tiles[j]); },
                                      [&](int k, const Tile<Real>& bin) FFTBENCH_INLINED {
                                        bins[k] = {bin.re, bin.im};
                                      });
      LazyButterfly<Real, Radix>::run(filtered, [&](int k, const Tile<Real>& value) FFTBENCH_INLINED {
        store(tiles[k], k > 0 ? multiply(value, twiddles[k - 1]) : value);
      });
      fetch();
    }
  }
}

// The lines that a row's ends cut are stored through the cache, so those of later rows are fetched.
inline void sweep_stream(const Sweep& sweep, Bench& bench) {
  const RowList& array = bench.places[sweep.place];
  const Size bytes = sweep.columns[0];
  for (Size b = 0; b < sweep.count; b++) {
    const std::byte* const later = array.base + array.offsets[sweep.row + b + sweep.rows_ahead];
    if (reinterpret_cast<std::uintptr_t>(later) % cache_line_bytes != 0) __builtin_prefetch(later, 1, 2);
    if (reinterpret_cast<std::uintptr_t>(later + bytes) % cache_line_bytes != 0)
      __builtin_prefetch(later + bytes, 1, 2);
    stream(array.base + array.offsets[sweep.row + b], panel_of(sweep, bench) + sweep.offsets[b], bytes);
  }
}

template <class Real, int Radix>
consteval RadixKernels radix_kernels() {
  RadixKernels all{.leave = sweep_butterflies<Real, Radix, Role::leave, false>};
  if constexpr (Radix > 1) {
    all.enter[0] = sweep_butterflies<Real, Radix, Role::enter, false>;
    all.inside[0] = sweep_butterflies<Real, Radix, Role::inside, false>;
    all.enter[1] = sweep_butterflies<Real, Radix, Role::enter, true>;
    all.inside[1] = sweep_butterflies<Real, Radix, Role::inside, true>;
  }
  if constexpr (Radix >= 3 && Radix <= 8 && Radix != 7 && piece_lanes<Real> <= 4)
    all.gather = sweep_gathered<Real, Radix>;
  if constexpr (Radix >= 3 && Radix <= 8 && Radix != 6) {
    all.multiply = sweep_turns<Real, Radix, false>;
    all.divide = sweep_turns<Real, Radix, true>;
  }
  if constexpr ((Radix == 4 || Radix == 8) && Radix >= piece_lanes<Real>) {
    all.join[0] = sweep_joined<Real, Radix, false>;
    all.join[1] = sweep_joined<Real, Radix, true>;
    if constexpr (Radix % lanes<Real> == 0) all.part = sweep_parted<Real, Radix>;
  }
  return all;
}

template <class Real, int... Radix>
consteval SweepKernels sweep_kernels(Indices<Radix...> /*radices*/) {
  SweepKernels all{.lanes = lanes<Real>,
                   .vector_bytes = vector_bytes,
                   .piece_bytes = piece_bytes,
                   .registers = register_count,
                   .to_lanes = {sweep_squares<Real, true>, sweep_squares<Real, true, true>},
                   .from_lanes = sweep_squares<Real, false>,
                   .separate = sweep_opposites<Real, true>,
                   .combine = sweep_opposites<Real, false>,
                   .stream = sweep_stream,
                   .drain = drain};
  ((all.by_radix[Radix] = radix_kernels<Real, Radix>()), ...);
  for (int lane = 0; lane < lanes<Real>; lane++) all.column_of_lane[lane] = column_of<Real>(lane);
  return all;
}

// With 16 narrow registers, the larger radices aren't worth their time to compile.
template <class Real>
consteval SweepKernels sweep_kernels() {
  if constexpr (vector_bytes == 16 && register_count == 16) {
    return sweep_kernels<Real>(Indices<1, 2, 3, 4, 5, 7, 8>{});
  } else {
    return sweep_kernels<Real>(Indices<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16>{});
  }
}

inline const SweepKernels& sweep_table(bool float64) {
  static constexpr SweepKernels tables[] = {sweep_kernels<float>(), sweep_kernels<double>()};
  return tables[float64 ? 1 : 0];
}

}  // namespace fftbench::simd::FFTBENCH_ISA
