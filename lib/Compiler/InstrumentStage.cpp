//===- InstrumentStage.cpp - Adds the harness and its metadata ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compilation.h"

#include "bench/CodeGen/NVPTX/GpuKernels.h"
#include "bench/Conversion/Description.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace bench;

void Compilation::recordBuildInfo() {
  build.model = options.frontend.model;
  build.llvm = LLVM_VERSION_STRING;
  build.targetCpu = target.getCpu();
  build.optimization = "-O3";
  if (options.instrument.scope != Scope::Default)
    build.scope = getScopeName(options.instrument.scope);
  if (options.target.isForGpu())
    build.gpuArch = getGpuArchitectures(module, options.target);
  writeMetadata(module, result.metadata);
  module->setAttr("llvm.target_triple",
                  StringAttr::get(&context, target.getTriple()));
}

void Compilation::setInstrumentOptions(
    InstrumentPipelineOptions &pipelineOptions) const {
  pipelineOptions.entry = entry;
  pipelineOptions.preproc = options.instrument.preproc;
  pipelineOptions.scope = getScopeName(options.instrument.scope).str();
  pipelineOptions.resident = resident;
  pipelineOptions.pageable = options.instrument.isPageable;
  pipelineOptions.keepState = options.instrument.keepsState;
  pipelineOptions.gpu = options.target.isForGpu();
  pipelineOptions.probes = options.instrument.instrumentNodes;
  pipelineOptions.nodes = options.instrument.nodes;
  pipelineOptions.depth =
      loweredCode.isSingleNode() ? 1 : options.instrument.nodeDepth;
  pipelineOptions.isolate = stageOutput.needsIsolation();
  pipelineOptions.threaded = options.schedule.threads > 1;
  pipelineOptions.probeAll = options.instrument.probesAllNodes;
}

LogicalResult Compilation::instrument() {
  runner.beginStage("instrumenting");
  recordBuildInfo();
  InstrumentPipelineOptions pipelineOptions;
  setInstrumentOptions(pipelineOptions);
  if (failed(runner.run(module, populateInstrumentPipeline, pipelineOptions)))
    return failure();
  recordNodeCosts();
  return success();
}

void Compilation::recordNodeCosts() {
  if (costs.empty())
    return;
  ArrayAttr nodes = findHarness(module).getNodesAttr();
  for (auto [inputCase, caseCosts] : llvm::zip_equal(result.inputCases, costs))
    inputCase.nodeCosts = describeCosts(nodes, caseCosts);
  LibraryMetadata metadata = readMetadata(module);
  metadata.nodeCosts = result.inputCases.front().nodeCosts;
  writeMetadata(module, metadata);
}
