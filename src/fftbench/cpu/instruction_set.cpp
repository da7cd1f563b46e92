#include "cpu/instruction_set.h"

#include <fmt/core.h>

#include <cstdlib>

#include "cpu/cpu_device.h"
#include "support/error.h"

namespace fftbench {
namespace {

struct InstructionSet {
  const char* name;
  const simd::Kernels& (*kernels)(bool float64);
  const simd::SweepKernels& (*sweeps)(bool float64);
};

// Widest first.
std::vector<InstructionSet> runnable_sets() {
  std::vector<InstructionSet> sets;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    sets.push_back({"avx512", simd::avx512_kernels, simd::avx512_sweeps});
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    sets.push_back({"avx2", simd::avx2_kernels, simd::avx2_sweeps});
#endif
#if defined(__aarch64__)
  sets.push_back({"neon", simd::neon_kernels, simd::neon_sweeps});
#else
  sets.push_back({"portable", simd::portable_kernels, simd::portable_sweeps});
#endif
  return sets;
}

InstructionSet chosen_set() {
  const std::vector<InstructionSet> sets = runnable_sets();
  const char* variable = std::getenv("FFTBENCH_SIMD");
  const std::string wanted = variable != nullptr ? variable : "";
  for (const InstructionSet& set : sets) {
    if (wanted.empty() || wanted == set.name) return set;
  }
  if (wanted == "avx512" || wanted == "avx2" || wanted == "neon" || wanted == "portable") {
    throw MachineError(
        fmt::format("FFTBENCH_SIMD: this CPU lacks {}; unset it, or use {}", wanted, sets.front().name));
  }
  throw InputError(
      fmt::format("FFTBENCH_SIMD: unknown value \"{}\"; use avx512, avx2, neon or portable", wanted));
}

}  // namespace

std::string cpu_instruction_set() { return chosen_set().name; }

const simd::Kernels& simd_kernels(Scalar precision) {
  return chosen_set().kernels(precision == Scalar::float64);
}

const simd::SweepKernels& sweep_kernels(Scalar precision) {
  return chosen_set().sweeps(precision == Scalar::float64);
}

}  // namespace fftbench
