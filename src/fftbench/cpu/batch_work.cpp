#include "cpu/batch_work.h"

#include <complex>
#include <cstring>

#include "cpu/convert.h"
#include "plan/cpu_limits.h"

namespace fftbench {
namespace {

class BatchWork final : public LineWork {
 public:
  BatchWork(Lines lines, bool is_native, const BatchPlanner& planner, PassTables& tables)
      : LineWork(std::move(lines)),
        pass_(lines_.passes.front()),
        bin_count_(pass_.real ? pass_.bins() : pass_.fft_length()),
        bin_bytes_(2 * bytes_of(lines_.precision)),
        is_gathered_(is_native && !lines_.contiguous),
        run_(lines_.contiguous ? lines_.starts.count() : lines_.adjacent),
        load_(lines_.precision, lines_.scale, false),
        store_(lines_.precision, 1, lines_.streams && lines_.contiguous) {
    batch_ = is_native ? folded_batch() : vendor_batch();
    batches_in_run_ = ceil_div(run_, batch_);

    const bool are_runs = lines_.contiguous || is_gathered_;
    BatchShape shape{lines_.precision,        pass_.real,         false,
                     are_runs || !pass_.real, pass_.fft_length(), batch_};
    const Index reals_per_bin = pass_.real ? 2 : 1;
    if (are_runs) {
      const Index pitch = round_up(bin_count_, 4);
      shape.bins = {1, pitch};
      shape.field = {1, pitch * reals_per_bin};
      bins_bytes_ = pitch * batch_ * bin_bytes_;
    } else {
      const Index pitch = batch_ % 16 == 0 ? batch_ + 4 : batch_;
      shape.bins = shape.field = {pitch, 1};
      bins_bytes_ = round_up(pitch * bin_count_ * bin_bytes_, 256);
    }
    field_ = {shape.in_place ? 0 : bins_bytes_, bin_bytes_ / reals_per_bin, shape.field};
    bins_ = {0, bin_bytes_, shape.bins};
    if (pass_.is_mapped()) {
      field_ = {bins_bytes_, bin_bytes_ / 2 * lines_.source.front().element.components(), shape.bins};
      maps_.push_back(&tables.maps(pass_, lines_.action == Action::inverse));
      if (lines_.action > Action::inverse) maps_.push_back(&tables.maps(pass_, true));
      forward_ = planner(shape, 0, 0);
      return;
    }
    needs_no_copy_ = is_native && lines_.are_whole_runs();
    if (lines_.action != Action::inverse) forward_ = planner(shape, field_.offset, 0);
    shape.inverse = true;
    if (lines_.action != Action::forward) inverse_ = planner(shape, field_.offset, 0);
  }

  Index item_count() const override { return lines_.starts.count() / run_ * batches_in_run_; }

  Index scratch_bytes() const override {
    const BatchFft* fft = forward_ != nullptr ? forward_ : inverse_;
    return work_offset() + (fft != nullptr ? fft->work_bytes() : 0);
  }

  void run(Index item, std::byte* scratch) const override {
    if (needs_no_copy_) {
      const Coord start = index_at(lines_.starts, item);
      return (forward_ != nullptr ? forward_ : inverse_)
          ->run_line(lines_.entry(lines_.source.front(), start), lines_.entry(lines_.target.front(), start),
                     lines_.scale, scratch);
    }
    const Index across = item % batches_in_run_ * batch_;
    const Index first = item / batches_in_run_ * run_ + across;
    const Index count = std::min(batch_, run_ - across);
    const Side& in = lines_.action == Action::inverse && maps_.empty() ? bins_ : field_;
    const Side& out = lines_.action == Action::forward && maps_.empty() ? bins_ : field_;

    const Index needed = lines_.action == Action::inverse ? pass_.bins() : pass_.length;
    if (count < batch_ || lines_.source_length(lines_.dim) < needed)
      std::memset(scratch + (maps_.empty() ? in.offset : 0), 0, bins_bytes_);
    load(in, first, count, scratch);
    lines_.precision == Scalar::float32 ? transform<float>(first, count, scratch)
                                        : transform<double>(first, count, scratch);
    store(out, first, count, scratch);
  }

