//===- NodeExtraction.h - Extracts nodes as models --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_NODEEXTRACTION_H
#define BENCH_LIB_COMPILER_NODEEXTRACTION_H

#include "bench/Dialect/Bench.h"

#include <string>
#include <vector>

namespace bench {

/// A module whose function `getNodeFunctionName(id)` implements `node`.
struct ExtractedNode {
  NodeAttr node;
  int64_t id;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

std::string getNodeFunctionName(int64_t id);

/// Returns the scheduled code of each node that `module` isolates, and its
/// harness if `keepsHarness` is set.
std::vector<ExtractedNode> extractIsolatedNodes(mlir::ModuleOp module,
                                                bool keepsHarness);

/// Returns the ops in `snapshot`, an earlier stage of the instrumented
/// `module`, of each node that is timed.
std::vector<ExtractedNode> extractSourceNodes(mlir::ModuleOp module,
                                              mlir::ModuleOp snapshot);

/// Makes a result of `extractIsolatedNodes` a model that is already scheduled,
/// without the attributes and barriers that only the enclosing model needed.
void makeStandalone(ExtractedNode &extracted);

} // namespace bench

#endif // BENCH_LIB_COMPILER_NODEEXTRACTION_H
