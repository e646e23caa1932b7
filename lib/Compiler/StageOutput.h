//===- StageOutput.h - Implements --stage and --extract ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_STAGEOUTPUT_H
#define BENCH_LIB_COMPILER_STAGEOUTPUT_H

#include "bench/Compiler/Compiler.h"
#include "mlir/IR/BuiltinOps.h"

namespace bench {

/// Restricts what `--emit` and `--extract` write to the IR of `--stage` and to
/// the nodes of `--nodes`. Node ids exist only after instrumentation, so the IR
/// of an earlier stage is kept until then.
class StageOutput {
public:
  explicit StageOutput(const InstrumentOptions &options) : options(options) {}

  void setArtifact(Artifact newArtifact) { artifact = newArtifact; }

  /// Keeps a copy of `module` if `stage` is the requested one. `isScheduled`
  /// says that the default schedule must not apply to it. Returns `isComplete`.
  bool captureStage(Stage stage, mlir::ModuleOp module, bool isScheduled);

  /// Returns whether no later stage needs to run before `writeIR`.
  bool isComplete() const { return snapshot && !selectsNodes(); }

  /// Returns whether the nodes must be instrumented for isolation, which gives
  /// each a function.
  bool needsIsolation() const {
    return selectsNodes() ? !snapshot : options.isolate;
  }

  bool elidesWeights() const {
    return artifact != Artifact::Nodes &&
           (selectsNodes() || options.stage != Stage::Default);
  }

  /// Gives each selected node a public function in the instrumented `module`,
  /// if the code is to have only those nodes.
  mlir::LogicalResult exportNodes(mlir::ModuleOp module);

  /// Erases the symbols that those functions do not use. The harness must be
  /// lowered by now, since the lowering of the `bench` ops needs it.
  void eraseOtherSymbols(mlir::ModuleOp module);

  /// Produces `Artifact::Mlir` at `path`, or `Artifact::Nodes` in `result`.
  /// `module` is the output of the last stage that ran.
  mlir::LogicalResult writeIR(mlir::ModuleOp module, llvm::StringRef path,
                              CompileResult &result);

private:
  bool selectsNodes() const;
  /// Replaces the IR that is to be written with that of the selected nodes.
  mlir::LogicalResult restrictToNodes(mlir::ModuleOp module);

  const InstrumentOptions &options;
  Artifact artifact = Artifact::Library;
  mlir::OwningOpRef<mlir::ModuleOp> snapshot;
  llvm::SmallVector<mlir::StringAttr> exportedFunctions;
};

} // namespace bench

#endif // BENCH_LIB_COMPILER_STAGEOUTPUT_H
