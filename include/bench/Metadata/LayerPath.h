//===- LayerPath.h - The path of a layer in a model -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_METADATA_LAYERPATH_H
#define BENCH_METADATA_LAYERPATH_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace bench {

/// Returns the path of each layer that contains `layer`, outermost first, and
/// then `layer` itself unless it is empty. Levels are separated by `/`. A path
/// without `/` is split at each `.` that no digit follows, so that
/// `blocks.0.mlp` has the prefix `blocks.0`.
llvm::SmallVector<llvm::StringRef> getLayerPrefixes(llvm::StringRef layer);

/// Returns the path of `inner` within `outer`. An `inner` that already starts
/// with `outer` is absolute, and is returned unchanged.
std::string joinLayers(llvm::StringRef outer, llvm::StringRef inner);

} // namespace bench

#endif // BENCH_METADATA_LAYERPATH_H
