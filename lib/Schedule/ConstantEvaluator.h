//===- ConstantEvaluator.h - Evaluates data movement ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_CONSTANTEVALUATOR_H
#define BENCH_LIB_SCHEDULE_CONSTANTEVALUATOR_H

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/Value.h"

namespace bench {

/// Returns the elements of `tensor`, which has a static shape, and which ops
/// that satisfy `isDataMovement` compute from constants. Returns null if one of
/// them is not supported.
mlir::TypedAttr evaluateConstant(mlir::Value tensor);

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_CONSTANTEVALUATOR_H
