// Reads a result file back. A large one has a journal beside it, which holds what has happened since the file
// was last written.
//
// Each line of that is a JSON object: its "cases" follow the file's, and its other fields replace the file's.
// A line counts only if it is whole and has the file's "journal", a random id that changes with each writing.
// So neither a torn line nor the journal of an earlier state can add a case.
#pragma once

#include <optional>
#include <stdexcept>

#include "config/json.h"

namespace fftbench {

constexpr int schema_version = 1;

// What is wrong with a file, before its name is added.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws Damage, or InputError if the file can't be read.
Json read_json(const std::string& path);

std::string journal_path(const std::string& result_path);

// Nothing if it is JSON of another kind. Else it has the object "environment" and the list "cases", each of
// which has the object "requested", the count "ranks" and a "status". Throws Damage, or InputError if the
// file can't be read or is of another version.
std::optional<Json> read_result(const std::string& path);

}  // namespace fftbench
