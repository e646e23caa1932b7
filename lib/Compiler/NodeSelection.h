//===- NodeSelection.h - The nodes that scripts select ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_NODESELECTION_H
#define BENCH_LIB_COMPILER_NODESELECTION_H

#include "SourceOutliner.h"
#include "bench/Compiler/Compiler.h"
#include "bench/Support/Cache.h"

namespace bench {

/// Returns the `nodes` of the model's harness without node schedules, with
/// loops and calls expanded to the given depth.
using ListNodesFn =
    llvm::function_ref<mlir::FailureOr<mlir::ArrayAttr>(unsigned)>;

/// Returns the result of `listNodes(depth)`, from `cache` if possible. An edit
/// to a script does not invalidate it.
mlir::FailureOr<mlir::ArrayAttr> getCachedNodes(CompileOptions options,
                                                unsigned depth, Cache &cache,
                                                mlir::MLIRContext &context,
                                                ListNodesFn listNodes);

struct SelectedNode {
  NodeAttr node;
  int64_t id;
  size_t scriptIndex;
};

/// Returns the nodes that `--node-schedule` selects, sorted by id, so a loop
/// precedes the nodes in it.
mlir::FailureOr<llvm::SmallVector<SelectedNode>>
resolveSelectors(const CompileOptions &options, mlir::Location loc,
                 ListNodesFn listNodes, const SourceOutliner &outliner);

/// Fails if two scripts select the same op, or one selects a loop and the other
/// an op in it.
mlir::LogicalResult checkDisjoint(llvm::ArrayRef<SelectedNode> selected,
                                  llvm::ArrayRef<NodeSchedule> nodeSchedules,
                                  const SourceOutliner &outliner);

} // namespace bench

#endif // BENCH_LIB_COMPILER_NODESELECTION_H
