//===- Constants.h - The bytes of a constant --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_CONSTANTS_H
#define BENCH_ANALYSIS_CONSTANTS_H

#include "bench/Analysis/DeferredResources.h"

namespace bench {

struct ConstantBytes {
  /// Returns a text that determines the elements.
  std::string computeKey() const;
  /// Returns `data`, or computes it. Returns null after emitting an error.
  std::shared_ptr<const char> getOrComputeData() const;

  /// The elements in memory order, or a single element for a splat. It is empty
  /// if `deferred` is set.
  llvm::ArrayRef<char> data;
  bool isSplat;
  uint64_t elementBytes;
  uint64_t totalBytes;
  const DeferredBytes *deferred = nullptr;
};

/// Returns the bytes of `value`. Returns nullopt if it is not a dense constant,
/// if its data is absent, or if MLIR stores its elements unlike a memref.
std::optional<ConstantBytes> getConstantBytes(mlir::Attribute value);

} // namespace bench

#endif // BENCH_ANALYSIS_CONSTANTS_H
