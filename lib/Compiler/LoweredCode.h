//===- LoweredCode.h - Times code from another compiler ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_LOWEREDCODE_H
#define BENCH_LIB_COMPILER_LOWEREDCODE_H

#include "EntryAdapter.h"
#include "ImplementationFile.h"
#include "bench/Compiler/Compiler.h"
#include "bench/Frontend/ModuleParser.h"
#include "bench/Pipelines/StageRunner.h"

namespace bench {

/// Handles code that `--implementation` supplies, or that a tool, a pipeline or
/// a script has lowered to branches or to the LLVM dialect. The model gives the
/// signature, the inputs and the FLOPs, and this code is timed in its place.
/// The compiler calls the methods in the order in which they are declared.
class LoweredCode {
public:
  LoweredCode(const CompileOptions &options, ModuleParser &parser,
              StageRunner &runner, const Target &target, BuildInfo &build)
      : options(options), parser(parser), runner(runner), target(target),
        build(build) {}

  /// If the tool or the pipeline has lowered `file`, sets it aside and replaces
  /// it with the model as it was before.
  mlir::LogicalResult restoreModel(mlir::OwningOpRef<mlir::ModuleOp> &file);
  /// Records the entry function `model`, whose inputs have been generated. Then
  /// replaces the contents of its module with the code that was set aside.
  mlir::LogicalResult replaceModel(mlir::func::FuncOp model);
  /// Returns whether the code to time is already in the LLVM dialect or beyond,
  /// so that it needs `adaptEntry` instead of bufferization and a schedule.
  bool needsAdapter(mlir::ModuleOp module) const;
  /// Gives `module` an entry function that calls the code to time.
  mlir::LogicalResult adaptEntry(mlir::ModuleOp module);
  /// Makes the bufferized `function` one node if it has loops of branches, in
  /// which every access would otherwise be a node.
  void mergeUnstructuredLoops(mlir::func::FuncOp function);
  /// Returns whether the entry function's only node must not be expanded.
  bool isSingleNode() const { return hasSingleNode; }

  /// Fails if `module` or the implementation needs a symbol that no library
  /// defines.
  mlir::LogicalResult checkSymbols(mlir::ModuleOp module) const;
  /// Appends the implementation to `objects` if it is an object.
  void appendObjects(std::vector<std::string> &objects) const;
  /// Returns the path of the stub to link if the implementation is a shared
  /// library, and otherwise an empty string.
  std::string getImportStub() const;

private:
  mlir::OwningOpRef<mlir::ModuleOp>
  parseOriginalModel(mlir::MLIRContext &context, std::string &cause);
  mlir::LogicalResult checkOptions(mlir::MLIRContext *context) const;
  mlir::LogicalResult loadImplementation(mlir::ModuleOp module);
  mlir::LogicalResult adaptLoweredEntry(mlir::ModuleOp module);
  void markAsSingleNode(llvm::StringRef reason);

  const CompileOptions &options;
  ModuleParser &parser;
  StageRunner &runner;
  const Target &target;
  BuildInfo &build;

  mlir::OwningOpRef<mlir::ModuleOp> loweredFile;
  llvm::SmallVector<unsigned> unrankedArguments;
  std::optional<EntrySpecification> specification;
  /// The name of one of the model's mutable globals, if it has any.
  std::string mutableGlobal;
  std::optional<NativeImplementation> native;
  bool hasSingleNode = false;
};

} // namespace bench

#endif // BENCH_LIB_COMPILER_LOWEREDCODE_H
