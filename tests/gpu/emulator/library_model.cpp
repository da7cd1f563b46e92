#include "gpu/emulator/library_model.h"

#include <cmath>
#include <cstring>
#include <stdexcept>

#include "gpu/emulator/machine.h"
#include "gpu/emulator/plain_dft.h"

namespace fftbench::testing {
namespace {

using Values = std::vector<std::complex<double>>;

// Lengths are padded to three, behind the batch.
struct Array {
  std::byte* data;
  Element element;
  Coord extents{1, 1, 1, 1};
  Coord strides{};

  std::byte* at(const Coord& index) const { return data + offset_of({}, strides, index) * element.bytes(); }

  template <class Visit>
  void for_each(Visit visit) const {
    for_each_row(whole(extents), [&](Coord index) {
      for (; index[3] < extents[3]; index[3]++) visit(index, at(index));
    });
  }
};

Array array_of(const FftShape& shape, const FftLayout& layout, std::byte* data, bool complex, bool in_place) {
  Array array{data, {shape.precision, complex}};
  std::ranges::copy(shape.lengths, array.extents.end() - std::ssize(shape.lengths));
  array.extents[0] = shape.batch;
  const Index bins = array.extents[3] / 2 + 1;
  if (complex && shape.kind != FftKind::complex) array.extents[3] = bins;
  Coord embed = array.extents;
  if (!complex && in_place) embed[3] = 2 * bins;
  std::ranges::copy(layout.embed, embed.end() - std::ssize(layout.embed));
  array.strides = dense_strides(embed);
  if (layout.embed.empty()) return array;
  for (int d = 1; d < dims; d++) {
    if (embed[d] < array.extents[d] || layout.stride < 1 || layout.distance < 1) {
      throw std::logic_error("cuFFT would refuse this layout");
    }
    array.strides[d] *= layout.stride;
  }
  array.strides[0] = layout.distance;
  return array;
}

void transform_along(Values& values, const Coord& extents, int dim, bool inverse) {
  const Coord strides = dense_strides(extents);
  for_each_row(with_range(whole(extents), dim, 0, 1), [&](Coord index) {
    for (; index[3] < (dim == 3 ? 1 : extents[3]); index[3]++) {
      const Index first = offset_of({}, strides, index);
      Values line;
      for (Index j = 0; j < extents[dim]; j++) line.push_back(values[first + j * strides[dim]]);
      line = plain_dft(line, inverse);
      for (Index j = 0; j < extents[dim]; j++) values[first + j * strides[dim]] = line[j];
    }
  });
}

}  // namespace

Index modelled_work_bytes(const FftShape& shape) {
  Index bytes = shape.batch * bytes_of(shape.precision) * (shape.kind == FftKind::complex ? 2 : 1);
  for (const long long length : shape.lengths) bytes *= length;
  return std::ranges::any_of(shape.lengths, [](long long n) { return n % 509 == 0; }) ? 4 * bytes : bytes;
}

void run_modelled_fft(const FftShape& shape, std::byte* input, std::byte* output, bool inverse,
                      std::byte* work_area) {
  const auto scalar = static_cast<int>(bytes_of(shape.precision));
  require_aligned(input, 2 * scalar);
  require_aligned(output, 2 * scalar);
  const bool to_real = shape.kind == FftKind::complex_to_real;
  if (shape.kind != FftKind::complex) inverse = to_real;
  const Array from =
      array_of(shape, shape.input, input, shape.kind != FftKind::real_to_complex, input == output);
  const Array to = array_of(shape, shape.output, output, !to_real, input == output);
  const Coord extents = to_real ? to.extents : from.extents;
  const Coord strides = dense_strides(extents);
  std::memset(work_area, 0xff, modelled_work_bytes(shape));

  Values values(product(extents));
  from.for_each([&](const Coord& index, std::byte* at) {
    values[offset_of({}, strides, index)] = {load_scalar(at, scalar),
                                             from.element.complex ? load_scalar(at + scalar, scalar) : 0};
    if (to_real) std::memset(at, 0xff, from.element.bytes());
  });
  for (int dim = 1; dim < dims; dim++) {
    for (Index first = 0; to_real && dim == 3 && first < std::ssize(values); first += extents[3]) {
      for (Index k = 1; 2 * k < extents[3]; k++)
        values[first + extents[3] - k] = std::conj(values[first + k]);
    }
    if (extents[dim] > 1) transform_along(values, extents, dim, inverse);
  }
  to.for_each([&](const Coord& index, std::byte* at) {
    const std::complex<double> value = values[offset_of({}, strides, index)];
    store_scalar(at, scalar, to_real ? value.real() + value.imag() : value.real());
    if (!to_real) store_scalar(at + scalar, scalar, value.imag());
  });
}

}  // namespace fftbench::testing
