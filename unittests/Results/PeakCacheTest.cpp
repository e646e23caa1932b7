//===- PeakCacheTest.cpp - When peaks are measured and stored -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Results/PeakCache.h"

#include <cmath>
#include <gtest/gtest.h>

using namespace bench;
using namespace std::chrono_literals;

static constexpr PeakCacheEntry::Time kNow(1'000'000s);

static Peaks makePeaks(double flopRate, bool isUnderLoad = false) {
  return {{{"f32", flopRate}}, {{"L1", 32e3, 100e9}}, isUnderLoad};
}

/// Returns an entry as it is read back after one measurement without load.
static PeakCacheEntry makeStoredEntry(double flopRate) {
  PeakCacheEntry entry("");
  EXPECT_TRUE(entry.addMeasurement(makePeaks(flopRate), kNow));
  return PeakCacheEntry(entry.serialize());
}

/// Returns a result whose only node runs at `flopRate` in every sample.
static Result makeResult(double flopRate) {
  Result result;
  Node &node = result.nodes.emplace_back();
  node.callCount = 1;
  node.time = summarize({1, 1, 1});
  result.nodeCosts.emplace_back(NodeCost{flopRate, 1000, "f32"});
  return result;
}

static Peaks getPeaks(const PeakCacheEntry &entry) {
  return entry.getPeaks().value_or(Peaks());
}

TEST(PeakCache, DetectsLoad) {
  bench::abi::PeakTiming timing = {"f32", 1e9, 0, 1, 1, 0};
  EXPECT_FALSE(computePeaks(timing).isUnderLoad);
  timing.disturbedFraction = 0.75;
  EXPECT_TRUE(computePeaks(timing).isUnderLoad);
  timing.disturbedFraction = 0;
  timing.medianSeconds = 1.5;
  EXPECT_TRUE(computePeaks(timing).isUnderLoad);
}

TEST(PeakCache, UsesTheFastestSampleOfEachName) {
  Peaks peaks = computePeaks({{"f32", 8e9, 0, 2, 2.2, 0},
                              {"L1", 6e9, 32e3, 2, 2, 0},
                              {"L1", 6e9, 32e3, 3, 3, 0},
                              {"memory", 1e9, INFINITY, 1, 1, 0}});
  EXPECT_EQ(peaks.getPeakFlops("f32"), 4e9);
  ASSERT_EQ(peaks.levels.size(), 2U);
  EXPECT_EQ(peaks.levels[0].bandwidth, 3e9);
  EXPECT_EQ(peaks.levels[0].bytes, 32e3);
  EXPECT_EQ(peaks.levels[1].bytes, std::nullopt);
}

TEST(PeakCache, UsesButDoesNotStoreAMeasurementUnderLoad) {
  PeakCacheEntry entry("");
  EXPECT_TRUE(entry.needsMeasurement({}, false, kNow));
  EXPECT_FALSE(entry.addMeasurement(makePeaks(36e9, true), kNow));
  EXPECT_TRUE(getPeaks(entry).isUnderLoad);
  EXPECT_EQ(getPeaks(entry).getPeakFlops("f32"), 36e9);
}

TEST(PeakCache, OnlyAHigherPeakReplacesTheStoredOne) {
  PeakCacheEntry entry = makeStoredEntry(40e9);
  EXPECT_TRUE(entry.addMeasurement(makePeaks(48e9), kNow));
  EXPECT_TRUE(entry.addMeasurement(makePeaks(44e9), kNow));
  EXPECT_EQ(getPeaks(PeakCacheEntry(entry.serialize())).getPeakFlops("f32"),
            48e9);
}

TEST(PeakCache, MeasuresAgainIfExceededOrOld) {
  PeakCacheEntry entry = makeStoredEntry(40e9);
  EXPECT_FALSE(entry.needsMeasurement(makeResult(39e9), false, kNow + 23h));
  EXPECT_TRUE(entry.needsMeasurement(makeResult(39e9), false, kNow + 25h));
  EXPECT_TRUE(entry.needsMeasurement(makeResult(44e9), false, kNow));
  EXPECT_FALSE(entry.needsMeasurement(makeResult(4e12), false, kNow));
  for (int count = 0; count < 3; ++count)
    entry.addMeasurement(makePeaks(40e9), kNow);
  EXPECT_FALSE(entry.needsMeasurement(makeResult(44e9), false, kNow));
}

TEST(PeakCache, MeasuresMainMemoryOnlyIfNeeded) {
  Result result = makeResult(1e9);
  EXPECT_FALSE(needsMainMemoryPeak(result, 32e3));
  result.bytes = 1e6;
  EXPECT_TRUE(needsMainMemoryPeak(result, 32e3));

  PeakCacheEntry entry = makeStoredEntry(40e9);
  EXPECT_TRUE(entry.needsMeasurement({}, true, kNow));
  Peaks withMemory = makePeaks(40e9);
  withMemory.levels.push_back({"memory", std::nullopt, 10e9});
  entry.addMeasurement(withMemory, kNow);
  entry.addMeasurement(makePeaks(40e9), kNow);
  EXPECT_FALSE(entry.needsMeasurement({}, true, kNow));
}
