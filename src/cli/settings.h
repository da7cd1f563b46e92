// The config of a command that makes its own cases, and so takes only some keys.
#pragma once

#include "bench/config/config.h"
#include "cli/options.h"

namespace fftbench {

class Communicator;

// Collective; the first rank reads it for all. Throws InputError for any key but `name` and those listed.
Config load_settings(const Options& options, const std::vector<std::string>& keys, const Communicator& world);

// Throws InputError unless it is a time.
void check_budget(double budget_s);

}  // namespace fftbench
