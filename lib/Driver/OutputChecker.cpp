//===- OutputChecker.cpp - Checks outputs against a reference -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each variant is called in a separate process, so that one which writes out of
// bounds cannot corrupt its reference. The costly steps run only after a
// mismatch: refining tolerances, compiling `none`, and tracing nodes.
//
//===----------------------------------------------------------------------===//

#include "OutputChecker.h"

#include "OutputCoverage.h"
#include "bench/Comparison/CompareOutputs.h"
#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

/// A difference is large if it exceeds this fraction of an output's magnitude.
static constexpr double kLargeDifference = 0.5;

CompiledVariant &
OutputChecker::addReferenceVariant(const CompiledVariant &source,
                                   StringRef schedule) {
  CompiledVariant &clone =
      referenceVariants.emplace_back(source.cloneUninstrumented());
  clone.options.schedule.name = schedule;
  clone.options.schedule.params.clear();
  clone.options.schedule.nodeSchedules.clear();
  clone.options.frontend.implementation.clear();
  clone.info = {schedule.str()};
  if (source.info.isBaseline && !options.baseline.empty())
    clone.info.name = options.baseline + " with the schedule " + schedule.str();
  // The CPU cannot run a model that contains GPU kernels.
  if (clone.options.target.isForGpu() &&
      !source.getMetadata().build.hasGpuOps) {
    clone.options.target.device = DeviceKind::Cpu;
    clone.info.name += " on the CPU";
  }
  return clone;
}

Error OutputChecker::removeTool(CompiledVariant &reference,
                                const CompiledVariant &candidate) {
  CompiledVariant original = reference.cloneUninstrumented();
  // A model that needs its tool may still do without the pipeline.
  FrontendOptions &frontend = original.options.frontend;
  bool hasPipeline = !std::exchange(frontend.passPipeline, "").empty();
  if (hasPipeline && !frontend.optTool.empty()) {
    CompiledVariant withTool = original.cloneUninstrumented();
    if (Error error = runner.ensureCompiled(withTool))
      return error;
    if (withTool.hasOutput() && candidate.hasOutput() &&
        !errorToBool(
            checkSignatures(withTool.getMetadata(), candidate.getMetadata())))
      reference.options = withTool.options;
  }
  std::string option =
      frontend.optTool.empty() ? "--pass-pipeline" : "--opt-tool";
  frontend.optTool.clear();
  if (Error error = runner.ensureCompiled(original))
    return error;
  std::string cause;
  if (!original.hasOutput())
    cause = original.getFailureMessage();
  else if (candidate.hasOutput())
    cause = toString(
        checkSignatures(original.getMetadata(), candidate.getMetadata()));
  if (!cause.empty()) {
    uncheckedToolNote = "the effect of " + option +
                        " is not checked, because the "
                        "model without it is not a usable reference: " +
                        cause;
    return Error::success();
  }
  reference.options = original.options;
  reference.outcome.emplace<CompileOutput>(std::move(original.getOutput()));
  return Error::success();
}

Error OutputChecker::selectReferences(CompiledVariant *baseline,
                                      const CompiledVariant &candidate,
                                      StringRef schedule) {
  // The model specifies an implementation, so a baseline that is one is checked
  // like a candidate.
  if (baseline && !baseline->options.frontend.implementation.empty())
    return selectReferences(nullptr, *baseline, schedule);
  CompiledVariant &primary =
      baseline ? *baseline : addReferenceVariant(candidate, schedule);
  references.push_back({&primary});
  const FrontendOptions &frontend = candidate.options.frontend;
  bool mayRemoveTool = !baseline && (!frontend.optTool.empty() ||
                                     !frontend.passPipeline.empty());
  if (Error error =
          mayRemoveTool ? removeTool(primary, candidate) : Error::success())
    return error;
  if (Error error = runner.ensureCompiled(primary))
    return error;
  const LibraryMetadata &metadata = primary.getMetadata();
  if (metadata.signature)
    runner.client.addOutputArguments(metadata.signature->writtenArguments);

  auto addPerturbedModel = [&](const CompiledVariant &source) {
    CompiledVariant &clone = addReferenceVariant(source, "default");
    clone.options.instrument.perturbsRounding = true;
    toleranceVariants.perturbedModels.push_back(&clone);
  };
  if (!primary.isStoredLibrary()) {
    const CompiledVariant &source = baseline ? *baseline : candidate;
    // A bug in the default schedule must not fail the user's variant, so `none`
    // confirms a mismatch with it.
    if ((baseline ? metadata.build.schedule : schedule) == "default")
      references.push_back({&addReferenceVariant(source, "none")});
    else
      toleranceVariants.optimizedModel =
          &addReferenceVariant(source, "default");
    addPerturbedModel(source);
  }
  // Another model may sum in a less accurate order, but a lower precision than
  // the baseline's does not widen the tolerance.
  if (candidate.options.frontend.model != primary.options.frontend.model &&
      getLowestPrecision(candidate.getMetadata().rounding) >=
          getLowestPrecision(metadata.rounding))
    addPerturbedModel(candidate);

  // A candidate's tool must affect neither the expected outputs nor their
  // tolerances, so every clone uses the tool and the pipeline of the first
  // reference.
  const std::string pipeline = primary.options.frontend.passPipeline;
  const std::vector<std::string> tool = primary.options.frontend.optTool;
  for (CompiledVariant &clone : referenceVariants) {
    clone.options.frontend.optTool = tool;
    clone.options.frontend.passPipeline = pipeline;
    if (mayRemoveTool && !frontend.passPipeline.empty() && pipeline.empty())
      clone.info.name += " without passes";
    if (mayRemoveTool && !frontend.optTool.empty())
      clone.info.name +=
          tool.empty() ? " without a tool" : " after " + join(tool, " ");
  }
  return Error::success();
}

