//===- Layers.h - The user's layer names in locations -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_LAYERS_H
#define BENCH_ANALYSIS_LAYERS_H

#include "bench/Analysis/SourceOps.h"

#include <string>

namespace bench {

/// Returns the layer path that the name locations and call sites in `location`
/// spell, such as `encoder/layer.0/query`, or "" if it has no name.
std::string getLayer(mlir::Location location);

/// Returns the layer of `source`, within that of the calls that were inlined.
std::string getLayer(const SourceOp &source);

} // namespace bench

#endif // BENCH_ANALYSIS_LAYERS_H
