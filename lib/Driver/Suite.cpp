//===- Suite.cpp - Runs many cases as one command -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All cases are compiled in parallel first. Each is then checked and timed for
// a few rounds, which finishes most of them. The rest take turns until they are
// decided or the budget is exhausted. A finished case keeps only its records,
// and the suite's blob is their concatenation.
//
//===----------------------------------------------------------------------===//

#include "Suite.h"

#include "BenchmarkSession.h"
#include "SourceListing.h"
#include "SuiteCases.h"
#include "SuiteComparison.h"
#include "bench/Comparison/Suite.h"
#include "bench/Execution/MeasurementLock.h"
#include "bench/Support/Interrupt.h"
#include "bench/Support/OutputFile.h"
#include "bench/Support/Terminal.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

#include <fstream>
#include <list>

using namespace llvm;
using namespace bench;

namespace {
/// The state of one case, from its compilation until it has its records.
struct CaseRun {
  CaseCommand command;
  const Results *storedBaseline = nullptr;
  std::optional<BenchmarkSession> session;
  /// The variants of `session` that the pool compiles.
  CompilePool::Batch variants;
  /// The comparisons that need more rounds.
  std::list<SuiteComparison> comparisons;
  /// Whether `session` has begun to run its input cases.
  bool hasResults = false;
  /// It is empty until the case is finished.
  std::string blob;
};

class SuiteRunner {
public:
  SuiteRunner(const DriverOptions &options, const bench::TargetMachine &machine,
              std::vector<CaseCommand> commands, CompilePool &pool,
              ProgressListener &progress);

  /// `storedCases` is null unless the baseline is a blob.
  Error compileCases(const CaseMap *storedCases);
  void measureCases();
  /// Finishes the cases that were cut short, and returns the suite's blob.
  std::string buildSuiteBlob();

private:
  Error createSession(CaseRun &run, const CaseMap *storedCases);
  /// Checks a case, and runs the first rounds of each of its input cases.
  Error startCase(CaseRun &run);
  Error continueCase(CaseRun &run);
  /// Finishes `run` if `error` is set, or if it needs no more rounds.
  void finishCaseIfDone(CaseRun &run, Error error);
  std::string serializeCase(CaseRun &run);
  std::string serializeFailure(const CaseRun &run, blob::StopReason reason,
                               const std::string &message) const;
  /// Returns why the suite cannot continue, if it cannot.
  std::optional<blob::StopReason> getAbortReason() const;
  void showProgress(size_t doneCount);

  const DriverOptions &options;
  const bench::TargetMachine &machine;
  CompilePool &pool;
  ProgressListener &progress;
  SuiteBudget budget;
  std::list<CaseRun> runs;
  size_t finishedCount = 0;
  /// The models whose source lines a result has already.
  StringSet<> listedModels;
  /// Receives each finished case at the path of `--blob`, in case this process
  /// is killed.
  std::ofstream journal;
};
} // namespace

static StringRef getRecordBytes(StringRef blob) {
  return blob.drop_front(sizeof(blob::FileHeader));
}

SuiteRunner::SuiteRunner(const DriverOptions &options,
                         const bench::TargetMachine &machine,
                         std::vector<CaseCommand> commands, CompilePool &pool,
                         ProgressListener &progress)
    : options(options), machine(machine), pool(pool), progress(progress),
      budget(options, commands.size()) {
  for (CaseCommand &command : commands)
    runs.emplace_back().command = std::move(command);
}

void SuiteRunner::showProgress(size_t doneCount) {
  progress.setDetail(
      formatv("{0} of {1} cases done", doneCount, runs.size()).str());
}

std::optional<blob::StopReason> SuiteRunner::getAbortReason() const {
  if (isInterrupted())
    return blob::StopReason::Interrupted;
  if (machine.executor->isDisconnected())
    return blob::StopReason::Disconnected;
  return std::nullopt;
}

Error SuiteRunner::createSession(CaseRun &run, const CaseMap *storedCases) {
  const DriverOptions &caseOptions = run.command.options;
  BaselineKind baselineKind = BaselineKind::Blob;
  if (storedCases) {
    const std::string &name = run.command.suiteCase.name;
    auto stored = storedCases->find(name);
    if (stored == storedCases->end())
      return createStringError("the baseline '" + options.baseline +
                               "' has no case '" + name + "'");
    run.storedBaseline = &stored->second;
  } else if (Error error =
                 identifyBaseline(caseOptions).moveInto(baselineKind)) {
    return error;
  }
  Expected<std::vector<CompiledVariant>> candidates =
      listCandidates(caseOptions);
  if (!candidates)
    return candidates.takeError();
  if (candidates->size() > 1)
    return createStringError("a case of a suite has one candidate; got " +
                             Twine(candidates->size()) +
                             ", from --schedule or --param");
  if (Error error = checkIsolation(caseOptions, 1, baselineKind))
    return error;
  run.session.emplace(caseOptions, machine, std::move(*candidates),
                      baselineKind, progress);
  run.variants = run.session->listPendingVariants();
  for (CompiledVariant *variant : run.variants)
    variant->pool = &pool;
  return Error::success();
}

