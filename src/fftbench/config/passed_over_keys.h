// The keys that the library neither reads nor refuses, so that a config of the command serves it too.
#pragma once

#include <array>
#include <string_view>

namespace fftbench {

constexpr auto passed_over_keys = std::to_array<std::string_view>(
    {"name", "kernel", "input", "seed", "save", "validate", "duration_s", "expect", "warmup", "iterations",
     "baselines", "timeout_s", "inject", "arrays", "check_adjoint", "unpack", "fill"});

}  // namespace fftbench
