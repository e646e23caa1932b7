//===- ProtocolTest.cpp - The protocol on a fake clock --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In `FakePlatform::log`, a number N is a timed span of N calls.
//
//===----------------------------------------------------------------------===//

#include "FakeModel.h"
#include "core/Sampler.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

using namespace bench;
using blob::StopReason;
using test::FakeModel;

static void setCounts(FakeModel &model, uint64_t warmup, uint64_t repeat,
                      uint64_t number) {
  model.config.protocol.warmup = warmup;
  model.config.protocol.repeat = repeat;
  model.config.protocol.number = number;
}

TEST(Protocol, ASampleIsTheMeanOfOneRepeat) {
  FakeModel model;
  setCounts(model, 3, 2, 4);
  model.body = [&](float *) { return 100 * (model.callCount + 1); };
  Result result = model.run();
  EXPECT_EQ(model.platform.log, "1 2 preproc 4 preproc 4 ");
  ASSERT_EQ(result.time.samples.size(), 2U);
  EXPECT_DOUBLE_EQ(result.time.samples[0], 550e-9);
  EXPECT_DOUBLE_EQ(result.time.samples[1], 950e-9);
  EXPECT_EQ(result.warmUpCallCount, 3U);
  EXPECT_EQ(result.stopReason, StopReason::RepeatsDone);
}

TEST(Protocol, WithoutWarmUpTheFirstCallIsTimed) {
  FakeModel model;
  setCounts(model, 0, 1, 1);
  EXPECT_FALSE(model.run().time.std);
  EXPECT_EQ(model.platform.log, "preproc 1 ");
}

TEST(Protocol, AShortRepeatIsRunAgainAndItsNumberCarriesOver) {
  FakeModel model;
  setCounts(model, 1, 2, 2);
  model.config.protocol.minRepeatMs = 1;
  model.body = [](float *) { return 3000; };
  EXPECT_EQ(model.run().numbers, (std::vector<uint64_t>{334, 334}));
  EXPECT_EQ(model.platform.log, "1 preproc 2 334 preproc 334 ");
}

TEST(Protocol, TheNumberGrowsByAtLeastTheGoldenRatio) {
  FakeModel model;
  setCounts(model, 0, 1, 1000);
  model.config.protocol.minRepeatMs = 1;
  model.body = [](float *) { return 999; };
  model.run();
  EXPECT_EQ(model.platform.log, "preproc 1000 1618 ");
}

TEST(Protocol, StopsRetryingAfter100ZeroReadings) {
  FakeModel model;
  setCounts(model, 0, 2, 3);
  model.config.protocol.minRepeatMs = 1;
  model.body = [](float *) { return 0; };
  EXPECT_EQ(model.run().time.samples, (std::vector<double>{0, 0}));
  EXPECT_EQ(model.callCount, 600U);
}

