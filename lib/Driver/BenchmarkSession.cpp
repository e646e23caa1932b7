//===- BenchmarkSession.cpp - Compiles, checks and times variants ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All variants are compiled before any is timed. On each input case, their
// outputs are checked and their buffers counted. Those that pass are then
// timed, as a paired benchmark if there are several.
//
//===----------------------------------------------------------------------===//

#include "BenchmarkSession.h"

#include "CodeInspection.h"
#include "CompilePool.h"
#include "ExpectedOutputs.h"
#include "PairedBenchmark.h"
#include "Peaks.h"
#include "ReportedError.h"
#include "SourceListing.h"
#include "bench/CodeGen/LibraryDigest.h"
#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Execution/MeasurementLock.h"
#include "bench/Support/Interrupt.h"
#include "bench/Support/Terminal.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace bench;

BenchmarkSession::BenchmarkSession(
    const DriverOptions &options, const TargetMachine &machine,
    std::vector<CompiledVariant> candidateVariants, BaselineKind baselineKind,
    ProgressListener &progress)
    : options(options), machine(machine), progress(progress),
      candidates(std::move(candidateVariants)) {
  if (baselineKind == BaselineKind::Model ||
      baselineKind == BaselineKind::Library)
    variants.push_back(&baseline.emplace(makeBaseline(options, baselineKind)));
  append_range(variants, make_pointer_range(candidates));
  for (CompiledVariant &candidate : candidates) {
    // Probe all nodes in a comparison, because a node that `--nodes` selects
    // may match a group that includes unselected nodes.
    candidate.options.instrument.probesAllNodes = isComparison();
    if (!options.thresholds.hasCountGate())
      continue;
    counters.push_back(candidate.cloneUninstrumented());
    counters.back().options.instrument.countsBuffers = true;
  }
}

std::vector<CompiledVariant *> BenchmarkSession::listPendingVariants() {
  std::vector<CompiledVariant *> pending;
  append_range(pending, make_pointer_range(candidates));
  if (baseline)
    pending.push_back(&*baseline);
  append_range(pending, make_pointer_range(counters));
  erase_if(pending, std::not_fn(std::mem_fn(&CompiledVariant::isPending)));
  return pending;
}

Error BenchmarkSession::compileRequiredVariant(CompiledVariant &variant,
                                               Artifact artifact) {
  if (variant.isPending())
    if (Error error = compileInProcess(variant, progress, artifact))
      return error;
  if (!variant.diagnostics.empty())
    progress.endStage();
  printDiagnostic(variant.diagnostics);
  if (variant.hasOutput())
    return Error::success();
  if (variant.info.isBaseline)
    printDiagnostic("note: it is the baseline that does not compile\n");
  return make_error<ReportedError>();
}

Error BenchmarkSession::compileBatch(MutableArrayRef<CompiledVariant> batch) {
  if (none_of(batch, std::mem_fn(&CompiledVariant::isPending)))
    return Error::success();
  if (batch.size() == 1)
    return compileInProcess(batch.front(), progress);
  return compileInSubprocesses(batch, options.commandLine, progress);
}

