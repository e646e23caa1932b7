//===- Profiler.cpp - Samples the program counter -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each thread has a POSIX timer on the monotonic clock, which needs neither a
// PMU nor privileges. Timers on a CPU-time clock would fire only at scheduler
// ticks. The handler rearms its timer with a random interval, so that samples
// do not alias with a periodic workload, and a preempted thread gets one sample
// at most for the time that it waited.
//
//===----------------------------------------------------------------------===//

#include "inspect/Profiler.h"

#include "bench/Runtime/Fill.h"
#include "bench/Runtime/Inspection.h"
#include "platform/posix/Clock.h"
#include "platform/posix/FailureGuard.h"
#include "platform/posix/ThreadPool.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <iterator>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

namespace bench::runtime {

static constexpr double kMinPeriodSeconds = 100e-6;
/// Ends the profile of a function whose spans are a small part of its batches.
static constexpr uint64_t kMaxProfileNanoseconds = 2'000'000'000;
/// The sample buffer has room for this many times the requested samples.
static constexpr uint64_t kCapacityFactor = 4;

namespace {
struct Profiler final : SpanObserver {
  void beginSpan() override { isInSpan = true; }
  void endSpan() override { isInSpan = false; }

  const abi::Probes *probes = nullptr;
  CodeSegment segment = {};
  uint64_t periodNanoseconds = 0;
  blob::ProfileSample *samples = nullptr;
  uint64_t capacity = 0;
  std::atomic<uint64_t> sampleCount = 0;
  std::atomic<uint64_t> mainSampleCount = 0;
  std::atomic<bool> isInSpan = false;
};

struct ThreadTimer {
  timer_t id;
  uint64_t randomState;
  bool isMainThread;
  volatile bool isRunning;
};
} // namespace

static Profiler profiler;
static thread_local ThreadTimer threadTimer;

static void armThreadTimer() {
  threadTimer.randomState = mixBits(threadTimer.randomState + 1);
  uint64_t period = profiler.periodNanoseconds;
  uint64_t delay = (period / 2) + (threadTimer.randomState % period);
  itimerspec setting = {{},
                        {static_cast<time_t>(delay / 1'000'000'000),
                         static_cast<long>(delay % 1'000'000'000)}};
  timer_settime(threadTimer.id, 0, &setting, nullptr);
}

/// Stores the registers of `context` in `sample`, and returns its program
/// counter.
static uintptr_t readRegisters(const mcontext_t &context,
                               blob::ProfileSample &sample) {
#ifdef __x86_64__
  constexpr int kDwarfOrder[] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  for (size_t i = 0; i < std::size(kDwarfOrder); ++i)
    sample.registers[i] = context.gregs[kDwarfOrder[i]];
  return context.gregs[REG_RIP];
#else
  std::ranges::copy(context.regs, sample.registers);
  sample.registers[std::size(context.regs)] = context.sp;
  return context.pc;
#endif
}

/// Returns an address inside the library's innermost call instruction on this
/// thread's stack, or 0 if there is none.
static uintptr_t findCallSite() {
  uintptr_t callSite = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *result) {
        uintptr_t address = _Unwind_GetIP(frame) - 1;
        if (!profiler.segment.contains(address))
          return _URC_NO_REASON;
        *static_cast<uintptr_t *>(result) = address;
        return _URC_END_OF_STACK;
      },
      &callSite);
  return callSite;
}

static void takeSample(const mcontext_t &context) {
  blob::ProfileSample sample = {};
  sample.node = profiler.probes->currentNode;
  uintptr_t address = readRegisters(context, sample);
  if (!profiler.segment.contains(address)) {
    address = findCallSite();
    sample.flags |= blob::kIsInCallee;
  }
  // A worker without a frame of the library is waiting for a task.
  if (!address && !threadTimer.isMainThread)
    return;
  sample.address = address ? address - profiler.segment.loadBias : 0;
  if (threadTimer.isMainThread) {
    sample.flags |= blob::kIsMainThread;
    ++profiler.mainSampleCount;
  }
  if (uint64_t index = profiler.sampleCount++; index < profiler.capacity)
    profiler.samples[index] = sample;
}

static void handleProfileSignal(int, siginfo_t *, void *context) {
  if (!threadTimer.isRunning)
    return;
  int savedErrno = errno;
  if (profiler.isInSpan)
    takeSample(static_cast<ucontext_t *>(context)->uc_mcontext);
  armThreadTimer();
  errno = savedErrno;
}

static void startThreadTimer() {
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = gettid();
  if (timer_create(CLOCK_MONOTONIC, &event, &threadTimer.id) != 0)
    failRun(blob::StopReason::Exited, "timer_create failed: %s",
            strerror(errno));
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPROF);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  threadTimer.randomState = gettid();
  threadTimer.isRunning = true;
  armThreadTimer();
}

/// Returns the core's clock rate in hertz, from the time of a chain of
/// register additions, each of which takes one cycle. The operand is not an
/// immediate, because some cores fold those additions when they rename them.
static double measureClockRate() {
  constexpr int kIterationCount = 1024;
  constexpr int kChainLength = 128;
  uint64_t minNanoseconds = UINT64_MAX;
  for (int trial = 0; trial < 32; ++trial) {
    uint64_t start = readNanoseconds(CLOCK_MONOTONIC_RAW);
    uint64_t value = start;
    for (int i = 0; i < kIterationCount; ++i)
#ifdef __x86_64__
      asm volatile(".rept %c1\n add %0, %0\n .endr"
#else
      asm volatile(".rept %c1\n add %0, %0, %0\n .endr"
#endif
                   : "+r"(value)
                   : "i"(kChainLength)
                   : "cc");
    minNanoseconds =
        std::min(minNanoseconds, readNanoseconds(CLOCK_MONOTONIC_RAW) - start);
  }
  return minNanoseconds ? 1e9 * kIterationCount * kChainLength /
                              static_cast<double>(minNanoseconds)
                        : 0;
}

void recordProfile(BatchRunner &runner, uint64_t sampleCount) {
  Platform &platform = runner.context.platform;
  runner.warmUp();
  std::atomic<uint64_t> threadCount = 0;
  runOnEachThread([&] { ++threadCount; });
  sampleCount = std::min<uint64_t>(sampleCount, 100'000);
  profiler.probes = runner.context.library.probes;
  profiler.segment = findCodeSegment(runner.context.library);
  // The period grows with the batch, so that one batch fits in the buffer.
  profiler.periodNanoseconds = static_cast<uint64_t>(
      1e9 * std::max(kMinPeriodSeconds, runner.getBatchSeconds() /
                                            static_cast<double>(sampleCount)));
  profiler.capacity = kCapacityFactor * sampleCount * threadCount;
  profiler.samples = static_cast<blob::ProfileSample *>(
      platform.allocate(profiler.capacity * sizeof(blob::ProfileSample)));
  runner.context.isOutOfMemory |= !profiler.samples;
  if (!profiler.samples)
    return;

  // The unwinder initializes itself on first use, which a handler must not do.
  findCallSite();
  struct sigaction action = {};
  action.sa_sigaction = handleProfileSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  threadTimer.isMainThread = true;
  runOnEachThread([] { startThreadTimer(); });
  uint64_t deadline =
      readNanoseconds(CLOCK_THREAD_CPUTIME_ID) + kMaxProfileNanoseconds;
  do
    runner.runBatch(&profiler);
  while (profiler.mainSampleCount < sampleCount &&
         readNanoseconds(CLOCK_THREAD_CPUTIME_ID) < deadline);
  runOnEachThread([] {
    threadTimer.isRunning = false;
    timer_delete(threadTimer.id);
  });

  // A truncated profile would favor the start of the function.
  if (profiler.sampleCount > profiler.capacity)
    failRun(blob::StopReason::Exited,
            "a batch took over %d times as long as the one before it",
            static_cast<int>(kCapacityFactor) - 1);
  writeRecord(
      platform, blob::Kind::Profile, asBytes(blob::Profile{measureClockRate()}),
      {profiler.samples, profiler.sampleCount * sizeof(blob::ProfileSample)});
}

} // namespace bench::runtime
