//===- Ratio.cpp - A ratio of times, with its interval --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sample pairs of one process share its memory layout, so an interval over
// pairs would be far too narrow. Rounds are independent, so the interval is
// Student's t-interval over their weighted mean. Noise comes in bursts and
// differs between cores, so weighting needs fewer rounds than a trimmed mean
// does. A sign test cannot reach these significance levels in six rounds.
//
//===----------------------------------------------------------------------===//

#include "bench/Comparison/Ratio.h"

#include "bench/Results/Statistics.h"
#include "llvm/ADT/STLExtras.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

using namespace llvm;
using namespace bench;

/// These constants define the alpha spending. The first analysis mainly
/// eliminates clearly slower variants, so it spends a small fraction. Each
/// later one spends `kAlphaSpendingRate` of the remainder.
static constexpr size_t kFirstAnalysisRound = 3;
static constexpr size_t kSecondAnalysisRound = 6;
static constexpr double kFirstAlphaFraction = 0.05;
static constexpr double kAlphaSpendingRate = 0.3;
/// The assumed standard deviation of a round's log ratio due to memory layout.
/// It only bounds the weights: the interval's width comes from the rounds.
static constexpr double kLayoutDeviation = 0.007;
static constexpr size_t kMinRobustSampleCount = 8;
/// A node's round with at most this many samples is summarized by its minimum.
static constexpr size_t kMaxMinimumSampleCount = 4;
/// The minimum standard deviation of the log time between two processes.
static constexpr double kProcessDeviation = 0.05;
/// A sample can be zero once the clock's cost is subtracted.
static constexpr double kMinSampleSeconds = 1e-12;
/// These limits keep an interval finite with few rounds and many comparisons.
static constexpr double kMaxHalfWidth = 20;
static constexpr double kMinDegreesOfFreedom = 0.5;
/// Memory layout and sustained load together are taken to slow every sample of
/// one side by at most this factor.
static constexpr double kMaxSystematicFactor = 3;

static std::pair<size_t, double> findNextAnalysis(size_t roundCount) {
  if (roundCount <= kFirstAnalysisRound)
    return {kFirstAnalysisRound, kFirstAlphaFraction};
  size_t analysisRound = kSecondAnalysisRound;
  double fraction = (1 - kFirstAlphaFraction) * kAlphaSpendingRate;
  for (; analysisRound < roundCount; analysisRound += analysisRound / 2)
    fraction *= 1 - kAlphaSpendingRate;
  return {analysisRound, fraction};
}

size_t bench::getNextAnalysisRound(size_t roundCount) {
  return findNextAnalysis(roundCount).first;
}
double bench::getAlphaFraction(size_t roundCount) {
  return findNextAnalysis(roundCount).second;
}

static double getLogTime(double time) {
  return std::log(std::max(time, kMinSampleSeconds));
}

static double getMedian(std::vector<double> values) {
  return summarize(std::move(values)).median.value_or(0);
}

namespace {
/// The median and a robust standard deviation of the logarithms of samples.
struct RobustLogStats {
  explicit RobustLogStats(ArrayRef<double> samples) {
    std::vector<double> values(samples.size());
    transform(samples, values.begin(), getLogTime);
    median = getMedian(values);
    for (double &value : values)
      value = std::abs(value - median);
    // Outliers do not move the median of many samples, so use the median
    // absolute deviation. They do move the median of a few, so then use the
    // mean absolute deviation, which lowers the round's weight.
    deviation = values.size() < kMinRobustSampleCount
                    ? sum_of(values) / static_cast<double>(values.size()) *
                          std::sqrt(M_PI_2)
                    : getMedian(values) / quantile(boost::math::normal(), 0.75);
  }
  double median, deviation;
};
} // namespace

/// Returns the center of a round's log ratios. The median of a few values has
/// up to twice the variance of their mean, so it returns the mean instead, with
/// the farthest value limited to twice the distance of the next.
static double getRobustCenter(ArrayRef<double> values) {
  double median = getMedian(values.vec());
  if (values.size() < 3 || values.size() >= kMinRobustSampleCount)
    return median;
  std::vector<double> distances;
  for (double value : values)
    distances.push_back(std::abs(value - median));
  llvm::sort(distances);
  double limit = 2 * distances[distances.size() - 2];
  double sum = 0;
  for (double value : values)
    sum += std::clamp(value - median, -limit, limit);
  return median + (sum / static_cast<double>(values.size()));
}

