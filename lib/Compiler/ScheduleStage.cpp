//===- ScheduleStage.cpp - Applies scripts or the default schedule --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compilation.h"

#include "LibraryCache.h"
#include "bench/Analysis/DeferredResources.h"
#include "bench/Analysis/GpuOps.h"
#include "bench/Analysis/Hazards.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Frontend/CodeSizeLimit.h"
#include "bench/Frontend/DialectChecks.h"
#include "bench/Registration.h"
#include "bench/Schedule/Passes.h"
#include "bench/Schedule/Script.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace bench;

bool Compilation::mayRunOp(StringRef suffix) const {
  return containsOp(script.get(), [&](Operation *op) {
    StringRef name = op->getName().getStringRef();
    return name.ends_with(suffix) || name == "transform.apply_registered_pass";
  });
}

LogicalResult Compilation::transformPayload(ModuleOp payloadScript,
                                            ModuleOp payload) {
  if (mayRunOp("transform.print") && failed(loadDeferredResources(payload)))
    return failure();
  FailureOr<bool> changed = applyScript(payloadScript, payload);
  if (failed(changed))
    return failure();
  build.scheduleHadEffect &= *changed;
  return runner.run(payload, [&](OpPassManager &passes) {
    if (!*changed)
      return;
    passes.addPass(createFoldConstants());
    passes.addPass(createSplitSteps());
  });
}

FailureOr<ArrayAttr> Compilation::listNodes(unsigned depth) {
  Cache cache = openCache(Artifact::Library);
  return getCachedNodes(options, depth, cache, context,
                        [&](unsigned) { return compileNodeList(depth); });
}

FailureOr<ArrayAttr> Compilation::compileNodeList(unsigned depth) {
  OwningOpRef<ModuleOp> copy = module.clone();
  llvm::SaveAndRestore<ModuleOp> restoreModule(module, *copy);
  BufferizePipelineOptions bufferizeOptions;
  bufferizeOptions.fuse = usesDefaultSchedule();
  InstrumentPipelineOptions pipelineOptions;
  setInstrumentOptions(pipelineOptions);
  pipelineOptions.probes = true;
  pipelineOptions.probeAll = true;
  pipelineOptions.isolate = false;
  pipelineOptions.nodes = ArrayRef<std::string>();
  pipelineOptions.depth = depth;
  if (failed(runner.run(module, populateBufferizePipeline, bufferizeOptions)) ||
      failed(applyDefaultSchedule(usesDefaultSchedule())) ||
      failed(runner.run(module, populateInstrumentPipeline, pipelineOptions)))
    return failure();
  return findHarness(module).getNodesAttr();
}

LogicalResult Compilation::runNodeScripts() {
  auto transformNode = [&](ModuleOp nodeScript, ModuleOp payload) {
    if (failed(transformPayload(nodeScript, payload)))
      return failure();
    return options.target.isForGpu() ? runner.run(payload, createPrepareGpu())
                                     : checkHasNoGpuOps(payload);
  };
  return success(
      succeeded(setKnobs(*script, options.schedule.params)) &&
      succeeded(nodeScheduler.applyScripts(
          module.lookupSymbol<func::FuncOp>(entry), *script,
          [&](unsigned depth) { return listNodes(depth); }, transformNode)));
}

LogicalResult Compilation::runScript() {
  if (hasNodeScripts())
    return runNodeScripts();
  runner.beginStage(kApplyingSchedule);
  if (failed(setKnobs(*script, options.schedule.params)))
    return failure();
  // Upstream's bufferization of `ml_program` globals does not preserve value
  // semantics, so lower them before a script can bufferize them.
  if (mayRunOp("one_shot_bufferize") &&
      failed(runner.run(module, createLowerGlobals())))
    return failure();
  if (failed(transformPayload(*script, module)))
    return failure();
  if (failed(runner.run(module, createRaiseOpenMP())) ||
      failed(runner.run(module, createRemoveUnreachable(
                                    {entry, options.instrument.preproc}))))
    return failure();
  return options.target.isForGpu() ? runner.run(module, createPrepareGpu())
                                   : checkHasNoGpuOps(module);
}

