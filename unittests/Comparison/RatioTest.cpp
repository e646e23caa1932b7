//===- RatioTest.cpp - Verdicts on synthetic noise ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Comparison/Ratio.h"

#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Comparison/StoppingRule.h"

#include <cmath>
#include <functional>
#include <gtest/gtest.h>
#include <random>

using namespace bench;

namespace {
struct NoiseModel {
  const char *name;
  /// Returns the logarithm of the slowdown of one sample.
  std::function<double(std::mt19937 &, int sampleIndex, double &state)> sample;
};

/// The standard distributions differ from one C++ library to the next.
double sampleUniform(std::mt19937 &random) { return (random() + 0.5) / 0x1p32; }
double sampleNormal(std::mt19937 &random, double deviation) {
  double radius = std::sqrt(-2 * std::log(sampleUniform(random)));
  return deviation * radius * std::cos(2 * M_PI * sampleUniform(random));
}

const NoiseModel kNoiseModels[] = {
    {"Normal",
     [](auto &random, int, double &) { return sampleNormal(random, 0.02); }},
    {"Drift",
     [](auto &random, int sampleIndex, double &) {
       return (0.02 * sampleIndex) + sampleNormal(random, 0.005);
     }},
    {"Outliers",
     [](auto &random, int, double &) {
       return sampleUniform(random) < 0.15 ? 3 * sampleUniform(random)
                                           : sampleNormal(random, 0.005);
     }},
    {"TwoModes", [](auto &random, int, double &state) {
       state = sampleUniform(random) < 0.2 ? 0.4 - state : state;
       return state + sampleNormal(random, 0.005);
     }}};

/// Simulates the samples of a baseline (index 0) and a candidate (index 1).
class PairedSimulation {
public:
  PairedSimulation(const NoiseModel &noise, int pairCount, double trueRatio,
                   std::mt19937 &random)
      : noise(noise), pairCount(pairCount), trueRatio(trueRatio),
        random(random) {
    results.results.resize(2);
    results.results[0].validation.variant.isBaseline = true;
    for (Result &result : results.results) {
      result.validation.variant.groupIndex = 0;
      result.stopReason = blob::StopReason::Undecided;
    }
  }

