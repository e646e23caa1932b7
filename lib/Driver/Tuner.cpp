//===- Tuner.cpp - Runs the search of --tune ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `KnobSearch` proposes a batch of points. They are compiled and checked, and
// then timed in one round with the leaders, so a clear loser costs a few calls.
// The leaders get some more rounds, which select the finalists. The minimum of
// many noisy times is biased, so those samples are discarded, and the finalists
// are compared afresh as an ordinary sweep.
//
//===----------------------------------------------------------------------===//

#include "Tuner.h"

#include "BenchmarkSession.h"
#include "CompilePool.h"
#include "ExpectedOutputs.h"
#include "KnobSpace.h"
#include "PairedBenchmark.h"
#include "bench/CodeGen/LibraryDigest.h"
#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Execution/MeasurementLock.h"
#include "bench/Report/Format.h"
#include "bench/Runtime/Host.h"
#include "bench/Support/Interrupt.h"
#include "bench/Support/Terminal.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <cmath>

using namespace llvm;
using namespace bench;

static constexpr double kDefaultSearchSeconds = 60;
/// The fraction of the budget that is left for the leaders and the finalists.
static constexpr double kFinalBudgetFraction = 0.2;
/// Limits the part of a large `--budget-ms` that is spent on tied finalists.
static constexpr double kMaxConfirmationSeconds = 10;
/// The number of leaders that run again in the round of each batch.
static constexpr size_t kAnchorCount = 3;
/// The number of leaders in each extra round that selects the finalists.
static constexpr size_t kSelectionSizes[] = {8, 8, 6, 5};
static constexpr size_t kFinalistCount = 3;
/// A variant that is this much slower than the leader gets no further round.
static constexpr double kMaxContenderRatio = 1.25;
/// The libraries of all but this many leaders are deleted.
static constexpr size_t kKeptLibraryCount = 16;

namespace {
/// A point that was compiled.
struct Evaluation {
  CompiledVariant variant;
  /// For each input case, the check and the first round, or else the failure.
  std::vector<ResultRecords> results;
  /// The first point that has the same code, if it is another one.
  std::optional<size_t> original;

  bool hasFailed() const {
    return any_of(results, [](const ResultRecords &result) {
      return !result.isPending();
    });
  }
};

class Tuner {
public:
  Tuner(const DriverOptions &options, const bench::TargetMachine &machine,
        const KnobSpace &space, BaselineKind baselineKind,
        ProgressListener &progress);

  Expected<std::string> run();

private:
  using Clock = std::chrono::steady_clock;

  double getElapsedSeconds() const {
    return std::chrono::duration<double>(Clock::now() - startTime).count();
  }
  bool isExplorationOver() const {
    return getElapsedSeconds() > (1 - kFinalBudgetFraction) * budgetSeconds;
  }
  /// Takes the lock for measuring or for compiling. The wait is not budgeted.
  Error acquireLock(bool isMeasuring);
  void showProgress();

  /// Evaluates batches of points, and then selects among the leaders.
  Error runSearch();
  Error compileBatch(ArrayRef<size_t> points);
  /// Creates `session` from the first batch, and sets up the output check.
  Error createSession(ArrayRef<size_t> points);
  /// Creates the results of `point` and checks it, unless it is a duplicate.
  Error checkPoint(size_t point);
  /// Times `points` together in one round on each input case.
  Error runRound(ArrayRef<size_t> points);
  /// Passes the current time of every point to `search`.
  void updateSearch();
  /// Returns up to `count` leaders with distinct code, which can still run.
  std::vector<size_t> getContenders(size_t count,
                                    double maxRatio = kMaxContenderRatio) const;
  void deleteSlowLibraries();

  /// Returns the geometric mean over the input cases, if `point` was timed.
  std::optional<double> getMeanTime(size_t point) const;
  std::vector<size_t> selectFinalists() const;
  /// Returns the results of all points but `finalists`.
  std::vector<ResultRecords>
  collectSearchResults(ArrayRef<size_t> finalists) const;
  Expected<std::string> confirmFinalists(ArrayRef<size_t> finalists);

