// The keys that only the command reads, beside those of config/keys.h.
#pragma once

#include <string>
#include <string_view>

#include "bench/config/config.h"

namespace fftbench {

// Every key that a config may have.
std::vector<std::string> config_key_names();

// Throws InputError, which suggests the nearest key.
void require_known_key(const std::string& name);

// The key is known, and the value is never null. Throws InputError.
void read_key(const std::string& name, const Json& value, Config& config);

// A file, and a dataset in it if the text is FILE:/DATASET.
DataSpec file_location(const std::string& text);

}  // namespace fftbench
