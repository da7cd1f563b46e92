#include "cpu/convert.h"

#include <cstring>

#include "cpu/instruction_set.h"

namespace fftbench {
namespace {

// In blocks of a fixed size, which compilers vectorise even at -O2.
template <class Real>
void scale_run(std::byte* to_bytes, const std::byte* from_bytes, Index count, double scale) {
  constexpr Index block = 8;
  auto* __restrict to = reinterpret_cast<Real*>(to_bytes);
  const auto* __restrict from = reinterpret_cast<const Real*>(from_bytes);
  const auto factor = static_cast<Real>(scale);
  Index i = 0;
  for (; i + block <= count; i += block) {
    std::array<Real, block> values;
    for (Index j = 0; j < block; j++) values[j] = from[i + j] * factor;
    std::memcpy(to + i, values.data(), sizeof(values));
  }
  for (; i < count; i++) to[i] = from[i] * factor;
}

template <class Real, int Components>
void scale_strided(std::byte* to, const std::byte* from, Converter::Pitches pitches, Index count,
                   double scale) {
  const auto factor = static_cast<Real>(scale);
  for (Index i = 0; i < count; i++) {
    std::array<Real, Components> element;
    std::memcpy(element.data(), from + i * pitches.from, sizeof(element));
    for (Real& part : element) part *= factor;
    std::memcpy(to + i * pitches.to, element.data(), sizeof(element));
  }
}

}  // namespace

Converter::Converter(Scalar scalar, double scale, bool streams)
    : kernels_(&simd_kernels(scalar)), scalar_(scalar), scale_(scale), streams_(streams) {}

void Converter::operator()(std::byte* to, const std::byte* from, Index scalars) const {
  if (scale_ != 1)
    return (scalar_ == Scalar::float32 ? scale_run<float> : scale_run<double>)(to, from, scalars, scale_);
  if (streams_) return kernels_->stream(to, from, scalars * bytes_of(scalar_));
  std::memcpy(to, from, scalars * bytes_of(scalar_));
}

void Converter::strided(std::byte* to, const std::byte* from, Pitches pitches, Index count,
                        Index components) const {
  if (scalar_ == Scalar::float32) {
    (components == 1 ? scale_strided<float, 1> : scale_strided<float, 2>)(to, from, pitches, count, scale_);
  } else {
    (components == 1 ? scale_strided<double, 1> : scale_strided<double, 2>)(to, from, pitches, count, scale_);
  }
}

void Converter::store_row(const std::byte* previous, Row row, Row next, Index scalars) const {
  const Index bytes = scalars * bytes_of(scalar_);
  if (!streams_ || scale_ != 1 || bytes < line_bytes) return (*this)(row.to, row.staged, scalars);
  const auto shared = [&](const std::byte* first, const std::byte* second) {
    return first != nullptr && first + bytes == second ? reinterpret_cast<Index>(second) % line_bytes : 0;
  };
  const Index head = shared(previous, row.to);
  const Index tail = shared(row.to, next.to);
  kernels_->stream(row.to - head, row.staged - head, head + bytes - tail);
  if (tail > 0) std::memcpy(next.staged - line_bytes, row.staged + bytes - line_bytes, line_bytes);
}

void Converter::finish() const {
  if (streams_) kernels_->drain();
}

}  // namespace fftbench