  const DriverOptions &options;
  /// The options of the search, which has no gates.
  DriverOptions searchOptions;
  const bench::TargetMachine &machine;
  const KnobSpace &space;
  BaselineKind baselineKind;
  ProgressListener &progress;
  MeasurementLock lock;
  Clock::time_point startTime = Clock::now();
  double budgetSeconds;

  KnobSearch search;
  CompilePool pool;
  /// Provides the inputs, the runner and the output check of the search.
  std::optional<BenchmarkSession> session;
  std::map<size_t, Evaluation> evaluations;
  std::map<std::string, size_t> pointsByDigest;
  /// The metadata of the first variant that compiled.
  const LibraryMetadata *firstMetadata = nullptr;
  /// The times on each input case.
  std::vector<RelativeTimes> times;
};
} // namespace

/// Returns a copy of `variant` that does not own the library.
static CompiledVariant borrowVariant(const CompiledVariant &variant) {
  CompiledVariant copy{variant.options, variant.info};
  if (variant.hasOutput())
    copy.outcome.emplace<CompileOutput>(variant.getLibrary(),
                                        variant.getOutput().result);
  else
    copy.outcome.emplace<CompileFailure>(variant.getFailureMessage());
  return copy;
}

Tuner::Tuner(const DriverOptions &options, const bench::TargetMachine &machine,
             const KnobSpace &space, BaselineKind baselineKind,
             ProgressListener &progress)
    : options(options), searchOptions(options), machine(machine), space(space),
      baselineKind(baselineKind), progress(progress),
      lock([&progress](StringRef stage) { progress.beginStage(stage); }),
      budgetSeconds(options.hasUserBudget
                        ? options.baseRequest.protocol.budgetMs / 1000
                        : kDefaultSearchSeconds),
      search(space.getGrid(), options.baseRequest.protocol.seed),
      pool(options.commandLine) {
  searchOptions.thresholds = {};
  searchOptions.hasUserBudget = false;
}

Error Tuner::acquireLock(bool isMeasuring) {
  Clock::time_point waitStart = Clock::now();
  Error error = isMeasuring ? lock.lockForMeasuring(!options.remote.empty())
                            : lock.lockShared();
  startTime += Clock::now() - waitStart;
  return error;
}

void Tuner::showProgress() {
  std::string detail = formatv("{0} of {1} combinations", evaluations.size(),
                               space.getGrid().getPointCount());
  for (size_t leader : search.getLeaders(1))
    detail += ", best " + formatTime(getMeanTime(leader));
  progress.setDetail(detail);
}

Error Tuner::compileBatch(ArrayRef<size_t> points) {
  if (Error error = acquireLock(/*isMeasuring=*/false))
    return error;
  progress.beginStage("compiling the variants");
  std::vector<CompilePool::Batch> batches;
  for (size_t point : points) {
    CompiledVariant &variant =
        evaluations.try_emplace(point, space.makeVariant(point))
            .first->second.variant;
    variant.options.instrument.probesAllNodes = true;
    variant.info.isScriptDefault =
        !variant.info.params.empty() &&
        is_contained(space.getDefaultPoints(), point);
    variant.info.combinationCount =
        static_cast<int64_t>(space.getGrid().getPointCount());
    batches.push_back({&variant});
  }
  if (Error error = pool.compile(batches, CompileJob::Mode::Variants))
    return error;
  // The names must tell all schedules apart, whichever of them the batch has.
  for (const CompilePool::Batch &batch : batches) {
    CompiledVariant other{batch.front()->options};
    if (options.schedules.size() > 1)
      other.options.schedule.name += '*';
    nameVariants({batch.front(), &other});
  }
  return Error::success();
}

Error Tuner::createSession(ArrayRef<size_t> points) {
  std::vector<CompiledVariant> candidates;
  // The output check takes the model's properties from the first candidate.
  for (bool hasOutput : {true, false})
    for (size_t point : points)
      if (const CompiledVariant &variant = evaluations.at(point).variant;
          variant.hasOutput() == hasOutput)
        candidates.push_back(borrowVariant(variant));
  session.emplace(searchOptions, machine, std::move(candidates), baselineKind,
                  progress);
  Error error = session->compileVariants();
  if (!error)
    error = session->prepareRuns(/*storedBaseline=*/nullptr);
  times.resize(session->getInputCases().size());
  return error;
}