Error BenchmarkSession::compileVariants() {
  // A sweep validates the model and the inputs once, so that their errors fail
  // the command instead of every variant.
  bool isSweep = candidates.size() > 1 || options.tunes;
  CompiledVariant unscheduled = candidates.front().cloneUninstrumented();
  // The selectors of node schedules refer to the nodes of the real schedule.
  if (unscheduled.options.schedule.nodeSchedules.empty())
    unscheduled.options.schedule.name = "none";
  CompiledVariant &inputSource = isSweep ? unscheduled : candidates.front();
  if (Error error = compileRequiredVariant(
          inputSource, isSweep ? Artifact::Inputs : Artifact::Library))
    return error;
  CompileResult &inputResult = inputSource.getOutput().result;
  inputs.inputCases = inputResult.inputCases;
  inputs.data = std::move(inputResult.data);
  inputs.hasScript = inputResult.hasScript;
  const ScheduleOptions &schedule = options.compile.schedule;
  if (!isSweep && !inputs.hasScript && !baseline &&
      (!schedule.libraries.empty() || !schedule.entryPoint.empty()))
    return createStringError(
        "--schedule-library and --schedule-entry require a transform script; "
        "pass one with --schedule or --node-schedule");
  runner.setBoundedArguments(inputResult.boundedArguments);

  if (baseline && !baseline->isStoredLibrary())
    if (Error error = compileRequiredVariant(*baseline, Artifact::Library))
      return error;
  if (isSweep)
    if (Error error = compileBatch(candidates))
      return error;
  nameVariants(variants);
  if (baseline && options.thresholds.hasSpeedGate() &&
      !options.measuresIdentical &&
      all_of(candidates, [&](const CompiledVariant &candidate) {
        return haveSameSpecification(*baseline, candidate);
      }))
    return createStringError(
        "the speed gate cannot fail: baseline and candidate have the same "
        "model, tool, schedule and pass pipeline\nnote: --pass-pipeline and "
        "--opt-tool apply to both; set the baseline's with "
        "--baseline-pass-pipeline or --baseline-opt-tool");
  for (const CompiledVariant &candidate : candidates)
    if (isSweep && !candidate.diagnostics.empty())
      printDiagnostic(candidate.diagnostics + "note: in the variant " +
                      candidate.info.name + "\n");

  if (Error error = compileBatch(counters))
    return error;
  for (auto [counter, candidate] : zip(counters, candidates))
    if (!counter.hasOutput() && candidate.hasOutput())
      return createStringError("cannot count the allocations and copies: " +
                               counter.getFailureMessage());
  return Error::success();
}

/// Asks a runner for the metadata of a stored library, which also verifies that
/// the machine can load it.
Error BenchmarkSession::readBaselineMetadata() {
  RunRequest request = options.baseRequest;
  request.mode = RunMode::Describe;
  Expected<std::string> blob = runner.run(request, {}, baseline->getLibrary());
  if (!blob)
    return blob.takeError();
  return parseLibraryMetadata(splitRecords(*blob).front().payload)
      .moveInto(baseline->getOutput().result.metadata);
}

Error BenchmarkSession::verifyBaseline() const {
  auto makeBaselineError = [&](const Twine &cause) {
    return createFileError(options.baseline, createStringError(cause));
  };
  const LibraryMetadata &metadata = baseline->getMetadata();
  if (!metadata.signature)
    return makeBaselineError("the library does not say what arguments it "
                             "takes; save it again with --emit=lib");
  if (metadata.build.isOnDevice() != options.compile.target.isForGpu())
    return makeBaselineError(
        "the library is for --device=" + metadata.build.device +
        "; compare two devices through their blobs");
  bool hasProbes = any_of(
      metadata.nodes, [](const NodeInfo &node) { return node.probeCount > 0; });
  if (baseline->isStoredLibrary() &&
      options.compile.instrument.instrumentNodes && !hasProbes)
    return makeBaselineError("the library has no probes, so its nodes cannot "
                             "be compared; save it with --instrument-nodes");
  return Error::success();
}

