// An aligned stretch of a shared mapping, on huge pages where Linux grants them.
//
// Strided passes miss the TLB on every row of small pages. A huge page needs both the address and the offset
// in the mapped file to be multiples of its size, and MPI maps its file anywhere, so the stretch is mapped a
// second time at an address that fits. All of this is only a hint: the memory works the same without.
#pragma once

#include <cstddef>

#include "geometry/box.h"
#include "support/immovable.h"

namespace fftbench {

constexpr Index huge_page_bytes = Index{2} << 20;

class HugeMapping : Immovable {
 public:
  // The stretch begins within `alignment` of `start`, at the same place for every process that maps the file.
  HugeMapping(std::byte* start, Index bytes, Index alignment);
  ~HugeMapping();

  std::byte* data() const { return data_; }
  Index bytes() const { return bytes_; }  // Whole pages.

  // Gives it zeroed pages. False if the file system is full, where a store would raise SIGBUS.
  bool populate();

  // For a stretch that some process has populated.
  void use_huge_pages();

  // Returns the pages to the system.
  void discard();

 private:
  std::byte* data_ = nullptr;
  Index bytes_ = 0;
  void* reserved_ = nullptr;  // Holds the second mapping.
};

}  // namespace fftbench