Error Tuner::checkPoint(size_t point) {
  Evaluation &evaluation = evaluations.at(point);
  CompiledVariant &variant = evaluation.variant;
  if (variant.hasOutput()) {
    const LibraryMetadata &metadata = variant.getMetadata();
    firstMetadata = firstMetadata ? firstMetadata : &metadata;
    if (Error error = checkSignatures(*firstMetadata, metadata))
      return error;
    RunnerClient &runner = session->getRunner();
    for (int64_t index :
         metadata.signature.value_or(Signature()).writtenArguments)
      if (!runner.isOutputArgument(index))
        runner.addOutputArguments(index);
    if (std::optional<std::string> digest =
            readLibraryDigest(variant.getLibrary().path);
        digest && !options.measuresIdentical)
      if (auto [entry, isNew] = pointsByDigest.try_emplace(*digest, point);
          !isNew)
        evaluation.original = entry->second;
  }

  std::vector<ResultRecords> results;
  for (auto [caseIndex, inputCase] : enumerate(session->getInputCases())) {
    ResultRecords &result =
        results.emplace_back(session->makeResult(variant, caseIndex));
    if (!result.isPending() || evaluation.original)
      continue;
    if (OutputChecker *checker = session->getChecker())
      if (Error error = checker->checkGroup(inputCase, result))
        return error;
    if (Error error = checkExpectedOutputs(options, session->getRunner(),
                                           progress, inputCase, result))
      return error;
  }
  evaluation.results = std::move(results);
  return Error::success();
}

Error Tuner::runRound(ArrayRef<size_t> points) {
  progress.beginStage("measuring");
  for (auto [caseIndex, inputCase] : enumerate(session->getInputCases())) {
    std::vector<size_t> members;
    std::vector<ResultRecords> group;
    for (size_t point : points) {
      const Evaluation &evaluation = evaluations.at(point);
      if (evaluation.hasFailed())
        continue;
      members.push_back(point);
      group.push_back(evaluation.results[caseIndex]);
      group.back().records = {};
    }
    // A crash finishes its variant, and the round is then repeated.
    PairedBenchmark benchmark(searchOptions, session->getRunner(), inputCase,
                              group);
    while (!benchmark.isFinished() && benchmark.getRoundCount() == 0)
      if (Error error = benchmark.runRound())
        return error;
    if (group.empty())
      return Error::success();

    std::string blob = serializeResults(group);
    Expected<Results> results = readBlob(blob);
    if (!results)
      return results.takeError();
    AnalyzedResults analyzed = analyzeComparisons(std::move(*results));
    std::map<size_t, double> seconds;
    for (const RankEntry &entry : analyzed.summary.groups.front().ranking)
      seconds[members[entry.result]] = entry.time;
    times[caseIndex].addRound(seconds);
    for (auto [point, result] : zip_equal(members, group)) {
      ResultRecords &stored = evaluations.at(point).results[caseIndex];
      if (!seconds.contains(point))
        stored = std::move(result);
      else if (stored.records.empty())
        stored.records = std::move(result.records);
    }
  }
  updateSearch();
  return Error::success();
}

std::optional<double> Tuner::getMeanTime(size_t point) const {
  point = evaluations.at(point).original.value_or(point);
  if (evaluations.at(point).hasFailed())
    return std::nullopt;
  double mean = 1;
  for (const RelativeTimes &caseTimes : times) {
    std::optional<double> seconds = caseTimes.getTime(point);
    if (!seconds)
      return std::nullopt;
    mean *= std::pow(*seconds, 1 / static_cast<double>(times.size()));
  }
  return mean;
}

void Tuner::updateSearch() {
  for (size_t point : make_first_range(evaluations))
    search.setTime(point, getMeanTime(point));
  showProgress();
}