RoundSummary bench::summarizeRound(ArrayRef<double> baseline,
                                   ArrayRef<double> candidate) {
  std::vector<double> logRatios;
  for (auto [baselineTime, candidateTime] : zip(baseline, candidate))
    logRatios.push_back(getLogTime(candidateTime) - getLogTime(baselineTime));
  // The variance within each variant is independent of the ratio, so the weight
  // cannot bias the verdict.
  double variance = kLayoutDeviation * kLayoutDeviation;
  for (ArrayRef<double> samples : {baseline, candidate})
    variance += std::pow(RobustLogStats(samples).deviation, 2) /
                static_cast<double>(samples.size());
  return {getRobustCenter(logRatios), 1 / variance};
}

RoundSummary bench::summarizeRoundByNode(RoundSummary wholeCalls,
                                         ArrayRef<ArrayRef<double>> baseline,
                                         ArrayRef<ArrayRef<double>> candidate) {
  double value = 0;
  double variance = kLayoutDeviation * kLayoutDeviation;
  for (auto [nodes, sign] :
       {std::pair(baseline, -1), std::pair(candidate, 1)}) {
    // Noise only adds time, so the minimum of a few samples rejects an outlier.
    size_t sampleCount = nodes.front().size();
    double seconds = 0;
    std::vector<double> deviations;
    for (ArrayRef<double> samples : nodes) {
      seconds += sampleCount < kMinRobustSampleCount ? *min_element(samples)
                                                     : getMedian(samples.vec());
      deviations.push_back(RobustLogStats(samples).deviation);
    }
    value += sign * getLogTime(seconds);
    variance += std::pow(getMedian(std::move(deviations)), 2) /
                static_cast<double>(sampleCount);
  }
  // Both estimates have the round's layout, so their weights do not add.
  double weight = 1 / variance;
  return {std::lerp(value, wholeCalls.value,
                    wholeCalls.weight / (wholeCalls.weight + weight)),
          std::max(weight, wholeCalls.weight)};
}

std::vector<RoundSummary>
bench::summarizeNodeRounds(ArrayRef<RoundSamples> rounds) {
  std::vector<RoundSummary> summaries;
  for (auto [baseline, candidate] : rounds)
    summaries.push_back(summarizeRound(baseline, candidate));
  if (any_of(rounds, [](const RoundSamples &round) {
        return round.baseline.size() != round.candidate.size() ||
               round.baseline.size() > kMaxMinimumSampleCount;
      }))
    return summaries;
  // So few samples show neither an outlier nor their variance. Noise only adds
  // time, so use their minimum, and weight it by its excess over other rounds.
  auto getMinLogTime = [](ArrayRef<double> samples) {
    return getLogTime(*min_element(samples));
  };
  double baselineFloor = HUGE_VAL, candidateFloor = HUGE_VAL;
  for (auto [baseline, candidate] : rounds) {
    baselineFloor = std::min(baselineFloor, getMinLogTime(baseline));
    candidateFloor = std::min(candidateFloor, getMinLogTime(candidate));
  }
  for (auto [summary, round] : zip_equal(summaries, rounds)) {
    double baseline = getMinLogTime(round.baseline);
    double candidate = getMinLogTime(round.candidate);
    summary = {candidate - baseline,
               1 / (std::pow(baseline - baselineFloor, 2) +
                    std::pow(candidate - candidateFloor, 2) +
                    (kLayoutDeviation * kLayoutDeviation))};
  }
  return summaries;
}

static Ratio makeInterval(double center, double halfWidth) {
  halfWidth = std::min(halfWidth, kMaxHalfWidth);
  return {std::exp(center),
          Interval{std::exp(center - halfWidth), std::exp(center + halfWidth)}};
}

/// Returns the factor by which a correlation between consecutive `residuals`
/// raises the variance of their sum. Half a standard error of the correlation
/// is ignored, so that independent rounds lose little power.
static double getVarianceInflation(ArrayRef<double> residuals) {
  constexpr double kMaxCorrelation = 0.7;
  double productSum = 0;
  double squareSum = 0;
  for (auto [index, residual] : enumerate(residuals)) {
    squareSum += residual * residual;
    productSum += index > 0 ? residual * residuals[index - 1] : 0;
  }
  if (squareSum == 0)
    return 1;
  double correlation =
      std::clamp((productSum / squareSum) -
                     (0.5 / std::sqrt(static_cast<double>(residuals.size()))),
                 0.0, kMaxCorrelation);
  return (1 + correlation) / (1 - correlation);
}

/// Caps the weights so that the square root of the number of `rounds` share the
/// largest. A few samples can seem quiet by chance, and one dominant weight
/// would leave no degrees of freedom.
static std::vector<RoundSummary> capWeights(ArrayRef<RoundSummary> rounds) {
  std::vector<RoundSummary> capped = rounds;
  std::ranges::sort(capped, std::greater(), &RoundSummary::weight);
  double maxWeight =
      capped[static_cast<size_t>(std::ceil(std::sqrt(rounds.size()))) - 1]
          .weight;
  for (auto [round, result] : zip_equal(rounds, capped))
    result = {round.value, std::min(round.weight, maxWeight)};
  return capped;
}

