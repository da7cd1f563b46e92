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

template <std::size_t Bytes>
using Word =
    std::conditional_t<Bytes == 4, float, std::conditional_t<Bytes == 8, double, std::array<double, 2>>>;

// With a fixed batch, compilers make shuffles of these two.
template <int Batch, std::size_t Bytes>
void separate(void* rows, Index pitch, const void* mixed, Index count) {
  auto* __restrict to = static_cast<Word<Bytes>*>(rows);
  const auto* __restrict from = static_cast<const Word<Bytes>*>(mixed);
  for (int member = 0; member < Batch; member++) {
    for (Index i = 0; i < count; i++) std::memcpy(to + member * pitch + i, from + i * Batch + member, Bytes);
  }
}

template <int Batch, std::size_t Bytes>
void interleave(void* mixed, const void* rows, Index pitch, Index count) {
  auto* __restrict to = static_cast<Word<Bytes>*>(mixed);
  const auto* __restrict from = static_cast<const Word<Bytes>*>(rows);
  for (Index i = 0; i < count; i++) {
    for (int member = 0; member < Batch; member++)
      std::memcpy(to + i * Batch + member, from + member * pitch + i, Bytes);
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
        item_rows_(ceil_div(item_bytes, target.bytes() / rows_.count())) {}

  Index item_count() const override { return ceil_div(rows_.count(), item_rows_); }

  void bind(const Memory& memory) override {
    source_.data = memory.address(views_[0]);
    target_.data = memory.address(views_[1]);
  }

  void run(Index item, std::byte* /*scratch*/) const override {
    for (Index row = item * item_rows_; row < std::min((item + 1) * item_rows_, rows_.count()); row++) {
      const Coord at = index_at(rows_, row);
      const auto first = [&](const HostBlock& block) {
        return reinterpret_cast<Value*>(block.data) + offset_of({}, block.strides, at);
      };
      if (!shuffle<2>(first(target_), first(source_)) && !shuffle<3>(first(target_), first(source_)) &&
          !shuffle<4>(first(target_), first(source_)))
        move(first(target_), first(source_));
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
  bool shuffle(Value* to, const Value* from) const {
    const auto interleaves = [](const HostBlock& block) {
      return block.strides[batch_dim] == 1 && block.strides[inner_dim] == Batch;
    };
    if (clears_ || adds_ || scale_ != 1 || target_.box.extent(batch_dim) != Batch) return false;
    const Index count = target_.box.extent(inner_dim);
    if (interleaves(source_) && target_.strides[inner_dim] == 1) {
      separate<Batch, sizeof(Value)>(to, target_.strides[batch_dim], from, count);
    } else if (interleaves(target_) && source_.strides[inner_dim] == 1) {
      interleave<Batch, sizeof(Value)>(to, from, source_.strides[batch_dim], count);
    } else {
      return false;
    }
    return true;
  }

  std::array<View, 2> views_;
  HostBlock source_;
  HostBlock target_;
  Real scale_;
  bool clears_;
  bool adds_;
  Box rows_;  // The first index of each, from 0.
  Index item_rows_;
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