std::vector<size_t> Tuner::getContenders(size_t count, double maxRatio) const {
  std::vector<size_t> contenders;
  for (size_t point : search.getLeaders(SIZE_MAX)) {
    const Evaluation &evaluation = evaluations.at(point);
    if (evaluation.original || !evaluation.variant.getOutput().tempFile)
      continue;
    if (contenders.size() == count ||
        (!contenders.empty() &&
         *getMeanTime(point) > maxRatio * *getMeanTime(contenders.front())))
      break;
    contenders.push_back(point);
  }
  return contenders;
}

void Tuner::deleteSlowLibraries() {
  std::vector<size_t> kept = getContenders(kKeptLibraryCount, INFINITY);
  append_range(kept, space.getDefaultPoints());
  for (auto &[point, evaluation] : evaluations)
    if (evaluation.variant.hasOutput() && !is_contained(kept, point))
      evaluation.variant.getOutput().tempFile.reset();
}

Error Tuner::runSearch() {
  size_t maxPointCount = options.hasUserBudget ? space.getGrid().getPointCount()
                                               : search.getDefaultPointCount();
  size_t cpuCount = std::clamp<size_t>(runtime::countUsableCpus(), 2, 8);
  size_t batchSize = 2 * cpuCount;
  // The scripts' own values come first, so that the winner is never slower.
  std::vector<size_t> points = space.getDefaultPoints().vec();
  for (size_t point : points)
    search.setTime(point, std::nullopt);
  while (true) {
    size_t count = std::min(
        batchSize, maxPointCount - std::min(maxPointCount, evaluations.size()));
    append_range(points,
                 search.proposePoints(count - std::min(count, points.size())));
    if (points.empty())
      break;
    double batchStart = getElapsedSeconds();
    showProgress();
    Error error = compileBatch(points);
    if (!error && !session)
      error = createSession(points);
    if (!error)
      error = acquireLock(/*isMeasuring=*/true);
    if (error)
      return error;

    std::vector<size_t> members = getContenders(kAnchorCount);
    for (size_t point : points) {
      if (!members.empty() && isExplorationOver() &&
          !is_contained(space.getDefaultPoints(), point)) {
        evaluations.erase(point);
        continue;
      }
      if (Error checkError = checkPoint(point))
        return checkError;
      if (!evaluations.at(point).original && !evaluations.at(point).hasFailed())
        members.push_back(point);
    }
    if (Error roundError = runRound(members))
      return roundError;
    updateSearch();
    deleteSlowLibraries();

    // The next batch must fit in the budget, at the speed of this one.
    double secondsPerPoint =
        (getElapsedSeconds() - batchStart) / static_cast<double>(points.size());
    double remainingSeconds =
        ((1 - kFinalBudgetFraction) * budgetSeconds) - getElapsedSeconds();
    batchSize = static_cast<size_t>(std::clamp(
        remainingSeconds / secondsPerPoint, 0.0, 2.0 * double(cpuCount)));
    points.clear();
  }

  pool.stopWorkers();
  for (size_t count : kSelectionSizes) {
    std::vector<size_t> contenders = getContenders(count);
    if (contenders.size() <= kFinalistCount ||
        getElapsedSeconds() > (1 - (kFinalBudgetFraction / 2)) * budgetSeconds)
      break;
    if (Error error = runRound(contenders))
      return error;
  }
  return Error::success();
}

std::vector<size_t> Tuner::selectFinalists() const {
  std::vector<size_t> finalists = getContenders(kFinalistCount);
  // Without a baseline, the gain is reported over the scripts' own values.
  for (size_t point : space.getDefaultPoints())
    if (baselineKind == BaselineKind::None && getMeanTime(point) &&
        !is_contained(finalists, point))
      finalists.push_back(point);
  return finalists;
}

