//===- Compilation.h - The state of one compilation -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_COMPILATION_H
#define BENCH_LIB_COMPILER_COMPILATION_H

#include "LoweredCode.h"
#include "NodeScheduler.h"
#include "StageOutput.h"
#include "bench/Analysis/CostModel.h"
#include "bench/CodeGen/CodeGen.h"
#include "bench/CodeGen/Linker.h"
#include "bench/Compiler/Compiler.h"
#include "bench/Frontend/ModuleParser.h"
#include "bench/Pipelines/Pipelines.h"
#include "bench/Pipelines/StageRunner.h"
#include "bench/Support/Cache.h"

namespace bench {

/// Holds the state of one compilation. `run` calls the stages in order.
class Compilation {
public:
  Compilation(const CompileOptions &options, llvm::raw_ostream &diagnostics,
              StageRunner &runner);

  /// Runs every stage up to `artifact`, unless the cache has the library.
  llvm::LogicalResult run(Artifact artifact, llvm::StringRef path);

  /// Loads only the script, which is null if there is none.
  llvm::FailureOr<mlir::ModuleOp> readScript();
  llvm::FailureOr<std::vector<std::string>> findPublicFunctions();

  CompileResult result;

private:
  llvm::LogicalResult loadModel();
  llvm::LogicalResult generateInputs();
  llvm::LogicalResult schedule();
  llvm::LogicalResult instrument();
  llvm::LogicalResult emit(Artifact artifact, llvm::StringRef path);

  llvm::LogicalResult loadScript();
  llvm::LogicalResult loadModelScript();
  /// Returns whether `script` nests the scripts of `--node-schedule`.
  bool hasNodeScripts() const {
    return script && !options.schedule.nodeSchedules.empty();
  }
  bool usesDefaultSchedule() const {
    return (!script || hasNodeScripts()) &&
           llvm::StringRef(build.schedule).starts_with("default");
  }
  llvm::LogicalResult transformPayload(mlir::ModuleOp payloadScript,
                                       mlir::ModuleOp payload);
  /// Returns true if `script` has an op whose name ends with `suffix`, or if it
  /// runs a registered pass, which could do the same.
  bool mayRunOp(llvm::StringRef suffix) const;
  llvm::LogicalResult runScript();
  llvm::LogicalResult runNodeScripts();
  /// Returns the nodes that the model has without node schedules.
  llvm::FailureOr<mlir::ArrayAttr> listNodes(unsigned depth);
  llvm::FailureOr<mlir::ArrayAttr> compileNodeList(unsigned depth);
  void setInstrumentOptions(InstrumentPipelineOptions &pipelineOptions) const;
  llvm::LogicalResult bufferize(bool fuse);
  llvm::LogicalResult applyDefaultSchedule(bool isDefault);
  void recordBuildInfo();
  llvm::LogicalResult lowerHarness(bool isReentrant);
  llvm::LogicalResult emitCode(llvm::ArrayRef<Weight> weights,
                               Artifact artifact, llvm::StringRef path);
  Cache openCache(Artifact artifact) const;
  /// Adds each node's FLOPs and bytes to the metadata of each input case.
  void recordNodeCosts();
  llvm::LogicalResult emitLibrary(llvm::MutableArrayRef<Weight> weights,
                                  Cache &cache, llvm::StringRef path);
  llvm::LogicalResult reportError(llvm::Error error);

  const CompileOptions &options;
  StageRunner &runner;
  mlir::MLIRContext context;
  ModuleParser parser;
  Target target;
  LibraryLinker linker;

  mlir::OwningOpRef<mlir::ModuleOp> file;
  mlir::OwningOpRef<mlir::ModuleOp> script;
  /// The module that holds the entry function: `file`, or one inside it.
  mlir::ModuleOp module;
  std::string entry;
  std::vector<std::string> argumentNames;
  llvm::SmallVector<unsigned> resident;
  BuildInfo &build = result.metadata.build;
  LoweredCode loweredCode{options, parser, runner, target, build};
  /// The costs of the ops for each input case; empty unless nodes are timed.
  std::vector<Costs> costs;
  NodeScheduler nodeScheduler{options, runner};
  StageOutput stageOutput{options.instrument};
};

} // namespace bench

#endif // BENCH_LIB_COMPILER_COMPILATION_H
