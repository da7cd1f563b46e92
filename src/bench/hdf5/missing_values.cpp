#include "bench/hdf5/missing_values.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <limits>
#include <numeric>

#include "bench/hdf5/hdf5_datasets.h"

namespace fftbench::hdf5 {
namespace {

constexpr double netcdf_default_fill = 9.9692099683868690e36;

// So large a fill value is far from any data, and often has another precision than the data that it
// describes.
constexpr double far_fill = 1e19;

hsize_t size_of(std::span<const hsize_t> count) {
  return std::accumulate(count.begin(), count.end(), hsize_t{1}, std::multiplies<>());
}

// In the mask of `slab`, from the dimension `dim` on.
void set_in_mask(const Slab& slab, const Slab& part, bool value, std::vector<bool>::iterator mask,
                 std::size_t dim = 0) {
  const hsize_t first = std::max(slab.start[dim], part.start[dim]);
  const hsize_t end = std::min(slab.start[dim] + slab.count[dim], part.start[dim] + part.count[dim]);
  const hsize_t stride = size_of(std::span(slab.count).subspan(dim + 1));
  for (hsize_t index = first; index < end; index++) {
    const auto place = mask + static_cast<std::ptrdiff_t>((index - slab.start[dim]) * stride);
    if (dim + 1 == slab.count.size()) {
      *place = value;
    } else {
      set_in_mask(slab, part, value, place, dim + 1);
    }
  }
}

std::vector<Slab> selected_slabs(hid_t space) {
  if (H5Sget_select_type(space) == H5S_SEL_ALL) return {whole_slab(space)};
  const int rank = H5Sget_simple_extent_ndims(space);
  const hssize_t blocks = std::max<hssize_t>(H5Sget_select_hyper_nblocks(space), 0);
  std::vector<hsize_t> corners(2 * rank * blocks);
  H5Sget_select_hyper_blocklist(space, 0, blocks, corners.data());
  std::vector<Slab> slabs;
  for (auto first = corners.begin(); first != corners.end(); first += 2 * rank) {
    Slab& slab = slabs.emplace_back(Slab{{first, first + rank}, {first + rank, first + 2 * rank}});
    for (int dim = 0; dim < rank; dim++) slab.count[dim] += 1 - slab.start[dim];
  }
  return slabs;
}

// Some programs write the number as text.
std::vector<double> numbers_in(hid_t dataset, const char* name) {
  const std::optional<std::string> text = text_attribute(dataset, name);
  if (!text) return number_attribute(dataset, name);
  char* end = nullptr;
  const double number = std::strtod(text->c_str(), &end);
  if (end == text->c_str()) return {};
  return {number};
}

std::optional<std::complex<double>> complex_in(hid_t dataset, const char* name, hid_t wide_type) {
  if (H5Aexists(dataset, name) <= 0) return std::nullopt;
  const Handle attribute(H5Aopen(dataset, name, H5P_DEFAULT));
  std::complex<double> value(NAN, NAN);  // HDF5 skips a member of another name.
  if (H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))) != 1 ||
      H5Aread(*attribute, wide_type, &value) < 0)
    return std::nullopt;
  return value;
}

}  // namespace

bool FillValue::matches(std::complex<double> stored) const {
  const auto same = [&](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           (is_rounded && static_cast<float>(a) == static_cast<float>(b));
  };
  const bool real = same(stored.real(), value.real());
  const bool imaginary = same(stored.imag(), value.imag());
  return is_compound || value == 0.0 ? real && imaginary : real || imaginary;
}

std::vector<FillValue> fill_values(hid_t dataset) {
  const NumberType type = inspect(dataset).type;
  const bool is_compound = type.element.complex && !type.is_paired;
  const Handle wide_type = memory_type(type, Scalar::float64);
  std::vector<FillValue> fills{{{netcdf_default_fill, netcdf_default_fill}}};
  for (const char* attribute : {"_FillValue", "missing_value", "FillValue", "MissingValue"}) {
    for (const double value : numbers_in(dataset, attribute)) {
      const bool is_far = std::abs(value) >= far_fill && std::abs(value) <= std::numeric_limits<float>::max();
      fills.push_back({{value, value}, is_far || type.element.scalar == Scalar::float32});
    }
    if (const auto value = is_compound ? complex_in(dataset, attribute, *wide_type) : std::nullopt)
      fills.push_back({*value, type.element.scalar == Scalar::float32, true});
  }
  std::complex<double> own;
  H5Pget_fill_value(*Handle(H5Dget_create_plist(dataset)), *wide_type, &own);
  if (!is_compound) own.imag(own.real());
  if (own != 0.0) fills.push_back({own, false, is_compound});
  return fills;
}

