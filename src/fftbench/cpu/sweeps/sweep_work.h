// Plain steps as programs of sweeps. They are the fastest work where they suit.
#pragma once

#include <map>
#include <memory>

#include "cpu/lines.h"
#include "cpu/sweeps/schedules.h"

namespace fftbench {

// The programs of a device. Many steps have like items, and share them.
class SweepPrograms {
 public:
  const SweepProgram& of(const ItemShape& shape);
  Index bytes() const;

 private:
  std::map<ItemShape, SweepProgram> programs_;
};

// The ways in which sweeps can do a step, the likeliest to be fastest first. There may be none.
std::vector<ItemShape> sweep_shapes(const Lines& lines);

std::unique_ptr<Work> make_sweep_work(Lines lines, const ItemShape& shape, SweepPrograms& programs);

}  // namespace fftbench
