#include "bench/case/stored_spectrum.h"

#include <fmt/core.h>

#include <complex>

#include "bench/config/config_keys.h"
#include "bench/hdf5/pieces.h"
#include "bench/hdf5/stored_array.h"
#include "config/config_values.h"
#include "config/size_limits.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

// An attribute that we can't understand is refused, lest it be silently ignored.
template <class Read>
void read_attribute(const StoredArray& spectrum, const char* name, Read read) {
  if (H5Aexists(spectrum.dataset(), name) <= 0) return;
  const auto text = hdf5::text_attribute(spectrum.dataset(), name);
  try {
    read(text ? Json(*text) : Json(hdf5::number_attribute(spectrum.dataset(), name)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("the attribute {} of {}: {}, or remove the attribute", name, spectrum.name(),
                                 error.what()));
  }
}

template <class Number>
std::vector<Number> read_list(const Json& value, Index least, Index most, std::size_t longest) {
  std::vector<Number> list;
  for (const Json& item : read_items(value, true))
    list.push_back(static_cast<Number>(read_integer(item, least, most)));
  if (list.empty() || list.size() > longest) refuse_value(value, "one to three whole numbers");
  return list;
}

bool fits(const CaseData& data, const StoredArray& spectrum) {
  return to_coord(spectrum.extents(), static_cast<int>(data.config.request.shape.size())) ==
         output_shape(data.problem);
}

[[noreturn]] void ask_for_shape(const StoredArray& spectrum) {
  throw InputError(fmt::format(
      "{} has no real_shape attribute, and its shape {} doesn't tell the real field's: m bins come from 2m - "
      "2 or 2m - 1 "
      "points. Give the field's shape with --set shape=..., or --set transform=c2c if it is complex",
      spectrum.name(), list_text(spectrum.extents())));
}

// Replaces each bin of the piece by the mean of itself and its mirror image's conjugate. Along each of `axes`
// the piece lies wholly at 0 or wholly above it, so its mirror image is a box.
template <class Real>
void symmetrize(const HostBlock& piece, const Source& spectrum, const std::vector<int>& axes,
                const Coord& periods) {
  const auto mirrored = [&](Coord at) {
    for (const int dim : axes) at[dim] = (periods[dim] - at[dim]) % periods[dim];
    return at;
  };
  Box box = piece.box;
  for (const int dim : axes) {
    if (box.lo[dim] > 0)
      box = with_range(box, dim, periods[dim] - box.hi[dim] + 1, periods[dim] - box.lo[dim] + 1);
  }
  std::vector<std::complex<Real>> values(box.count());
  const HostBlock mirror = dense_block(values.data(), piece.element, box);
  spectrum(mirror);
  for_each_row(piece.box, [&](Coord at) {
    for (; at[inner_dim] < piece.box.hi[inner_dim]; at[inner_dim]++) {
      auto& bin = *reinterpret_cast<std::complex<Real>*>(piece.at(at));
      bin = Real{0.5} * bin + Real{0.5} * std::conj(values[offset_of(box, mirror.strides, mirrored(at))]);
    }
  });
}

std::vector<Box> split_off_zeros(const Box& plane, const std::vector<int>& axes) {
  std::vector<Box> boxes{plane};
  for (const int dim : axes) {
    for (std::size_t i = 0, count = boxes.size(); i < count; i++) {
      if (boxes[i].lo[dim] > 0 || boxes[i].hi[dim] <= 1) continue;
      boxes.push_back(with_range(boxes[i], dim, 0, 1));
      boxes[i].lo[dim] = 1;
    }
  }
  return boxes;
}

}  // namespace

NewDataset new_dataset(const CaseData& data, const std::string& path, Element element, const Coord& shape) {
  return {path, element, shape,
          data.file_batch.extents(shape, static_cast<int>(data.config.request.shape.size())),
          std::min(data.file_batch.last.value_or(1), shape[batch_dim])};
}

NewDataset input_dataset(const CaseData& data, const std::string& path) {
  return new_dataset(data, path, data.problem.input_element(), data.problem.shape);
}