LogicalResult Compilation::bufferize(bool fuse) {
  runner.beginStage("bufferizing");
  BufferizePipelineOptions bufferizeOptions;
  bufferizeOptions.fuse = fuse;
  bufferizeOptions.perturbRounding = options.instrument.perturbsRounding;
  if (failed(checkCodeSize(module)) ||
      failed(runner.run(module, populateBufferizePipeline, bufferizeOptions)) ||
      failed(nodeScheduler.insertScheduledCode(module)))
    return failure();
  if (options.instrument.countsBuffers) {
    if (failed(runner.run(module, createCountBuffers({entry}))))
      return failure();
    auto counted = cast<ArrayAttr>(module->removeDiscardableAttr(kCountedAttr));
    for (ArrayAttr sources : counted.getAsRange<ArrayAttr>()) {
      auto names = sources.getAsValueRange<StringAttr>();
      result.metadata.countedSources.emplace_back(names.begin(), names.end());
    }
  }
  build.hasUserParallelLoops = hasParallelLoop(module);
  return options.instrument.detectsRaces
             ? runner.run(module, populateDetectRacesPipeline)
             : success();
}

LogicalResult Compilation::applyDefaultSchedule(bool isDefault) {
  // A GPU needs launches and buffer placement with any schedule.
  if (options.target.isForGpu()) {
    GpuSchedulePipelineOptions gpuOptions;
    gpuOptions.optimize = isDefault;
    gpuOptions.keepHostCode = build.hasGpuOps;
    return runner.run(module, populateGpuSchedulePipeline, gpuOptions);
  }
  if (!isDefault)
    return success();
  CpuSchedulePipelineOptions cpuOptions;
  cpuOptions.vectorBits = target.getVectorBits();
  cpuOptions.registers = target.getVectorRegisters();
  cpuOptions.cacheBytes = target.getCacheBytes();
  cpuOptions.threads = options.schedule.threads;
  cpuOptions.nativeBf16 = target.hasBFloatConversion();
  return runner.run(module, populateCpuSchedulePipeline, cpuOptions);
}

LogicalResult Compilation::schedule() {
  runner.beginStage("scheduling");
  if (failed(
          loweredCode.replaceModel(module.lookupSymbol<func::FuncOp>(entry))) ||
      (script && failed(runScript())))
    return failure();
  if (loweredCode.needsAdapter(module)) {
    bool isComplete =
        stageOutput.captureStage(Stage::Scheduled, module, true) ||
        stageOutput.captureStage(Stage::Bufferized, module, true);
    return isComplete ? success() : loweredCode.adaptEntry(module);
  }
  if (failed(checkTensorsAreDense(module)))
    return failure();
  bool isDefault = usesDefaultSchedule();
  // A script works on tensors, but the default schedule tiles on buffers.
  bool isScheduled = !isDefault && !hasNodeScripts();
  if (isScheduled && stageOutput.captureStage(Stage::Scheduled, module, true))
    return success();
  if (failed(bufferize(/*fuse=*/isDefault)))
    return failure();
  if (stageOutput.captureStage(Stage::Bufferized, module, !isDefault))
    return success();
  runner.beginStage("scheduling");
  loweredCode.mergeUnstructuredLoops(module.lookupSymbol<func::FuncOp>(entry));
  if (options.instrument.instrumentNodes)
    costs = tagCosts(module.lookupSymbol<func::FuncOp>(entry),
                     options.instrument.nodeDepth > 1,
                     llvm::map_to_vector(result.inputCases,
                                         std::mem_fn(&InputCase::arguments)));
  if ((hasNodeScripts() && !options.target.isForGpu() &&
       failed(NodeScheduler::lowerRemainingOps(module))) ||
      failed(applyDefaultSchedule(isDefault)))
    return failure();
  stageOutput.captureStage(Stage::Scheduled, module, true);
  return success();
}
