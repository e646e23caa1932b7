//===- CodeInspection.cpp - Explains code and counts events ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Everything here runs after the timing, in other runner processes. The profile
// is of the library that was timed. Counting events for nodes takes a clone
// whose probes call the runtime; its nodes have the same code.
//
//===----------------------------------------------------------------------===//

#include "CodeInspection.h"

#include "SourceListing.h"
#include "bench/CodeAnalysis/AnalyzeCode.h"
#include "bench/Report/Report.h"
#include "bench/Support/Interrupt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace llvm;
using namespace bench;

/// Bounds the calls of one inspection, and the slowdown of a patched call.
static constexpr double kMaxInspectionCallCount = 20;

namespace {
/// Runs the inspections of one timed result.
class Inspector final : public Profiler {
public:
  Inspector(const DriverOptions &options, RunnerClient &runner,
            const InputCase &inputCase, const CompiledVariant &variant,
            const Result &result)
      : options(options), runner(runner), inputCase(inputCase),
        variant(variant), result(result) {}

  Expected<Profile> takeProfile(bool isProbed) override;
  Expected<std::vector<uint64_t>>
  countIterations(bool isProbed, ArrayRef<PatchSite> sites) override;
  /// Appends an `EventCounts` record for each event to `records`.
  Error countEvents(BlobBuilder &records, ProgressListener &progress);

private:
  RunRequest makeRequest(RunMode mode, bool isProbed) const;
  /// Runs `request`, and returns the payloads of its records of `kind`.
  Expected<std::vector<std::string>> runRequest(const RunRequest &request,
                                                const KernelLibrary &library,
                                                blob::Kind kind);

  const DriverOptions &options;
  RunnerClient &runner;
  const InputCase &inputCase;
  const CompiledVariant &variant;
  const Result &result;
};
} // namespace

template <typename T> static std::vector<T> copyArray(StringRef bytes) {
  std::vector<T> elements(bytes.size() / sizeof(T));
  std::copy_n(bytes.begin(), elements.size() * sizeof(T),
              reinterpret_cast<char *>(elements.data()));
  return elements;
}

static std::vector<const char *> getEventNames(const DriverOptions &options) {
  std::vector<const char *> names;
  names.reserve(options.counterEvents.size());
  for (const std::string &name : options.counterEvents)
    names.push_back(name.c_str());
  return names;
}

RunRequest Inspector::makeRequest(RunMode mode, bool isProbed) const {
  RunRequest request = options.baseRequest;
  request.mode = mode;
  request.timesNodes = isProbed;
  // The length of a batch matters only if its first call differs from the rest.
  blob::Protocol &protocol = request.protocol;
  bool keepsNumber = protocol.flushCache || result.build.keepsState ||
                     !result.build.preproc.empty();
  protocol.number = keepsNumber && !result.numbers.empty()
                        ? result.numbers.back()
                        : blob::kAuto;
  size_t passCount = result.build.threadCount + options.counterEvents.size();
  protocol.timeoutSeconds = std::min(
      1e9,
      protocol.timeoutSeconds +
          (static_cast<double>(passCount) *
           (1 + (kMaxInspectionCallCount * result.time.median.value_or(0)))));
  return request;
}

Expected<std::vector<std::string>>
Inspector::runRequest(const RunRequest &request, const KernelLibrary &library,
                      blob::Kind kind) {
  Expected<std::string> blob =
      runner.run(request, inputCase.arguments, library);
  if (!blob)
    return blob.takeError();
  Expected<Results> outcome = readBlob(*blob);
  if (!outcome)
    return outcome.takeError();
  for (const Result &run : outcome->results)
    if (run.getStatus() != Status::Ok)
      return createStringError(run.failureCause.empty()
                                   ? "the runner " + describeStopReason(run)
                                   : run.failureCause);
  std::vector<std::string> payloads;
  for (const Record &record : splitRecords(*blob))
    if (record.kind == kind)
      payloads.push_back(record.payload.str());
  return payloads;
}

