//===- SourceOutliner.h - Copies a node's ops to a module -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_SOURCEOUTLINER_H
#define BENCH_LIB_COMPILER_SOURCEOUTLINER_H

#include "bench/Dialect/Bench.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace bench {

/// A standalone copy of some ops of a model.
struct OutlinedOps {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  /// The model's values that correspond to the function's arguments and
  /// results.
  llvm::SmallVector<mlir::Value> operands, results;
  /// The model's ops that the function replaces, in topological order. The last
  /// one is where it would be called.
  llvm::SetVector<mlir::Operation *> replacedOps;
  /// The node's own ops, and the views that are derived from their results.
  llvm::DenseSet<mlir::Operation *> dependentOps;
};

/// Finds the ops that implement a node in a model that is not yet instrumented.
/// `--extract` and `--node-schedule` both use it, so a script that was written
/// for an extracted file sees the same function in the model.
class SourceOutliner {
public:
  explicit SourceOutliner(mlir::ModuleOp model);

  /// Returns the ops that implement `node`, in the order of their block. It is
  /// empty for an allocation, a transfer, or a copy that bufferization added.
  llvm::SmallVector<mlir::Operation *> findOps(NodeAttr node) const;

  /// Copies `ops`, with their fills and constants, to the function `name`.
  OutlinedOps outline(llvm::ArrayRef<mlir::Operation *> ops,
                      llvm::StringRef name);

  /// Erases the ops that `outlined` replaces, whose results must be unused.
  void eraseOps(const OutlinedOps &outlined);

private:
  void indexOps(mlir::Operation *parent, llvm::ArrayRef<int64_t> outerIds);

  mlir::SymbolTable symbols;
  /// Lists the outermost ops that each source op was lowered to.
  llvm::DenseMap<int64_t, llvm::SmallVector<mlir::Operation *>> opsBySource;
};

/// Clones the symbols that `root` uses, transitively, to the end of `module`.
/// The clones are private.
void cloneUsedSymbols(mlir::Operation *root, mlir::SymbolTable &symbols,
                      mlir::ModuleOp module);

} // namespace bench

#endif // BENCH_LIB_COMPILER_SOURCEOUTLINER_H
