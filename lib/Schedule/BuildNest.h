//===- BuildNest.h - From a linalg op to a nest -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_BUILDNEST_H
#define BENCH_LIB_SCHEDULE_BUILDNEST_H

#include "LoopBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace bench {

/// Returns whether `op` has one output, and its body and element types have the
/// same semantics on vectors as on scalars. With `allowBooleans`, elements may
/// be i1, which a memref stores as bytes and a vector as bits.
bool isVectorizable(mlir::linalg::LinalgOp op, bool allowBooleans = false);

/// Returns the input of `op` if it only fills, copies, broadcasts or
/// transposes, and otherwise null.
mlir::OpOperand *getCopySource(mlir::linalg::LinalgOp op);

/// Sets fast-math flags in `body` that allow fused multiply-adds, and
/// polynomial approximations of a few functions.
void relaxArithmetic(mlir::Block &body);

/// Returns the copy or fill that directly precedes the reduction `op` and
/// initializes its output, or null.
mlir::linalg::LinalgOp findInitOp(mlir::linalg::LinalgOp op);

/// Returns whether `op` is a reduction that can have an epilogue. It must have
/// several inputs, as contractions, convolutions and poolings do.
bool acceptsEpilogue(mlir::linalg::LinalgOp op);

/// A bufferized op, and the ops around it that are fused into its nest.
struct FusionGroup {
  mlir::linalg::LinalgOp op;
  /// The copy that initializes the output of `op`, or null.
  mlir::linalg::LinalgOp initOp;
  /// An elementwise op of the same shape that reads that output, or null.
  mlir::linalg::LinalgOp epilogueOp;
};

std::optional<Nest> buildNest(LoopBuilder &builder, FusionGroup group);

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_BUILDNEST_H
