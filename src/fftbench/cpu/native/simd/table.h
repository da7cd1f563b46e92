// The table of kernels for the instruction set that the including file is compiled for.
#pragma once

#include "cpu/native/simd/edges.h"
#include "cpu/native/simd/movers.h"
#include "cpu/native/simd/pointwise.h"
#include "cpu/native/simd/stages.h"
#include "cpu/native/simd/transposes.h"
#include "cpu/native/simd/turn.h"
#include "cpu/native/simd/within.h"

namespace fftbench::simd::FFTBENCH_ISA {

template <class Real>
constexpr Kernels table{.lanes = lanes<Real>,
                        .vector_bytes = vector_bytes,
                        .registers = register_count,
                        .stage = run_stage<Real>,
                        .enter = Edges<Real>::enter,
                        .leave = Edges<Real>::leave,
                        .turn = turn<Real>,
                        .gather = gather<Real>,
                        .scatter = scatter<Real>,
                        .to_lanes = to_lanes<Real>,
                        .from_lanes = from_lanes<Real>,
                        .to_panel = to_panel<Real>,
                        .from_panel = from_panel<Real>,
                        .split = split<Real>,
                        .merge = merge<Real>,
                        .split_to_panel = split_to_panel<Real>,
                        .merge_from_panel = merge_from_panel<Real>,
                        .separate = separate<Real>,
                        .combine = combine<Real>,
                        .clear = clear,
                        .multiply = multiply_lines<Real>,
                        .multiply_all = multiply_all<Real>,
                        .divide_by_wave_numbers = divide_by_wave_numbers<Real>,
                        .mix = mix<Real>,
                        .twist_to_panel = twist_to_panel<Real>,
                        .mix_row = mix_row<Real>,
                        .multiply_row = multiply_row<Real>,
                        .stream = stream,
                        .drain = drain};

}  // namespace fftbench::simd::FFTBENCH_ISA
