//===- SparseArguments.h - Passes sparse tensors as arrays ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_FRONTEND_SPARSEARGUMENTS_H
#define BENCH_FRONTEND_SPARSEARGUMENTS_H

#include "bench/Frontend/UserInputs.h"
#include "bench/Metadata/LibraryMetadata.h"

namespace bench {

/// Replaces each sparse argument and result of `function` with its values, and
/// appends its positions and coordinates to the signature. Adds the elements of
/// the new arguments to `inputs`, and describes the tensors in `build`.
mlir::LogicalResult expandSparseSignature(mlir::func::FuncOp function,
                                          const InputOptions &options,
                                          UserInputs &inputs, BuildInfo &build);

} // namespace bench

#endif // BENCH_FRONTEND_SPARSEARGUMENTS_H
