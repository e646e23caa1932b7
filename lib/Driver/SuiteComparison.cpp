//===- SuiteComparison.cpp - Times one pair of a suite --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SuiteComparison.h"

#include "bench/Comparison/ComparisonAnalysis.h"

using namespace llvm;
using namespace bench;

/// Each comparison adds this to the default budget.
static constexpr double kShareSeconds = 5;
/// A ratio that equals its threshold is never decided, so one comparison may
/// use only this much of the default budget.
static constexpr double kMaxComparisonSeconds = 4 * kShareSeconds;
/// A comparison that needs more rounds than this waits for the other cases.
static constexpr uint64_t kFirstRoundCount = 13;

/// Returns the round count of the second interim analysis. The first has too
/// few rounds to be trusted with a pass.
static uint64_t getNominalRoundCount() {
  return getNextAnalysisRound(getNextAnalysisRound(1) + 1);
}

SuiteBudget::SuiteBudget(const DriverOptions &options, size_t caseCount)
    : hasUserBudget(options.hasUserBudget),
      remainingSeconds(
          hasUserBudget ? options.baseRequest.protocol.budgetMs / 1000 : 0),
      shareSeconds(hasUserBudget
                       ? remainingSeconds / static_cast<double>(caseCount)
                       : kShareSeconds) {}

void SuiteBudget::addComparison() {
  remainingSeconds += hasUserBudget ? 0 : kShareSeconds;
}

SuiteComparison::SuiteComparison(DriverOptions caseOptions,
                                 RunnerClient &runner,
                                 const InputCase &inputCase,
                                 MutableArrayRef<ResultRecords> group,
                                 SuiteBudget &budget)
    : options(std::move(caseOptions)), runner(runner), inputCase(inputCase),
      group(group), budget(budget),
      minRoundCount(budget.isUserBudget() ? getNextAnalysisRound(1)
                                          : getNominalRoundCount()) {
  budget.addComparison();
  // This class enforces the default budget, and leaves the timeout to the rule.
  blob::Protocol &protocol = options.baseRequest.protocol;
  if (!std::exchange(options.hasUserBudget, true))
    protocol.budgetMs =
        protocol.timeoutSeconds * 1000 * static_cast<double>(group.size());
  benchmark.emplace(options, runner, inputCase, group);
}

bool SuiteComparison::isAtAnalysis() const {
  uint64_t roundCount = benchmark->getRoundCount();
  return roundCount >= getNominalRoundCount() &&
         roundCount == getNextAnalysisRound(roundCount);
}

bool SuiteComparison::isOutOfTime() const {
  if (options.baseRequest.protocol.repeat != blob::kAuto ||
      benchmark->getRoundCount() < minRoundCount)
    return false;
  return budget.isExhausted() ||
         (!budget.isUserBudget() &&
          benchmark->getElapsedSeconds() > kMaxComparisonSeconds);
}

void SuiteComparison::finishResults(blob::StopReason reason) {
  for (ResultRecords &result : group)
    if (result.isPending())
      result.finish(reason);
}

Error SuiteComparison::reviewResults() {
  std::string groupBlob = serializeResults(group);
  Expected<Results> results = readBlob(groupBlob);
  if (!results)
    return results.takeError();
  AnalyzedResults analyzed = analyzeComparisons(std::move(*results));
  const Comparison &comparison =
      analyzed.summary.groups.front().comparisons.front();
  auto speedGates =
      make_filter_range(analyzed.summary.gates, [](const Gate &gate) {
        return gate.kind == Gate::Speed;
      });

  bool isRegression = comparison.verdict == Verdict::Slower ||
                      any_of(speedGates, [](const Gate &gate) {
                        return gate.outcome == Gate::Failed;
                      });
  if (isRegression && !isRemeasuring) {
    isRemeasuring = true;
    // No budget may keep the fresh rounds from repeating the finding.
    minRoundCount = std::max(
        minRoundCount, getNextAnalysisRound(benchmark->getRoundCount() + 1));
    for (ResultRecords &result : group) {
      result.records = {};
      result.end.reset();
      result.annotations.suiteCase.isRemeasured = true;
    }
    benchmark.emplace(options, runner, inputCase, group);
    return Error::success();
  }

  // No further round lets a gate pass on unchecked outputs.
  bool isBlocked =
      analyzed.results[comparison.candidate].validation.isUnchecked() &&
      comparison.verdict != Verdict::Inconclusive;
  if (!speedGates.empty() && all_of(speedGates, [&](const Gate &gate) {
        return gate.outcome != Gate::Undecided || isBlocked;
      }))
    finishResults(blob::StopReason::Decided);
  return Error::success();
}

Error SuiteComparison::runRound() {
  double previousSeconds = benchmark->getElapsedSeconds();
  if (Error error = benchmark->runRound())
    return error;
  budget.spend(benchmark->getElapsedSeconds() - previousSeconds);
  return isFinished() || isAtAnalysis() ? reviewResults() : Error::success();
}

Error SuiteComparison::runFirstRounds() {
  while (!isFinished() && !isRemeasuring &&
         benchmark->getRoundCount() < kFirstRoundCount &&
         (benchmark->getRoundCount() < minRoundCount ||
          benchmark->getElapsedSeconds() < budget.getShareSeconds()))
    if (Error error = runRound())
      return error;
  return Error::success();
}

Error SuiteComparison::runNextRounds() {
  do {
    if (isOutOfTime()) {
      finishResults(blob::StopReason::Undecided);
      return reviewResults();
    }
    if (Error error = runRound())
      return error;
  } while (!isFinished() && !isAtAnalysis());
  return Error::success();
}