Error BenchmarkSession::prepareRuns(const Results *storedBaseline) {
  const TargetOptions &target = options.compile.target;
  ArrayRef<std::string> preloadPaths;
  if (target.areLibsPreloaded)
    preloadPaths = target.sharedLibs;
  if (Error error = runner.uploadSharedFiles(inputs.data, preloadPaths))
    return error;

  // GPU code is checked against the CPU, unless the model has its own kernels.
  bool hasCpuReference =
      target.isForGpu() && !candidates.front().getMetadata().build.hasGpuOps;
  bool checksOutputs =
      options.checksOutputs &&
      (isComparison() || inputs.hasScript || storedBaseline ||
       hasCpuReference || !options.compile.frontend.optTool.empty() ||
       !options.compile.frontend.passPipeline.empty() ||
       !options.compile.frontend.implementation.empty());
  if (Error error = verifyExpectedOutputs(options, inputs.inputCases.size()))
    return error;
  if (!checksOutputs && (options.rtol || options.atol) &&
      !options.hasCaseArguments && options.expectedOutputs.empty())
    return createStringError("--rtol and --atol require an output check, but "
                             "there is no baseline or transform script");
  if (!isComparison() && !checksOutputs && !storedBaseline)
    return Error::success();

  if (baseline && baseline->isStoredLibrary())
    if (Error error = readBaselineMetadata())
      return createFileError(options.baseline, std::move(error));
  const FunctionMetadata *reference =
      storedBaseline ? &storedBaseline->results.front() : nullptr;
  for (const CompiledVariant *variant : variants) {
    if (!variant->hasOutput())
      continue;
    const LibraryMetadata &metadata = variant->getMetadata();
    if (metadata.signature)
      runner.addOutputArguments(metadata.signature->writtenArguments);
    if (!reference)
      reference = &metadata;
    if (Error error = checkSignatures(*reference, metadata))
      return error;
  }
  if (Error error = baseline ? verifyBaseline() : Error::success())
    return error;
  if (!checksOutputs)
    return Error::success();
  checker.emplace(options, runner, progress);
  return checker->selectReferences(baseline ? &*baseline : nullptr,
                                   candidates.front(),
                                   storedBaseline ? "none" : "default");
}

/// Returns the work that `variant` does on an input case. Node costs differ
/// between schedules, and a baseline model can have other FLOP counts too.
CaseMetadata BenchmarkSession::getCaseMetadata(const CompiledVariant &variant,
                                               size_t caseIndex) const {
  CaseMetadata metadata = inputs.inputCases[caseIndex];
  if (!variant.hasOutput())
    return metadata;
  for (const InputCase &variantCase : variant.getOutput().result.inputCases)
    if (variantCase.dims == metadata.dims)
      return variantCase;
  if (variant.getMetadata().dims == metadata.dims)
    return variant.getMetadata();
  if (variant.info.isBaseline)
    metadata.flops.reset();
  metadata.nodeCosts.clear();
  return metadata;
}

Error BenchmarkSession::countBuffers(ResultRecords &result,
                                     const CompiledVariant &counter,
                                     const InputCase &inputCase) {
  progress.beginStage("counting");
  RunRequest request = options.baseRequest;
  request.mode = RunMode::Check;
  Expected<std::string> blob =
      runner.run(request, inputCase.arguments, counter.getLibrary());
  if (!blob)
    return blob.takeError();
  Expected<Results> counterResults = readBlob(*blob);
  if (!counterResults)
    return counterResults.takeError();
  for (const Result &counterResult : counterResults->results)
    result.annotations.validation.counts = readBufferCounts(counterResult);
  return Error::success();
}

ResultRecords BenchmarkSession::makeResult(const CompiledVariant &variant,
                                           size_t caseIndex) const {
  ResultRecords result{&variant, getCaseMetadata(variant, caseIndex)};
  Validation &validation = result.annotations.validation;
  validation.variant = variant.info;
  validation.thresholds = options.thresholds;
  if (isComparison()) {
    validation.variant.groupIndex = static_cast<int64_t>(caseIndex);
    validation.variant.groupCount = std::ssize(inputs.inputCases);
  }
  if (!variant.hasOutput()) {
    validation.variant.error = variant.getFailureMessage();
    result.finish(blob::StopReason::NotCompiled);
  }
  return result;
}

