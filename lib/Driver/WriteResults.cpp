//===- WriteResults.cpp - Writes the report and the result files ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WriteResults.h"

#include "CodeInspection.h"
#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Comparison/Suite.h"
#include "bench/Support/OutputFile.h"
#include "bench/Support/Terminal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

#include <chrono>
#include <csignal>

using namespace llvm;
using namespace bench;

/// Returns the exit status. Precedence: wrong outputs or a failed gate (2), a
/// crash or timeout (3), invalid input (1), an undecided gate (4).
static ExitStatus getExitStatus(const AnalyzedResults &results) {
  auto hasStatus = [&](Status status) {
    return any_of(results.results, [&](const Result &result) {
      // A search expects that some combinations of knobs are invalid.
      if (status == Status::NotCompiled &&
          result.validation.variant.isSearchOnly &&
          results.summary.groups.front().winner)
        return false;
      return result.getStatus() == status;
    });
  };
  auto hasGateOutcome = [&](Gate::Outcome outcome) {
    return any_of(results.summary.gates,
                  [&](const Gate &gate) { return gate.outcome == outcome; });
  };
  if (hasStatus(Status::Wrong) || hasGateOutcome(Gate::Failed))
    return kGateFailed;
  if (hasStatus(Status::Crashed) || hasStatus(Status::Timeout))
    return kModelFailed;
  if (hasStatus(Status::NotCompiled) || hasStatus(Status::Incomplete) ||
      !results.decodeError.empty())
    return kInvalidInput;
  return hasGateOutcome(Gate::Undecided) ? kGateUndecided : kSuccess;
}

/// Fails if a speed gate would apply to nothing, or skip a case of a suite.
static Error checkHasBaseline(const AnalyzedResults &results,
                              StringRef blobName) {
  auto makeBaselineError = [](const Twine &subject) {
    return createStringError(
        "--max-slowdown and --min-speedup require a baseline, but " + subject +
        " has none; pass --baseline=BLOB");
  };
  if (!results.decodeError.empty())
    return Error::success();
  if (isSuite(results)) {
    for (const SuiteRow &row : summarizeSuite(results).rows)
      if (!row.comparison && !row.failure)
        return makeBaselineError("the case '" + row.name + "'");
  } else if (none_of(results.summary.groups, [](const ComparisonGroup &group) {
               return group.baseline;
             })) {
    return makeBaselineError("'" + blobName + "'");
  }
  return Error::success();
}

/// Writes the JSON report to a new file in `BENCH_OPT_REPORT_DIR`, if that is
/// set. The names sort in the order of the commands.
static Error writeReportCopy(const AnalyzedResults &results) {
  std::string directory =
      sys::Process::GetEnv("BENCH_OPT_REPORT_DIR").value_or("");
  if (directory.empty())
    return Error::success();
  std::string text;
  raw_string_ostream os(text);
  printReport(results, ReportFormat::Json, {}, os);
  return writeOutputFile(
      formatv("{0}/{1}-{2}.json", directory,
              std::chrono::system_clock::now().time_since_epoch().count(),
              sys::Process::getProcessId())
          .str(),
      text);
}

