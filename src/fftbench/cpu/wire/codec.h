// Encodes and decodes whole blocks of the narrow wire, for one instruction set and precision.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fftbench {

// Blocks that follow each other in all three places.
struct CodedBlocks {
  std::byte* values = nullptr;
  std::byte* packed = nullptr;
  std::byte* codes = nullptr;
  std::int64_t count = 0;
};

using BlockCoder = void (*)(const CodedBlocks& blocks, int bits);

BlockCoder portable_coder(bool encodes, bool float64);
BlockCoder avx2_coder(bool encodes, bool float64);

}  // namespace fftbench