Slab whole_slab(hid_t space) {
  const std::vector<hsize_t> extents = extents_of(space);
  return {std::vector<hsize_t>(extents.size()), extents};
}

Holes::Holes(hid_t dataset) : dataset_(dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  const Handle space(H5Dget_space(dataset));
  const std::vector<hsize_t> extents = extents_of(*space);
  const H5D_layout_t layout = H5Pget_layout(*creation);
  if (layout == H5D_CHUNKED) {
    chunk_.resize(extents.size());
    H5Pget_chunk(*creation, static_cast<int>(chunk_.size()), chunk_.data());
    hsize_t needed = 1;
    for (std::size_t dim = 0; dim < chunk_.size(); dim++)
      needed *= (extents[dim] + chunk_[dim] - 1) / chunk_[dim];
    hsize_t stored = needed;
    H5Dget_num_chunks(dataset, *space, &stored);
    exist_ = stored < needed;
  } else if (layout == H5D_VIRTUAL) {
    std::size_t mappings = 0;
    H5Pget_virtual_count(*creation, &mappings);
    for (std::size_t mapping = 0; mapping < mappings; mapping++) {
      const Handle filled(H5Pget_virtual_vspace(*creation, mapping));
      if (H5Sget_select_npoints(*filled) < 0)
        return;  // A mapping without an end lasts as long as its sources.
      std::ranges::move(selected_slabs(*filled), std::back_inserter(mapped_));
    }
    hsize_t points = 0;
    for (const Slab& slab : mapped_) points += size_of(slab.count);
    exist_ = points != size_of(extents);  // If there are more, sources overlap, and may still leave a hole.
  } else {
    exist_ = H5Dget_storage_size(dataset) == 0 && H5Pget_external_count(*creation) == 0;
  }
}

// Asking drops a compressed chunk from the cache, so the answers are kept.
bool Holes::is_written(const std::vector<hsize_t>& chunk_start) const {
  constexpr std::size_t most_answers = 1 << 16;
  if (answers_.size() > most_answers) answers_.clear();
  const auto [answer, is_new] = answers_.try_emplace(chunk_start, 0);
  // For an absent chunk HDF5 gives 0 or an error, depending on its version.
  if (is_new) H5Dget_chunk_storage_size(dataset_, chunk_start.data(), &answer->second);
  return answer->second > 0;
}

std::vector<Slab> Holes::unwritten_chunks(const Slab& slab) const {
  std::vector<Slab> unwritten;
  Slab chunk{slab.start, chunk_};
  const std::function<void(std::size_t)> search = [&](std::size_t dim) {
    if (dim == chunk_.size()) {
      if (!is_written(chunk.start)) unwritten.push_back(chunk);
      return;
    }
    hsize_t& start = chunk.start[dim];
    for (start = slab.start[dim] / chunk_[dim] * chunk_[dim]; start < slab.start[dim] + slab.count[dim];
         start += chunk_[dim])
      search(dim + 1);
  };
  search(0);
  return unwritten;
}

bool Holes::meet(const Slab& slab) const {
  if (!exist_) return false;
  if (!chunk_.empty()) return !unwritten_chunks(slab).empty();
  return mapped_.empty() || std::ranges::count(mask(slab), true) > 0;
}

std::vector<bool> Holes::mask(const Slab& slab) const {
  std::vector<bool> holes(size_of(slab.count), exist_ && chunk_.empty());
  if (!exist_) return holes;
  for (const Slab& part : chunk_.empty() ? mapped_ : unwritten_chunks(slab))
    set_in_mask(slab, part, !chunk_.empty(), holes.begin());
  return holes;
}

}  // namespace fftbench::hdf5
