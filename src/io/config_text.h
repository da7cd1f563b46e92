// From a config as people type and save it to strict JSON.
#pragma once

#include <map>
#include <string>

namespace fftbench {

// The file as UTF-8 with \n line ends, from UTF-8 or UTF-16 with or without a byte-order mark.
// Throws InputError.
std::string read_config_file(const std::string& path);

// The bytes that are valid UTF-8, with '?' for each other one.
std::string valid_utf8(const std::string& text);

// Keys that people and editors use for remarks, and that mean nothing to us.
bool is_comment_key(const std::string& key);

enum class Dialect {
  file,          // Comments, trailing commas, and Python's quotes, True, False and None.
  command_line,  // No comments, but words whose quotes the shell has taken are strings.
};

struct StrictJson {
  std::string text;                  // Line for line as it was typed. It may still be malformed.
  std::map<std::string, int> lines;  // Of each key, by its path, such as "shape" or "sweep.shape".
};

// Throws InputError, which starts with `origin`, for a duplicate key, an open string or comment, or a limit.
StrictJson strict_json(const std::string& text, Dialect dialect, const std::string& origin);

}  // namespace fftbench