MutableArrayRef<ResultRecords>
BenchmarkSession::getOrCreateGroup(size_t caseIndex) {
  results.reserve(inputs.inputCases.size() * variants.size());
  while (results.size() < (caseIndex + 1) * variants.size()) {
    size_t groupIndex = results.size() / variants.size();
    const CompiledVariant *variant = variants[results.size() % variants.size()];
    results.push_back(makeResult(*variant, groupIndex));
  }
  return MutableArrayRef(results).slice(caseIndex * variants.size(),
                                        variants.size());
}

bool bench::maySkipIdentical(const DriverOptions &options) {
  // An explanation and the event counts need measurements.
  return !options.measuresIdentical && !options.tunes && !options.explains &&
         options.counterEvents.empty();
}

bool BenchmarkSession::isIdenticalPair() const {
  if (!maySkipIdentical(options) || !baseline || candidates.size() != 1)
    return false;
  std::optional<std::string> digest =
      readLibraryDigest(baseline->getLibrary().path);
  return digest &&
         digest == readLibraryDigest(candidates.front().getLibrary().path);
}

Error BenchmarkSession::finishIdenticalPair(
    const InputCase &inputCase, MutableArrayRef<ResultRecords> group) {
  // Code that crashes on both sides must not pass.
  progress.beginStage("checking");
  RunRequest request = options.baseRequest;
  request.mode = RunMode::Check;
  Expected<std::string> blob =
      runner.run(request, inputCase.arguments, candidates.front().getLibrary());
  if (!blob)
    return blob.takeError();
  for (ResultRecords &result : group) {
    result.assignFromBlob(
        *blob, /*keepsOutputs=*/!options.saveOutputsDirectory.empty());
    if (result.end->reason != blob::StopReason::RepeatsDone)
      continue;
    result.finish(blob::StopReason::Identical);
    std::optional<OutputCheck> &check = result.annotations.validation.check;
    if (options.checksOutputs && !check && !result.variant->info.isBaseline)
      check = {OutputCheckStatus::Match, baseline->info.name};
  }
  return Error::success();
}

Error BenchmarkSession::checkInputCase(size_t caseIndex) {
  const InputCase &inputCase = inputs.inputCases[caseIndex];
  MutableArrayRef<ResultRecords> group = getOrCreateGroup(caseIndex);
  // The same code gives the same outputs, unless it has a data race.
  bool isIdentical = isIdenticalPair();
  if (checker && (!isIdentical ||
                  candidates.front().getMetadata().build.hasUserParallelLoops))
    if (Error error = checker->checkGroup(inputCase, group))
      return error;
  if (Error error =
          checkExpectedOutputs(options, runner, progress, inputCase, group))
    return error;
  for (auto [result, counter] : zip(group.take_back(counters.size()), counters))
    if (result.isPending())
      if (Error error = countBuffers(result, counter, inputCase))
        return error;
  if (isIdentical && all_of(group, std::mem_fn(&ResultRecords::isPending)))
    return finishIdenticalPair(inputCase, group);
  return Error::success();
}

Error BenchmarkSession::inspectInputCase(size_t caseIndex) {
  return inspectCode(options, runner, inputs.inputCases[caseIndex],
                     getOrCreateGroup(caseIndex), progress);
}

Error BenchmarkSession::timeInputCase(size_t caseIndex) {
  const InputCase &inputCase = inputs.inputCases[caseIndex];
  MutableArrayRef<ResultRecords> group = getOrCreateGroup(caseIndex);
  progress.beginStage("measuring");
  auto isPending = std::mem_fn(&ResultRecords::isPending);
  if (count_if(group, isPending) > 1)
    return runPairedBenchmark(options, runner, inputCase, group, progress);
  ResultRecords *result = find_if(group, isPending);
  if (result == group.end())
    return Error::success();
  RunRequest request = options.baseRequest;
  request.savesOutputs = !options.saveOutputsDirectory.empty();
  Expected<std::string> blob =
      runner.run(request, inputCase.arguments, result->variant->getLibrary());
  if (!blob)
    return blob.takeError();
  result->assignFromBlob(*blob);
  return Error::success();
}

