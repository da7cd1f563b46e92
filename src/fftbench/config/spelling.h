// How the config's named values are spelled, and what a misspelled name may have meant.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/request.h"

namespace fftbench {

template <class Value>
struct Spelling {
  Value value;
  std::vector<std::string_view> names;  // The canonical one first, then others that are understood.
};

template <class Value>
using Spellings = std::vector<Spelling<Value>>;

// A null value stands for "auto", or for "exact" or "none".
namespace spellings {
extern const Spellings<std::optional<Backend>> backend;
extern const Spellings<std::optional<Carrier>> carrier;
extern const Spellings<std::optional<DeviceKind>> device;
extern const Spellings<std::optional<Engine>> engine;
extern const Spellings<Planning> planning;
extern const Spellings<Scalar> precision;
extern const Spellings<std::optional<int>> wire;
extern const Spellings<Layout> layout;
extern const Spellings<Norm> norm;
extern const Spellings<Workload> workload;
extern const Spellings<bool> any_strides;
extern const Spellings<bool> batch_last;
extern const Spellings<bool> linear;
extern const Spellings<AxisKind> kind;
extern const Spellings<Boundary> boundary;
extern const Spellings<bool> second_order;
extern const Spellings<bool> halo_adds;
}  // namespace spellings

template <class Value, class Given>
std::string spell(const Spellings<Value>& table, const Given& value) {
  for (const auto& spelling : table) {
    if (spelling.value == value) return std::string(spelling.names.front());
  }
  throw std::logic_error("a value has no name");
}

// Without surrounding spaces, no-break ones included.
std::string trimmed(std::string_view text);

// Trimmed and in lower case, with '-' for '_' and for inner spaces.
std::string folded(std::string_view text);

// The name with the fewest edits from `word`, and whether it is close enough to be a likely typo.
struct Nearest {
  std::string name;
  bool close = false;
};
Nearest nearest_name(std::string_view word, const std::vector<std::string_view>& names);

// "a", "a" or "b", "a", "b" or "c"
std::string quoted_list(const std::vector<std::string_view>& names);

// The start of a text that may be long or hold control characters, fit for a message.
std::string excerpt(std::string_view text);

}  // namespace fftbench
