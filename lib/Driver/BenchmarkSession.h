//===- BenchmarkSession.h - Compiles, checks and times variants -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_BENCHMARKSESSION_H
#define BENCH_LIB_DRIVER_BENCHMARKSESSION_H

#include "ExecutorSetup.h"
#include "OutputChecker.h"
#include "Variants.h"

namespace bench {

/// Holds the variants of one model, from their compilation to their results.
class BenchmarkSession {
public:
  BenchmarkSession(const DriverOptions &options, const TargetMachine &machine,
                   std::vector<CompiledVariant> candidateVariants,
                   BaselineKind baselineKind, ProgressListener &progress);

  /// Returns the variants that `compileVariants` would compile, starting with
  /// the candidates. The caller may compile them first, with the input data.
  std::vector<CompiledVariant *> listPendingVariants();
  llvm::Error compileVariants();
  /// Uploads the inputs, verifies that the variants are comparable, and sets up
  /// the output check.
  llvm::Error prepareRuns(const Results *storedBaseline);
  /// Returns the blob of all variants on all input cases.
  llvm::Expected<std::string> runInputCases();

  /// The following functions are the steps of `runInputCases`, which a suite
  /// interleaves with those of other sessions.
  llvm::ArrayRef<InputCase> getInputCases() const { return inputs.inputCases; }
  /// Returns the result of each variant on an input case. It creates those of
  /// all input cases up to `caseIndex`, and they keep their addresses.
  llvm::MutableArrayRef<ResultRecords> getOrCreateGroup(size_t caseIndex);
  /// Checks the outputs and counts the buffers on an input case, and finishes
  /// the results that must not be timed.
  llvm::Error checkInputCase(size_t caseIndex);
  /// Times the pending results of an input case.
  llvm::Error timeInputCase(size_t caseIndex);
  /// Adds the explanations and the event counts to an input case that is timed.
  llvm::Error inspectInputCase(size_t caseIndex);
  /// Adds the metadata that no runner has to the results, and returns them.
  llvm::MutableArrayRef<ResultRecords> annotateResults();
  RunnerClient &getRunner() { return runner; }

  /// The following functions serve a search, which has variants of its own.
  /// Returns the output check, or null if there is none.
  OutputChecker *getChecker() { return checker ? &*checker : nullptr; }
  /// Returns a result without samples, which is pending if `variant` compiled.
  ResultRecords makeResult(const CompiledVariant &variant,
                           size_t caseIndex) const;
  /// Sets finished results that `annotateResults` appends to the session's.
  void addResults(std::vector<ResultRecords> finishedResults) {
    addedResults = std::move(finishedResults);
  }

private:
  bool isComparison() const { return variants.size() > 1 || options.tunes; }
  /// Compiles `variant`, prints its diagnostics, and fails unless it compiles.
  llvm::Error compileRequiredVariant(CompiledVariant &variant,
                                     Artifact artifact);
  llvm::Error compileBatch(llvm::MutableArrayRef<CompiledVariant> batch);
  /// Returns whether the baseline and the only candidate need not be timed.
  bool isIdenticalPair() const;
  /// Calls the code of an identical pair once, and finishes its results.
  llvm::Error finishIdenticalPair(const InputCase &inputCase,
                                  llvm::MutableArrayRef<ResultRecords> group);
  llvm::Error readBaselineMetadata();
  llvm::Error verifyBaseline() const;
  CaseMetadata getCaseMetadata(const CompiledVariant &variant,
                               size_t caseIndex) const;
  llvm::Error countBuffers(ResultRecords &result,
                           const CompiledVariant &counter,
                           const InputCase &inputCase);

  const DriverOptions &options;
  const TargetMachine &machine;
  ProgressListener &progress;
  std::optional<CompiledVariant> baseline;
  std::vector<CompiledVariant> candidates;
  /// If a gate needs buffer counts, a counting clone of each candidate.
  std::vector<CompiledVariant> counters;
  /// The baseline, if any, followed by the candidates.
  std::vector<CompiledVariant *> variants;

  /// The input cases and the input data, which all variants run on.
  CompileResult inputs;
  RunnerClient runner{*machine.executor};
  std::optional<OutputChecker> checker;
  std::vector<ResultRecords> results, addedResults;
};

/// Returns whether the command may leave a pair with identical code untimed.
bool maySkipIdentical(const DriverOptions &options);

/// Fails if `--isolate` is combined with more than one compiled variant.
llvm::Error checkIsolation(const DriverOptions &options, size_t candidateCount,
                           BaselineKind baselineKind);

/// Compiles the candidates and the baseline, checks and times them on each
/// input case, and returns the blob. `storedBaseline` is null unless
/// `baselineKind` is `Blob`.
llvm::Expected<std::string>
runBenchmarks(const DriverOptions &options, const TargetMachine &machine,
              std::vector<CompiledVariant> candidates,
              BaselineKind baselineKind, const Results *storedBaseline,
              ProgressListener &progress);

} // namespace bench

#endif // BENCH_LIB_DRIVER_BENCHMARKSESSION_H
