//===- Ratio.h - A ratio of times, with its interval ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPARISON_RATIO_H
#define BENCH_COMPARISON_RATIO_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace bench {

/// `low` is 0 or `high` is infinite if only one side has a bound.
struct Interval {
  double low, high;
};

/// The candidate's time divided by the baseline's.
struct Ratio {
  double value = 1;
  /// The confidence interval is empty if there are too few rounds.
  std::optional<Interval> interval;
};

/// The probability that any interval of one report excludes the true ratio.
constexpr double kFamilywiseAlpha = 0.05;
/// The relative bias that may be common to all rounds. It widens each interval.
constexpr double kSystematicError = 0.001;
/// If the probes take at most this fraction of a call, the probed function's
/// time is as good as the uninstrumented one's.
constexpr double kNegligibleProbeFraction = kSystematicError / 4;

/// Returns the first round count, at least `roundCount`, at which an interim
/// analysis runs.
size_t getNextAnalysisRound(size_t roundCount);
/// Returns the fraction of alpha that that analysis spends. The fractions sum
/// to 1, so the interval is valid whichever analysis stops the sampling.
double getAlphaFraction(size_t roundCount);

struct RoundSummary {
  /// A robust center of log(candidate / baseline) over the round's sample
  /// pairs.
  double value;
  /// The inverse of the estimated variance of `value`.
  double weight;
};
/// Summarizes the sample pairs of one round. Neither list may be empty.
RoundSummary summarizeRound(llvm::ArrayRef<double> baseline,
                            llvm::ArrayRef<double> candidate);

/// Refines `wholeCalls` with the round's samples of each node of both sides. An
/// interrupt disturbs a whole call but only one node, so the sum over the nodes
/// rejects it. No list may be empty.
RoundSummary
summarizeRoundByNode(RoundSummary wholeCalls,
                     llvm::ArrayRef<llvm::ArrayRef<double>> baseline,
                     llvm::ArrayRef<llvm::ArrayRef<double>> candidate);

struct RoundSamples {
  llvm::ArrayRef<double> baseline, candidate;
};
/// Summarizes each round of a node. No list may be empty.
std::vector<RoundSummary>
summarizeNodeRounds(llvm::ArrayRef<RoundSamples> rounds);

/// Estimates the ratio from `summaries`, which must not be empty. `bias` widens
/// the interval by that fraction of the ratio.
Ratio estimatePaired(llvm::ArrayRef<RoundSummary> summaries, double alpha,
                     double bias = kSystematicError);

/// Estimates the ratio from the samples of two separate processes. Neither list
/// may be empty.
Ratio estimateUnpaired(llvm::ArrayRef<double> baseline,
                       llvm::ArrayRef<double> candidate, double alpha);

/// The samples of one side, each of which may be wrong by `uncertainty`.
struct UncertainSamples {
  llvm::ArrayRef<double> samples;
  double uncertainty = 0;
};

/// Narrows `ratio`, or supplies one, if the two sides are so far apart that
/// neither noise nor memory layout explains it. Student's interval cannot show
/// that when the rounds are few, the comparisons many, or one side is as short
/// as a probe. Otherwise it returns `ratio` unchanged.
std::optional<Ratio> narrowIfSeparated(std::optional<Ratio> ratio,
                                       UncertainSamples baseline,
                                       UncertainSamples candidate);

enum class Verdict : uint8_t { Inconclusive, Same, Slower, Faster };
llvm::StringRef getName(Verdict verdict);

/// Classifies `ratio`. `resolution` is a fraction: 0.01 for 1%.
Verdict getVerdict(const std::optional<Ratio> &ratio, double resolution);

} // namespace bench

#endif // BENCH_COMPARISON_RATIO_H