std::vector<ResultRecords>
Tuner::collectSearchResults(ArrayRef<size_t> finalists) const {
  std::vector<ResultRecords> results;
  for (const auto &[point, evaluation] : evaluations) {
    size_t timedPoint = evaluation.original.value_or(point);
    const Evaluation &timed = evaluations.at(timedPoint);
    // An interrupt can leave a point without a time.
    if (is_contained(finalists, point) ||
        (!timed.hasFailed() && !getMeanTime(point)))
      continue;
    for (auto [caseIndex, ownResult] : enumerate(evaluation.results)) {
      const ResultRecords &source = timed.results[caseIndex];
      // A variant that fails on one input case has a row only there.
      if (timed.hasFailed() && source.isPending())
        continue;
      ResultRecords &result = results.emplace_back(ownResult);
      Validation &validation = result.annotations.validation;
      validation.thresholds = options.thresholds;
      validation.variant.isSearchOnly = true;
      validation.variant.searchTime = times[caseIndex].getTime(timedPoint);
      if (evaluation.original)
        shareSamples(source, result);
      if (result.isPending())
        result.finish(blob::StopReason::Eliminated);
    }
  }
  return results;
}

Expected<std::string> Tuner::confirmFinalists(ArrayRef<size_t> finalists) {
  DriverOptions finalOptions = options;
  // Without `--budget-ms`, the finalists get the usual budget of a sweep.
  if (options.hasUserBudget) {
    double seconds = std::clamp(budgetSeconds - getElapsedSeconds(), 1e-3,
                                kMaxConfirmationSeconds);
    finalOptions.baseRequest.protocol.budgetMs =
        1000 * seconds / static_cast<double>(times.size());
  }
  std::vector<CompiledVariant> candidates;
  for (size_t point : finalists) {
    const CompiledVariant &variant = evaluations.at(point).variant;
    candidates.emplace_back(borrowVariant(variant)).diagnostics =
        variant.diagnostics;
  }
  progress.setDetail("the finalists");
  BenchmarkSession finalSession(finalOptions, machine, std::move(candidates),
                                baselineKind, progress);
  Error error = finalSession.compileVariants();
  if (!error)
    error = finalSession.prepareRuns(/*storedBaseline=*/nullptr);
  if (error)
    return error;
  for (auto [caseIndex, caseTimes] : enumerate(times))
    for (auto [point, result] : zip_equal(
             finalists, finalSession.getOrCreateGroup(caseIndex).take_back(
                            finalists.size())))
      result.annotations.validation.variant.searchTime =
          caseTimes.getTime(evaluations.at(point).original.value_or(point));
  finalSession.addResults(collectSearchResults(finalists));
  return finalSession.runInputCases();
}

Expected<std::string> Tuner::run() {
  InterruptScope interruptScope;
  Error error = runSearch();
  std::vector<size_t> finalists;
  std::string blob;
  if (!error)
    finalists = selectFinalists();
  if (!error && !finalists.empty())
    error = confirmFinalists(finalists).moveInto(blob);
  progress.setDetail("");
  if (!error && !blob.empty())
    return blob;

  // The ranking so far survives an interrupt and a lost connection.
  std::vector<ResultRecords> results = collectSearchResults({});
  if (error && (results.empty() ||
                !(isInterrupted() || machine.executor->isDisconnected())))
    return error;
  progress.endStage();
  if (error)
    printDiagnostic(
        "note: the search stopped early: " + toString(std::move(error)) + "\n");
  else if (!firstMetadata)
    printDiagnostic(evaluations.begin()->second.variant.diagnostics);
  session->addResults(std::move(results));
  return serializeResults(session->annotateResults());
}

Expected<std::string> bench::tuneKnobs(const DriverOptions &options,
                                       const bench::TargetMachine &machine,
                                       BaselineKind baselineKind,
                                       ProgressListener &progress) {
  if (baselineKind == BaselineKind::Blob)
    return createStringError("--tune cannot be combined with a blob as "
                             "--baseline; save the baseline with --emit=lib");
  if (options.compile.instrument.isolate)
    return createStringError(
        "--tune cannot be combined with --isolate; use --instrument-nodes");
  if (!options.saveOutputsDirectory.empty())
    return createStringError("--tune cannot be combined with --save-outputs; "
                             "run the script of --save-schedule with it");
  Expected<KnobSpace> space = KnobSpace::create(options);
  if (!space)
    return space.takeError();
  return Tuner(options, machine, *space, baselineKind, progress).run();
}
