// Turns a native step into the specification of one kernel launch. It depends on no address, since buffers
// are aligned to 16 bytes, which is the widest access.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cuda/native/traits.h"
#include "kernels/gpu/spec.h"
#include "plan/line_maps.h"

namespace fftbench {

// As a View::buffer, the device's scratch.
constexpr int scratch_buffer = -1;

using AddressOf = std::function<std::byte*(const View&)>;

// Puts a table where kernels can use it. Equal tables may share their memory.
using StoreTable = std::function<const std::byte*(const std::vector<std::byte>&)>;

struct KernelPass {
  kernels::gpu::PassSpec spec{};
  int dim = inner_dim;
  std::array<int, 3> line_dims{};          // As the spec orders them.
  std::array<std::vector<View>, 3> sides;  // Likewise; without a factor, the last is empty.
  double scale = 1;
  std::vector<LineMap> maps;  // Of a mapped pass.
  std::array<Waves, dims> waves{};
};

struct NativeLaunch {
  Scalar precision = Scalar::float32;
  std::vector<KernelPass> passes;     // In the order in which they run.
  kernels::gpu::Schedule schedule{};  // With two passes.
  int blocks = 0;
  int threads = 0;
  int blocks_per_multiprocessor = 1;
  int shared_bytes = 0;
  int counters = 0;
  int lag = 0;
};

// Launches that all do the step: up to `kernels` kernels, each with a few lags if it has two passes. The
// first is the one that the cost model expects to be fastest.
std::vector<NativeLaunch> plan_rivals(const Transform& step, const GpuTraits& traits, int kernels);

// That first one.
NativeLaunch plan_native(const Transform& step, const GpuTraits& traits);

// All but the addresses of the sides.
kernels::gpu::KernelArguments constant_arguments(const NativeLaunch& launch, const StoreTable& store_table);

// Sets those. table_of(pass, side) gives the piece table of a side that has several views.
template <class TableOf>
void address_sides(const NativeLaunch& launch, const AddressOf& address_of,
                   kernels::gpu::KernelArguments& arguments, TableOf&& table_of) {
  for (std::size_t i = 0; i < launch.passes.size(); i++) {
    const KernelPass& pass = launch.passes[i];
    for (int side = 0; side < std::ssize(pass.sides); side++) {
      if (pass.sides[side].empty()) continue;
      std::byte* address =
          pass.sides[side].size() == 1 ? address_of(pass.sides[side].front()) : table_of(pass, side);
      arguments.passes[i].sides[side] = reinterpret_cast<char*>(address);
    }
  }
}

}  // namespace fftbench