TEST(Protocol, TheNumberCanExceed32Bits) {
  test::FakePlatform platform;
  blob::Protocol protocol{0, 1, 1, 10'000};
  runtime::Sampler sampler(protocol, platform, 1e-9);
  sampler.nextBatch();
  EXPECT_FALSE(sampler.finishBatch({1e-9, 1e-9, 1e-9}));
  EXPECT_GE(sampler.nextBatch().calls, 10'000'000'000U);
}

TEST(Protocol, CoolsDownAfterTheFirstRepeatAndEveryNthFromThere) {
  FakeModel model;
  setCounts(model, 0, 4, 1);
  model.config.protocol.cooldownIntervalMs = 7;
  model.config.protocol.repeatsToCooldown = 3;
  EXPECT_DOUBLE_EQ(model.run().time.max.value(), 1e-6);
  EXPECT_EQ(model.platform.log,
            "preproc 1 sleep(7) preproc 1 preproc 1 preproc 1 sleep(7) ");
}

TEST(Protocol, FlushesUntimedBeforeEachAttemptButPreprocessesOnce) {
  FakeModel model;
  setCounts(model, 1, 1, 1);
  model.config.protocol.flushCache = 1;
  model.config.protocol.minRepeatMs = 0.0025;
  EXPECT_DOUBLE_EQ(model.run().time.max.value(), 1e-6);
  EXPECT_EQ(model.platform.log, "1 preproc flush 1 flush 3 ");
}

TEST(Protocol, AFlushedRepeatIsOneCallByDefault) {
  FakeModel model;
  setCounts(model, 1, 2, blob::kAuto);
  model.config.protocol.flushCache = 1;
  EXPECT_EQ(model.run().numbers, (std::vector<uint64_t>{1, 1}));
}

TEST(Protocol, CalibratesAndStopsWhenTheMedianConverges) {
  FakeModel model;
  model.body = [](float *) { return 300'000; };
  Result result = model.run();
  EXPECT_EQ(result.warmUpCallCount, 64U);
  EXPECT_EQ(result.numbers, std::vector<uint64_t>(15, 4));
  EXPECT_EQ(result.stopReason, StopReason::Converged);
}

TEST(Protocol, AnOutlierDoesNotDelayTheStop) {
  FakeModel model;
  setCounts(model, 0, blob::kAuto, 1);
  model.body = [&](float *) { return model.callCount == 4 ? 900'000 : 1000; };
  EXPECT_EQ(model.run().numbers.size(), 15U);
}

TEST(Protocol, NoisySamplesExhaustTheBudgetExcludingCooldown) {
  FakeModel model;
  setCounts(model, 0, blob::kAuto, 1);
  model.config.protocol.cooldownIntervalMs = 100;
  model.body = [&](float *) {
    return model.callCount % 2 ? 21'000'000 : 30'000'000;
  };
  Result result = model.run();
  EXPECT_EQ(result.numbers.size(), 10U);
  EXPECT_EQ(result.stopReason, StopReason::BudgetExhausted);
}

TEST(Protocol, TheBudgetExcludesTheProbedHarnessCooldown) {
  auto countSamples = [](double cooldownMs) {
    FakeModel model;
    setCounts(model, 0, blob::kAuto, 1);
    model.hasProbedHarness = true;
    model.config.protocol.cooldownIntervalMs = cooldownMs;
    model.body = [&](float *) {
      return model.callCount % 4 < 2 ? 10'000'000 : 15'000'000;
    };
    return model.run().numbers.size();
  };
  EXPECT_EQ(countSamples(0), 10U);
  EXPECT_EQ(countSamples(200), 10U);
}

TEST(Protocol, ProbesDoNotMakeALongCallTimeOut) {
  for (uint64_t seconds : {5, 10, 14, 20, 29}) {
    FakeModel model;
    model.hasProbedHarness = true;
    model.body = [&](float *) { return seconds * 1'000'000'000; };
    EXPECT_FALSE(model.run().numbers.empty());
    EXPECT_LT(model.platform.maxTicksSinceRestart, 60'000'000'000U) << seconds;
  }
}

TEST(Protocol, ACoarseClockGivesTheTimeWithinOnePercent) {
  // The 1 kHz clock counts either milliseconds or nanoseconds.
  for (uint64_t nanosecondsPerTick : {1'000'000, 1})
    for (uint64_t nanoseconds : {70, 50'000, 333'333}) {
      FakeModel model;
      model.logsEvents = false;
      model.config.protocol.warmup = 1;
      model.platform.clockStep = 1'000'000;
      model.platform.nanosecondsPerTick = nanosecondsPerTick;
      model.body = [&](float *) { return nanoseconds; };
      double expected = 1e-9 * static_cast<double>(nanoseconds);
      EXPECT_NEAR(model.run().time.median.value(), expected, 0.01 * expected);
    }
}

TEST(Protocol, AMinimumRepeatTimeAlsoLastsAHundredTicks) {
  FakeModel model;
  setCounts(model, 0, 1, 3);
  model.config.protocol.minRepeatMs = 1;
  model.platform.clockStep = model.platform.nanosecondsPerTick = 1'000'000;
  model.body = [](float *) { return 50'000; };
  EXPECT_NEAR(model.run().time.median.value(), 50e-6, 0.5e-6);
}

TEST(Protocol, TheNumberIsBoundedOnAStoppedClock) {
  test::FakePlatform platform;
  runtime::Sampler sampler({0, 1}, platform, 1e-9);
  do
    ASSERT_LT(sampler.nextBatch().calls, 10'000'000U);
  while (!sampler.finishBatch({0, 0, 0}));
}

TEST(Protocol, ShortNoisyCallsStopAtTheRepeatLimit) {
  FakeModel model;
  setCounts(model, 0, blob::kAuto, 1);
  model.body = [&](float *) { return model.callCount % 2 ? 100 : 200; };
  EXPECT_EQ(model.run().stopReason, StopReason::RepeatLimit);
  EXPECT_EQ(model.callCount, 100U);
}

TEST(Protocol, ASlowFunctionGetsThreeSamplesWithinTheTimeout) {
  for (auto [seconds, samples] : {std::pair(2, 3U), std::pair(25, 1U)}) {
    FakeModel model;
    model.body = [callSeconds = seconds](float *) {
      return callSeconds * 1'000'000'000ULL;
    };
    Result result = model.run();
    EXPECT_EQ(result.warmUpCallCount, 1U);
    EXPECT_EQ(result.numbers.size(), samples);
  }
}

TEST(Protocol, ClockOverheadIsSubtracted) {
  FakeModel model;
  setCounts(model, 0, 1, 1);
  model.platform.ticksPerReading = 30;
  model.body = [](float *) { return 20; };
  EXPECT_DOUBLE_EQ(model.run().time.max.value(), 20e-9);
}

RC_GTEST_PROP(Protocol, MakesTheRequestedCallsOnRestoredArguments, ()) {
  FakeModel model;
  uint64_t warmup = *rc::gen::inRange(0, 9);
  uint64_t repeat = *rc::gen::inRange(1, 9);
  uint64_t number = *rc::gen::inRange(1, 300);
  setCounts(model, warmup, repeat, number);
  model.platform.cacheBytes = *rc::gen::element(0, 64, 256, 4096);
  model.platform.ticksPerReading = 17;
  model.argumentFlags |= bench::abi::kRestored;
  bool wasStale = false;
  model.body = [&](float *data) {
    wasStale |= data[15] < 1 || reinterpret_cast<uintptr_t>(data) % 64 != 0;
    data[15] = 0;
    return 50;
  };
  Result result = model.run();
  RC_ASSERT(!wasStale);
  RC_ASSERT(model.callCount == warmup + (repeat * number));
  RC_ASSERT(result.numbers == std::vector<uint64_t>(repeat, number));
  for (double sample : result.time.samples)
    RC_ASSERT(std::abs(sample - 50e-9) < 1e-15);
}

RC_GTEST_PROP(Protocol, EverySampleLastsTheMinimum, (uint32_t seed)) {
  FakeModel model;
  setCounts(model, 1, 5, *rc::gen::inRange(1, 50));
  model.config.protocol.minRepeatMs = 0.1;
  model.body = [&](float *) { return 1 + ((seed = (seed * 69069) + 1) >> 20); };
  Result result = model.run();
  for (size_t i = 0; i < 5; ++i)
    RC_ASSERT(result.time.samples.at(i) * result.numbers.at(i) >= 0.99999e-4);
}
