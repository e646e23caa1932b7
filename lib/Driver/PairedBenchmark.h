//===- PairedBenchmark.h - Times variants against each other ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_PAIREDBENCHMARK_H
#define BENCH_LIB_DRIVER_PAIREDBENCHMARK_H

#include "ResultRecords.h"
#include "bench/Comparison/StoppingRule.h"

namespace bench {

/// Runs the rounds of one comparison group, one at a time, so that a caller can
/// interleave several groups.
class PairedBenchmark {
public:
  /// All arguments must outlive this object.
  PairedBenchmark(const DriverOptions &options, RunnerClient &runner,
                  const InputCase &inputCase,
                  llvm::MutableArrayRef<ResultRecords> group);

  /// Runs one round of the pending members, and finishes those that failed or
  /// need no more rounds. It requires `!isFinished()`.
  llvm::Error runRound();

  bool isFinished() const;
  /// Returns the number of complete rounds.
  uint64_t getRoundCount() const { return rule.getRoundCount(); }
  /// Returns the seconds that count toward the time budget.
  double getElapsedSeconds() const { return rule.getElapsedSeconds(); }

private:
  const DriverOptions &options;
  RunnerClient &runner;
  const InputCase &inputCase;
  llvm::MutableArrayRef<ResultRecords> group;
  StoppingRule rule;
  bool timesOnlyProbed = false;
  /// Maps the index of each member of a sweep that is not timed to that of the
  /// first member with the same code.
  std::map<size_t, size_t> originals;
};

/// Gives `duplicate` the check, the samples and the end of `original`, whose
/// variant has the same code and data.
void shareSamples(const ResultRecords &original, ResultRecords &duplicate);

/// Runs rounds of the pending members of `group`, which is one comparison
/// group, until the stopping rule finishes all of them.
llvm::Error runPairedBenchmark(const DriverOptions &options,
                               RunnerClient &runner, const InputCase &inputCase,
                               llvm::MutableArrayRef<ResultRecords> group,
                               ProgressListener &progress);

} // namespace bench

#endif // BENCH_LIB_DRIVER_PAIREDBENCHMARK_H
