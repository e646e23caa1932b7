//===- ToolLocations.h - Tracks locations through a tool --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_FRONTEND_TOOLLOCATIONS_H
#define BENCH_LIB_FRONTEND_TOOLLOCATIONS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace bench {

/// Returns `position`, fused with `original` if that holds a name. An op's
/// layer is derived from those names.
mlir::Location addLayerNames(mlir::Location position, mlir::Location original);

/// Writes `text` with spaces instead of the `loc(...)` of each op and argument,
/// so that a tool assigns them their line and column in the model.
void writeWithoutLocations(llvm::StringRef text, llvm::raw_ostream &os);

/// Gives the output of a tool the locations that parsing would assign in the
/// file `name`, whose text is the main buffer of `model`. A location in any
/// other file, such as a wrapper script's intermediate file, becomes unknown.
void mapLocationsToModel(mlir::ModuleOp module, mlir::StringAttr name,
                         llvm::SourceMgr &model);

} // namespace bench

#endif // BENCH_LIB_FRONTEND_TOOLLOCATIONS_H