Error SuiteRunner::compileCases(const CaseMap *storedCases) {
  std::vector<CompilePool::Batch> batches;
  for (CaseRun &run : runs) {
    if (!run.command.error.empty())
      continue;
    if (Error error = createSession(run, storedCases))
      run.command.error = toString(std::move(error));
    else
      batches.push_back(run.variants);
  }
  progress.beginStage("compiling the cases");
  size_t doneCount = runs.size() - batches.size();
  showProgress(doneCount);
  Error error = pool.compile(batches,
                             !maySkipIdentical(options)
                                 ? CompileJob::Mode::Case
                                 : CompileJob::Mode::DeduplicatedCase,
                             [&](size_t) { showProgress(++doneCount); });
  pool.stopWorkers();
  return error;
}

/// Returns the cause of `error`, which a session has returned for `variants`.
static Error explainCompileError(Error error,
                                 ArrayRef<CompiledVariant *> variants) {
  for (const CompiledVariant *variant : variants) {
    if (variant->isPending() || variant->hasOutput())
      continue;
    consumeError(std::move(error));
    return createStringError(
        (variant->info.isBaseline ? "in the baseline: " : "") +
        variant->getFailureMessage());
  }
  return error;
}

Error SuiteRunner::startCase(CaseRun &run) {
  if (!run.command.error.empty())
    return createStringError(run.command.error);
  BenchmarkSession &session = *run.session;
  if (Error error = session.compileVariants())
    return explainCompileError(std::move(error), run.variants);
  if (Error error = session.prepareRuns(run.storedBaseline))
    return error;
  for (auto [index, inputCase] : enumerate(session.getInputCases())) {
    MutableArrayRef<ResultRecords> group = session.getOrCreateGroup(index);
    run.hasResults = true;
    for (ResultRecords &result : group) {
      result.annotations.suiteCase = run.command.suiteCase;
      // This divides alpha among all cases, including those of other shards.
      result.annotations.validation.variant.groupCount *=
          run.command.suiteCase.caseCount;
    }
    if (Error error = session.checkInputCase(index))
      return error;
    if (count_if(group, std::mem_fn(&ResultRecords::isPending)) < 2) {
      if (Error error = session.timeInputCase(index))
        return error;
      continue;
    }
    progress.beginStage("measuring");
    SuiteComparison &comparison = run.comparisons.emplace_back(
        run.command.options, session.getRunner(), inputCase, group, budget);
    if (Error error = comparison.runFirstRounds())
      return error;
  }
  return Error::success();
}

Error SuiteRunner::continueCase(CaseRun &run) {
  progress.beginStage("measuring");
  for (SuiteComparison &comparison : run.comparisons)
    if (Error error = comparison.runNextRounds())
      return error;
  return Error::success();
}

std::string SuiteRunner::serializeFailure(const CaseRun &run,
                                          blob::StopReason reason,
                                          const std::string &message) const {
  CompiledVariant variant{run.command.options.compile};
  ResultRecords result{&variant};
  result.caseMetadata.remainingResultCount = 0;
  result.annotations.validation.variant.error = message;
  result.annotations.remote = options.remote;
  result.annotations.runInfo = options.runInfo;
  result.annotations.suiteCase = run.command.suiteCase;
  result.finish(reason);
  return serializeResults(result);
}

std::string SuiteRunner::serializeCase(CaseRun &run) {
  BenchmarkSession &session = *run.session;
  // An interrupt leaves the later input cases without results.
  std::ignore = session.getOrCreateGroup(session.getInputCases().size() - 1);
  MutableArrayRef<ResultRecords> results = session.annotateResults();
  for (ResultRecords &result : results) {
    ResultAnnotations &annotations = result.annotations;
    if (annotations.suiteCase.name.empty())
      annotations.suiteCase = run.command.suiteCase;
    if (result.isPending())
      result.finish(getAbortReason().value_or(blob::StopReason::Interrupted));
    // The cases of one file share its lines, including those of other chunks.
    const std::string &model = result.variant->options.frontend.model;
    if (std::exchange(annotations.sourceLines, {}).empty() ||
        !listedModels.insert(model).second)
      continue;
    if (auto file = options.compile.frontend.sources->read(model))
      annotations.sourceLines = getSourceLines((*file)->getBuffer());
  }
  return serializeResults(results);
}

