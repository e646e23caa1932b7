//===- ScriptLoader.h - Reads and links transform scripts -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_SCRIPTLOADER_H
#define BENCH_LIB_COMPILER_SCRIPTLOADER_H

#include "bench/Frontend/ModuleParser.h"
#include "bench/Pipelines/Options.h"

namespace bench {

/// Adds the named sequences of `--schedule-library` to `script`, and makes the
/// one of `--schedule-entry` its `@__transform_main`.
mlir::LogicalResult linkScript(mlir::ModuleOp script, ModuleParser &parser,
                               const ScheduleOptions &options);

/// Returns the linked script in the file at `path`, or null after an error.
mlir::OwningOpRef<mlir::ModuleOp>
readScriptFile(llvm::StringRef path, ModuleParser &parser,
               const ScheduleOptions &options);

/// Returns a module that nests the script of each `--node-schedule`, in order,
/// or null after an error.
mlir::OwningOpRef<mlir::ModuleOp>
readNodeScripts(mlir::MLIRContext &context, ModuleParser &parser,
                const ScheduleOptions &options);

} // namespace bench

#endif // BENCH_LIB_COMPILER_SCRIPTLOADER_H
