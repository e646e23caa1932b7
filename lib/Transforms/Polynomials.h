//===- Polynomials.h - Inline forms of math functions -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_TRANSFORMS_POLYNOMIALS_H
#define BENCH_LIB_TRANSFORMS_POLYNOMIALS_H

#include "mlir/IR/Builders.h"

namespace bench {

/// Returns `value` as a constant of `type`, which may be a vector type.
mlir::Value createFloatConstant(mlir::ImplicitLocOpBuilder &builder,
                                mlir::Type type, double value);

/// Returns the exponential of `x`, whose elements are f32 or f64.
mlir::Value createExp(mlir::ImplicitLocOpBuilder &builder, mlir::Value x);

/// Returns the result of `op`, a `sin`, `cos` or `tan` of a 1-D vector of f32.
mlir::Value createTrigonometric(mlir::ImplicitLocOpBuilder &builder,
                                mlir::Operation *op);

/// Returns the arctangent of `x`, whose elements are f32.
mlir::Value createArctangent(mlir::ImplicitLocOpBuilder &builder,
                             mlir::Value x);

/// Returns the exact result of `op`, an `arith.remf` of 1-D vectors of f32.
mlir::Value createRemainder(mlir::ImplicitLocOpBuilder &builder,
                            mlir::Operation *op);

} // namespace bench

#endif // BENCH_LIB_TRANSFORMS_POLYNOMIALS_H
