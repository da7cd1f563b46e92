// The config's keys, but for `sweep`: how each is read into a Config and written from one.
#pragma once

#include <string>
#include <string_view>

#include "io/config.h"

namespace fftbench {

struct ConfigKey {
  std::string_view name;
  void (*read)(const Json& value, Config& config);  // The value is never null. Throws InputError.
  Json (*write)(const Config& config);
};

// Throws InputError, which suggests the nearest name.
const ConfigKey& config_key(const std::string& name);

// A file, and a dataset in it if the text is FILE:/DATASET.
DataSpec file_location(const std::string& text);

}  // namespace fftbench
