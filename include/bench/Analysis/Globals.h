//===- Globals.h - A model's mutable globals --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_GLOBALS_H
#define BENCH_ANALYSIS_GLOBALS_H

#include "bench/Analysis/Buffers.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace bench {

/// The attribute of a function that implements a whole model without mutable
/// globals, and so writes the same bytes whenever it gets equal arguments.
constexpr llvm::StringLiteral kDeterministicAttr = "bench.deterministic";

/// Marks the global that holds a function's temporaries. It is not state.
constexpr llvm::StringLiteral kArenaAttr = "bench.arena";
/// Marks a `memref.global` that was a tensor in an `ml_program.global`.
constexpr llvm::StringLiteral kTensorGlobalAttr = "bench.tensor_global";

/// Returns whether `op` is a mutable `memref.global` or `ml_program.global`
/// that the module itself defines.
bool isMutableGlobalDefinition(mlir::Operation *op);

/// Returns whether `op` is a mutable `memref.global` of the model, as opposed
/// to one that bench-opt has added.
bool isStateGlobal(mlir::Operation *op);

/// Returns a dense memref of scalars, each of at most 64 bits, that covers the
/// storage of a global of `type`; null if there is none.
mlir::MemRefType getStorageType(mlir::MemRefType type);

/// Returns `function` and the functions that it may call, kernels included.
llvm::SetVector<mlir::Operation *>
getReachableFunctions(mlir::Operation *function,
                      mlir::SymbolTableCollection &symbols);

/// Returns whether `op` calls something other than a function with a body.
bool isExternalCall(mlir::Operation *op, mlir::SymbolTableCollection &symbols);

/// The effects of calling a function, other than on its arguments.
struct CallEffects {
  /// The accesses to state globals, by symbol name.
  llvm::DenseMap<mlir::StringAttr, BufferAccess> globals;
  /// Two calls on equal arguments and globals may write different bytes.
  bool isNondeterministic = false;
};

CallEffects getCallEffects(mlir::Operation *function,
                           mlir::SymbolTableCollection &symbols);

} // namespace bench

#endif // BENCH_ANALYSIS_GLOBALS_H
