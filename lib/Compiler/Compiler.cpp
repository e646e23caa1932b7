//===- Compiler.cpp - Compiles a model to a kernel library ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Compiler/Compiler.h"

#include "Compilation.h"
#include "LibraryCache.h"
#include "bench/Analysis/DeferredResources.h"
#include "bench/Registration.h"
#include "bench/Schedule/Script.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace bench;

static void registerPassesOnce() {
  [[maybe_unused]] static bool isRegistered =
      (registerAllPasses(), bench::registerPasses(), true);
}

static DialectRegistry createRegistry() {
  registerPassesOnce();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  registry.insert<BenchDialect>();
  return registry;
}

Compilation::Compilation(const CompileOptions &options,
                         raw_ostream &diagnostics, StageRunner &runner)
    : options(options), runner(runner), context(createRegistry()),
      parser(context, *options.frontend.sources, diagnostics,
             options.useCache) {
  // Exporters leave attributes of their own dialects on functions.
  context.allowUnregisteredDialects();
  context.getOrLoadDialect("arith");
  context.getOrLoadDialect<BenchDialect>();
}

LogicalResult Compilation::reportError(llvm::Error error) {
  if (!error)
    return success();
  return emitError(UnknownLoc::get(&context)) << toString(std::move(error));
}

/// MLIR's options disable the cache: a hit would skip the passes that they
/// print or time, and the printer's options would change the keys of the units.
Cache Compilation::openCache(Artifact artifact) const {
  return {options.useCache && artifact == Artifact::Library &&
              !hasMlirCLOptions(),
          target.getCacheKey()};
}

LogicalResult Compilation::run(Artifact artifact, StringRef path) {
  runner.beginStage("reading");
  if (failed(reportError(Target::get(options.target.spec).moveInto(target))))
    return failure();
  // The tool's output is part of the cache key.
  if (failed(parser.runTool(options.frontend)))
    return failure();
  Cache cache = openCache(artifact);
  LibraryCache libraryCache(options, cache);
  if (std::optional<CompileResult> cached = libraryCache.load(path)) {
    result = std::move(*cached);
    return success();
  }
  if (artifact == Artifact::Library &&
      failed(reportError(linker.start(options.target, path))))
    return failure();
  // Any other artifact, and any pass of the user's, may read every constant.
  if (llvm::is_contained(
          {Artifact::Library, Artifact::Inputs, Artifact::Description},
          artifact) &&
      !hasMlirCLOptions() && options.frontend.passPipeline.empty() &&
      options.frontend.dialectPlugins.empty() &&
      options.frontend.passPlugins.empty())
    enableDeferredResources(context);
  if (failed(loadModel()) || failed(generateInputs()))
    return failure();
  if (artifact == Artifact::Inputs && hasNodeScripts())
    return nodeScheduler.checkSelectors(
        module.lookupSymbol<func::FuncOp>(entry),
        [&](unsigned depth) { return listNodes(depth); });
  if (artifact == Artifact::Inputs)
    return success();
  stageOutput.setArtifact(artifact);
  if (!stageOutput.captureStage(Stage::Source, module, false) &&
      failed(schedule()))
    return failure();
  if (loweredCode.isSingleNode() &&
      (artifact == Artifact::Nodes ||
       (options.instrument.stage != Stage::Default &&
        !options.instrument.nodes.empty())))
    return emitError(module.getLoc())
           << "cannot extract a node of @" << entry
           << ", because the code is lowered to one node; omit the script or "
              "the passes that lower it";
  if (stageOutput.isComplete())
    return stageOutput.writeIR(module, path, result);
  if (failed(instrument()) || failed(emit(artifact, path)))
    return failure();
  // Do not cache a compilation that emitted diagnostics or may have run
  // `transform.print`; a cache hit would omit that output. The key also lacks
  // the absolute path by which a library refers to a shared implementation.
  if (!parser.hasPrintedDiagnostics() && loweredCode.getImportStub().empty() &&
      !(script && mayRunOp("transform.print")))
    libraryCache.store(result, path);
  return success();
}

FailureOr<std::vector<std::string>>
bench::findPublicFunctions(const CompileOptions &options,
                           raw_ostream &diagnostics) {
  auto ignoreStage = [](StringRef) {};
  StageRunner runner(ignoreStage, TimingScope());
  return Compilation(options, diagnostics, runner).findPublicFunctions();
}

void bench::registerCompilerCLOptions() {
  // `--mlir-print-ir-before` accepts only the passes that are registered by
  // now.
  registerPassesOnce();
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
}

FailureOr<CompileResult> bench::compile(const CompileOptions &options,
                                        Artifact artifact, StringRef path,
                                        raw_ostream &diagnostics,
                                        function_ref<void(StringRef)> onStage) {
  DefaultTimingManager timingManager;
  applyDefaultTimingManagerCLOptions(timingManager);
  StageRunner runner(onStage, timingManager.getRootScope());
  Compilation compilation(options, diagnostics, runner);
  if (failed(compilation.run(artifact, path)))
    return failure();
  return std::move(compilation.result);
}

FailureOr<std::vector<Knob>> bench::findKnobs(const CompileOptions &options,
                                              raw_ostream &diagnostics) {
  auto ignoreStage = [](StringRef) {};
  StageRunner runner(ignoreStage, TimingScope());
  Compilation compilation(options, diagnostics, runner);
  FailureOr<ModuleOp> script = compilation.readScript();
  if (failed(script))
    return failure();
  return *script ? getKnobs(*script) : std::vector<Knob>();
}

FailureOr<std::string> bench::printScript(const CompileOptions &options,
                                          raw_ostream &diagnostics) {
  auto ignoreStage = [](StringRef) {};
  StageRunner runner(ignoreStage, TimingScope());
  Compilation compilation(options, diagnostics, runner);
  FailureOr<ModuleOp> script = compilation.readScript();
  if (failed(script) ||
      (*script && failed(setKnobs(*script, options.schedule.params))))
    return failure();
  std::string text;
  if (llvm::raw_string_ostream os(text); *script)
    os << *script << '\n';
  return text;
}
