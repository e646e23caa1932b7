//===- Harness.h - Building and finding harnesses ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_TRANSFORMS_HARNESS_H
#define BENCH_LIB_TRANSFORMS_HARNESS_H

#include "GPU/InsertTransfers.h"
#include "bench/Dialect/Bench.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace bench {

/// Returns the `bench.measure` that times the module's entry function, and
/// creates it if there is none. `preproc`, if not empty, is called before each
/// repeat. With `keepsState`, mutable globals are not restored between calls.
mlir::FailureOr<MeasureOp> getOrCreateHarness(
    mlir::ModuleOp module, llvm::StringRef entry, llvm::StringRef preproc,
    const TransferOptions &transferOptions = {}, bool keepsState = false);

/// Adds the harness of an isolated node, whose function is `function`.
/// `preproc` may be null.
MeasureOp createNodeHarness(mlir::func::FuncOp function,
                            mlir::func::FuncOp preproc,
                            mlir::SymbolTableCollection &symbols);

/// Returns the call that `measure` times, or null if its body has none.
mlir::func::CallOp getTimedCall(MeasureOp measure);

} // namespace bench

#endif // BENCH_LIB_TRANSFORMS_HARNESS_H
