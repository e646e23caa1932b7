//===- ComparisonSummary.h - Verdicts, ranks and gates ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPARISON_COMPARISONSUMMARY_H
#define BENCH_COMPARISON_COMPARISONSUMMARY_H

#include "bench/Comparison/Ratio.h"
#include "bench/Results/Result.h"

namespace bench {

/// The ids of the nodes that do the same work in two variants. Either list may
/// be empty.
struct NodeGroup {
  std::vector<int64_t> baseline, candidate;
};

struct NodeDifference : NodeGroup {
  /// The median seconds of the sum of each variant's nodes.
  double baselineTime = 0, candidateTime = 0;
  std::optional<Ratio> ratio;
  Verdict verdict = Verdict::Inconclusive;
};

struct Comparison {
  /// These are indices into `Results::results`.
  size_t baseline = 0, candidate = 0;
  OutputCheckStatus outputs = OutputCheckStatus::Unchecked;
  /// This is empty unless both variants were timed, or are identical.
  std::optional<Ratio> ratio;
  Verdict verdict = Verdict::Inconclusive;
  /// The variants have the same code and data, so the ratio is exactly 1.
  bool isIdentical = false;
  /// The number of rounds that both variants ran in, or 0 for stored blobs.
  size_t roundCount = 0;
  double measuringTime = 0;
  std::vector<NodeDifference> nodes;
};

/// A variant's position in the ranking of a sweep.
struct RankEntry {
  size_t result = 0;
  /// Statistically indistinguishable variants have the same rank.
  size_t rank = 1;
  bool isTied = false;
  /// The comparison with the preceding rank is conclusive.
  bool isDecided = true;
  /// The variant's time divided by that of the fastest variant.
  Ratio ratioToFastest;
  /// The seconds that the rank is based on: the fastest variant's median times
  /// `ratioToFastest`.
  double time = 0;
};

struct Gate {
  enum Outcome : uint8_t { Passed, Failed, Undecided };

  enum Kind : uint8_t { Speed, Allocs, Copies, Spills };

  Kind kind = Speed;
  /// The option as the command line spells it, as in `--max-slowdown=2`.
  std::string option;
  size_t result = 0;
  /// The ids of the gated nodes, or empty if the gate applies to the function.
  std::vector<int64_t> nodes;
  Outcome outcome = Undecided;
  /// The count or the ratio that was compared with the threshold, if any.
  std::optional<int64_t> count;
  std::optional<Ratio> ratio;
};
llvm::StringRef getName(Gate::Outcome outcome);

/// The variants that ran on one input case, as indices into `Results::results`.
struct ComparisonGroup {
  std::vector<size_t> results;
  std::optional<size_t> baseline;
  /// Compares each candidate with the baseline, or else with the fastest
  /// variant.
  std::vector<Comparison> comparisons;
  /// Lists the timed variants of a sweep, fastest first.
  std::vector<RankEntry> ranking;
  /// The candidate of a sweep that is fastest over all input cases.
  std::optional<size_t> winner;

  bool isSweep() const { return results.size() > 2 || !baseline; }
};

struct ComparisonSummary {
  GateThresholds thresholds;
  std::vector<ComparisonGroup> groups;
  std::vector<Gate> gates;

  /// Returns `--resolution` as a fraction: 0.01 for 1%.
  double getResolution() const {
    return thresholds.resolution.value_or(1) / 100;
  }
};

/// Results together with their verdicts, which every report format prints.
struct AnalyzedResults : Results {
  ComparisonSummary summary;
};

} // namespace bench

#endif // BENCH_COMPARISON_COMPARISONSUMMARY_H
