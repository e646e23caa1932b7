//===- SourceOps.h - Tracing lowered ops to the user's ops ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Names and attributes do not survive scheduling and bufferization, but most
// locations do. So each op of the model is given a location that describes it.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_ANALYSIS_SOURCEOPS_H
#define BENCH_ANALYSIS_SOURCEOPS_H

#include "mlir/IR/BuiltinOps.h"

namespace bench {

struct SourceOp {
  /// Ids increase in file order.
  int64_t id;
  /// The id of the enclosing op, or -1.
  int64_t parent;
  llvm::StringRef name;
  llvm::StringRef shapes;
  mlir::Location location;
  /// This is false for an op without cost, such as a reshape or `tensor.empty`.
  bool isCompute;
  /// The result of `estimateOpCost`.
  double cost = 0;
  /// A hash of the names, shapes and nesting of all the model's ops. It ignores
  /// locations, so `id` means the same op in any file with the same hash.
  int64_t modelHash = 0;
  /// The locations of the calls through which the op was inlined, innermost
  /// first.
  llvm::SmallVector<mlir::Location, 0> callers;
  /// This is positive for a step that a script split off the op, such as the
  /// packing of an operand. `name` and `shapes` then describe that step.
  int64_t step = 0;
};

/// Attaches a `SourceOp` to the location of each op of each function.
void tagSourceOps(mlir::ModuleOp module);

/// Records in the locations of `op` and of its nested ops that they implement
/// only `source`.
void setSourceOp(mlir::Operation *op, const SourceOp &source);

/// Returns the source ops that are recorded in `location`.
llvm::SmallVector<SourceOp, 1> getSourceOps(mlir::Location location);

/// Returns `location` as `line:column`, or "" if it has no file position.
std::string formatLineColumn(mlir::Location location);

} // namespace bench

#endif // BENCH_ANALYSIS_SOURCEOPS_H
