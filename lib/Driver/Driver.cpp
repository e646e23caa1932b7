//===- Driver.cpp - Runs one bench-opt command ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A live run and `--decode` both end in `writeResults`, whose only input is a
// blob, so they produce the same report.
//
//===----------------------------------------------------------------------===//

#include "bench/Driver/Driver.h"

#include "BenchmarkSession.h"
#include "OutputPaths.h"
#include "ReportedError.h"
#include "SaveSchedule.h"
#include "StoredBlobs.h"
#include "Suite.h"
#include "SuiteCases.h"
#include "Tuner.h"
#include "WriteResults.h"
#include "bench/CodeGen/WeightFiles.h"
#include "bench/Comparison/Suite.h"
#include "bench/Execution/Bundle.h"
#include "bench/Execution/MeasurementLock.h"
#include "bench/Results/BlobReader.h"
#include "bench/Support/Interrupt.h"
#include "bench/Support/OutputFile.h"
#include "bench/Support/Terminal.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace bench;

/// Replaces the library of `output` with one that contains its weights.
static Error embedWeightFiles(CompileOutput &output) {
  if (output.library.weightPaths.empty())
    return Error::success();
  Expected<TempFile> file = TempFile::create("so");
  if (!file)
    return file.takeError();
  std::optional<Error> readError;
  Error writeError = overwriteFile(file->getPath(), [&](raw_ostream &os) {
    readError = writeSelfContainedLibrary(output.library.path, os);
  });
  output.library.path = file->getPath();
  output.tempFile.emplace(std::move(*file));
  return readError ? joinErrors(std::move(*readError), std::move(writeError))
                   : std::move(writeError);
}

/// Writes the output of `--emit`, `--list-nodes` or `--extract`.
static Error writeArtifact(const DriverOptions &options,
                           const CompileOutput &output) {
  const CompileResult &result = output.result;
  if (options.emit == Artifact::Bundle)
    return writeBundle(options.outputPath,
                       {output.library.path, options.compile.target.runner,
                        options.baseRequest, result.inputCases, result.data});
  std::string text;
  raw_string_ostream os(text);
  if (options.emit == Artifact::Description) {
    if (options.format == ReportFormat::Json)
      printNodeListJson(result.metadata, os);
    else
      printNodeList(result.metadata, os);
    return writeOutputFile(options.outputPath, text);
  }
  if (options.emit == Artifact::Nodes) {
    for (const auto &[fileName, model] : result.extracted) {
      std::string path = options.extractDirectory + "/" + fileName;
      if (Error error = writeOutputFile(path, model))
        return error;
      os << path << '\n';
    }
    return writeOutputFile(options.outputPath, text);
  }
  auto artifact = output.tempFile->read();
  if (!artifact)
    return artifact.takeError();
  return writeOutputFile(options.outputPath, (*artifact)->getBuffer());
}

static Error emitArtifact(const DriverOptions &options,
                          CompiledVariant &variant,
                          ProgressListener &progress) {
  bool isBundle = options.emit == Artifact::Bundle;
  if (isBundle)
    if (Error error = checkBundleDirectory(options.outputPath))
      return error;
  Artifact artifact = isBundle ? Artifact::Library : *options.emit;
  TargetOptions &target = variant.options.target;
  target.hasLineTables =
      artifact == Artifact::Library || artifact == Artifact::Object;
  // The host code of a GPU bundle only enqueues work, so it targets any CPU.
  if (isBundle && target.isForGpu() && target.spec.cpu.empty())
    target.spec.cpu = "generic";

  MeasurementLock lock([&](StringRef stage) { progress.beginStage(stage); });
  if (Error error = lock.lockShared())
    return error;
  if (Error error = compileInProcess(variant, progress, artifact))
    return error;
  // The output may be a pipe whose reader waits for the lock.
  lock.unlock();
  printDiagnostic(variant.diagnostics);
  if (!variant.hasOutput())
    return make_error<ReportedError>();
  if (artifact == Artifact::Object && !variant.getOutput().result.data.empty())
    printDiagnostic(
        "warning: an object has the sizes of --input, but not its elements\n"
        "note: pass them in bench_options.inputs\n");
  if (Error error = embedWeightFiles(variant.getOutput()))
    return error;
  return writeArtifact(options, variant.getOutput());
}