Error OutputChecker::runReference(Reference &reference, bool mayDropCalls) {
  CompiledVariant &variant = *reference.variant;
  if (reference.outputs || !reference.failureMessage.empty())
    return Error::success();
  if (Error error = runner.ensureCompiled(variant))
    return error;
  if (!variant.hasOutput()) {
    reference.failureMessage =
        variant.info.name + " does not compile: " + variant.getFailureMessage();
    return Error::success();
  }
  while (true) {
    Expected<std::vector<CallResult>> results =
        runner.runReferenceCalls(variant, plan->calls);
    if (!results)
      return results.takeError();
    if (results->back().isOk()) {
      for (CallResult &call : *results)
        erase_if(call.result.outputs, [&](const Output &output) {
          return output.isArgument &&
                 !runner.client.isOutputArgument(output.index);
        });
      reference.outputs.emplace(runner, variant, toleranceVariants, *plan,
                                std::move(*results));
      return Error::success();
    }
    if (results->size() == 1 || !mayDropCalls) {
      reference.failureMessage =
          variant.info.name + " " + describeStopReason(results->back().result);
      reference.failedCall = std::move(results->back());
      return Error::success();
    }
    // The inputs of the failed call are outside the function's domain.
    auto failedCall = plan->calls.begin() + std::ssize(*results) - 1;
    plan->calls.erase(failedCall, isHeavyTailed(failedCall->distribution)
                                      ? plan->calls.end()
                                      : failedCall + 1);
  }
}

Error OutputChecker::runReferences(const InputCase &inputCase) {
  std::vector<bool> isOutput;
  isOutput.reserve(inputCase.arguments.size());
  for (int64_t index = 0; index < std::ssize(inputCase.arguments); ++index)
    isOutput.push_back(runner.client.isOutputArgument(index));
  if (runner.inputCase == &inputCase && isOutput == isOutputArgument)
    return Error::success();
  isOutputArgument = std::move(isOutput);
  runner.inputCase = &inputCase;
  for (Reference &reference : references) {
    reference.outputs.reset();
    reference.failedCall.reset();
    reference.failureMessage.clear();
  }
  plan.emplace(inputCase.rounding, options.rtol, options.atol);
  // So many calls could exhaust the state of a function, such as a KV cache.
  if (const CompiledVariant &primary = *references.front().variant;
      primary.hasOutput() && primary.getMetadata().build.hasMinMaxReduction &&
      primary.getMetadata().globals.empty())
    plan->addHeavyTailedCalls(inputCase);
  for (Reference &reference : references) {
    if (Error error = runReference(reference, /*mayDropCalls=*/true))
      return error;
    if (reference.outputs)
      break;
  }
  return Error::success();
}

Error OutputChecker::checkGroup(const InputCase &inputCase,
                                MutableArrayRef<ResultRecords> group) {
  runner.progress.beginStage("checking");
  if (Error error = runReferences(inputCase))
    return error;
  bool showsCount = group.size() > 2;
  for (auto [index, result] : enumerate(group)) {
    if (showsCount)
      runner.progress.setDetail(
          formatv("{0} of {1}", index + 1, group.size()).str());
    if (result.isPending())
      if (Error error = checkVariant(result))
        return error;
  }
  if (showsCount)
    runner.progress.setDetail("");
  return Error::success();
}

