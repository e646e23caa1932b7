//===- DeferredResources.h - Resources computed on demand -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decoding and packing weights takes most of the time to compile a network, and
// is unnecessary if the cache has the result. A deferred resource has an empty
// blob, so code that does not load it fails instead of reading wrong values.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_ANALYSIS_DEFERREDRESOURCES_H
#define BENCH_ANALYSIS_DEFERREDRESOURCES_H

#include "mlir/IR/BuiltinAttributes.h"

#include <functional>
#include <memory>
#include <string>

namespace bench {

/// Describes how to compute the bytes of a resource. Both functions may run on
/// several threads at once.
struct DeferredBytes {
  /// Returns the bytes, or null after emitting an error.
  std::shared_ptr<const char> compute() const;

  uint64_t size = 0;
  /// Returns a text that determines the bytes.
  std::function<std::string()> computeKey;
  /// Writes `size` bytes, or emits an error.
  std::function<llvm::LogicalResult(char *)> write;
};

/// Makes `setResourceBytes` defer its resources in `context`.
void enableDeferredResources(mlir::MLIRContext &context);

/// Gives each resource, which is named by its key, its bytes.
llvm::LogicalResult setResourceBytes(
    mlir::MLIRContext &context,
    llvm::ArrayRef<std::pair<llvm::StringRef, DeferredBytes>> resources);

/// Returns null unless `value` is a resource that is still deferred. The result
/// is valid as long as the context.
const DeferredBytes *getDeferredBytes(mlir::Attribute value);

/// Gives `value` its blob if it is deferred.
llvm::LogicalResult loadDeferredResource(mlir::Attribute value);
/// Does that for the constants and the globals in `root`.
llvm::LogicalResult loadDeferredResources(mlir::Operation *root);

} // namespace bench

#endif // BENCH_ANALYSIS_DEFERREDRESOURCES_H
