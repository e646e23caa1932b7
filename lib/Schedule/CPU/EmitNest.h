//===- EmitNest.h - From a nest to scf and vector ops -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_CPU_EMITNEST_H
#define BENCH_LIB_SCHEDULE_CPU_EMITNEST_H

#include "LoopBuilder.h"

namespace bench {

/// Emits `nest`. Along a `Vectorized` loop, each input must have a small
/// stride, unless it is contiguous along the only `Unrolled` loop. The output
/// must be contiguous along it. The epilogue is not emitted.
/// Without a `Vectorized` loop the code is scalar.
void emitNest(LoopBuilder &builder, const Nest &nest);

/// Emits one tile of a reduction that is vectorized along a reduction loop.
/// `parts` divide the terms, and share their accumulators and vector width.
void emitLaneReduction(LoopBuilder &builder, llvm::ArrayRef<Nest> parts);

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_CPU_EMITNEST_H