  /// Runs rounds until `StoppingRule` stops, and returns the reported result.
  Comparison run() {
    // A round is so long that the first interim analysis may stop the run, and
    // the budget ends at the analysis after 211 rounds.
    constexpr double kRoundSeconds = 1;
    StoppingRule rule({.budgetMs = 210'500, .timeoutSeconds = 1e6},
                      /*hasUserBudget=*/true, 2);
    auto readResults = [&]() -> llvm::Expected<Results> {
      for (Result &result : results.results)
        result.time.median = result.onCpuTimes.front();
      return results;
    };
    StoppingDecision decision;
    while (!decision.stopReason) {
      addRound({rule.getRoundCount(), kRoundSeconds},
               rule.getNextVariantOrder(2));
      decision = llvm::cantFail(
          rule.finishRound(kRoundSeconds, /*isComplete=*/true, readResults));
    }
    return analyzeComparisons(std::move(results))
        .summary.groups.front()
        .comparisons.front();
  }

private:
  /// Memory layout slows the candidate by about 0.5% for a whole round.
  void addRound(blob::Round round, const std::vector<size_t> &order) {
    for (Result &result : results.results)
      result.rounds.push_back({round, result.onCpuTimes.size(), 0});
    double candidateTime = trueRatio * std::exp(sampleNormal(random, 0.005));
    double state = 0;
    for (int sampleIndex = 0; sampleIndex < 2 * pairCount; ++sampleIndex) {
      size_t variant = order[((sampleIndex + 1) / 2) % 2];
      double slowdown = std::exp(noise.sample(random, sampleIndex, state));
      results.results[variant].onCpuTimes.push_back(
          slowdown * (variant ? candidateTime : 1));
    }
  }

  const NoiseModel &noise;
  int pairCount;
  double trueRatio;
  std::mt19937 &random;
  Results results;
};

/// The fractions of the simulations with each outcome.
struct OutcomeRates {
  double alarm = 0, detection = 0, coverage = 0;
};

OutcomeRates measureOutcomeRates(const std::tuple<NoiseModel, int> &parameters,
                                 double trueRatio) {
  const auto &[noise, pairCount] = parameters;
  constexpr int kSimulationCount = 1000;
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  Verdict expected = trueRatio > 1 ? Verdict::Slower : Verdict::Faster;
  auto getIncrement = [](bool occurred) {
    return occurred ? 1.0 / kSimulationCount : 0;
  };
  OutcomeRates rates;
  for (int i = 0; i < kSimulationCount; ++i) {
    Comparison comparison =
        PairedSimulation(noise, pairCount, trueRatio, random).run();
    Verdict verdict = comparison.verdict;
    std::optional<Interval> interval =
        comparison.ratio.value_or(Ratio()).interval;
    rates.alarm +=
        getIncrement(verdict == Verdict::Slower || verdict == Verdict::Faster);
    rates.detection += getIncrement(verdict == expected);
    rates.coverage += getIncrement(interval && interval->low <= trueRatio &&
                                   trueRatio <= interval->high);
  }
  return rates;
}

using OnNoise = testing::TestWithParam<std::tuple<NoiseModel, int>>;
INSTANTIATE_TEST_SUITE_P(Ratio, OnNoise,
                         testing::Combine(testing::ValuesIn(kNoiseModels),
                                          testing::Values(4, 16)),
                         [](const auto &info) {
                           return std::get<0>(info.param).name +
                                  std::to_string(std::get<1>(info.param));
                         });

TEST_P(OnNoise, EqualTimesRarelyRaiseAnAlarm) {
  OutcomeRates rates = measureOutcomeRates(GetParam(), 1);
  EXPECT_LE(rates.alarm, 0.01);
  EXPECT_GE(rates.coverage, 0.95);
}

TEST_P(OnNoise, TwoPercentIsDetectedInEitherDirection) {
  for (double trueRatio : {1.02, 1 / 1.02}) {
    OutcomeRates rates = measureOutcomeRates(GetParam(), trueRatio);
    EXPECT_GE(rates.detection, 0.95);
    EXPECT_GE(rates.coverage, 0.95);
  }
}

TEST(Ratio, CorrelatedRoundsWidenTheInterval) {
  auto getWidth = [](int runLength) {
    std::vector<RoundSummary> rounds;
    rounds.reserve(28);
    for (int index = 0; index < 28; ++index)
      rounds.push_back({index / runLength % 2 ? 0.02 : -0.02, 1});
    Interval interval = *estimatePaired(rounds, 0.05, /*bias=*/0).interval;
    return std::log(interval.high / interval.low);
  };
  EXPECT_DOUBLE_EQ(getWidth(2), getWidth(1));
  EXPECT_GT(getWidth(7), 2 * getWidth(1));
}

TEST(Ratio, ShortRoundAveragesItsPairsButLimitsAnOutlier) {
  auto getValue = [](std::vector<double> logRatios) {
    for (double &value : logRatios)
      value = std::exp(value);
    return summarizeRound({1, 1, 1, 1}, logRatios).value;
  };
  EXPECT_NEAR(getValue({0, 0.01, 0.02, 0.04}), 0.0175, 1e-12);
  EXPECT_NEAR(getValue({0, 0.01, 0.02, 3}), 0.01875, 1e-12);
}

TEST(Ratio, NodesRejectInterruptsThatDisturbEveryCall) {
  // The candidate's first node adds 1% to the call.
  std::vector<double> steady{10, 10}, slower{10.5, 10.5}, first{30, 10},
      second{10, 22};
  RoundSummary wholeCalls = summarizeRound({70, 50}, {50.5, 62.5});
  RoundSummary round =
      summarizeRoundByNode(wholeCalls, {first, steady, steady, steady, steady},
                           {slower, steady, second, steady, steady});
  EXPECT_LT(wholeCalls.value, -0.05);
  EXPECT_NEAR(round.value, 0.01, 0.001);
}

TEST(Ratio, OneQuietRoundDoesNotWidenTheInterval) {
  std::vector<RoundSummary> rounds;
  rounds.reserve(13);
  for (int index = 0; index < 13; ++index)
    rounds.push_back({index % 2 ? 0.02 : -0.02, index == 0 ? 1e4 : 1});
  Interval interval = *estimatePaired(rounds, 0.05).interval;
  EXPECT_LT(interval.high / interval.low, 1.06);
}

/// Each call is either quiet or slowed by up to 40%, as on a shared core.
TEST(Ratio, NodeWithTwoSamplesPerRoundIsDetectedAndCovered) {
  constexpr int kSimulationCount = 2000, kRoundCount = 9;
  constexpr double kTrueRatio = 1.2;
  std::seed_seq seed{2};
  std::mt19937 random(seed);
  int coveredCount = 0, detectedCount = 0;
  for (int simulation = 0; simulation < kSimulationCount; ++simulation) {
    std::array<double, 2> samples[kRoundCount][2];
    std::vector<RoundSamples> rounds;
    for (auto &sides : samples) {
      for (int side : {0, 1}) {
        double layout = std::exp(sampleNormal(random, 0.01));
        for (double &sample : sides[side])
          sample = (side ? kTrueRatio : 1) * layout *
                   (1 + std::max(0.0, sampleUniform(random) - 0.6));
      }
      rounds.push_back({sides[0], sides[1]});
    }
    // This is the level of one of 20 nodes.
    Ratio ratio = estimatePaired(summarizeNodeRounds(rounds), 0.025 / 20);
    coveredCount +=
        ratio.interval->low < kTrueRatio && kTrueRatio < ratio.interval->high;
    detectedCount += getVerdict(ratio, 0.01) == Verdict::Slower;
  }
  EXPECT_GE(coveredCount, kSimulationCount - 2);
  EXPECT_GE(detectedCount, 0.95 * kSimulationCount);
}

TEST(Ratio, AlphaFractionsOfAllAnalysesSumToOne) {
  double sum = 0;
  for (size_t roundCount = getNextAnalysisRound(1); roundCount < 1'000'000;
       roundCount = getNextAnalysisRound(roundCount + 1))
    sum += getAlphaFraction(roundCount);
  EXPECT_LE(sum, 1);
  EXPECT_GT(sum, 0.99);
}

TEST(Ratio, VerdictsFollowTheResolution) {
  auto classify = [](double low, double high) {
    return getVerdict(Ratio{(low + high) / 2, Interval{low, high}}, 0.01);
  };
  EXPECT_EQ(classify(0.991, 1.009), Verdict::Same);
  EXPECT_EQ(classify(1.006, 1.009), Verdict::Same);
  EXPECT_EQ(classify(1.006, 1.011), Verdict::Slower);
  EXPECT_EQ(classify(1.004, 1.011), Verdict::Inconclusive);
  EXPECT_EQ(classify(0.989, 0.994), Verdict::Faster);
  EXPECT_EQ(classify(0.989, 0.996), Verdict::Inconclusive);
  EXPECT_EQ(getVerdict(Ratio{2}, 0.01), Verdict::Inconclusive);
}
} // namespace