void SuiteRunner::finishCaseIfDone(CaseRun &run, Error error) {
  run.comparisons.remove_if(std::mem_fn(&SuiteComparison::isFinished));
  if (!error && !run.comparisons.empty())
    return;
  for (size_t index = 0; !error && index < run.session->getInputCases().size();
       ++index)
    error = run.session->inspectInputCase(index);
  std::optional<blob::StopReason> abortReason = getAbortReason();
  bool hasFailed = bool(error);
  std::string message = toString(std::move(error));
  if (!hasFailed || (abortReason && run.hasResults))
    run.blob = serializeCase(run);
  else if (abortReason)
    run.blob = serializeFailure(run, *abortReason, "");
  else
    run.blob = serializeFailure(run, blob::StopReason::NotCompiled, message);
  run.comparisons.clear();
  run.session.reset();
  run.command.options = {};
  journal << std::string_view(getRecordBytes(run.blob)) << std::flush;
  showProgress(++finishedCount);
}

void SuiteRunner::measureCases() {
  if (const std::string &path = options.blobPath;
      !path.empty() && path != "-" && !isSpecialFile(path)) {
    journal.open(path, std::ios::binary);
    journal << BlobBuilder().buildBlob();
  }
  showProgress(0);
  for (CaseRun &run : runs)
    if (!getAbortReason())
      finishCaseIfDone(run, startCase(run));
  // The undecided cases take turns, so that none can exhaust the budget alone.
  while (finishedCount < runs.size() && !getAbortReason())
    for (CaseRun &run : runs)
      if (run.blob.empty() && !getAbortReason())
        finishCaseIfDone(run, continueCase(run));
}

std::string SuiteRunner::buildSuiteBlob() {
  std::string suiteBlob = BlobBuilder().buildBlob();
  for (CaseRun &run : runs) {
    if (run.blob.empty())
      finishCaseIfDone(run, make_error<InterruptedError>());
    suiteBlob += getRecordBytes(std::exchange(run.blob, {}));
  }
  progress.endStage();
  progress.setDetail("");
  return suiteBlob;
}

static Error checkSuiteOptions(const DriverOptions &options) {
  if (options.emit)
    return createStringError("--emit, --list-nodes and --extract take one "
                             "function of one model, not a suite");
  if (options.tunes || !options.saveSchedulePath.empty() ||
      options.schedules.size() > 1 ||
      any_of(options.params,
             [](const SweepParam &param) { return param.values.size() > 1; }))
    return createStringError(
        "a suite cannot be a sweep: it takes one --schedule, one value for "
        "each --param, and neither --tune nor --save-schedule");
  return Error::success();
}

Expected<std::string> bench::runSuite(DriverOptions options,
                                      const Results *storedBaseline,
                                      ProgressListener &progress) {
  if (Error error = checkSuiteOptions(options))
    return error;
  Expected<bench::TargetMachine> machine = setUpTargetMachine(options);
  if (!machine)
    return machine.takeError();
  // A pipe can be read only once, and its writer may need the lock.
  for (const std::string &path :
       concat<const std::string>(options.inputPaths, options.schedules))
    if (path == "-" || isSpecialFile(path))
      std::ignore = options.compile.frontend.sources->read(path);
  if (isSpecialFile(options.baselineSchedule))
    std::ignore =
        options.compile.frontend.sources->read(options.baselineSchedule);

  MeasurementLock lock([&](StringRef stage) { progress.beginStage(stage); });
  if (Error error = lock.lockShared())
    return error;
  CompilePool pool(options.commandLine);
  Expected<std::vector<CaseCommand>> commands =
      listSuiteCases(options, storedBaseline, pool);
  if (!commands)
    return commands.takeError();
  std::optional<CaseMap> storedCases;
  if (storedBaseline)
    storedCases = splitIntoCases(*storedBaseline);
  SuiteRunner runner(options, *machine, std::move(*commands), pool, progress);
  if (Error error = runner.compileCases(storedCases ? &*storedCases : nullptr))
    return error;

  progress.setCrashContext(options.compile.frontend.model, "reporting");
  if (Error error = lock.lockForMeasuring(!options.remote.empty()))
    return error;
  InterruptScope interruptScope;
  runner.measureCases();
  return runner.buildSuiteBlob();
}
