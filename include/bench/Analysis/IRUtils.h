//===- IRUtils.h - Small helpers for passes ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_IRUTILS_H
#define BENCH_ANALYSIS_IRUTILS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/SymbolTable.h"

namespace bench {

/// Returns whether `root` or an op in it satisfies `predicate`.
bool containsOp(mlir::Operation *root,
                llvm::function_ref<bool(mlir::Operation *)> predicate);

/// Returns the symbol references of the ops in `root`, without those in nested
/// symbol tables. It is several times faster than `SymbolTable::getSymbolUses`.
std::vector<mlir::SymbolTable::SymbolUse> findSymbolUses(mlir::Operation *root);

/// Returns the number of references to `symbol` in its symbol table.
size_t countSymbolUses(mlir::Operation *symbol);

/// Keeps both MLIR and LLVM from inlining `function`.
void preventInlining(mlir::func::FuncOp function);

/// Returns `element`, or a vector of it if `shapeType` is a vector.
mlir::Type getShapedLike(mlir::Type shapeType, mlir::Type element);

} // namespace bench

#endif // BENCH_ANALYSIS_IRUTILS_H