static Expected<ExitStatus> writeReport(const DriverOptions &options,
                                        Results results,
                                        const Results *storedBaseline) {
  if (Error error = checkStoredExplanation(options, results))
    return error;
  bool hasSpeedGate = options.thresholds.hasSpeedGate();
  StringRef candidateName = options.decodePath.empty()
                                ? options.compile.frontend.model
                                : options.decodePath;
  bool isSuiteReport = isSuite(results);
  if (!isSuiteReport)
    markSweepVariants(results);
  if (storedBaseline && isSuiteReport) {
    results = joinUnpairedSuites(*storedBaseline, std::move(results),
                                 options.baseline, candidateName, hasSpeedGate);
  } else if (storedBaseline && isSuite(*storedBaseline)) {
    return createStringError("the baseline '" + options.baseline +
                             "' is a suite, but '" + candidateName +
                             "' is not");
  } else if (storedBaseline) {
    if (Error error =
            joinUnpaired(*storedBaseline, std::move(results), options.baseline,
                         candidateName, hasSpeedGate)
                .moveInto(results))
      return error;
  }
  for (Result &result : results.results)
    if (!options.checksOutputs && result.validation.isUnchecked())
      result.validation.check.reset();
  AnalyzedResults analyzed =
      isSuiteReport
          ? analyzeSuite(std::move(results), options.thresholds)
          : analyzeComparisons(std::move(results), options.thresholds);
  if (Error error = hasSpeedGate && !options.tunes
                        ? checkHasBaseline(analyzed, candidateName)
                        : Error::success())
    return error;
  if (!options.table.groupBy.empty() && !options.decodePath.empty() &&
      none_of(analyzed.results, [](const Result &result) {
        return !result.getTimedNodes().empty();
      }))
    return createStringError("--group-by requires the times of nodes, but '" +
                             candidateName +
                             "' has none; run with --instrument-nodes");

  if (!analyzed.results.empty()) {
    std::string text;
    raw_string_ostream os(text);
    printReport(analyzed, options.format, options.table, os);
    if (options.format == ReportFormat::Table && options.outputPath == "-")
      text = colorize(text, outs());
    if (Error error = writeOutputFile(options.outputPath, text))
      return error;
    if (Error error = writeReportCopy(analyzed))
      return error;
  }
  printDiagnostic(describeFailures(analyzed));
  if (isSuiteReport && any_of(analyzed.results, [](const Result &result) {
        return result.stopReason == blob::StopReason::Interrupted;
      }))
    printDiagnostic("error: the suite was interrupted; the report has the "
                    "cases that finished\n");
  // The worst case of a suite takes precedence over the cases that it lacks.
  if (isSuiteReport && !analyzed.decodeError.empty())
    printDiagnostic("error: " + analyzed.decodeError + "\n");
  else if (!analyzed.decodeError.empty())
    return createFileError(options.decodePath,
                           createStringError(analyzed.decodeError));
  return getExitStatus(analyzed);
}

/// Writes `blob` to `path`. If that is a closed pipe, it fails without SIGPIPE.
static Error writeBlobFile(StringRef path, StringRef blob) {
  struct sigaction ignoreAction = {};
  struct sigaction previousAction = {};
  ignoreAction.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &ignoreAction, &previousAction);
  Error error = writeOutputFile(path, blob);
  sigaction(SIGPIPE, &previousAction, nullptr);
  return error;
}

/// Writes each output as a NumPy file in `rootDirectory`, or, if there are
/// several results, in a subdirectory for each.
static Error saveOutputs(const Results &results, StringRef rootDirectory) {
  for (auto [index, result] : enumerate(results.results)) {
    std::string directory = rootDirectory.str();
    if (isSuite(results)) {
      // A name must not lead out of `rootDirectory`.
      std::string name = join(split(getResultName(result), '/'), "%2F");
      directory += "/" + (name[0] == '.' ? "%2E" + name.substr(1) : name);
    } else if (results.results.size() > 1) {
      bool isCompared = result.validation.variant.groupIndex >= 0;
      directory += (isCompared ? "/variant" : "/shape") + std::to_string(index);
    }
    if (Error error = createOutputDirectory(directory))
      return error;
    for (const Output &output : result.outputs) {
      if (!output.data)
        return createStringError(
            "the blob holds no outputs; run the model with --save-outputs");
      std::string bytes;
      raw_string_ostream os(bytes);
      printNpy(output, os);
      // The symbol name of a global may contain a path separator.
      std::string fileName = output.getName() + ".npy";
      llvm::replace(fileName, '/', '_');
      if (Error error =
              writeOutputFile((Twine(directory) + "/" + fileName).str(), bytes))
        return error;
    }
  }
  return Error::success();
}

Expected<ExitStatus> bench::writeResults(const DriverOptions &options,
                                         StringRef blob, Results results,
                                         const Results *storedBaseline) {
  Error fileErrors = options.blobPath.empty()
                         ? Error::success()
                         : writeBlobFile(options.blobPath, blob);
  if (!options.saveOutputsDirectory.empty())
    fileErrors = joinErrors(std::move(fileErrors),
                            saveOutputs(results, options.saveOutputsDirectory));
  Expected<ExitStatus> status =
      writeReport(options, std::move(results), storedBaseline);
  if (!fileErrors)
    return status;
  handleAllErrors(std::move(fileErrors), [](const ErrorInfoBase &error) {
    printDiagnostic("error: " + error.message() + "\n");
  });
  if (status && *status != kGateFailed && *status != kModelFailed)
    return kInvalidInput;
  return status;
}