MutableArrayRef<ResultRecords> BenchmarkSession::annotateResults() {
  bool timesNodes = options.compile.instrument.instrumentNodes;
  // A GPU runner reports its own peaks, and simulated times have none.
  std::optional<Peaks> peaks;
  if (timesNodes && options.hasRoofline && !options.compile.target.isForGpu() &&
      !options.hasUserRunner && options.emulator.empty() &&
      !machine.executor->isDisconnected() && !isInterrupted())
    peaks = getOrMeasurePeaks(options, machine, serializeResults(results),
                              progress);
  append_range(results, std::exchange(addedResults, {}));
  StringSet<> listedModels;
  for (auto [index, result] : enumerate(results)) {
    result.caseMetadata.remainingResultCount = results.size() - index - 1;
    result.annotations.remote = json::fixUTF8(options.remote);
    result.annotations.peaks = peaks;
    result.annotations.runInfo = options.runInfo;
    const std::string &model = result.variant->options.frontend.model;
    if (!timesNodes || model.empty() || !listedModels.insert(model).second)
      continue;
    if (auto file = options.compile.frontend.sources->read(model))
      result.annotations.sourceLines = getSourceLines((*file)->getBuffer());
  }
  return results;
}

Expected<std::string> BenchmarkSession::runInputCases() {
  for (size_t index = 0; index < inputs.inputCases.size(); ++index) {
    Error error = checkInputCase(index);
    if (!error)
      error = timeInputCase(index);
    if (!error)
      error = inspectInputCase(index);
    if (!error)
      continue;
    // An interrupted sweep keeps its ranking so far, as a search does itself.
    if (isInterrupted() && !options.tunes) {
      consumeError(std::move(error));
      for (ResultRecords &result : results)
        if (result.isPending())
          result.finish(result.records.empty() ? blob::StopReason::Interrupted
                                               : blob::StopReason::Undecided);
      break;
    }
    if (!machine.executor->isDisconnected())
      return error;
    // Keep the results that arrived before the connection was lost.
    consumeError(std::move(error));
    for (ResultRecords &result : results)
      if (result.isPending())
        result.finish(blob::StopReason::Disconnected);
    break;
  }
  return serializeResults(annotateResults());
}

Error bench::checkIsolation(const DriverOptions &options, size_t candidateCount,
                            BaselineKind baselineKind) {
  bool hasCompiledBaseline = baselineKind == BaselineKind::Model ||
                             baselineKind == BaselineKind::Library;
  if (options.compile.instrument.isolate &&
      (candidateCount > 1 || hasCompiledBaseline))
    return createStringError("--isolate cannot be combined with a sweep or a "
                             "compiled baseline; use --instrument-nodes");
  return Error::success();
}

Expected<std::string>
bench::runBenchmarks(const DriverOptions &options, const TargetMachine &machine,
                     std::vector<CompiledVariant> candidates,
                     BaselineKind baselineKind, const Results *storedBaseline,
                     ProgressListener &progress) {
  if (Error error = checkIsolation(options, candidates.size(), baselineKind))
    return error;
  MeasurementLock lock([&](StringRef stage) { progress.beginStage(stage); });
  if (Error error = lock.lockShared())
    return error;
  bool isSweep = candidates.size() > 1;
  BenchmarkSession session(options, machine, std::move(candidates),
                           baselineKind, progress);
  if (Error error = session.compileVariants())
    return error;
  if (Error error = session.prepareRuns(storedBaseline))
    return error;
  progress.setCrashContext(options.compile.frontend.model, "reporting");
  if (Error error = lock.lockForMeasuring(!options.remote.empty()))
    return error;
  std::optional<InterruptScope> interruptScope;
  if (isSweep)
    interruptScope.emplace();
  return session.runInputCases();
}
