//===- ModuleParser.h - Parses MLIR and prints diagnostics ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_FRONTEND_MODULEPARSER_H
#define BENCH_FRONTEND_MODULEPARSER_H

#include "bench/Frontend/Options.h"
#include "bench/Support/SourceManager.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SourceMgr.h"

namespace bench {

/// Parses MLIR files, and prints the context's diagnostics with the source line
/// that each refers to.
class ModuleParser {
public:
  /// `useCache` says whether the importers use the cache.
  ModuleParser(mlir::MLIRContext &context, SourceManager &sources,
               llvm::raw_ostream &diagnostics, bool useCache);

  /// Parses text or bytecode, and returns null after an error. In text, an op's
  /// location is its line and column, fused with its explicit `loc(...)` if
  /// that holds a name. The location of a function argument also holds its
  /// name.
  mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef path);

  /// Runs the tool of `options` and the importers, unless they have run.
  mlir::LogicalResult runTool(const FrontendOptions &options);

  /// Parses the model as `parse` does, or else the output of its tool and
  /// importers. In both cases, locations and argument names refer to the
  /// model's file.
  mlir::OwningOpRef<mlir::ModuleOp> parseModel(const FrontendOptions &options);

  bool hasPrintedDiagnostics() const { return hasPrinted; }

private:
  void print(const mlir::Diagnostic &diagnostic);
  /// Parses `path`, which diagnostics call `name`. The output of a tool keeps
  /// its explicit locations, and is not verified.
  mlir::OwningOpRef<mlir::ModuleOp>
  parseSource(llvm::StringRef path, mlir::StringAttr name, bool isToolOutput);
  mlir::OwningOpRef<mlir::ModuleOp>
  parseToolOutput(const FrontendOptions &options);

  mlir::MLIRContext &context;
  SourceManager &sources;
  llvm::raw_ostream &diagnostics;
  bool useCache;
  bool hasPrinted = false;
  /// Whether an error so far could be caused by another version of MLIR.
  bool hasVersionError = false;
  llvm::StringMap<llvm::SourceMgr> files;
  /// The bytes that `files` refer to. Deferred resources share them.
  std::vector<std::shared_ptr<llvm::MemoryBuffer>> fileBuffers;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace bench

#endif // BENCH_FRONTEND_MODULEPARSER_H
