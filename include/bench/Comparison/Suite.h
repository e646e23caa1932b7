//===- Suite.h - The results of many cases ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPARISON_SUITE_H
#define BENCH_COMPARISON_SUITE_H

#include "bench/Comparison/ComparisonSummary.h"
#include "llvm/Support/Error.h"

namespace bench {

/// Returns whether `results` are those of a suite.
bool isSuite(const Results &results);

/// Returns the name of the case of `result`. Outside a suite, that is the stem
/// of the model's file name.
std::string getCaseName(const Result &result);

/// Returns a name that no other result of a report has, as in
/// `conv/small[arg0=4x8] (baseline)`.
std::string getResultName(const Result &result);

/// Sets `Variant::isInSweep` in the results of a single model.
void markSweepVariants(Results &results);

/// Maps the name of each case to its results.
using CaseMap = std::map<std::string, Results>;
CaseMap splitIntoCases(Results results);

/// The results of one blob, and the path that messages name it by.
struct NamedResults {
  std::string path;
  Results results;
};

/// Combines shards, suites and the blobs of single models into one suite. Fails
/// if a shard or a case occurs twice, or if the shards are of different runs.
llvm::Expected<Results> mergeBlobs(std::vector<NamedResults> blobs);

/// Names the shards and counts the cases that `suite` lacks. Returns an empty
/// string if it is complete.
std::string describeMissingCases(const Results &suite);

/// Calls `joinUnpaired` for each case of `candidate`. A case for which that
/// fails, or which `baseline` lacks, becomes a failed result with the cause.
Results joinUnpairedSuites(Results baseline, Results candidate,
                           llvm::StringRef baselineName,
                           llvm::StringRef candidateName, bool hasSpeedGate);

/// Analyzes each case separately, and sorts the cases by their first
/// `SuiteRow::Category`. A case's own gates take precedence over `overrides`.
AnalyzedResults analyzeSuite(Results suite, const GateThresholds &overrides);

/// One candidate on one input case.
struct SuiteRow {
  /// Reports list the rows in this order.
  enum Category : uint8_t {
    Regressed,
    Failed,
    Undecided,
    Faster,
    Inconclusive,
    Unchanged,
    Identical
  };

  std::string name;
  /// This is an index into `Results::results`.
  size_t result = 0;
  /// It is null if the candidate was not compared.
  const Comparison *comparison = nullptr;
  /// The candidate or else the baseline, if either has not succeeded.
  const Result *failure = nullptr;
  /// The worst outcome of the candidate's gates, if it has any.
  std::optional<Gate::Outcome> gate;
  Category category = Unchanged;

  std::optional<Ratio> getRatio() const {
    return comparison ? comparison->ratio : std::nullopt;
  }
};

struct SuiteSummary {
  std::vector<SuiteRow> rows;
  /// The geometric mean of the rows' ratios, and their number.
  std::optional<Ratio> geomean;
  size_t ratioCount = 0;
};

/// Returns the summary of `results`, which it points into.
SuiteSummary summarizeSuite(const AnalyzedResults &results);

} // namespace bench

#endif // BENCH_COMPARISON_SUITE_H