 private:
  struct Side {
    Index offset = 0;
    Index element_bytes = 0;
    BatchLayout layout;

    Index at(Index line, Index index) const {
      return offset + (line * layout.line_stride + index * layout.element_stride) * element_bytes;
    }
  };

  // Strided lines are fetched at least a cache line at a time.
  Index vendor_batch() const {
    const Index fitting = cpu_panel_bytes / (bin_count_ * bin_bytes_);
    return std::clamp<Index>(std::max(fitting / 8 * 8, lines_.contiguous ? fitting : 8), 1, run_);
  }

  Index folded_batch() const {
    return is_gathered_ ? ceil_div(run_, ceil_div(run_, cpu_gathered_lines(pass_, lines_.precision))) : 1;
  }

  Index work_offset() const { return needs_no_copy_ ? 0 : round_up(field_.offset + bins_bytes_, 256); }

  // Calls visit(address in the field, offset in scratch, scalars).
  template <class Visit>
  void for_each_run(const std::vector<HostBlock>& blocks, const Side& side, Index first, Index count,
                    Visit&& visit) const {
    const int dim = lines_.dim;
    for (const HostBlock& block : blocks) {
      const Index components = block.element.components();
      if (lines_.contiguous) {
        for (Index line = 0; line < count; line++) {
          visit(lines_.entry(block, index_at(lines_.starts, first + line)), side.at(line, block.box.lo[dim]),
                block.box.extent(dim) * components);
        }
        continue;
      }
      std::byte* row = lines_.entry(block, index_at(lines_.starts, first));
      for (Index i = 0; i < block.box.extent(dim); i++)
        visit(row + i * pitch_of(block), side.at(0, block.box.lo[dim] + i), count * components);
    }
  }

  // Calls visit(block, address in it, offset in scratch, elements) for each line's part of a few rows, which
  // stay in the L1 cache from one line to the next.
  template <class Visit>
  void for_each_column(const std::vector<HostBlock>& blocks, const Side& side, Index first, Index count,
                       Visit&& visit) const {
    constexpr Index rows = 64;
    const int dim = lines_.dim;
    for (const HostBlock& block : blocks) {
      std::byte* const entry = lines_.entry(block, index_at(lines_.starts, first));
      for (Index row = 0; row < block.box.extent(dim); row += rows) {
        for (Index line = 0; line < count; line++) {
          visit(block, entry + row * pitch_of(block) + line * block.element.bytes(),
                side.at(line, block.box.lo[dim] + row), std::min(rows, block.box.extent(dim) - row));
        }
      }
    }
  }

  Index pitch_of(const HostBlock& block) const { return block.strides[lines_.dim] * block.element.bytes(); }

  void load(const Side& side, Index first, Index count, std::byte* scratch) const {
    const auto copy = [&](std::byte* place, Index offset, Index scalars) {
      load_(scratch + offset, place, scalars);
    };
    const auto gather = [&](const HostBlock& block, std::byte* place, Index offset, Index elements) {
      load_.strided(scratch + offset, place, {side.element_bytes, pitch_of(block)}, elements,
                    block.element.components());
    };
    is_gathered_ ? for_each_column(lines_.source, side, first, count, gather)
                 : for_each_run(lines_.source, side, first, count, copy);
  }

  void store(const Side& side, Index first, Index count, std::byte* scratch) const {
    const auto copy = [&](std::byte* place, Index offset, Index scalars) {
      store_(place, scratch + offset, scalars);
    };
    const auto scatter = [&](const HostBlock& block, std::byte* place, Index offset, Index elements) {
      store_.strided(place, scratch + offset, {pitch_of(block), side.element_bytes}, elements,
                     block.element.components());
    };
    is_gathered_ ? for_each_column(lines_.target, side, first, count, scatter)
                 : for_each_run(lines_.target, side, first, count, copy);
    store_.finish();
  }