Expected<OutputChecker::Outcome>
OutputChecker::compareOutputs(MutableArrayRef<CallResult> actual,
                              CheckReference &reference) {
  Outcome outcome;
  OutputCoverage coverage(reference.isStoredLibrary());
  StringSet<> roundedOutputs, refinedOutputs;
  for (auto [callIndex, call] : enumerate(actual)) {
    const Result &expected = reference.getResult(callIndex);
    convertOutParamsToResults(call.result, expected);
    if (Error error = checkSignatures(expected, call.result)) {
      outcome.check.notes.push_back(toString(std::move(error)));
      return outcome;
    }
    // An output that has needed a refined tolerance is no plain maximum, and
    // refining it for each of the many heavy-tailed calls would be slow. On
    // wide-range inputs it is refined once, at its first large difference.
    Distribution distribution = plan->calls[callIndex].distribution;
    if (isHeavyTailed(distribution))
      erase_if(call.result.outputs, [&](const Output &output) {
        if (!roundedOutputs.contains(output.getName()))
          return false;
        const Output *counterpart = findOutput(expected, output);
        return distribution != Distribution::WideRange || !counterpart ||
               !differsByFraction(output, *counterpart, kLargeDifference) ||
               !refinedOutputs.insert(output.getName()).second;
      });
    if (Error error = reference.findMismatches(callIndex, call.result)
                          .moveInto(outcome.check.mismatches))
      return error;
    if (!outcome.check.mismatches.empty()) {
      outcome.check.status = OutputCheckStatus::Differ;
      outcome.check.inputs = describeInputs(plan->calls[callIndex]);
      outcome.callIndex = callIndex;
      return outcome;
    }
    for (const Output &output : expected.outputs)
      if (const Output *counterpart = findOutput(call.result, output);
          counterpart && isHeavyTailed(plan->calls.back().distribution) &&
          !roundedOutputs.contains(output.getName()) &&
          findMismatch(*counterpart, {output, plan->tolerance}))
        roundedOutputs.insert(output.getName());
    if (!isHeavyTailed(distribution))
      coverage.addCall(call.result, expected,
                       [&, callIndex](size_t outputIndex) {
                         return reference.isVacuous(callIndex, outputIndex);
                       });
  }
  outcome.check = coverage.summarize();
  return outcome;
}

Expected<CompiledVariant &> OutputChecker::getOrCompileClone(
    CloneMap &clones, const CompiledVariant &source,
    function_ref<void(CompileOptions &)> configure) {
  auto [entry, isNew] =
      clones.try_emplace(&source, source.cloneUninstrumented());
  CompiledVariant &clone = entry->second;
  if (isNew)
    configure(clone.options);
  if (Error error = runner.ensureCompiled(clone))
    return error;
  return clone;
}

/// Replaces the node ids in the selector of `nodeSchedule` with the locations
/// of `nodes`, which do not depend on the device.
static void selectByLocation(NodeSchedule &nodeSchedule,
                             ArrayRef<NodeInfo> nodes) {
  SmallVector<StringRef> selectors(split(nodeSchedule.selectors, ','));
  for (StringRef &selector : selectors)
    if (size_t id = 0; !selector.getAsInteger(10, id) && id < nodes.size())
      selector = StringRef(nodes[id].location).rsplit('/').second.empty()
                     ? StringRef(nodes[id].location)
                     : StringRef(nodes[id].location).rsplit('/').second;
  nodeSchedule.selectors = join(selectors, ",");
}

Error OutputChecker::checkForRaces(const CompiledVariant &candidate,
                                   OutputCheck &check) {
  Expected<CompiledVariant &> clone = getOrCompileClone(
      raceDetectingClones, candidate, [&](CompileOptions &cloneOptions) {
        cloneOptions.instrument.detectsRaces = true;
        cloneOptions.schedule.threads = 1;
        if (cloneOptions.target.isForGpu())
          for (NodeSchedule &nodeSchedule : cloneOptions.schedule.nodeSchedules)
            selectByLocation(nodeSchedule, candidate.getMetadata().nodes);
        if (!candidate.getMetadata().build.hasGpuOps)
          cloneOptions.target.device = DeviceKind::Cpu;
      });
  if (!clone)
    return clone.takeError();
  auto addFailureNote = [&](const std::string &failure) {
    check.notes.push_back("the build that detects data races " + failure);
  };
  if (!clone->hasOutput()) {
    // A script can map some loops to GPU ops, which the CPU cannot run.
    if (!candidate.options.target.isForGpu())
      addFailureNote("does not compile: " + clone->getFailureMessage());
    return Error::success();
  }
  Expected<std::vector<CallResult>> results =
      runner.runCalls(*clone, ArrayRef(plan->calls).take_front(2));
  if (!results)
    return results.takeError();
  for (const Record &record : splitRecords(*results->back().blob)) {
    if (record.kind != blob::Kind::DataRace)
      continue;
    auto race = record.getPayloadAs<blob::DataRace>();
    check.status = OutputCheckStatus::Differ;
    check.notes = {"data race: two iterations of a parallel loop write "
                   "different values to the same element"};
    if (race.line)
      check.location = formatv("{0}:{1}:{2}", candidate.options.frontend.model,
                               race.line, race.column);
    return Error::success();
  }
  if (!results->back().isOk())
    addFailureNote(describeStopReason(results->back().result));
  return Error::success();
}

