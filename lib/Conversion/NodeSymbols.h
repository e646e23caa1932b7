//===- NodeSymbols.h - Finds the functions of nodes -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CONVERSION_NODESYMBOLS_H
#define BENCH_LIB_CONVERSION_NODESYMBOLS_H

#include "bench/Dialect/Bench.h"
#include "bench/Metadata/LibraryMetadata.h"

namespace bench {

/// Sets the `symbol` of each of the `nodes` of `measure` that is outlined.
/// Identical nodes share a function, so its name does not follow from the id.
void recordNodeSymbols(MeasureOp measure,
                       llvm::MutableArrayRef<NodeInfo> nodes);

} // namespace bench

#endif // BENCH_LIB_CONVERSION_NODESYMBOLS_H
