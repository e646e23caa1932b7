//===- Clock.cpp - The clock of spans and probes --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "platform/posix/Clock.h"

namespace bench::runtime {

#ifdef __x86_64__

uint64_t readClock() {
  __builtin_ia32_lfence();
  uint64_t ticks = __builtin_ia32_rdtsc();
  __builtin_ia32_lfence();
  return ticks;
}

static constexpr char kClockName[] = "tsc";

#else

uint64_t readClock() {
  uint64_t ticks = 0;
  asm volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks)::"memory");
  return ticks;
}

static constexpr char kClockName[] = "cntvct";

#endif

namespace {
struct ClockPair {
  uint64_t ticks;
  uint64_t nanoseconds;
};
} // namespace

/// Reads both clocks several times, and returns the closest pair, which is the
/// least likely to have been interrupted.
static ClockPair readBothClocks() {
  ClockPair best = {};
  uint64_t bestGap = UINT64_MAX;
  for (int i = 0; i < 16; ++i) {
    uint64_t before = readClock();
    uint64_t nanoseconds = readNanoseconds(CLOCK_MONOTONIC_RAW);
    uint64_t gap = readClock() - before;
    if (gap < bestGap) {
      bestGap = gap;
      best = {before + (gap / 2), nanoseconds};
    }
  }
  return best;
}

/// Each reading is accurate to about 20 ns, so 1 ms gives the rate to 0.004%.
static double measureSecondsPerTick() {
  ClockPair start = readBothClocks();
  ClockPair end = start;
  while (end.nanoseconds - start.nanoseconds < 1'000'000)
    end = readBothClocks();
  return 1e-9 * static_cast<double>(end.nanoseconds - start.nanoseconds) /
         static_cast<double>(end.ticks - start.ticks);
}

void describeClock(blob::Machine &machine) {
  machine.secondsPerTick = measureSecondsPerTick();
  __builtin_memcpy(machine.clock, kClockName, sizeof(kClockName));
}

} // namespace bench::runtime