Error OutputChecker::locateMismatch(const CompiledVariant &candidate,
                                    const CompiledVariant &reference,
                                    Outcome &outcome) {
  std::vector<CallResult> traces;
  for (const CompiledVariant *variant : {&reference, &candidate}) {
    if (variant->isStoredLibrary())
      return Error::success();
    Expected<CompiledVariant &> clone = getOrCompileClone(
        tracingClones, *variant, [](CompileOptions &cloneOptions) {
          cloneOptions.instrument.instrumentNodes = true;
          cloneOptions.instrument.isolate = true;
        });
    if (!clone || !clone->hasOutput())
      return clone.takeError();
    Expected<std::vector<CallResult>> results = runner.runCalls(
        *clone, plan->calls[outcome.callIndex], /*tracesNodes=*/true);
    if (!results)
      return results.takeError();
    traces.push_back(std::move(results->front()));
  }
  if (const Node *node = findDivergingNode(traces[1].result, traces[0].result,
                                           plan->tolerance, plan->precision)) {
    outcome.check.node = describeNode(*node);
    outcome.check.location = node->location;
  }
  return Error::success();
}

Error OutputChecker::checkVariant(ResultRecords &result) {
  const CompiledVariant &variant = *result.variant;
  Validation &validation = result.annotations.validation;
  if (Reference &primary = references.front(); &variant == primary.variant) {
    if (primary.failedCall)
      result.assignFromBlob(*primary.failedCall->blob, /*keepsOutputs=*/false);
    return Error::success();
  }
  runner.progress.beginStage("checking");
  Expected<std::vector<CallResult>> actual =
      runner.runCalls(variant, plan->calls);
  if (!actual)
    return actual.takeError();
  if (!actual->back().isOk()) {
    result.assignFromBlob(*actual->back().blob, /*keepsOutputs=*/false);
    if (StringRef inputs = describeInputs(plan->calls[actual->size() - 1]);
        !inputs.empty())
      validation.check.emplace().notes = {"it failed on " + inputs.str()};
    return Error::success();
  }

  const BuildInfo &build = variant.getMetadata().build;
  OutputCheck raceCheck;
  if (build.hasUserParallelLoops)
    if (Error error = checkForRaces(variant, raceCheck))
      return error;
  Outcome outcome{raceCheck};
  OutputCheck &check = outcome.check;
  const Reference *usedReference = nullptr;
  std::vector<std::string> referenceFailures;
  for (Reference &reference : references) {
    if (raceCheck.status == OutputCheckStatus::Differ)
      break;
    if (Error error = runReference(reference, /*mayDropCalls=*/false))
      return error;
    if (!reference.outputs) {
      referenceFailures.push_back(reference.failureMessage);
      continue;
    }
    if (Error error =
            compareOutputs(*actual, *reference.outputs).moveInto(outcome))
      return error;
    check.reference = reference.variant->info.name;
    if (usedReference && check.status == OutputCheckStatus::Match)
      check.notes.emplace_back(
          "the outputs of the default schedule differ from those of this "
          "variant and of `none`");
    usedReference = &reference;
    if (check.status != OutputCheckStatus::Differ)
      break;
  }

  if (!usedReference)
    append_range(check.notes, referenceFailures);
  if (!raceCheck.notes.empty() && check.status == OutputCheckStatus::Match) {
    check.status = OutputCheckStatus::Unchecked;
    append_range(check.notes, raceCheck.notes);
  }
  if (!uncheckedToolNote.empty()) {
    check.notes.push_back(uncheckedToolNote);
    // A match with an identically compiled reference verifies nothing.
    const CompiledVariant &primary = *references.front().variant;
    if (check.status == OutputCheckStatus::Match &&
        build.schedule == primary.getMetadata().build.schedule &&
        variant.options.target.device == primary.options.target.device)
      check.status = OutputCheckStatus::Unchecked;
  }
  if (!build.undefinedRead.empty())
    check.notes.push_back(build.undefinedRead);
  if (check.status == OutputCheckStatus::Differ) {
    result.assignFromBlob(
        *(*actual)[outcome.callIndex].blob,
        /*keepsOutputs=*/!options.saveOutputsDirectory.empty());
    result.finish(blob::StopReason::WrongOutput);
    if (usedReference)
      if (Error error =
              locateMismatch(variant, *usedReference->variant, outcome))
        return error;
  }
  validation.check = std::move(check);
  return Error::success();
}