Expected<Profile> Inspector::takeProfile(bool isProbed) {
  RunRequest request = makeRequest(RunMode::Profile, isProbed);
  request.profileSampleCount =
      std::min<uint64_t>(1000 + (100 * result.nodes.size()), 10'000);
  Expected<std::vector<std::string>> payloads =
      runRequest(request, variant.getLibrary(), blob::Kind::Profile);
  if (!payloads)
    return payloads.takeError();
  if (payloads->empty())
    return createStringError("the runner wrote no profile");
  Record record{.payload = payloads->front()};
  return Profile{record.getPayloadAs<blob::Profile>(),
                 copyArray<blob::ProfileSample>(
                     record.payload.substr(sizeof(blob::Profile)))};
}

Expected<std::vector<uint64_t>>
Inspector::countIterations(bool isProbed, ArrayRef<PatchSite> sites) {
  RunRequest request = makeRequest(RunMode::CountIterations, isProbed);
  request.patchSites = sites;
  Expected<std::vector<std::string>> payloads =
      runRequest(request, variant.getLibrary(), blob::Kind::IterationCounts);
  if (!payloads)
    return payloads.takeError();
  if (payloads->empty())
    return createStringError("the system does not let the runner patch code, "
                             "or the model starts threads of its own");
  return copyArray<uint64_t>(payloads->front());
}

Error Inspector::countEvents(BlobBuilder &records, ProgressListener &progress) {
  CompiledVariant clone{variant.options, variant.info};
  bool countsNodes =
      !variant.isStoredLibrary() && !result.getTimedNodes().empty();
  if (countsNodes) {
    clone.options.instrument.isolate = false;
    clone.options.instrument.countsEvents = true;
    if (Error error = compileInProcess(clone, progress, Artifact::Library,
                                       /*showsStages=*/false))
      return error;
    if (!clone.hasOutput())
      return createStringError("cannot count the events of nodes: " +
                               clone.getFailureMessage());
  }
  RunRequest request = makeRequest(RunMode::CountEvents, countsNodes);
  std::vector<const char *> names = getEventNames(options);
  request.eventNames = names;
  Expected<std::vector<std::string>> payloads =
      runRequest(request, (countsNodes ? clone : variant).getLibrary(),
                 blob::Kind::EventCounts);
  if (!payloads)
    return createStringError("--counters: " + toString(payloads.takeError()));
  for (const std::string &payload : *payloads)
    records.addRecord(blob::Kind::EventCounts, payload);
  return Error::success();
}

Error bench::checkCounterEvents(const DriverOptions &options,
                                Executor &executor) {
  if (options.counterEvents.empty())
    return Error::success();
  std::vector<const char *> names = getEventNames(options);
  Expected<ProcessResult> result =
      executor.run({.mode = RunMode::CheckEvents, .eventNames = names},
                   /*usesGpuSession=*/false, /*timeoutSeconds=*/0);
  if (!result)
    return result.takeError();
  if (result->status.isSuccess())
    return Error::success();
  return createStringError("--counters: " +
                           (result->output.empty()
                                ? "the runner failed while opening the events"
                                : result->output));
}

/// Names the model in the locations of `analysis` as the user did, and stores
/// the text of its lines that they refer to.
static void addSourceText(const FrontendOptions &frontend,
                          CodeAnalysis &analysis) {
  if (frontend.model.empty())
    return;
  std::string name = frontend.model == "-" ? "<stdin>" : frontend.model;
  SmallString<128> absolutePath(name);
  std::ignore = sys::fs::make_absolute(absolutePath);
  std::vector<std::string> lines;
  if (auto file = frontend.sources->read(frontend.model))
    lines = getSourceLines((*file)->getBuffer());
  auto addLines = [&](CodeSummary &code) {
    if (!code.hotLoop)
      return;
    for (AssemblyLine &line : code.hotLoop->assembly) {
      auto [path, numberText] = StringRef(line.location).rsplit(':');
      size_t number = 0;
      if (path != absolutePath || !to_integer(numberText, number))
        continue;
      line.location = name + ":" + std::to_string(number);
      if (number <= lines.size())
        analysis.sourceText[line.location] =
            StringRef(lines[number - 1]).trim();
    }
  };
  addLines(analysis.function);
  for_each(analysis.nodes, addLines);
}

Error bench::inspectCode(const DriverOptions &options, RunnerClient &runner,
                         const InputCase &inputCase,
                         MutableArrayRef<ResultRecords> group,
                         ProgressListener &progress) {
  bool countsSpills = options.thresholds.maxSpills.has_value();
  if (!options.explains && !countsSpills && options.counterEvents.empty())
    return Error::success();
  progress.beginStage("inspecting the code");
  std::string blob = serializeResults(group);
  Expected<Results> timed = readBlob(blob);
  if (!timed)
    return timed.takeError();
  for (auto [records, result] : zip(group, timed->results)) {
    if (result.getStatus() != Status::Ok || isInterrupted())
      continue;
    const CompiledVariant &variant = *records.variant;
    Inspector inspector(options, runner, inputCase, variant, result);
    if (!options.counterEvents.empty()) {
      if (Error error = inspector.countEvents(records.records, progress)) {
        if (!isInterrupted())
          return error;
        consumeError(std::move(error));
      }
    }
    if (!options.explains && !countsSpills)
      continue;
    Expected<CodeAnalysis> analysis =
        result.build.isOnDevice()
            ? analyzeKernels(result)
            : analyzeMachineCode(variant.getLibrary().path, result,
                                 options.explains ? &inspector : nullptr);
    // The times are valid even if the code cannot be read.
    CodeAnalysis stored;
    if (Error error = std::move(analysis).moveInto(stored))
      stored.notes.push_back("the code was not analyzed: " +
                             toString(std::move(error)));
    stored.isExplained = options.explains;
    addSourceText(variant.options.frontend, stored);
    records.records.addRecord(blob::Kind::Code, to_string(toJSON(stored)));
  }
  return Error::success();
}

Error bench::checkStoredExplanation(const DriverOptions &options,
                                    const Results &results) {
  if (!options.explains || options.decodePath.empty() ||
      !results.decodeError.empty() ||
      none_of(results.results,
              [](const Result &result) {
                return result.getStatus() == Status::Ok;
              }) ||
      any_of(results.results, [](const Result &result) {
        return result.code && result.code->isExplained;
      }))
    return Error::success();
  return createFileError(options.decodePath,
                         createStringError("the blob has no explanation; run "
                                           "the model with --explain"));
}
