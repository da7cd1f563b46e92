#include "bench/hdf5/stored_array.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "bench/files/text_file.h"
#include "bench/hdf5/pieces.h"
#include "config/shape_text.h"
#include "config/size_limits.h"
#include "mpi/waiting.h"
#include "support/error.h"

namespace fftbench {
namespace {

using hdf5::Handle;

// Unpacked chunks are kept, since a source is read several times, and often a few rows at a time.
constexpr std::size_t chunk_cache_bytes = std::size_t{128} << 20;
constexpr std::size_t chunk_cache_slots = 65'521;

std::string filter_name(H5Z_filter_t id, std::string_view stored_name) {
  static const std::map<H5Z_filter_t, std::string> known{
      {1, "gzip"},    {4, "SZIP"},           {307, "bzip2"}, {32000, "LZF"},       {32001, "Blosc"},
      {32004, "LZ4"}, {32008, "bitshuffle"}, {32013, "ZFP"}, {32015, "Zstandard"}, {32026, "Blosc2"}};
  if (known.contains(id)) return known.at(id);
  return stored_name.empty() ? "unnamed" : std::string(stored_name);
}

void require_filters(hid_t creation, const std::string& name) {
  for (int i = 0; i < H5Pget_nfilters(creation); i++) {
    std::array<char, 64> stored_name{};
    unsigned flags = 0;
    std::size_t values = 0;
    const H5Z_filter_t id = H5Pget_filter2(creation, i, &flags, &values, nullptr, stored_name.size() - 1,
                                           stored_name.data(), nullptr);
    if (H5Zfilter_avail(id) > 0) continue;
    throw InputError(fmt::format(
        "{} needs the {} filter (number {}), which this HDF5 lacks. Point HDF5_PLUGIN_PATH at its plugin, or "
        "store the data with gzip or uncompressed",
        name, filter_name(id, stored_name.data()), id));
  }
}

std::vector<Index> chunk_extents(hid_t creation, std::size_t rank) {
  std::vector<hsize_t> chunk(rank, 1);
  if (H5Pget_layout(creation) == H5D_CHUNKED) H5Pget_chunk(creation, static_cast<int>(rank), chunk.data());
  return {chunk.begin(), chunk.end()};
}

// False only if no value matches. Nearly every piece is spared a closer look so.
template <class Real>
bool may_hold(const std::vector<hdf5::FillValue>& fills, const HostBlock& dense) {
  const std::span values(reinterpret_cast<const Real*>(dense.data),
                         dense.box.count() * dense.element.components());
  return std::ranges::any_of(fills, [&](const hdf5::FillValue& fill) {
    const auto real = static_cast<float>(fill.value.real());
    const auto imaginary = static_cast<float>(fill.value.imag());
    return std::ranges::any_of(
        values, [&](float value) { return value == real || value == imaginary || std::isnan(value); });
  });
}

void copy_rows(const HostBlock& from, const HostBlock& to) {
  const Index length = from.box.extent(inner_dim);
  const Index bytes = from.element.bytes();
  for_each_row(from.box, [&](const Coord& row) {
    if (from.element == to.element) {
      std::memcpy(to.at(row), from.at(row), length * bytes);
      return;
    }
    const std::byte* const real = from.at(row);
    std::byte* const complex = to.at(row);
    std::memset(complex, 0, 2 * length * bytes);
    for (Index k = 0; k < length; k++) std::memcpy(complex + 2 * k * bytes, real + k * bytes, bytes);
  });
}

}  // namespace

StoredArray::StoredArray(const DataSpec& location, bool unpack, std::optional<double> fill)
    : file_path_(location.file),
      file_(hdf5::open_for_reading(file_path_)),
      dataset_path_(hdf5::find_dataset(*file_, file_path_, location.dataset)),
      fill_(fill) {
  const bool is_split = hdf5::is_split(*file_, dataset_path_);
  parts_.push_back(open_part(dataset_path_ + (is_split ? ".r" : ""), unpack));
  element_ = info_.type.element;
  if (is_split) {
    parts_.push_back(open_part(dataset_path_ + ".i", unpack));
    element_ = {std::max(element_.scalar, info_.type.element.scalar), true};
  }
  extents_ = info_.extents;
  if (std::ranges::any_of(extents_, [](Index n) { return n < 1 || n > limits::extent; })) {
    throw InputError(fmt::format("{} has the shape {}, over the limit of {} per axis. Store a part of it",
                                 name(), list_text(extents_), limits::extent));
  }
}

StoredArray::Part StoredArray::open_part(const std::string& path, bool unpack) {
  std::size_t cache_bytes = 0;
  {
    // The cache is set by the first handle to a dataset, so this one must be closed before the lasting one.
    const Handle dataset(H5Dopen2(*file_, path.c_str(), H5P_DEFAULT));
    const Handle creation(H5Dget_create_plist(*dataset));
    info_ = hdf5::inspect(*dataset);
    require_filters(*creation, name());
    chunk_ = chunk_extents(*creation, info_.extents.size() + (info_.type.is_paired ? 1 : 0));
    std::size_t chunk_bytes = H5Tget_size(*Handle(H5Dget_type(*dataset)));
    for (const Index extent : chunk_) chunk_bytes *= extent;
    if (H5Pget_nfilters(*creation) > 0 || !hdf5::Holes(*dataset).exist())
      cache_bytes = std::max(chunk_cache_bytes, chunk_bytes);
    chunk_.resize(info_.extents.size());
  }
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_chunk_cache(*access, chunk_cache_slots, cache_bytes, 0);
  Handle dataset(H5Dopen2(*file_, path.c_str(), *access));
  const hid_t id = *dataset;
  Part part{std::move(dataset), unpack ? hdf5::packing_of(id, name()) : hdf5::Packing{},
            hdf5::fill_values(id), hdf5::Holes(id)};
  for (const hdf5::Outside& source : hdf5::outside_data(id, name())) {
    if (source.has_holes && fill_) {
      throw InputError(fmt::format(
          R"({} is a virtual dataset, and all or a part of its source {}:{} was never written. Complete it, or set fill to "keep")",
          name(), source.file, source.dataset));
    }
    for (const hdf5::FillValue& fill : source.fills) {
      if (std::ranges::none_of(part.fills,
                               [&](const hdf5::FillValue& known) { return known.matches(fill.value); }))
        part.fills.push_back(fill);
    }
    outside_.push_back(source);
  }
  return part;
}

void StoredArray::take_last_as_batch(bool first_too) {
  moved_batch_ = {first_too ? std::optional(extents_.front()) : std::nullopt, extents_.back()};
  for (std::vector<Index>* list : {&extents_, &chunk_}) {
    if (!first_too) list->insert(list->begin(), 1);
    list->front() *= list->back();
    list->pop_back();
  }
  if (extents_.front() > limits::extent)
    throw InputError(
        fmt::format("{} has a batch of {}, over the limit of {}", name(), extents_.front(), limits::extent));
}

std::vector<Index> StoredArray::stored_index(std::vector<Index> index) const {
  if (!moved_batch_.last) return index;
  index.push_back(index.front() % *moved_batch_.last);
  index.front() /= *moved_batch_.last;
  if (!moved_batch_.first) index.erase(index.begin());
  return index;
}

bool StoredArray::lies_in(hid_t object, const std::string& path) const {
  const auto is_object = [&](const Handle& dataset) { return hdf5::same_object(object, *dataset); };
  return std::ranges::any_of(parts_, is_object, &Part::dataset) ||
         std::ranges::any_of(outside_, [&](const hdf5::Outside& source) {
           if (source.dataset.empty()) return same_file(source.file, path);
           return is_object(
               Handle(H5Dopen2(*hdf5::open_for_reading(source.file), source.dataset.c_str(), H5P_DEFAULT)));
         });
}

std::vector<std::string> StoredArray::files() const {
  std::vector<std::string> paths{file_path_};
  for (const Part& part : parts_) paths.push_back(hdf5::file_of(*part.dataset));  // Past any external link.
  for (const hdf5::Outside& source : outside_) paths.push_back(source.file);
  return paths;
}

std::vector<std::string> StoredArray::warnings() const {
  const hdf5::Packing& packing = parts_.front().packing;
  if (packing == hdf5::Packing{}) return {};
  return {fmt::format("{} was unpacked with {}. Set unpack to false for the stored numbers", name(),
                      describe(packing))};
}

// A box of one member of the batch, if that isn't first in the file.
hdf5::Slab StoredArray::slab_of(const Box& box, int written_axes) const {
  const auto rank = static_cast<int>(extents_.size());
  const std::vector<Index> first = stored_index(from_coord(box.lo, rank, written_axes));
  const std::vector<Index> sizes = moved_batch_.last ? moved_batch_.extents(box.extents(), written_axes)
                                                     : from_coord(box.extents(), rank, written_axes);
  hdf5::Slab slab{{first.begin(), first.end()}, {sizes.begin(), sizes.end()}};
  if (info_.type.is_paired) {
    slab.start.push_back(0);
    slab.count.push_back(2);
  }
  return slab;
}

void StoredArray::read_part(const Part& part, const hdf5::Slab& slab, Scalar scalar, void* values) const {
  const Handle file_space(H5Dget_space(*part.dataset));
  const Handle memory_space(
      H5Screate_simple(static_cast<int>(slab.count.size()), slab.count.data(), nullptr));
  const Handle type = hdf5::memory_type(info_.type, scalar);
  if (H5Sselect_hyperslab(*file_space, H5S_SELECT_SET, slab.start.data(), nullptr, slab.count.data(),
                          nullptr) < 0 ||
      H5Dread(*part.dataset, *type, *memory_space, *file_space, H5P_DEFAULT, values) < 0) {
    throw InputError(fmt::format("can't read {}: {}. The file is damaged: copy or write it again", name(),
                                 hdf5::last_error()));
  }
}

void StoredArray::read_and_decode(const HostBlock& dense, const hdf5::Slab& slab, Missing& missing) const {
  const Index count = dense.box.count();
  const Index stored_parts = info_.type.element.components();
  const Index holes_per_value = info_.type.is_paired ? 2 : 1;
  const auto store = [&](Index index, Index component, double number) {
    const Index at = index * dense.element.components() + component;
    if (dense.element.scalar == Scalar::float32)
      reinterpret_cast<float*>(dense.data)[at] = static_cast<float>(number);
    if (dense.element.scalar == Scalar::float64) reinterpret_cast<double*>(dense.data)[at] = number;
  };
  std::vector<double> stored(count * stored_parts);
  std::vector<bool> is_missing(count);
  for (Index number = 0; number < std::ssize(parts_); number++) {
    const Part& part = parts_[number];
    std::ranges::fill(stored, 0);  // HDF5 may skip what was never written.
    read_part(part, slab, Scalar::float64, stored.data());
    const std::vector<bool> holes = part.holes.mask(slab);
    for (Index i = 0; i < count; i++) {
      const std::complex value(stored[i * stored_parts], stored[(i + 1) * stored_parts - 1]);
      store(i, number, part.packing.unpacked(value.real()));
      if (stored_parts == 2) store(i, 1, value.imag() * part.packing.scale);
      if (is_missing[i]) continue;
      if (holes[i * holes_per_value] || holes[(i + 1) * holes_per_value - 1]) {
        is_missing[i] = true;
        missing.unwritten++;
      } else if (const auto fill =
                     std::ranges::find_if(part.fills, [&](const auto& each) { return each.matches(value); });
                 fill != part.fills.end()) {
        is_missing[i] = true;
        missing.fills++;
        missing.fill = fill->value.real();
      }
    }
  }
  for (Index i = 0; i < count && fill_; i++) {
    if (!is_missing[i]) continue;
    store(i, 0, *fill_);
    if (dense.element.complex) store(i, 1, 0);
  }
}

void StoredArray::read(const HostBlock& dense, int written_axes, Missing& missing) const {
  const Box& box = dense.box;
  if (moved_batch_.last && box.extent(batch_dim) > 1) {
    for (Index member = box.lo[batch_dim]; member < box.hi[batch_dim]; member++)
      read(dense.clip(with_range(box, batch_dim, member, member + 1)), written_axes, missing);
    return;
  }
  const hdf5::Slab slab = slab_of(box, written_axes);
  const Part& part = parts_.front();
  if (parts_.size() == 1 && part.packing == hdf5::Packing{} && !part.holes.exist()) {
    read_part(part, slab, dense.element.scalar, dense.data);
    if (!(dense.element.scalar == Scalar::float32 ? may_hold<float> : may_hold<double>)(part.fills, dense))
      return;
  }
  read_and_decode(dense, slab, missing);
}

Missing StoredArray::visit(const Box& box, int written_axes, Scalar scalar,
                           const std::function<void(const HostBlock&)>& look) const {
  Missing missing;
  const Element wanted{scalar, element().complex};
  std::vector<std::byte> buffer(std::min(box.count(), piece_elements) * wanted.bytes());
  // The lattice starts at the chunk that holds the box's corner.
  const Coord chunk = to_coord(chunk_, written_axes);
  Box reach = box;
  for (int d = 0; d < dims; d++) reach.lo[d] -= box.lo[d] % chunk[d];
  for_each_cell(box, reach.lo, grown_cell(chunk, reach.extents()), [&](const Box& cell) {
    for_each_piece(cell, piece_elements, [&](const Box& piece) {
      const HostBlock block = dense_block(buffer.data(), wanted, piece);
      read(block, written_axes, missing);
      look(block);
      report_progress();
    });
  });
  return missing;
}

Source stored_source(std::shared_ptr<const StoredArray> array, int written_axes) {
  return [array = std::move(array), written_axes](const HostBlock& block) {
    if (array->element().complex && !block.element.complex)
      throw std::logic_error("complex data was read as real");
    array->visit(block.box, written_axes, block.element.scalar,
                 [&](const HostBlock& piece) { copy_rows(piece, block); });
  };
}

}  // namespace fftbench
