//===- DataMovement.h - Ops that only move elements -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_DATAMOVEMENT_H
#define BENCH_LIB_SCHEDULE_DATAMOVEMENT_H

#include "mlir/IR/Operation.h"

namespace bench {

/// Returns whether `op` is a linalg op that copies or transposes its input.
bool isPermutingCopy(mlir::Operation *op);

/// Returns whether `op` and its nested ops only move or fill elements and
/// compute indices. A broadcast does not count as movement.
bool isDataMovement(mlir::Operation *op);

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_DATAMOVEMENT_H
