//===- FakeClock.cpp - A clock that only the model advances ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This replaces the runtime's Clock.cpp in `bench-run-fake-clock`. A call takes
// as many nanoseconds as the model passes to `tick`.
//
//===----------------------------------------------------------------------===//

#include "platform/posix/Clock.h"

#include <cstring>

static uint64_t ticks;

uint64_t bench::runtime::readClock() { return ticks; }

void bench::runtime::describeClock(blob::Machine &machine) {
  machine.secondsPerTick = 1e-9;
  machine.simulated = 1;
  std::strcpy(machine.clock, "scripted");
}

extern "C" void tick(int64_t nanoseconds) { ticks += nanoseconds; }
