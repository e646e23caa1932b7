//===- Sampler.cpp - The measuring protocol -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/Sampler.h"

namespace bench::runtime {

using blob::kAuto;
using blob::StopReason;

/// Take at least this many samples before enforcing the budget.
static constexpr uint64_t kMinRepeats = 3;
static constexpr int kMaxZeroReadings = 100;
/// A calibrated repeat lasts this many steps of the clock, which bounds the
/// quantization error at 1%.
static constexpr double kMinClockSteps = 100;
/// Limits `number` on a clock that does not advance.
static constexpr uint64_t kMaxNumberAtZero = uint64_t{1} << 22;
static constexpr double kGrowthFactor = 1.618;
static constexpr uint64_t kMaxNumber = uint64_t{1} << 62;
/// Limits the automatic warm-up on a clock that does not advance.
static constexpr uint64_t kMaxAutoWarmUpCalls = uint64_t{1} << 24;

Sampler::Sampler(const blob::Protocol &protocol, Platform &platform,
                 double secondsPerTick)
    : platform(platform),
      number(protocol.number == kAuto ? 1 : protocol.number),
      creationTicks(kIsFreestanding ? 0 : platform.now()),
      secondsPerTick(secondsPerTick), protocol(protocol) {}

double Sampler::getSecondsSince(uint64_t ticks) {
  return static_cast<double>(platform.now() - ticks) * secondsPerTick;
}

void Sampler::requestRewarm() {
  needsRewarm = repeatCount > 0 && protocol.warmup != 0 && !protocol.flushCache;
}

Batch Sampler::nextBatch() {
  if (!isDone())
    batch = chooseBatch();
  return batch;
}

Batch Sampler::chooseBatch() {
  if (hasJustSampled) {
    hasJustSampled = false;
    if (protocol.cooldownIntervalMs > 0 &&
        (repeatCount - 1) % protocol.repeatsToCooldown == 0) {
      uint64_t sleepStart = platform.now();
      platform.sleep(protocol.cooldownIntervalMs / 1000);
      platform.sleptTicks += platform.now() - sleepStart;
    }
    return {Batch::Yield};
  }
  if (isRetrying)
    return {Batch::Retry, number};
  if (!kIsFreestanding && needsRewarm) {
    needsRewarm = false;
    return {Batch::WarmUp, 1};
  }
  if (uint64_t calls = repeatCount == 0 ? countNextWarmUpCalls() : 0)
    return {Batch::WarmUp, calls};
  if (shouldStop())
    return {Batch::Done};
  lastRepeatTicks = platform.now();
  if (repeatCount == 0)
    budgetStartTicks = lastRepeatTicks - platform.sleptTicks;
  zeroReadingCount = 0;
  return {Batch::Repeat, number};
}

/// The first call is a batch of its own, since its outputs are inspected.
uint64_t Sampler::countNextWarmUpCalls() const {
  if (!kIsFreestanding && isWarmed)
    return 0;
  if (warmUpCalls == 0)
    return protocol.warmup == 0 ? 0 : 1;
  if (protocol.warmup != kAuto)
    return protocol.warmup - warmUpCalls;
  bool isWarm = firstCallSeconds >= getAutoDurations().longCall ||
                laterWarmUpSeconds >= getAutoDurations().warmUp ||
                warmUpCalls >= kMaxAutoWarmUpCalls;
  return isWarm ? 0 : warmUpCalls;
}

bool Sampler::shouldStop() {
  if (protocol.repeat != kAuto)
    return repeatCount >= protocol.repeat;
  if (repeatCount == 0)
    return false;
  bool isBudgetExhausted =
      repeatCount >= kMinRepeats &&
      getSecondsSince(budgetStartTicks + platform.sleptTicks) >=
          protocol.budgetMs / 1000;
  bool wouldTimeOut =
      !kIsFreestanding && getSecondsSince(creationTicks) +
                                  (1.5 * getSecondsSince(lastRepeatTicks)) >
                              0.9 * protocol.timeoutSeconds;
  if (median.hasConverged())
    reason = StopReason::Converged;
  else if (isBudgetExhausted || wouldTimeOut)
    reason = StopReason::BudgetExhausted;
  else if (median.isFull())
    reason = StopReason::RepeatLimit;
  else
    return false;
  return true;
}

bool Sampler::finishBatch(BatchTime time) {
  if (batch.kind == Batch::WarmUp) {
    (warmUpCalls == 0 ? firstCallSeconds : laterWarmUpSeconds) += time.wall;
    warmUpCalls += batch.calls;
    return false;
  }
  isRetrying = growIfShort(time);
  if (isRetrying)
    return false;
  lastSample = time.net / static_cast<double>(batch.calls);
  median.add(lastSample);
  ++repeatCount;
  hasJustSampled = true;
  return true;
}

bool Sampler::growIfShort(BatchTime time) {
  double minSeconds = protocol.minRepeatMs / 1000;
  double elapsedSeconds = time.net;
  // Calibration goes by wall time: restoring a large argument can take far
  // longer than the call. After a flush only the first call is cold.
  if (minSeconds == 0 && protocol.number == kAuto &&
      (kIsFreestanding || !protocol.flushCache)) {
    minSeconds = getAutoDurations().repeat;
    elapsedSeconds = time.wall;
  }
  // Some clocks advance by many ticks at once. The first reading after one of
  // zero is then about one such step.
  if (!kIsFreestanding && hasReadZero && clockStepSeconds == 0)
    clockStepSeconds = time.raw;
  bool hasCoarseSteps = !kIsFreestanding && clockStepSeconds > 0;
  double minReading =
      kMinClockSteps * (hasCoarseSteps ? clockStepSeconds : secondsPerTick);
  if (minSeconds == 0 || number == kMaxNumber ||
      (elapsedSeconds >= minSeconds && time.raw >= minReading))
    return false;
  if (time.raw == 0) {
    // TVM's rule holds for a given `number` on a clock that resolves
    // `minSeconds`.
    if (protocol.number != kAuto && minSeconds >= minReading)
      return ++zeroReadingCount < kMaxZeroReadings;
    if (number >= kMaxNumberAtZero)
      return false;
    hasReadZero = true;
  }

  auto calls = static_cast<double>(number);
  double grownNumber = calls * kGrowthFactor;
  double requiredNumber =
      (elapsedSeconds > 0 ? minSeconds / (elapsedSeconds / calls) : calls) + 1;
  if (requiredNumber > grownNumber)
    grownNumber = requiredNumber;
  number = grownNumber < static_cast<double>(kMaxNumber)
               ? static_cast<uint64_t>(grownNumber)
               : kMaxNumber;
  return true;
}

} // namespace bench::runtime
