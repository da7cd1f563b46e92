#include "bench/input/case_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/hdf5/stored_array.h"
#include "bench/input/masked_members.h"
#include "bench/input/signals.h"
#include "support/error.h"

namespace fftbench {
namespace {

int axis_count(const Request& request) { return static_cast<int>(request.shape.size()); }

std::shared_ptr<const StoredArray> adopt(std::shared_ptr<const StoredArray> array, DataSpec& location,
                                         CaseData& data) {
  location.dataset = array->dataset_path();
  for (const std::string& warning : array->warnings()) data.warnings.push_back(warning);
  return array;
}

// Splits the file's extents into the batch and the shape, as far as the config leaves them open.
void adopt_extents(const StoredArray& array, CaseData& data) {
  Request& request = data.config.request;
  std::vector<Index> shape = array.extents();
  const bool is_moved = array.moved_batch().last.has_value();
  const bool batched =
      is_moved || (shape.size() > 1 && (request.shape.empty() ? shape.size() == dims || request.batch > 1
                                                              : shape.size() > request.shape.size()));
  const Index batch = batched ? shape.front() : 1;
  if (batched) shape.erase(shape.begin());
  if (!request.shape.empty() && request.shape != shape) {
    throw InputError(fmt::format("shape is {}, but {} has the shape {}. Correct shape, or leave it out",
                                 list_text(request.shape), array.name(), list_text(array.stored_extents())));
  }
  if (request.batch.value_or(batch) != batch) {
    throw InputError(
        fmt::format("batch is {}, but {} has the shape {}. In a file, the batch is one more dimension, where "
                    "batch_axis says: correct batch, or leave it out",
                    *request.batch, array.name(), list_text(array.stored_extents())));
  }
  if (batched && !is_moved && batch > 1 && !request.batch && request.shape.empty()) {
    data.warnings.push_back(fmt::format(
        R"({} has four dimensions, so it is read as a batch of {} fields of the shape {}. If its last one counts a vector's components, set batch_axis to "last")",
        array.name(), batch, list_text(shape)));
  }
  data.file_batch = file_batch_of(array, static_cast<int>(shape.size()), data.config);
  request.shape = shape;
  request.batch = batch;
}

void require_c2c(const StoredArray& array, Request& request) {
  if (!array.element().complex) return;
  if (request.real.value_or(false)) {
    throw InputError(
        fmt::format("{} is complex, but the transform is {}, which takes real data. Set transform to \"c2c\"",
                    array.name(), transform_name(request)));
  }
  request.real = false;
}

void open_kernel_file(CaseData& data) {
  Config& config = data.config;
  const auto kernel = std::make_shared<StoredArray>(config.kernel, config.unpack, config.fill);
  const std::size_t rank = kernel->extents().size();
  if (config.request.batch_last && rank > config.request.shape.size())
    kernel->take_last_as_batch(rank > config.request.shape.size() + 1);
  data.kernel_file = adopt(kernel, config.kernel, data);
}

// The factor of multiply, once the problem is known.
void open_multiplier(CaseData& data) {
  open_kernel_file(data);
  const Request& request = data.config.request;
  const StoredArray& file = *data.kernel_file;
  std::vector<Index> extents = file.extents();
  if (extents.size() == request.shape.size() + 1 && extents.front() == 1) extents.erase(extents.begin());
  const std::vector<Index> wanted =
      from_coord(data.problem.kernel_shape, axis_count(request), axis_count(request));
  if (extents != wanted) {
    throw InputError(
        fmt::format("kernel: {} has the shape {}, but multiply takes a factor for each bin of the spectrum, "
                    "whose shape is {}",
                    file.name(), list_text(file.extents()), list_text(wanted)));
  }
  if (file.element().complex && !data.problem.kernel_element().complex)
    throw InputError(fmt::format(
        R"(kernel: {} is complex, but an "r2r" spectrum is real. Set transform to "c2c")", file.name()));
}

void open_kernel(CaseData& data) {
  Config& config = data.config;
  if (config.request.workload != Workload::convolve) {
    throw InputError(fmt::format(
        R"(kernel is set, but the workload is "{}". Set workload to "convolve" or "multiply", or remove kernel)",
        name_of(config.request.workload)));
  }
  open_kernel_file(data);
  const std::vector<Index>& extents = data.kernel_file->extents();
  if (!config.request.kernel_shape.empty() && config.request.kernel_shape != extents) {
    throw InputError(fmt::format("kernel_shape is {}, but {} has the shape {}. Correct it, or leave it out",
                                 list_text(config.request.kernel_shape), data.kernel_file->name(),
                                 list_text(extents)));
  }
  config.request.kernel_shape = extents;
  config.request.real = config.request.real.value_or(true);
  require_c2c(*data.kernel_file, config.request);
}

void describe_kernel(CaseData& data) {
  const Problem& problem = data.problem;
  if (data.kernel_file) {
    data.kernel = stored_source(data.kernel_file, axis_count(data.config.request));
  } else {
    data.kernel = random_kernel_source(problem.kernel_shape, data.config.seed);
  }
}

void describe_input(CaseData& data) {
  const Problem& problem = data.problem;
  if (data.input_file) {
    data.input = stored_source(data.input_file, axis_count(data.config.request));
  } else if (data.config.input.signal == Signal::plane_waves) {
    data.input = plane_wave_source(problem.shape, data.config.seed);
  } else {
    data.input = random_source(problem.shape, data.config.seed);
  }
}

}  // namespace

std::shared_ptr<const StoredArray> open_field(const DataSpec& location, const Config& config) {
  auto array = std::make_shared<StoredArray>(location, config.unpack, config.fill);
  const std::size_t rank = array->extents().size();
  const std::size_t axes =
      config.request.shape.empty() ? std::min<std::size_t>(rank - 1, 3) : config.request.shape.size();
  if (config.request.batch_last && rank > axes && axes > 0) array->take_last_as_batch(rank > axes + 1);
  if (array->extents().size() <= dims) return array;
  throw InputError(fmt::format(
      R"({} has the shape {}, where a field has up to three dimensions, and one more for a batch. If the last one counts a vector's components, set batch_axis to "last")",
      array->name(), list_text(array->stored_extents())));
}

FileBatch file_batch_of(const StoredArray& array, int written_axes, const Config& requested) {
  if (array.moved_batch().last) return array.moved_batch();
  if (std::ssize(array.extents()) <= written_axes || requested.request.batch == 1) return {};
  return {array.extents().front()};
}

Source unmasked(Source source, const CaseData& data) {
  if (!data.masked) return source;
  return [source = std::move(source), masked = data.masked](const HostBlock& block) {
    source(block);
    masked->fill(block, 0);
  };
}

CaseData describe_case(const Config& requested) {
  CaseData data{requested};
  Config& config = data.config;
  if (config.input.signal == Signal::file) {
    data.input_file = adopt(open_field(config.input, config), config.input, data);
    adopt_extents(*data.input_file, data);
    require_c2c(*data.input_file, config.request);
  }
  const bool multiplies = config.request.workload == Workload::multiply;
  if (config.kernel.signal == Signal::file && !multiplies) open_kernel(data);
  Description described =
      data.kernel_file
          ? describe_request(config.request, "the kernel " + data.kernel_file->name() + " of shape")
          : describe_request(config.request);
  config.request = std::move(described.request);
  data.problem = std::move(described.problem);
  if (!data.input_file && config.request.batch > 1)
    (config.request.batch_last ? data.file_batch.last : data.file_batch.first) = config.request.batch;
  describe_input(data);
  if (config.kernel.signal == Signal::file && multiplies) open_multiplier(data);
  if (data.problem.has_kernel()) describe_kernel(data);
  return data;
}

}  // namespace fftbench
