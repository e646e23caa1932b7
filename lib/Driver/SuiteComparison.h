//===- SuiteComparison.h - Times one pair of a suite ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_SUITECOMPARISON_H
#define BENCH_LIB_DRIVER_SUITECOMPARISON_H

#include "PairedBenchmark.h"

namespace bench {

/// The measuring time that the comparisons of a suite share.
class SuiteBudget {
public:
  /// Uses `--budget-ms` if it is set. Otherwise each comparison adds a share.
  SuiteBudget(const DriverOptions &options, size_t caseCount);

  void addComparison();
  void spend(double seconds) { remainingSeconds -= seconds; }
  bool isExhausted() const { return remainingSeconds <= 0; }

  /// Returns the seconds that a comparison may use before the others have run.
  double getShareSeconds() const { return shareSeconds; }
  /// Returns whether the budget is that of `--budget-ms`.
  bool isUserBudget() const { return hasUserBudget; }

private:
  bool hasUserBudget;
  double remainingSeconds, shareSeconds;
};

/// Times a baseline and a candidate in steps, until the gates are decided, or
/// without a speed gate the verdict. On the first sign of a regression it
/// discards the samples, so that only fresh rounds can fail a suite.
class SuiteComparison {
public:
  /// All arguments except `options` must outlive this object.
  SuiteComparison(DriverOptions options, RunnerClient &runner,
                  const InputCase &inputCase,
                  llvm::MutableArrayRef<ResultRecords> group,
                  SuiteBudget &budget);
  SuiteComparison(const SuiteComparison &) = delete;

  /// Runs the rounds that decide most comparisons, within a share of the
  /// budget.
  llvm::Error runFirstRounds();
  /// Runs the rounds up to the next interim analysis, or finishes the results
  /// if the budget is exhausted.
  llvm::Error runNextRounds();
  bool isFinished() const { return benchmark->isFinished(); }

private:
  /// Runs one round, and the analysis if one is due.
  llvm::Error runRound();
  /// Finishes the results if they are decided, or restarts after a regression.
  llvm::Error reviewResults();
  bool isAtAnalysis() const;
  bool isOutOfTime() const;
  void finishResults(blob::StopReason reason);

  DriverOptions options;
  RunnerClient &runner;
  const InputCase &inputCase;
  llvm::MutableArrayRef<ResultRecords> group;
  SuiteBudget &budget;
  std::optional<PairedBenchmark> benchmark;
  /// The budget is enforced only after this many rounds.
  uint64_t minRoundCount;
  bool isRemeasuring = false;
};

} // namespace bench

#endif // BENCH_LIB_DRIVER_SUITECOMPARISON_H