  template <class Real>
  void transform(Index first, Index count, std::byte* scratch) const {
    const bool filters = lines_.action == Action::convolve || lines_.action == Action::poisson;
    for (const LineMaps* maps : maps_) {
      if (maps != maps_.front()) filter<Real>(field_, first, count, scratch);
      mix<Real>(maps->before, field_, bins_, count, scratch);
      forward_->run(scratch, scratch, scratch + work_offset());
      mix<Real>(maps->after, bins_, field_, count, scratch);
    }
    if (!maps_.empty()) return;
    if (forward_ != nullptr) forward_->run(scratch + field_.offset, scratch, scratch + work_offset());
    if (filters) filter<Real>(bins_, first, count, scratch);
    for (Index i = 0; pass_.differentiates && i < pass_.bins(); i++) {
      const std::complex<Real> factor(0, lines_.slope(lines_.dim, i));
      for (Index line = 0; line < count; line++)
        *reinterpret_cast<std::complex<Real>*>(scratch + bins_.at(line, i)) *= factor;
    }
    if (inverse_ != nullptr) inverse_->run(scratch + field_.offset, scratch, scratch + work_offset());
  }

  template <class Real>
  std::complex<Real> value_at(const Side& side, Index line, Index i, const std::byte* scratch) const {
    const auto* parts = reinterpret_cast<const Real*>(scratch + side.at(line, i));
    return {parts[0], side.element_bytes == bin_bytes_ ? parts[1] : 0};
  }

  template <class Real>
  void set_value(const Side& side, Index line, Index i, std::complex<Real> value, std::byte* scratch) const {
    auto* parts = reinterpret_cast<Real*>(scratch + side.at(line, i));
    parts[0] = value.real();
    if (side.element_bytes == bin_bytes_) parts[1] = value.imag();
  }

  template <class Real>
  void mix(const LineMap& map, const Side& from, const Side& to, Index count, std::byte* scratch) const {
    for (Index i = 0; i < std::ssize(map); i++) {
      for (Index line = 0; line < count; line++) {
        std::complex<Real> sum;
        for (const Term& term : map[i]) {
          if (term.exists())
            sum += std::complex<Real>(term.factor) * value_at<Real>(from, line, term.index, scratch);
        }
        set_value(to, line, i, sum, scratch);
      }
    }
  }

  template <class Real>
  void filter(const Side& side, Index first, Index count, std::byte* scratch) const {
    using Bin = std::complex<Real>;
    for (Index line = 0; line < count; line++) {
      const Coord start = index_at(lines_.starts, first + line);
      const double across = lines_.wave_number_across(start);
      const std::byte* factors = lines_.factor ? lines_.entry(*lines_.factor, start) : nullptr;
      for (Index i = 0; i < pass_.bins(); i++) {
        Bin bin = value_at<Real>(side, line, i, scratch);
        if (factors != nullptr) {
          const Bin factor = lines_.factor_at<Real>(factors, i);
          bin *= lines_.conjugates ? std::conj(factor) : factor;
        } else {
          const double squared = across + lines_.waves[lines_.dim].squared(i);
          bin *= static_cast<Real>(squared > 0 ? -1 / squared : 0);
        }
        set_value(side, line, i, bin, scratch);
      }
    }
  }

  Pass pass_;
  Index bin_count_;  // Of the FFT.
  Index bin_bytes_;
  bool is_gathered_;  // Strided lines become contiguous ones in scratch.
  Index run_;         // A batch is taken from within a run of lines.
  Converter load_;
  Converter store_;
  bool needs_no_copy_ = false;
  Index batch_ = 1;
  Index batches_in_run_ = 1;
  Index bins_bytes_ = 0;
  Side field_;
  Side bins_;
  std::vector<const LineMaps*> maps_;  // Of a mapped pass, whose two sides both lie in `field_`.
  const BatchFft* forward_ = nullptr;
  const BatchFft* inverse_ = nullptr;
};

}  // namespace

std::unique_ptr<Work> make_batch_work(Lines lines, bool is_native, const BatchPlanner& planner,
                                      PassTables& tables) {
  return std::make_unique<BatchWork>(std::move(lines), is_native, planner, tables);
}

}  // namespace fftbench
