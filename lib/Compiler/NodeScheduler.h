//===- NodeScheduler.h - Applies scripts to single nodes --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_NODESCHEDULER_H
#define BENCH_LIB_COMPILER_NODESCHEDULER_H

#include "NodeSelection.h"
#include "bench/Pipelines/StageRunner.h"

namespace bench {

/// Implements `--node-schedule`. Its methods are called in the order in which
/// they are declared.
class NodeScheduler {
public:
  /// Applies a script to a payload.
  using ApplyScriptFn =
      llvm::function_ref<mlir::LogicalResult(mlir::ModuleOp, mlir::ModuleOp)>;

  NodeScheduler(const CompileOptions &options, StageRunner &runner)
      : options(options), runner(runner) {}

  /// Fails if a selector matches no node of the model that contains `entry`.
  mlir::LogicalResult checkSelectors(mlir::func::FuncOp entry,
                                     ListNodesFn listNodes);

  /// Applies each script that is nested in `scripts` to the nodes that its
  /// selector matches. `entry` is the function that is timed.
  mlir::LogicalResult applyScripts(mlir::func::FuncOp entry,
                                   mlir::ModuleOp scripts,
                                   ListNodesFn listNodes,
                                   ApplyScriptFn applyScript);

  /// Inserts the scheduled code into `model`, once that is bufferized.
  mlir::LogicalResult insertScheduledCode(mlir::ModuleOp model);

  /// Lowers the linalg ops that the scripts left to scalar loops, as after
  /// `--schedule`, so that the default CPU schedule does not apply to them.
  static mlir::LogicalResult lowerRemainingOps(mlir::ModuleOp model);

private:
  struct ScheduledNode {
    mlir::OwningOpRef<mlir::ModuleOp> module;
    mlir::func::FuncOp function;
    /// Holds, for each result, the argument that it updates in place, if any.
    llvm::SmallVector<std::optional<unsigned>> tiedArguments;
  };

  mlir::LogicalResult scheduleNode(mlir::ModuleOp model, OutlinedOps &outlined,
                                   mlir::ModuleOp script,
                                   ApplyScriptFn applyScript);
  mlir::LogicalResult replacePlaceholder(mlir::ModuleOp model,
                                         mlir::Operation *marker,
                                         ScheduledNode &node);

  const CompileOptions &options;
  StageRunner &runner;
  /// A placeholder in the model has the index of its node.
  std::vector<ScheduledNode> scheduledNodes;
};

} // namespace bench

#endif // BENCH_LIB_COMPILER_NODESCHEDULER_H
