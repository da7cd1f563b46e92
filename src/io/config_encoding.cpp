#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "io/config_text.h"
#include "io/size_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

std::string read_bytes(const std::string& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  std::string bytes(limits::config_bytes + 1, '\0');
  if (file) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(fmt::format(
        "can't read the config {}: {}. Give --config the path of a JSON file; a relative one starts at the "
        "working directory",
        path, std::strerror(errno)));
  }
  if (bytes.starts_with("\x89HDF")) {
    throw InputError(fmt::format(
        "{} is an HDF5 file, not a config. To use it as the field, pass --set input={}", path, path));
  }
  if (std::ssize(bytes) > limits::config_bytes) {
    throw InputError(
        fmt::format("the config {} is too large: the limit is {} bytes (1 MiB). Is it the right file?", path,
                    limits::config_bytes));
  }
  return bytes;
}

void append_utf8(std::string& text, char32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(tail == 0 ? code : (0xFF80U >> tail) | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; i--) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

std::string from_utf16(const std::string& bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)]) << 8 |
           static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit(at) & 0x3FF);
    }
    append_utf8(text, code);
  }
  return text;
}

std::string to_utf8(const std::string& bytes) {
  if (bytes.size() < 2) return bytes;
  // Without a mark, UTF-16 shows by the zero byte in its first character.
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return from_utf16(bytes, false);
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return from_utf16(bytes, true);
  return bytes;
}

// The length of the character at `at`, or 0 if it is malformed, overlong, a surrogate or out of range.
std::size_t character_bytes(const std::string& text, std::size_t at) {
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  char32_t code = lead & (0x7F >> length);
  for (std::size_t i = 1; i < length && at + i < text.size(); i++) code = code << 6 | (text[at + i] & 0x3F);
  if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return 0;
  std::string encoded;
  append_utf8(encoded, code);
  return encoded.size() == length && text.compare(at, length, encoded) == 0 ? length : 0;
}

}  // namespace

std::string valid_utf8(const std::string& text) {
  std::string valid;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = character_bytes(text, at);
    valid += length == 0 ? "?" : text.substr(at, length);
    at += std::max<std::size_t>(length, 1);
  }
  return valid;
}

std::string read_config_file(const std::string& path) {
  const std::string saved = to_utf8(read_bytes(path));
  const std::string_view mark = "\xEF\xBB\xBF";
  std::string text;
  for (std::size_t at = saved.starts_with(mark) ? mark.size() : 0; at < saved.size(); at++) {
    if (saved[at] != '\r') {
      text += saved[at];
    } else if (saved[at + 1] != '\n') {
      text += '\n';
    }
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("the config {} is not a text file. Save it as JSON, in UTF-8", path));
  }
  return text;
}

}  // namespace fftbench
