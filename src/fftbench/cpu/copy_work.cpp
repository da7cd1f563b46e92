#include "cpu/copy_work.h"

#include <cstring>

#include "cpu/convert.h"
#include "cpu/lines.h"
#include "plan/cpu_limits.h"

namespace fftbench {
namespace {

constexpr Index item_bytes = Index{256} << 10;
constexpr Index shortest_streamed_run_bytes = 1024;

constexpr Index longest_short_run_bytes = 64;
constexpr Index piece_bytes = 8;

// A call of memcpy for each would take longer than the copy.
void copy_short_runs(std::byte* to, const std::byte* from, Converter::Pitches pitches, Index bytes,
                     Index runs) {
  for (Index at = 0; at < bytes; at += piece_bytes) {
    for (Index i = 0; i < runs; i++)
      std::memcpy(to + i * pitches.to + at, from + i * pitches.from + at, piece_bytes);
  }
}

template <class Real>
void add(std::byte* to, const std::byte* from, Index count) {
  for (Index i = 0; i < count; i++) reinterpret_cast<Real*>(to)[i] += reinterpret_cast<const Real*>(from)[i];
}

// A vector of words, which are only moved.
template <std::size_t Bytes>
struct Words;
template <>
struct Words<4> {
  using Vector = float __attribute__((vector_size(16)));
};
template <>
struct Words<8> {
  using Vector = double __attribute__((vector_size(16)));
};
template <>
struct Words<16> {
  using Vector = std::array<Words<8>::Vector, 1>;
};

// Between a row with the batch interleaved, and a row for each member. With a fixed batch and whole vectors,
// compilers make shuffles of it.
template <int Batch, std::size_t Bytes, bool Separates>
void shuffle_row(std::byte* to, const std::byte* from, Index pitch, Index count) {
  using Vector = typename Words<Bytes>::Vector;
  constexpr int lanes = sizeof(Vector) / Bytes;
  const auto offset = [&](bool is_mixed, Index i, int vector) {
    return Index{Bytes} * (is_mixed ? i * Batch + vector * lanes : vector * pitch + i);
  };
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    Vector loaded[Batch];
#pragma GCC unroll 4
    for (int v = 0; v < Batch; v++) std::memcpy(&loaded[v], from + offset(Separates, i, v), sizeof(Vector));
#pragma GCC unroll 4
    for (int v = 0; v < Batch; v++) {
      Vector shuffled{};
#pragma GCC unroll 4
      for (int lane = 0; lane < lanes; lane++) {
        const int mixed = Separates ? lane * Batch + v : v * lanes + lane;
        shuffled[lane] =
            Separates ? loaded[mixed / lanes][mixed % lanes] : loaded[mixed % Batch][mixed / Batch];
      }
      std::memcpy(to + offset(!Separates, i, v), &shuffled, sizeof(Vector));
    }
  }
  for (; i < count; i++) {
    for (int member = 0; member < Batch; member++) {
      const Index mixed = Index{Bytes} * (i * Batch + member);
      const Index apart = offset(false, i, member);
      std::memcpy(to + (Separates ? apart : mixed), from + (Separates ? mixed : apart), Bytes);
    }
  }
}

// Cuts a view into items, and those into runs.
class RunWork : public Work {
 public:
  RunWork(const View& target, Index run)
      : target_view_(target),
        target_(host_block(target)),
        run_(run),
        item_elements_(item_bytes / target.element.bytes()) {
    if (run < item_elements_) item_elements_ -= item_elements_ % run;
    for (Index inner = 1; across_ > 0 && inner * target.box.extent(across_) <= run; across_--)
      inner *= target.box.extent(across_);
  }

  Index item_count() const override { return ceil_div(target_.box.count(), item_elements_); }
  void bind(const Memory& memory) override { target_.data = memory.address(target_view_); }

