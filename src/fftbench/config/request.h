// What a user asks the engine for, typed. An empty optional means "auto", or unset where the key has no auto.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/json.h"
#include "geometry/problem.h"
#include "plan/strategy.h"

namespace fftbench {

struct HaloSpec {
  std::vector<Index> width;  // One per axis as written, or one for all; likewise `periodic`.
  std::vector<bool> periodic;
  bool adds = false;  // The member `mode`.
};

// The low end, and then the high one where they differ.
enum class Boundary { periodic, neumann, dirichlet, dirichlet_neumann, neumann_dirichlet, open };

// Beside a wave number, an entry of `cutoff` may be one of these.
constexpr Index no_cutoff = -1;
constexpr Index two_thirds = -2;

struct Request {
  std::vector<Index> shape;  // As written, one to three extents. Empty if it is to come from the input file.
  std::array<std::optional<int>, 2> pdims;
  std::optional<Backend> backend;
  std::optional<Carrier> between_nodes;
  std::optional<bool> combine;
  std::optional<bool> gpu_aware_mpi;
  std::optional<DeviceKind> device;
  std::vector<Engine> engine;  // Empty for auto, one for all axes, or one per axis as written.
  Planning planning = Planning::brief;
  std::optional<bool> real;         // The key `transform`. Unset: c2c for a complex file, else r2c.
  bool real_to_real = false;        // That key is "r2r".
  std::optional<Scalar> precision;  // Unset: float32, or the file's for the transform command.
  Layout layout = Layout::natural;
  Norm norm = Norm::backward;
  bool in_place = false;
  bool any_strides = false;       // The key `strides`.
  bool overwrites_input = false;  // The key `overwrite_input`.
  bool batch_last = false;        // The key `batch_axis`.
  std::vector<int> axes;          // As written, so possibly negative. Empty for all.
  std::optional<Index> batch;
  std::optional<int> chunks;
  std::optional<int> threads;
  std::optional<int> wire;  // In bits. Unset is "exact".
  Workload workload = Workload::fft;
  std::optional<HaloSpec> halo;
  bool linear = false;              // The key `convolution`.
  std::vector<Index> kernel_shape;  // As written. Empty for the field's extents along `axes`.

  // Each is empty, or has one entry for all of `axes`, or one for each.
  std::vector<AxisKind> kinds;
  std::vector<Index> cutoff;
  std::vector<Boundary> boundary;
  std::vector<double> lengths;

  bool second_order = false;  // The key `laplacian`.
  std::vector<Index> bricks;  // As written.

  bool from_fortran = false;  // The lists have been reversed, so messages reverse them again.
};

// Every key in canonical spelling, null if unset. Two ways to ask for the same thing give the same JSON.
Json request_json(const Request& request);

struct Description {
  Request request;  // With the defaults that don't depend on the job spelled out.
  Problem problem;
};

// Throws InputError unless the keys agree. `kernel_name` says where the kernel's shape came from.
Description describe_request(Request request, const std::string& kernel_name = "kernel_shape");

// Throws InputError for values that are each valid but exclude each other. It is apart from describe_request
// because a sweep meets such cases without any mistake, and skips them.
void refuse_combination(const Request& request, const Problem& problem);

// An index or a shape as users write it: the batch first if it is above 1, then the axes of `shape`.
std::vector<Index> written_index(const Coord& index, const Request& request);

// The same in the result, where a gradient always has a batch.
std::vector<Index> written_output_index(const Coord& index, const Request& request);

// For messages, in the order of the caller's language: "axis 0"; "[4, 6, 8]"; "[0:2, 0:6, 0:8]".
std::string axis_text(int axis, const Request& request);
std::string shape_text(std::vector<Index> extents, const Request& request);
std::string bounds_text(const Box& box, const Request& request);

// "r2c", "c2c" or "r2r".
std::string transform_name(const Request& request);

// What sets a problem apart from the plain one of its workload, such as " dct2 cutoff"; or nothing.
std::string variant_text(const Request& request);

// The canonical spellings.
std::string name_of(AxisKind value);
std::string name_of(Backend value);
std::string name_of(Carrier value);
std::string name_of(DeviceKind value);
std::string name_of(Engine value);
std::string name_of(Scalar value);
std::string name_of(Layout value);
std::string name_of(Norm value);
std::string name_of(Workload value);

}  // namespace fftbench
