//===- WeightFiles.h - Stores weights apart from code -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each large constant is a file in its library's directory, named by its
// checksum, which the runner maps. Variants and successive edits of a model
// share these files, so only a weight that changed is decoded, packed or
// uploaded.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_CODEGEN_WEIGHTFILES_H
#define BENCH_CODEGEN_WEIGHTFILES_H

#include "bench/CodeGen/Weights.h"
#include "bench/Support/Cache.h"
#include "llvm/Support/Error.h"

namespace bench {

/// Returns the path of the weight file `name` of the library at `libraryPath`.
std::string getWeightFilePath(llvm::StringRef libraryPath,
                              llvm::StringRef name);

/// Completes each of `weights`. It creates the files of those that have one,
/// from `cache` if possible.
mlir::LogicalResult storeWeights(mlir::MLIRContext &context,
                                 llvm::MutableArrayRef<Weight> weights,
                                 llvm::StringRef libraryPath, Cache &cache);

/// Writes a library that needs no other file to `os`.
llvm::Error writeSelfContainedLibrary(llvm::StringRef libraryPath,
                                      llvm::raw_ostream &os);

} // namespace bench

#endif // BENCH_CODEGEN_WEIGHTFILES_H
