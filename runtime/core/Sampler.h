//===- Sampler.h - The measuring protocol -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A harness consults this state machine before each batch of calls. It decides
// how many calls come next, which batches count as samples, when to cool down
// and when to stop. docs/protocol.md gives the same rules as pseudocode.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_CORE_SAMPLER_H
#define BENCH_RUNTIME_CORE_SAMPLER_H

#include "core/MedianConvergence.h"
#include "core/PartWidth.h"
#include "core/Platform.h"

namespace bench::runtime {

struct Batch {
  enum Kind : uint8_t {
    WarmUp,
    /// The first attempt at a repeat, which the preprocessing precedes.
    Repeat,
    /// A further attempt at a repeat that was too short.
    Retry,
    /// Lets another harness run before the next batch.
    Yield,
    Done,
  };
  Kind kind = WarmUp;
  uint64_t calls = 0;
};

/// The duration of a batch, in seconds.
struct BatchTime {
  /// The sum of the clock's readings over the timed spans.
  double raw;
  /// `raw` minus the overhead of reading the clock.
  double net;
  /// The time from the first span to the last, with the untimed work between.
  double wall;
};

/// The durations, in seconds, that determine the automatic counts.
struct AutoDurations {
  double warmUp = 0.010;
  /// A first call that takes at least this long ends the warm-up.
  double longCall = 0.05;
  double repeat = 0.001;
};

class Sampler {
public:
  Sampler(const blob::Protocol &protocol, Platform &platform,
          double secondsPerTick);

  Batch nextBatch();
  /// Reports the time of the current batch. Returns true if the batch is a
  /// sample.
  bool finishBatch(BatchTime time);

  /// Sets the number of calls in each later repeat.
  void setNumber(uint64_t calls) { number = calls; }
  void setAutoDurations(const AutoDurations &durations) {
    autoDurations = durations;
  }
  /// Skips the warm-up, because other code has warmed the same state.
  void assumeWarm() { isWarmed = true; }
  /// Inserts an untimed call before the next repeat, because other code has
  /// run.
  void requestRewarm();
  uint64_t getNumber() const { return number; }
  /// Returns the latest sample, in seconds per call.
  double getLastSample() const { return lastSample; }
  uint64_t getWarmUpCalls() const { return warmUpCalls; }
  uint64_t getRepeatCount() const { return repeatCount; }
  bool isDone() const { return batch.kind == Batch::Done; }
  /// Returns why sampling stopped, once `isDone` is true.
  blob::StopReason getStopReason() const { return reason; }

private:
  Batch chooseBatch();
  uint64_t countNextWarmUpCalls() const;
  bool shouldStop();
  /// Grows `number`, and returns true, if the attempt was too short.
  bool growIfShort(BatchTime time);
  double getSecondsSince(uint64_t ticks);

  AutoDurations getAutoDurations() const {
    return kIsFreestanding ? AutoDurations() : autoDurations;
  }

  // Small fields come first, at offsets that Thumb's 16-bit instructions can
  // encode.
  bool isRetrying = false;
  bool hasJustSampled = false;
  bool needsRewarm = false;
  bool isWarmed = false;
  bool hasReadZero = false;
  int zeroReadingCount = 0;
  Platform &platform;
  Batch batch;
  blob::StopReason reason = blob::StopReason::RepeatsDone;
  uint64_t warmUpCalls = 0;
  uint64_t repeatCount = 0;
  double lastSample = 0;
  double firstCallSeconds = 0;
  double laterWarmUpSeconds = 0;
  /// The step of a clock that has read zero, which may exceed one tick.
  double clockStepSeconds = 0;
  /// The clock at the first repeat, less the cooldowns before it.
  uint64_t budgetStartTicks = 0;
  uint64_t lastRepeatTicks = 0;
  uint64_t number;
  uint64_t creationTicks;
  double secondsPerTick;
  blob::Protocol protocol;
  AutoDurations autoDurations;
  MedianConvergence median;
};

} // namespace bench::runtime

#endif // BENCH_RUNTIME_CORE_SAMPLER_H