 protected:
  // Calls visit(position in C order, target, elements, runs) for runs that follow each other at one pitch.
  template <class Visit>
  void for_runs_of(Index item, Visit&& visit) const {
    const Index end = std::min((item + 1) * item_elements_, target_.box.count());
    for (Index position = item * item_elements_; position < end;) {
      const Coord at = index_at(target_.box, position);
      const Index count = std::min(end - position, run_ - position % run_);
      const Index runs =
          count < run_ ? 1 : std::min((end - position) / run_, target_.box.hi[across_] - at[across_]);
      visit(position, target_.at(at), count, runs);
      position += count * runs;
    }
  }

  const Element& element() const { return target_.element; }
  Index pitch_of(const HostBlock& block) const { return block.strides[across_] * element().bytes(); }
  Index target_pitch() const { return pitch_of(target_); }

 private:
  View target_view_;
  HostBlock target_;
  Index run_;
  int across_ = inner_dim;  // Along which runs follow each other.
  Index item_elements_;
};

class CopyWork final : public RunWork {
 public:
  CopyWork(const Copy& step, Index run)
      : RunWork(step.target, run),
        source_view_(step.source),
        source_(host_block(step.source)),
        adds_(step.adds),
        convert_(element().scalar, step.scale,
                 step.target.bytes() > cpu_cached_bytes &&
                     run * element().bytes() >= shortest_streamed_run_bytes) {}

  void bind(const Memory& memory) override {
    RunWork::bind(memory);
    source_.data = memory.address(source_view_);
  }

  void run(Index item, std::byte* /*scratch*/) const override {
    const Converter::Pitches pitches{target_pitch(), pitch_of(source_)};
    for_runs_of(item, [&](Index position, std::byte* to, Index count, Index runs) {
      const std::byte* from = source_.at(index_at(source_.box, position));
      const Index bytes = count * element().bytes();
      if (!adds_ && convert_.is_plain_copy() && bytes <= longest_short_run_bytes && bytes % piece_bytes == 0)
        return copy_short_runs(to, from, pitches, bytes, runs);
      const Index scalars = count * element().components();
      const auto add_run = element().scalar == Scalar::float32 ? add<float> : add<double>;
      for (Index i = 0; i < runs; i++, to += pitches.to, from += pitches.from)
        adds_ ? add_run(to, from, scalars) : convert_(to, from, scalars);
    });
    convert_.finish();
  }

 private:
  View source_view_;
  HostBlock source_;
  bool adds_;
  Converter convert_;
};

// For views whose rows are not contiguous. Where one side interleaves a batch, all its members go at once.
template <class Real, int Components>
class StridedWork final : public Work {
 public:
  // Without a source, it clears.
  StridedWork(const std::optional<View>& source, const View& target, double scale, bool adds)
      : views_{source.value_or(target), target},
        source_(host_block(views_[0])),
        target_(host_block(target)),
        scale_(static_cast<Real>(scale)),
        clears_(!source),
        adds_(adds),
        rows_(with_range(with_range(whole(target.box.extents()), batch_dim, 0, 1), inner_dim, 0, 1)),
        item_rows_(ceil_div(item_bytes, target.bytes() / rows_.count())) {
    choose_shuffle<2>();
    choose_shuffle<3>();
    choose_shuffle<4>();
  }

  Index item_count() const override { return ceil_div(rows_.count(), item_rows_); }

  void bind(const Memory& memory) override {
    source_.data = memory.address(views_[0]);
    target_.data = memory.address(views_[1]);
  }

  void run(Index item, std::byte* /*scratch*/) const override {
    constexpr int across = inner_dim - 1;
    const Index end = std::min((item + 1) * item_rows_, rows_.count());
    for (Index row = item * item_rows_; row < end;) {
      const Coord at = index_at(rows_, row);
      const Index count = std::min(end - row, rows_.hi[across] - at[across]);
      Value* to = reinterpret_cast<Value*>(target_.data) + offset_of({}, target_.strides, at);
      const Value* from = reinterpret_cast<Value*>(source_.data) + offset_of({}, source_.strides, at);
      for (Index i = 0; i < count; i++, to += target_.strides[across], from += source_.strides[across]) {
        if (shuffle_ == nullptr) {
          move(to, from);
        } else {
          shuffle_(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from), member_pitch_,
                   target_.box.extent(inner_dim));
        }
      }
      row += count;
    }
  }

