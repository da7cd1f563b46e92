#include "cuda/native/kernel_source.h"

#include <fmt/core.h>

#include <bit>
#include <type_traits>

#include "kernels/gpu/coding_arguments.h"
#include "kernels/gpu/element_arguments.h"

namespace fftbench {
namespace {

using namespace kernels::gpu;

// The members in order, as an initializer with the inner braces left out.
template <class Member, class Part>
std::string initializer(const Part& part) {
  static_assert(std::has_unique_object_representations_v<Part>);
  std::string text;
  for (const Member member : std::bit_cast<std::array<Member, sizeof(Part) / sizeof(Member)>>(part)) {
    text += fmt::format("{}{}", text.empty() ? "{" : ", ", member);
  }
  return text + "}";
}

std::string constant(const char* name, const PassSpec& spec) {
  return fmt::format("__device__ constexpr PassSpec {} = {{\n  {},\n  {},\n  {{{},\n   {},\n   {}}}}};\n",
                     name, initializer<int>(spec.tile), initializer<Long>(spec.lines),
                     initializer<Long>(spec.sides[0]), initializer<Long>(spec.sides[1]),
                     initializer<Long>(spec.sides[2]));
}

const char* type_name(Scalar precision) { return precision == Scalar::float64 ? "double" : "float"; }

std::string preamble(const char* header) {
  return fmt::format("#include \"kernels/gpu/{}\"\nusing namespace fftbench::kernels::gpu;\n", header);
}

std::string kernel(int threads, int blocks, const char* arguments, const std::string& body) {
  return fmt::format(
      "extern \"C\" __global__ void __launch_bounds__({}, {})\n{}(const __grid_constant__ {} arguments) {{\n"
      "  {}(arguments);\n}}\n",
      threads, blocks, kernel_name, arguments, body);
}

}  // namespace

std::string native_source(const NativeLaunch& launch) {
  const char* real = type_name(launch.precision);
  const bool fused = launch.passes.size() == 2;
  std::string text = preamble(fused ? "planes.h" : "pass.h") + constant("first", launch.passes[0].spec);
  if (fused) {
    text += constant("second", launch.passes[1].spec);
    text += fmt::format("__device__ constexpr Schedule schedule = {};\n", initializer<int>(launch.schedule));
  }
  const std::string body = fused ? fmt::format("run_planes<{}, first, second, schedule>", real)
                                 : fmt::format("run_pass<{}, first>", real);
  return text + kernel(launch.threads, launch.blocks_per_multiprocessor, "KernelArguments", body);
}

std::string elementwise_source(Scalar precision) {
  return preamble("elementwise.h") + kernel(element_threads, 4, "ElementArguments",
                                            fmt::format("run_elementwise<{}>", type_name(precision)));
}

std::string coding_source(Scalar precision) {
  return preamble("coding.h") +
         kernel(coding_threads, 4, "CodingArguments", fmt::format("run_coding<{}>", type_name(precision)));
}

std::string multiplication_source(const Multiplication& work, Scalar precision) {
  return preamble("multiplication.h") +
         fmt::format("__device__ constexpr Multiplication work = {};\n", initializer<Long>(work)) +
         kernel(multiplication_threads, 4, "MultiplicationArguments",
                fmt::format("run_multiplication<{}, work>", type_name(precision)));
}

}  // namespace fftbench
