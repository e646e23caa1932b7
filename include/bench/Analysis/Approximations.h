//===- Approximations.h - Math ops that have polynomials --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_APPROXIMATIONS_H
#define BENCH_ANALYSIS_APPROXIMATIONS_H

#include "mlir/Dialect/Math/IR/Math.h"

namespace bench {

/// Returns whether `bench-simplify-math` has a branch-free polynomial for `op`
/// that is accurate over the whole domain, so that a schedule may allow it.
inline bool hasAccurateApproximation(mlir::Operation *op) {
  using namespace mlir::math;
  return llvm::isa<ExpOp, ExpM1Op, LogOp, Log1pOp, Log2Op, Log10Op, TanhOp,
                   ErfOp, AsinOp, AcosOp, AtanOp>(op);
}

} // namespace bench

#endif // BENCH_ANALYSIS_APPROXIMATIONS_H
