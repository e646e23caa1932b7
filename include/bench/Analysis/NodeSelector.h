//===- NodeSelector.h - Selecting nodes -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_NODESELECTOR_H
#define BENCH_ANALYSIS_NODESELECTOR_H

#include "bench/Dialect/Bench.h"

namespace bench {

/// Returns whether `selector`, a value of `--nodes`, matches `node`, whose id
/// is `id`.
bool matchesSelector(llvm::StringRef selector, NodeAttr node, int64_t id);

/// Emits the error that no node matches `selector`.
mlir::LogicalResult emitNoMatchError(mlir::Location location,
                                     llvm::StringRef selector);

} // namespace bench

#endif // BENCH_ANALYSIS_NODESELECTOR_H
