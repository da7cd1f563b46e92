#include "bench/input/file_scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/hdf5/stored_array.h"
#include "bench/input/masked_members.h"
#include "mpi/communicator.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

constexpr double nowhere = std::numeric_limits<double>::max();

struct Magnitudes {
  double largest = 0;
  double sum = 0;
};

struct Tally {
  Magnitudes magnitudes;
  double nans = 0;
  double infinities = 0;
  double first_not_finite = nowhere;  // An offset in the whole array, which a double holds exactly.
  double unwritten = 0;
  double fills = 0;
  double fill = -nowhere;  // One of those met, or this if it is NaN.
};

void reduce(Tally& tally, const Communicator& world) {
  std::array sums{tally.magnitudes.sum, tally.nans, tally.infinities, tally.unwritten, tally.fills};
  std::array maxima{tally.magnitudes.largest, -tally.first_not_finite, tally.fill};
  world.sum(sums);
  world.max(maxima);
  tally = {{maxima[0], sums[0]}, sums[1], sums[2], -maxima[1], sums[3], sums[4], maxima[2]};
}

void tally_piece(const HostBlock& piece, const Coord& shape, Tally& tally) {
  for_each_row(piece.box, [&](Coord at) {
    const auto* value = reinterpret_cast<const double*>(piece.at(at));
    for (; at[inner_dim] < piece.box.hi[inner_dim]; at[inner_dim]++, value += piece.element.components()) {
      const double imaginary = piece.element.complex ? value[1] : 0;
      if (!std::isfinite(*value) || !std::isfinite(imaginary)) {
        (std::isnan(*value) || std::isnan(imaginary) ? tally.nans : tally.infinities)++;
        const auto offset = static_cast<double>(offset_of(whole(shape), dense_strides(shape), at));
        tally.first_not_finite = std::min(tally.first_not_finite, offset);
        continue;
      }
      const double magnitude = imaginary == 0 ? std::abs(*value) : std::hypot(*value, imaginary);
      tally.magnitudes.largest = std::max(tally.magnitudes.largest, magnitude);
      tally.magnitudes.sum += magnitude;
    }
  });
}

std::string amount(double count, const char* one, const char* several) {
  return fmt::format("{:.0f} {}", count, count == 1 ? one : several);
}

// Such as "108 fill values of 1e+20"; or nothing.
std::string missing_text(const Tally& tally) {
  std::vector<std::string> parts;
  if (tally.fills > 0)
    parts.push_back(fmt::format("{} of {:.6g}", amount(tally.fills, "fill value", "fill values"),
                                tally.fill == -nowhere ? NAN : tally.fill));
  if (tally.unwritten > 0)
    parts.push_back(
        amount(tally.unwritten, "value that was never written", "values that were never written"));
  return text::join(parts, " and ");
}

bool missing_is_nan(const Config& config) { return config.fill && std::isnan(*config.fill); }

constexpr const char* fill_advice =
    R"(set fill to a number that stands in for missing values, or to "keep" to read them as they are stored)";

void refuse_not_finite(const StoredArray& array, const Tally& tally, const Config& config) {
  if (tally.nans + tally.infinities == 0) return;
  std::vector<Index> index = array.extents();
  auto rest = static_cast<Index>(tally.first_not_finite);
  for (std::size_t i = index.size(); i-- > 0; rest /= array.extents()[i])
    index[i] = rest % array.extents()[i];
  const double missing = missing_is_nan(config) ? tally.fills + tally.unwritten : 0;
  std::vector<std::string> found;
  if (missing > 0) found.push_back(missing_text(tally));
  if (tally.nans > missing) found.push_back(amount(tally.nans - missing, "NaN", "NaNs"));
  if (tally.infinities > 0) found.push_back(amount(tally.infinities, "infinity", "infinities"));
  throw Error(
      ExitCode::failed,
      fmt::format("{} holds {}, the first at index {}. One such value spoils every bin that it reaches: {}",
                  array.name(), text::join(found, " and "), list_text(array.stored_index(index)),
                  missing > 0 ? fill_advice : "replace them, as numpy.nan_to_num does"));
}

// For a case that goes on.
std::string missing_warning(const StoredArray& array, const Tally& tally, const Config& config) {
  const std::string fate =
      !config.fill ? R"(As fill is "keep", they are used as they are stored, and may swamp the spectrum)"
      : missing_is_nan(config) ? fmt::format("They count as NaN; {}", fill_advice)
                               : fmt::format("{:g} stands in for them, as fill says", *config.fill);
  return fmt::format("{} holds {}. {}", array.name(), missing_text(tally), fate);
}

void judge_range(const StoredArray& array, const Magnitudes& magnitudes, CaseData& data) {
  using Float = std::numeric_limits<float>;
  if (magnitudes.largest == 0 || data.problem.precision != Scalar::float32) return;
  const bool narrowed = array.element().scalar == Scalar::float64;
  if (narrowed && (magnitudes.largest > Float::max() || magnitudes.largest < Float::min())) {
    throw InputError(fmt::format(
        R"(the largest value in {} is {:.3g}, outside the range of float32. Set precision to "float64")",
        array.name(), magnitudes.largest));
  }
  if (magnitudes.sum > Float::max()) {
    data.warnings.push_back(fmt::format(
        R"(the values in {} reach {:.3g}, so their sums may overflow float32. If they do, set precision to "float64")",
        array.name(), magnitudes.largest));
  }
}

}  // namespace

void scan_array(const StoredArray& array, const Box& box, CaseData& data, const Communicator& world) {
  const auto written_axes = static_cast<int>(data.config.request.shape.size());
  const Coord shape = to_coord(array.extents(), written_axes);
  Tally tally;
  world.together([&] {
    const Missing missing = array.visit(box, written_axes, Scalar::float64,
                                        [&](const HostBlock& piece) { tally_piece(piece, shape, tally); });
    tally.unwritten = static_cast<double>(missing.unwritten);
    tally.fills = static_cast<double>(missing.fills);
    if (missing.fills > 0 && !std::isnan(missing.fill)) tally.fill = missing.fill;
  });
  reduce(tally, world);
  if (data.may_be_masked && tally.nans > 0 && tally.infinities == 0) {
    const auto masked = std::make_shared<const MaskedMembers>(array, box, written_axes, data.problem, world);
    if (masked->count() < masked->of_all()) {
      data.masked = masked;
      data.warnings.push_back(
          fmt::format("{} holds NaNs in {} of its {} independent transforms, whose results are all NaN",
                      array.name(), masked->count(), masked->of_all()));
    }
  }
  // Every rank reaches the same verdict, but only an error that they have agreed on lets a job go on.
  world.together([&] {
    if (!data.masked) refuse_not_finite(array, tally, data.config);
    judge_range(array, tally.magnitudes, data);
  });
  if (tally.fills + tally.unwritten > 0) data.warnings.push_back(missing_warning(array, tally, data.config));
}

void scan_files(CaseData& data, const Box& input_box, const Communicator& world) {
  if (data.input_file) scan_array(*data.input_file, input_box, data, world);
  data.input = unmasked(data.input, data);
  if (!data.kernel_file) return;
  const Coord& shape = data.problem.kernel_shape;
  const auto longest = static_cast<int>(std::ranges::max_element(shape) - shape.begin());
  scan_array(*data.kernel_file, split(whole(shape), longest, world.size(), world.rank()), data, world);
}

}  // namespace fftbench
