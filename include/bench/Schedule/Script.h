//===- Script.h - A user's transform script ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_SCHEDULE_SCRIPT_H
#define BENCH_SCHEDULE_SCRIPT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <map>

namespace bench {

/// Moves the transform ops of `file` and its nested modules into a new module.
/// Returns null if there are none.
mlir::OwningOpRef<mlir::ModuleOp> extractScript(mlir::ModuleOp file);

/// Sets each knob in `params` to its value, which is given as text. Fails if a
/// value is not among the knob's options, or if a knob has no value.
mlir::LogicalResult setKnobs(mlir::ModuleOp script,
                             const std::map<std::string, std::string> &params);

/// Runs the script's `@__transform_main`, or else its top-level sequences, on
/// `payload`. Returns whether that changed anything, and warns if not.
mlir::FailureOr<bool> applyScript(mlir::ModuleOp script,
                                  mlir::ModuleOp payload);

} // namespace bench

#endif // BENCH_SCHEDULE_SCRIPT_H
