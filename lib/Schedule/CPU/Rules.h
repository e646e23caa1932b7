//===- Rules.h - The rules of the default schedule --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// 1. An elementwise nest is vectorized along its output's rows. An input that
//    is contiguous along another loop is transposed in registers.
// 2. A reduction keeps a tile of outputs in registers, vectorized along the
//    parallel loop where that is cheapest. An operand that is strided along
//    it, or is read often, is packed: at compile time if it is constant.
// 3. If it is cheaper still, the reduction loop is vectorized, and the lanes
//    are combined at the end.
// 4. If the contiguous loop is shorter than a vector, the loops stay scalar.
//    LLVM unrolls that loop, and vectorizes the one around it.
//
// An epilogue follows rule 1 on each tile of outputs. It is a loop over the
// tile, which is in the L1 cache, so that its code is not unrolled.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_LIB_SCHEDULE_CPU_RULES_H
#define BENCH_LIB_SCHEDULE_CPU_RULES_H

#include "Packing.h"

namespace bench {

struct CpuTargetInfo {
  int64_t vectorBits;
  int64_t registers;
  /// The size of the largest per-core cache.
  int64_t cacheBytes;

  int64_t getLaneCount(const Nest &nest) const;
};

/// The state that the rules need to emit one op.
struct EmitContext {
  LoopBuilder &builder;
  ConstantPacker &constants;
  /// The `scf.execute_region` that contains the emitted code.
  mlir::Operation *region;
  CpuTargetInfo cpu;
};

/// These emit `nest`, and return whether any of it is vectorized.
bool emitElementwise(const EmitContext &context, const Nest &nest);
bool emitReduction(const EmitContext &context, Nest nest);

/// Applies the epilogue of `nest`, if it has one, to the outputs of `nest`.
void emitEpilogue(const EmitContext &context, const Nest &nest);

/// Implements rule 2, with the parallel loop `index` vectorized.
void emitRegisterTiles(const EmitContext &context, Nest nest, unsigned index);

/// Returns whether every input that varies with `lanes` is invariant in `loop`.
bool reusesVectors(const Nest &nest, const Loop &loop, const Loop &lanes);

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_CPU_RULES_H