 private:
  using Value = std::array<Real, Components>;

  void move(Value* to, const Value* from) const {
    for (Index member = 0; member < target_.box.extent(batch_dim); member++) {
      for (Index i = 0; i < target_.box.extent(inner_dim); i++) {
        const Value& value = from[member * source_.strides[batch_dim] + i * source_.strides[inner_dim]];
        Value& place = to[member * target_.strides[batch_dim] + i * target_.strides[inner_dim]];
        for (int part = 0; part < Components; part++)
          place[part] = clears_ ? 0 : adds_ ? place[part] + value[part] : value[part] * scale_;
      }
    }
  }

  template <int Batch>
  void choose_shuffle() {
    const auto interleaves = [](const HostBlock& block) {
      return block.strides[batch_dim] == 1 && block.strides[inner_dim] == Batch;
    };
    if (clears_ || adds_ || scale_ != 1 || target_.box.extent(batch_dim) != Batch) return;
    if (interleaves(source_) && target_.strides[inner_dim] == 1) {
      shuffle_ = shuffle_row<Batch, sizeof(Value), true>;
      member_pitch_ = target_.strides[batch_dim];
    } else if (interleaves(target_) && source_.strides[inner_dim] == 1) {
      shuffle_ = shuffle_row<Batch, sizeof(Value), false>;
      member_pitch_ = source_.strides[batch_dim];
    }
  }

  std::array<View, 2> views_;
  HostBlock source_;
  HostBlock target_;
  Real scale_;
  bool clears_;
  bool adds_;
  Box rows_;  // The first index of each, from 0.
  Index item_rows_;
  void (*shuffle_)(std::byte* to, const std::byte* from, Index pitch, Index count) = nullptr;
  Index member_pitch_ = 0;
};

std::unique_ptr<Work> make_strided_work(const std::optional<View>& source, const View& target, double scale,
                                        bool adds) {
  const auto make = [&]<class Real>(Real /*type*/) -> std::unique_ptr<Work> {
    if (target.element.complex) return std::make_unique<StridedWork<Real, 2>>(source, target, scale, adds);
    return std::make_unique<StridedWork<Real, 1>>(source, target, scale, adds);
  };
  return target.element.scalar == Scalar::float32 ? make(0.0F) : make(0.0);
}

// Both with the batch folded into the rows, if they interleave it alike.
void merge_batch_into_rows(View& source, View& target) {
  const Index batch = target.box.extent(batch_dim);
  const auto interleaves = [&](const View& view) {
    return view.strides[batch_dim] == 1 && view.strides[inner_dim] == batch;
  };
  if (!interleaves(source) || !interleaves(target)) return;
  for (View* view : {&source, &target}) {
    view->box =
        with_range(with_range(view->box, batch_dim, 0, 1), inner_dim, 0, view->box.extent(inner_dim) * batch);
    view->strides[inner_dim] = 1;
  }
}

class ClearWork final : public RunWork {
 public:
  using RunWork::RunWork;

  void run(Index item, std::byte* /*scratch*/) const override {
    for_runs_of(item, [&](Index /*position*/, std::byte* to, Index count, Index runs) {
      for (Index i = 0; i < runs; i++) std::memset(to + i * target_pitch(), 0, count * element().bytes());
    });
  }
};

}  // namespace

std::unique_ptr<Work> make_copy_work(const Copy& step) {
  Copy copy = step;
  merge_batch_into_rows(copy.source, copy.target);
  const Index run = std::min(copy.source.run_elements(), copy.target.run_elements());
  if (run == 1 || step.source == step.target)
    return make_strided_work(copy.source, copy.target, step.scale, step.adds);
  return std::make_unique<CopyWork>(copy, run);
}

std::unique_ptr<Work> make_clear_work(const Clear& step) {
  const Index run = step.target.run_elements();
  if (run == 1) return make_strided_work(std::nullopt, step.target, 1, false);
  return std::make_unique<ClearWork>(step.target, run);
}

}  // namespace fftbench
