#include "gpu/emulator/machine.h"
#include "kernels/gpu/coding.h"
#include "kernels/gpu/elementwise.h"
#include "kernels/gpu/planes.h"

namespace fftbench::testing {
namespace {

using namespace kernels::gpu;

// What the generated source has as constants.
PassSpec first;
PassSpec second;
Schedule fused;
Multiplication multiplication;

}  // namespace

void emulate_native(Scalar precision, const std::vector<PassSpec>& passes, const Schedule& schedule,
                    const KernelArguments& arguments, const LaunchShape& shape, BankUse* banks) {
  first = passes.front();
  second = passes.back();
  fused = schedule;
  const bool wide = precision == Scalar::float64;
  const auto one_pass = wide ? run_pass<double, first> : run_pass<float, first>;
  const auto two_passes =
      wide ? run_planes<double, first, second, fused> : run_planes<float, first, second, fused>;
  run_grid(shape, banks, [&] { (passes.size() == 1 ? one_pass : two_passes)(arguments); });
}

void emulate_elementwise(Scalar precision, const ElementArguments& arguments, int blocks) {
  const auto kernel = precision == Scalar::float64 ? run_elementwise<double> : run_elementwise<float>;
  run_grid({blocks, element_threads}, nullptr, [&] { kernel(arguments); });
}

void emulate_coding(Scalar precision, const CodingArguments& arguments, int blocks) {
  const auto kernel = precision == Scalar::float64 ? run_coding<double> : run_coding<float>;
  run_grid({blocks, coding_threads, coding_shared_bytes}, nullptr, [&] { kernel(arguments); });
}

void emulate_multiplication(Scalar precision, const Multiplication& work,
                            const MultiplicationArguments& arguments, int blocks) {
  multiplication = work;
  const auto kernel = precision == Scalar::float64 ? run_multiplication<double, multiplication>
                                                   : run_multiplication<float, multiplication>;
  run_grid({blocks, multiplication_threads}, nullptr, [&] { kernel(arguments); });
}

}  // namespace fftbench::testing
