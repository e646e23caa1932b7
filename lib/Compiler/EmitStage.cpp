//===- EmitStage.cpp - Lowers the module, and writes the artifact ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compilation.h"

#include "bench/CodeGen/BareMetalTypes.h"
#include "bench/CodeGen/LineTables.h"
#include "bench/CodeGen/NVPTX/GpuKernels.h"
#include "bench/CodeGen/Objects.h"
#include "bench/CodeGen/ScalableVectors.h"
#include "bench/CodeGen/WeightFiles.h"
#include "bench/Conversion/Description.h"
#include "bench/Support/TempFile.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"

using namespace mlir;
using namespace bench;

LogicalResult Compilation::lowerHarness(bool isReentrant) {
  runner.beginStage("lowering");
  ThreadingPipelineOptions threadingOptions;
  threadingOptions.threads = options.schedule.threads;
  threadingOptions.reentrant = isReentrant;
  if (failed(runner.run(module, populateThreadingPipeline, threadingOptions)))
    return failure();
  // The threading pipeline is the last one that changes the metadata.
  result.metadata = getLibraryMetadata(findHarness(module));
  LowerHarnessPipelineOptions harnessOptions;
  harnessOptions.callClock = options.instrument.countsEvents;
  return runner.run(module, populateLowerHarnessPipeline, harnessOptions);
}

LogicalResult Compilation::emitLibrary(MutableArrayRef<Weight> weights,
                                       Cache &cache, StringRef path) {
  // Only the constants that stay visible to LLVM are still in the module.
  if (failed(loadDeferredResources(module)))
    return failure();
  auto objects = buildObjects(module, weights, target,
                              options.target.hasLineTables, cache, runner);
  if (failed(objects))
    return failure();
  runner.beginStage("linking");
  if (failed(storeWeights(context, weights, path, cache)))
    return failure();
  for (const Weight &weight : weights)
    if (weight.hasOwnFile())
      result.weightFiles.push_back(weight.checksum);
  loweredCode.appendObjects(*objects);
  return reportError(linker.link(*objects, weights, options.target, path,
                                 loweredCode.getImportStub()));
}

LogicalResult Compilation::emitCode(ArrayRef<Weight> weights, Artifact artifact,
                                    StringRef path) {
  if (failed(
          runner.run(module, populateToLLVMPipeline, ToLLVMPipelineOptions())))
    return failure();
  if (options.target.hasLineTables &&
      failed(runner.run(module, LLVM::createDIScopeForLLVMFuncOpPass())))
    return failure();
  runner.beginStage("generating code");
  CodeFormat format = CodeFormat::Object;
  if (artifact == Artifact::Llvm)
    format = CodeFormat::LlvmIr;
  else if (artifact == Artifact::Assembly)
    format = CodeFormat::Assembly;
  return reportError(emitModule(module, weights, target, format, path));
}

LogicalResult Compilation::emit(Artifact artifact, StringRef path) {
  if (artifact != Artifact::Library)
    result.metadata = getLibraryMetadata(findHarness(module));
  if (artifact == Artifact::Description)
    return success();
  if (artifact == Artifact::Mlir || artifact == Artifact::Nodes)
    return stageOutput.writeIR(module, path, result);
  if (failed(stageOutput.exportNodes(module)) ||
      failed(checkScalableVectors(module, target)) ||
      failed(checkBareMetalTypes(module, target)))
    return failure();
  // The plugins are loaded by now, so the keys of this cache include them.
  Cache cache = openCache(artifact);
  if (options.target.isForGpu()) {
    runner.beginStage("compiling kernels");
    if (artifact == Artifact::Ptx) {
      FailureOr<std::string> ptx =
          emitCombinedPtx(module, options.target, runner);
      if (failed(ptx))
        return failure();
      return reportError(
          overwriteFile(path, [&](raw_ostream &os) { os << *ptx; }));
    }
    for (auto kernels : module.getOps<gpu::GPUModuleOp>())
      if (failed(loadDeferredResources(kernels)))
        return failure();
    if (failed(compileKernels(module, options.target, cache, runner)))
      return failure();
  }
  bool isLibrary = artifact == Artifact::Library;
  if (isLibrary && failed(loweredCode.checkSymbols(module)))
    return failure();
  // Only the runner calls a kernel library, and it does so from one thread.
  if (failed(lowerHarness(/*isReentrant=*/!isLibrary)))
    return failure();
  if (options.target.hasLineTables)
    reduceLocations(module);
  stageOutput.eraseOtherSymbols(module);
  std::vector<Weight> weights = extractWeights(module);
  if (stageOutput.elidesWeights())
    weights.clear();
  if (failed(checkWeightsFit(module, weights, options.input.memoryLimit)))
    return failure();
  return isLibrary ? emitLibrary(weights, cache, path)
                   : emitCode(weights, artifact, path);
}