Ratio bench::estimatePaired(ArrayRef<RoundSummary> summaries, double alpha,
                            double bias) {
  std::vector<RoundSummary> rounds = capWeights(summaries);
  double weightSum = 0;
  double center = 0;
  for (auto [value, weight] : rounds) {
    weightSum += weight;
    center += weight * value;
  }
  center /= weightSum;
  if (rounds.size() < 2)
    return {std::exp(center)};
  // This is the sandwich estimator (HC2), which is valid even if the weights
  // are inaccurate. Least squares would let low-weight rounds shrink the error.
  double variance = 0;
  double squaredWeightSum = 0;
  std::vector<double> residuals;
  for (auto [value, weight] : rounds) {
    double fraction = weight / weightSum;
    variance += std::pow(fraction * (value - center), 2) / (1 - fraction);
    squaredWeightSum += fraction * fraction;
    residuals.push_back(fraction * (value - center));
  }
  double standardError = std::sqrt(variance * getVarianceInflation(residuals));
  double degreesOfFreedom =
      std::max((1 / squaredWeightSum) - 1, kMinDegreesOfFreedom);
  double tailProbability = alpha * getAlphaFraction(rounds.size()) / 2;
  double criticalValue = quantile(
      complement(boost::math::students_t(degreesOfFreedom), tailProbability));
  return makeInterval(center, (criticalValue * standardError) + bias);
}

Ratio bench::estimateUnpaired(ArrayRef<double> baseline,
                              ArrayRef<double> candidate, double alpha) {
  // The samples of one process share its memory layout and load, so their count
  // does not narrow the interval. Their deviation only measures the machine's
  // noise.
  double center = 0;
  double variance = 0;
  for (auto [samples, sign] :
       {std::pair(baseline, -1), std::pair(candidate, 1)}) {
    RobustLogStats stats(samples);
    center += sign * stats.median;
    variance +=
        (kProcessDeviation * kProcessDeviation) + std::pow(stats.deviation, 2);
  }
  double criticalValue = quantile(complement(boost::math::normal(), alpha / 2));
  return makeInterval(center, criticalValue * std::sqrt(variance));
}

/// Returns a lower bound on the time of `slower` over that of `faster`. Noise
/// only adds time, so an outlier raises neither the minimum of `slower` nor,
/// unless most samples have one, the median of `faster`.
static double getMinRatio(UncertainSamples slower, UncertainSamples faster) {
  double numerator = *min_element(slower.samples) - slower.uncertainty;
  double denominator = getMedian(faster.samples.vec()) + faster.uncertainty;
  if (numerator <= 0 || denominator <= 0)
    return 0;
  return numerator / denominator / kMaxSystematicFactor;
}

std::optional<Ratio> bench::narrowIfSeparated(std::optional<Ratio> ratio,
                                              UncertainSamples baseline,
                                              UncertainSamples candidate) {
  // A single sample may itself be an outlier.
  if (baseline.samples.size() < 2 || candidate.samples.size() < 2)
    return ratio;
  double minSpeedup = getMinRatio(baseline, candidate);
  Interval bounds{getMinRatio(candidate, baseline),
                  minSpeedup > 0 ? 1 / minSpeedup : INFINITY};
  if (bounds.low <= 1 && bounds.high >= 1)
    return ratio;
  if (!ratio || ratio->value < bounds.low || ratio->value > bounds.high) {
    auto getTime = [](UncertainSamples side) {
      return std::max(getMedian(side.samples.vec()), side.uncertainty);
    };
    return Ratio{getTime(candidate) / getTime(baseline), bounds};
  }
  if (ratio->interval)
    bounds = {std::max(bounds.low, ratio->interval->low),
              std::min(bounds.high, ratio->interval->high)};
  return Ratio{ratio->value, bounds};
}

StringRef bench::getName(Verdict verdict) {
  static constexpr StringLiteral kNames[] = {"inconclusive", "same", "slower",
                                             "faster"};
  return kNames[static_cast<size_t>(verdict)];
}

Verdict bench::getVerdict(const std::optional<Ratio> &ratio,
                          double resolution) {
  if (!ratio || !ratio->interval)
    return Verdict::Inconclusive;
  auto [low, high] = *ratio->interval;
  if (low >= 1 - resolution && high <= 1 + resolution)
    return Verdict::Same;
  if (low > 1 + (resolution / 2))
    return Verdict::Slower;
  return high < 1 - (resolution / 2) ? Verdict::Faster : Verdict::Inconclusive;
}