NewDataset output_dataset(const CaseData& data, const std::string& path) {
  const Request& request = data.config.request;
  NewDataset dataset = new_dataset(data, path, data.problem.output_element(), output_shape(data.problem));
  if (data.problem.workload == Workload::gradient) {
    dataset.extents = written_output_index(dataset.shape, request);
    dataset.interleaved = 1;
  }
  if (data.problem.has_spectrum()) {
    dataset.attributes = {{"real_shape", request.shape},
                          {"axes", std::vector<Index>(request.axes.begin(), request.axes.end())},
                          {"norm", name_of(request.norm)},
                          {"transform", transform_name(request)}};
    std::vector<std::string> kinds;
    for (const int dim : data.problem.axes) kinds.push_back(name_of(data.problem.kinds[dim]));
    if (data.problem.has_real_kinds()) dataset.attributes.push_back({"kinds", text::join(kinds, ",")});
    if (!request.cutoff.empty()) dataset.attributes.push_back({"cutoff", request.cutoff});
    if (data.file_batch.last) dataset.attributes.push_back({"batch_axis", "last"});
  }
  return dataset;
}

Config stored_settings(const StoredArray& spectrum) {
  Config config;
  read_attribute(spectrum, "real_shape",
                 [&](const Json& v) { config.request.shape = read_list<Index>(v, 1, limits::extent, 3); });
  read_attribute(spectrum, "axes", [&](const Json& v) { config.request.axes = read_list<int>(v, -3, 2, 3); });
  read_attribute(spectrum, "norm",
                 [&](const Json& v) { config.request.norm = read_name(v, spellings::norm); });
  read_attribute(spectrum, "transform", [&](const Json& v) { read_key("transform", v, config); });
  read_attribute(spectrum, "kinds", [&](const Json& v) { read_key("kinds", v, config); });
  read_attribute(spectrum, "cutoff", [&](const Json& v) {
    config.request.cutoff = read_list<Index>(v, no_cutoff, limits::extent, 3);
  });
  read_attribute(spectrum, "batch_axis", [&](const Json& v) { read_key("batch_axis", v, config); });
  return config;
}

CaseData describe_inverse(const Config& requested, const StoredArray& spectrum) {
  Config config = requested;
  const std::vector<Index>& extents = spectrum.extents();
  if (config.request.shape.empty()) {
    if (transform_name(config.request) == "r2c" || !config.request.cutoff.empty()) ask_for_shape(spectrum);
    const bool batched = spectrum.moved_batch().last || extents.size() == dims ||
                         (extents.size() > 1 && config.request.batch > 1);
    config.request.shape.assign(extents.begin() + (batched ? 1 : 0), extents.end());
  }
  const bool lines_up =
      extents.size() == config.request.shape.size() || extents.size() == config.request.shape.size() + 1;
  if (!config.request.batch && extents.size() > config.request.shape.size())
    config.request.batch = extents.front();
  config.input = {};
  CaseData data = describe_case(config);
  if (lines_up && !config.request.real && !fits(data, spectrum)) {
    config.request.real = false;
    if (CaseData complex = describe_case(config); fits(complex, spectrum)) data = complex;
  }
  if (!lines_up || !fits(data, spectrum)) {
    throw InputError(
        fmt::format("{} has the shape {}, but the {} spectrum of the shape {} over the axes {} has {}. "
                    "Correct shape, axes, batch or transform with --set",
                    spectrum.name(), list_text(extents), transform_name(data.config.request),
                    list_text(config.request.shape), list_text(data.config.request.axes),
                    list_text(written_index(output_shape(data.problem), data.config.request))));
  }
  data.input = nullptr;
  data.file_batch = file_batch_of(spectrum, static_cast<int>(config.request.shape.size()), requested);
  data.warnings = spectrum.warnings();
  return data;
}

Source hermitian_part(Source spectrum, const Problem& problem) {
  if (!problem.halved_dim()) return spectrum;
  const int halved = *problem.halved_dim();
  std::vector<int> axes = problem.axes;
  std::erase_if(axes, [&](int dim) { return problem.kinds[dim] != AxisKind::fft; });
  Coord periods = spectrum_shape(problem);
  periods[halved] = problem.shape[halved];
  return [spectrum = std::move(spectrum), halved, axes, periods](const HostBlock& block) {
    spectrum(block);
    // Only these planes hold both a bin and its mirror image.
    std::vector<Index> planes{0};
    if (periods[halved] % 2 == 0) planes.push_back(periods[halved] / 2);
    for (const Index plane : planes) {
      for (const Box& box :
           split_off_zeros(intersect(block.box, with_range(block.box, halved, plane, plane + 1)), axes)) {
        for_each_piece(box, piece_elements, [&](const Box& piece) {
          (block.element.scalar == Scalar::float32
               ? symmetrize<float>
               : symmetrize<double>)(block.clip(piece), spectrum, axes, periods);
        });
      }
    }
  };
}

}  // namespace fftbench
