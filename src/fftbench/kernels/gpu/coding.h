// Encodes a box for the narrow wire, or decodes it. A thread has one column of one block, so the threads of a
// block use 32 adjacent bytes at a time.
#pragma once

#include "kernels/gpu/coding_arguments.h"
#include "kernels/gpu/intrinsics.h"

namespace fftbench::kernels::gpu {

template <class Real>
class CodedColumn {
 public:
  using Word = wire::Word<Real>;

  FFTBENCH_DEVICE CodedColumn(const CodingArguments& arguments, int thread)
      : arguments_(arguments),
        block_(static_cast<Long>(block_index()) * coded_per_launch_block<Real> +
               thread / wire::columns<Real>),
        column_(thread % wire::columns<Real>) {
    const wire::Walk& walk = arguments.walk;
    const Long member = walk.member_blocks == walk.blocks ? 0 : block_ / walk.member_blocks;
    first_ =
        member * walk.member_values + (block_ - member * walk.member_blocks) * wire::block_values + column_;
    end_ = (member + 1) * walk.member_values;
  }

  FFTBENCH_DEVICE bool exists() const { return block_ < arguments_.walk.blocks; }
  FFTBENCH_DEVICE int column() const { return column_; }

  FFTBENCH_DEVICE void load(Word* values) const {
    FFTBENCH_UNROLL
    for (int row = 0; row < wire::rows<Real>; row++)
      values[row] = number(row) < end_ ? read_table<Word>(value_address(row), 0) : 0;
  }

  FFTBENCH_DEVICE void store(const Word* values) const {
    FFTBENCH_UNROLL
    for (int row = 0; row < wire::rows<Real>; row++) {
      if (number(row) < end_) write_word(value_address(row), values[row]);
    }
  }

  FFTBENCH_DEVICE char* packed_address(int row) const {
    return arguments_.coded + block_ * wire::block_bytes(arguments_.bits) + row * wire::row_bytes +
           column_ * sizeof(Real);
  }

  FFTBENCH_DEVICE char* code_address() const {
    return arguments_.coded + arguments_.walk.blocks * wire::block_bytes(arguments_.bits) +
           block_ * sizeof(wire::StepCode);
  }

 private:
  FFTBENCH_DEVICE Long number(int row) const { return first_ + row * wire::columns<Real>; }

  FFTBENCH_DEVICE char* value_address(int row) const {
    const wire::Walk& walk = arguments_.walk;
    if (walk.extents[0] == 1) return arguments_.values + number(row) * sizeof(Real);
    Long rest = number(row) / walk.run;
    Long bytes = (number(row) - rest * walk.run) * sizeof(Real);
    FFTBENCH_UNROLL
    for (int d = 0; d < wire::walk_dims; d++) {
      const Long outer = rest < walk.extents[d] ? 0 : rest / walk.extents[d];
      bytes += (rest - outer * walk.extents[d]) * walk.strides[d];
      rest = outer;
    }
    return arguments_.values + bytes;
  }

  const CodingArguments& arguments_;
  Long block_;
  int column_;
  Long first_ = 0;  // In the order of the walk.
  Long end_ = 0;
};

template <class Real>
FFTBENCH_DEVICE void share_largest(const CodedColumn<Real>& mine, int thread) {
  wire::Word<Real> values[wire::rows<Real>];
  wire::Word<Real> largest = 0;
  mine.load(values);
  FFTBENCH_UNROLL
  for (const auto value : values) {
    if ((value & wire::magnitude_mask<Real>) > largest) largest = value & wire::magnitude_mask<Real>;
  }
  write_shared(thread, largest);
}

template <class Real>
FFTBENCH_DEVICE void encode_column(const CodedColumn<Real>& mine, int thread, int bits) {
  using Word = wire::Word<Real>;
  Word largest = 0;
  FFTBENCH_UNROLL
  for (int column = 0; column < wire::columns<Real>; column++) {
    const auto theirs = read_shared<Word>(thread - mine.column() + column);
    if (theirs > largest) largest = theirs;
  }
  Word values[wire::rows<Real>];
  mine.load(values);
  wire::with_bits<Real>(bits, [&](auto count) {
    constexpr int fixed_bits = decltype(count)::value;
    const wire::StepCode code = wire::code_for<Real, fixed_bits>(largest);
    Word packed[fixed_bits / 8];
    wire::pack<Real, fixed_bits, Real>(values, wire::scale_of<Real>(code), packed);
    FFTBENCH_UNROLL
    for (int row = 0; row < fixed_bits / 8; row++) write_word(mine.packed_address(row), packed[row]);
    if (mine.column() == 0) write_word(mine.code_address(), code);
  });
}

template <class Real>
FFTBENCH_DEVICE void decode_column(const CodedColumn<Real>& mine, int bits) {
  using Word = wire::Word<Real>;
  const auto scale = wire::scale_of<Real>(read_table<wire::StepCode>(mine.code_address(), 0));
  Word values[wire::rows<Real>]{};
  wire::with_bits<Real>(bits, [&](auto count) {
    constexpr int fixed_bits = decltype(count)::value;
    Word packed[fixed_bits / 8];
    FFTBENCH_UNROLL
    for (int row = 0; row < fixed_bits / 8; row++)
      packed[row] = read_table<Word>(mine.packed_address(row), 0);
    wire::unpack<Real, fixed_bits, Real>(packed, scale, values);
  });
  mine.store(values);
}

template <class Real>
FFTBENCH_DEVICE void run_coding(const CodingArguments& arguments) {
  each_thread(coding_threads, [&](int thread) {
    const CodedColumn<Real> mine(arguments, thread);
    if (!mine.exists()) return;
    arguments.encodes != 0 ? share_largest(mine, thread) : decode_column(mine, arguments.bits);
  });
  if (arguments.encodes == 0) return;
  barrier();
  each_thread(coding_threads, [&](int thread) {
    const CodedColumn<Real> mine(arguments, thread);
    if (mine.exists()) encode_column(mine, thread, arguments.bits);
  });
}

}  // namespace fftbench::kernels::gpu