/// Compiles the model, and emits an artifact or times it.
static Expected<ExitStatus> runModel(DriverOptions options,
                                     BaselineKind baselineKind,
                                     const Results *storedBaseline,
                                     ProgressListener &progress) {
  Expected<TargetMachine> machine = setUpTargetMachine(options);
  if (!machine)
    return machine.takeError();
  Expected<std::vector<CompiledVariant>> candidates = listCandidates(options);
  if (!candidates)
    return candidates.takeError();
  if (candidates->size() > 1 && (options.emit || storedBaseline))
    return createStringError(
        Twine(storedBaseline ? "a blob as --baseline requires"
                             : "--emit, --list-nodes and --extract require") +
        " exactly one variant; got " + Twine(candidates->size()) +
        "\nnote: pass one --schedule, and one value for each --param");
  // Read pipes before taking the lock, because their writers may need it.
  const FrontendOptions &frontend = options.compile.frontend;
  std::ignore = frontend.sources->read(frontend.model);
  for (const std::string &schedule : options.schedules)
    std::ignore = frontend.sources->read(schedule);

  if (options.emit) {
    if (Error error = emitArtifact(options, candidates->front(), progress))
      return error;
    return kSuccess;
  }
  Expected<std::string> blob =
      options.tunes ? tuneKnobs(options, *machine, baselineKind, progress)
                    : runBenchmarks(options, *machine, std::move(*candidates),
                                    baselineKind, storedBaseline, progress);
  progress.endStage();
  if (!blob)
    return blob.takeError();
  std::string saveError = toString(saveSchedule(options, *blob));
  Expected<ExitStatus> status =
      writeResults(options, *blob, cantFail(readBlob(*blob)), storedBaseline);
  if (saveError.empty())
    return status;
  printDiagnostic("error: " + saveError + "\n");
  if (status && *status != kGateFailed && *status != kModelFailed)
    return kInvalidInput;
  return status;
}

/// Reports on the blobs of `--decode`.
static Expected<ExitStatus> decodeBlobs(const DriverOptions &options,
                                        const Results *storedBaseline) {
  Expected<StoredBlobs> stored =
      readStoredBlobs(*options.compile.frontend.sources, options.inputPaths);
  if (!stored)
    return stored.takeError();
  Results &results = stored->results;
  if (std::string missing = describeMissingCases(results); !missing.empty())
    results.decodeError += (results.decodeError.empty() ? "" : "; ") + missing;
  for (Result &result : results.results)
    for (const auto &[key, value] : options.runInfo.labels)
      result.runInfo.labels[key] = value;
  return writeResults(options, /*blob=*/"", std::move(results), storedBaseline);
}

static Expected<ExitStatus> dispatchCommand(const DriverOptions &options,
                                            ProgressListener &progress) {
  if (Error error = prepareOutputPaths(options))
    return error;
  bool isDecoding = !options.decodePath.empty();
  std::optional<DriverOptions> modelOptions;
  if (!isDecoding && !isSuiteCommand(options))
    if (Error error = applyModelComment(options).moveInto(modelOptions))
      return error;
  // A comment in the model can make it a suite, with a pattern for `--entry`.
  if (modelOptions && isSuiteCommand(*modelOptions))
    modelOptions.reset();

  BaselineKind baselineKind = BaselineKind::Model;
  if (isDecoding || !sys::fs::is_directory(options.baseline))
    if (Error error = identifyBaseline(modelOptions ? *modelOptions : options)
                          .moveInto(baselineKind))
      return error;
  StoredBlobs baselineBlobs;
  const Results *storedBaseline = nullptr;
  if (baselineKind == BaselineKind::Blob) {
    if (Error error =
            readStoredBlobs(*options.compile.frontend.sources, options.baseline)
                .moveInto(baselineBlobs))
      return error;
    storedBaseline = &baselineBlobs.results;
    if (!storedBaseline->decodeError.empty())
      return createFileError(options.baseline,
                             createStringError(storedBaseline->decodeError));
  }
  if (isDecoding)
    return decodeBlobs(options, storedBaseline);
  // One model is compared with its own case in the blob of a suite.
  bool hasSuiteBaseline = storedBaseline && isSuite(*storedBaseline);
  if (modelOptions && !hasSuiteBaseline)
    return runModel(*modelOptions, baselineKind, storedBaseline, progress);
  Expected<std::string> blob = runSuite(options, storedBaseline, progress);
  if (!blob)
    return blob.takeError();
  return writeResults(options, *blob, cantFail(readBlob(*blob)),
                      storedBaseline);
}

ExitStatus bench::runCommand(const DriverOptions &options,
                             ProgressListener &progress) {
  Expected<ExitStatus> status = dispatchCommand(options, progress);
  progress.endStage();
  ExitStatus exitStatus = kInvalidInput;
  if (Error error = handleErrors(std::move(status).moveInto(exitStatus),
                                 [](const ReportedError &) {}))
    printDiagnostic("error: " + toString(std::move(error)) + "\n");
  raiseDeferredSignal();
  return exitStatus;
}
