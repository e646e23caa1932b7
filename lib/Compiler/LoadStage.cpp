//===- LoadStage.cpp - Loads the model, its scripts and its inputs --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compilation.h"

#include "ScriptLoader.h"
#include "bench/Analysis/EntryFunction.h"
#include "bench/Analysis/GpuOps.h"
#include "bench/Analysis/Hazards.h"
#include "bench/Frontend/DialectChecks.h"
#include "bench/Frontend/GeneratedWeights.h"
#include "bench/Frontend/Plugins.h"
#include "bench/Frontend/SparseArguments.h"
#include "bench/Frontend/UnrankedArguments.h"
#include "bench/Frontend/UserInputs.h"
#include "bench/Registration.h"
#include "bench/Schedule/Script.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace bench;

LogicalResult Compilation::loadModelScript() {
  script = file ? extractScript(*file) : nullptr;
  build.schedule = options.schedule.name;
  if (build.schedule.empty()) {
    auto scheduleAttr = file.get()->getAttrOfType<StringAttr>(kScheduleAttr);
    build.schedule = script                                   ? "embedded"
                     : scheduleAttr && scheduleAttr == "none" ? "none"
                                                              : "default";
    return script ? linkScript(*script, parser, options.schedule) : success();
  }
  script = nullptr;
  if (build.schedule == "default" || build.schedule == "none")
    return success();
  script = readScriptFile(build.schedule, parser, options.schedule);
  return success(bool(script));
}

LogicalResult Compilation::loadScript() {
  if (failed(loadModelScript()))
    return failure();
  if (options.schedule.nodeSchedules.empty())
    return success();
  if (script)
    return emitError(script->getLoc())
           << "--node-schedule cannot be combined with a script for the whole "
              "model; pass --schedule=default or --schedule=none";
  build.schedule += " with";
  for (const NodeSchedule &nodeSchedule : options.schedule.nodeSchedules)
    build.schedule += " " + nodeSchedule.format();
  script = readNodeScripts(context, parser, options.schedule);
  return success(bool(script));
}

FailureOr<ModuleOp> Compilation::readScript() {
  if (failed(reportError(loadPlugins(options.frontend, context))))
    return failure();
  if (options.schedule.name.empty())
    file = parser.parseModel(options.frontend);
  if ((options.schedule.name.empty() && !file) || failed(loadScript()))
    return failure();
  return script.get();
}

FailureOr<std::vector<std::string>> Compilation::findPublicFunctions() {
  if (failed(reportError(loadPlugins(options.frontend, context))))
    return failure();
  file = parser.parseModel(options.frontend);
  if (!file)
    return failure();
  std::vector<std::string> names;
  file->walk([&](func::FuncOp function) {
    if (function.isPublic() && !function.isExternal() &&
        isa<ModuleOp>(function->getParentOp()))
      names.push_back(function.getName().str());
  });
  return names;
}

LogicalResult Compilation::loadModel() {
  if (failed(reportError(loadPlugins(options.frontend, context))))
    return failure();
  file = parser.parseModel(options.frontend);
  if (!file || failed(loadScript()))
    return failure();
  if (!options.frontend.implementation.empty())
    script = nullptr;
  result.hasScript = bool(script);
  if (failed(runner.run(*file, createTagSourceOps())) ||
      failed(runner.runUserPipeline(*file, options.frontend.passPipeline)) ||
      failed(loweredCode.restoreModel(file)))
    return failure();
  FailureOr<func::FuncOp> function =
      selectEntryFunction(*file, options.frontend.entry, "--entry");
  if (failed(function))
    return failure();
  entry = function->getName();
  module = (*function)->getParentOfType<ModuleOp>();
  argumentNames = getArgumentNames(*function);
  for (unsigned index = 0; index < function->getNumResults(); ++index) {
    auto name = function->getResultAttrOfType<StringAttr>(index, "onnx.name");
    result.resultNames.push_back(name ? llvm::json::fixUTF8(name) : "");
  }

  PreparePipelineOptions prepareOptions;
  prepareOptions.entry = entry;
  prepareOptions.preproc = options.instrument.preproc;
  prepareOptions.stubs = options.frontend.stubs;
  // A script may refer to any function of the file.
  prepareOptions.keepUnreachable = script && !hasNodeScripts();
  if (failed(runner.run(module, populatePreparePipeline, prepareOptions)) ||
      failed(checkDialectsAreKnown(module)) ||
      failed(rankArguments(*function, argumentNames, options.input)) ||
      (!options.target.isForGpu() && failed(checkHasNoGpuOps(module))))
    return failure();
  build.hasGpuOps = findGpuOp(module);
  ToLinalgPipelineOptions linalgOptions;
  linalgOptions.gpu = options.target.isForGpu();
  return runner.run(module, populateToLinalgPipeline, linalgOptions);
}

LogicalResult Compilation::generateInputs() {
  runner.beginStage("choosing inputs");
  auto function = module.lookupSymbol<func::FuncOp>(entry);
  FailureOr<int64_t> generatedCount =
      generateMissingWeights(module, options.input.seed);
  FailureOr<UserInputs> userInputs =
      readUserInputs(function, argumentNames, options.input);
  if (failed(generatedCount) || failed(userInputs))
    return failure();
  if (failed(
          expandSparseSignature(function, options.input, *userInputs, build)) ||
      (context.getLoadedDialect("sparse_tensor") &&
       failed(runner.run(module, createSparsify()))))
    return failure();
  FailureOr<std::vector<InputCase>> inputCases =
      generateInputCases(function, userInputs->options);
  if (failed(inputCases))
    return failure();
  annotateArguments(function, inputCases->front());
  static_cast<CaseMetadata &>(result.metadata) = inputCases->front();
  build.generatedWeightCount = *generatedCount;
  build.undefinedRead = findUndefinedRead(module).value_or("");
  build.hasMinMaxReduction = hasMinMaxReduction(module);
  result.inputCases = std::move(*inputCases);
  result.data = std::move(userInputs->data);
  llvm::append_range(result.boundedArguments,
                     llvm::make_first_range(userInputs->options.userRanges));
  resident = userInputs->resident;
  return success();
}
