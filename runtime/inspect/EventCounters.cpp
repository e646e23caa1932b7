//===- EventCounters.cpp - Counts perf_event_open events ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each event is counted alone, in calls of its own, and pinned. Any number of
// events therefore fits the PMU, and no count is extrapolated from a part of
// the run. If the kernel still takes the counter away, the run fails.
//
//===----------------------------------------------------------------------===//

#include "inspect/EventCounters.h"

#include "bench/Runtime/Inspection.h"
#include "core/Calibration.h"
#include "platform/posix/Clock.h"
#include "platform/posix/FailureGuard.h"
#include "platform/posix/ThreadPool.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace bench::runtime {

/// The batches of one event and harness last at least this long.
static constexpr double kMinCountingSeconds = 0.02;

namespace {
struct EventSpec {
  const char *name;
  uint32_t type;
  uint64_t config;
  /// The event occurs in kernel mode, so a user-mode count would always be 0.
  bool isInKernel = false;
};

/// Counts one event on every thread of the pool.
class EventCounter {
public:
  EventCounter() = default;
  EventCounter(const EventCounter &) = delete;
  ~EventCounter() {
    for (int i = 0; i < fdCount; ++i)
      close(fds[i]);
  }

  /// These two return false and set `errorMessage` on failure.
  bool openEvent(const char *eventName);
  bool readTotal(uint64_t &total);
  /// Returns the sum over the threads, or fails the run.
  uint64_t readTotalOrFail();

  char errorMessage[sizeof(blob::Failure::cause)] = {};
  uint64_t readCount = 0;

private:
  bool setError(const char *cause, const char *detail = "",
                const char *hint = "");

  const char *name = "";
  int fds[CPU_SETSIZE] = {};
  std::atomic<int> fdCount = 0;
};

struct SpanCounter final : SpanObserver {
  explicit SpanCounter(EventCounter &counter) : counter(counter) {}
  void beginSpan() override { start = counter.readTotalOrFail(); }
  void endSpan() override {
    total += counter.readTotalOrFail() - start;
    ++spanCount;
  }

  EventCounter &counter;
  uint64_t start = 0, total = 0, spanCount = 0;
};
} // namespace

static constexpr EventSpec makeCacheEvent(const char *name, uint64_t cache,
                                          bool isMiss) {
  uint64_t result = isMiss ? PERF_COUNT_HW_CACHE_RESULT_MISS
                           : PERF_COUNT_HW_CACHE_RESULT_ACCESS;
  return {name, PERF_TYPE_HW_CACHE,
          cache | uint64_t{PERF_COUNT_HW_CACHE_OP_READ} << 8 | result << 16};
}

static constexpr EventSpec kEvents[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    makeCacheEvent("L1-dcache-loads", PERF_COUNT_HW_CACHE_L1D, false),
    makeCacheEvent("L1-dcache-load-misses", PERF_COUNT_HW_CACHE_L1D, true),
    makeCacheEvent("L1-icache-load-misses", PERF_COUNT_HW_CACHE_L1I, true),
    makeCacheEvent("LLC-loads", PERF_COUNT_HW_CACHE_LL, false),
    makeCacheEvent("LLC-load-misses", PERF_COUNT_HW_CACHE_LL, true),
    makeCacheEvent("dTLB-loads", PERF_COUNT_HW_CACHE_DTLB, false),
    makeCacheEvent("dTLB-load-misses", PERF_COUNT_HW_CACHE_DTLB, true),
    makeCacheEvent("iTLB-load-misses", PERF_COUNT_HW_CACHE_ITLB, true),
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES,
     true},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, true}};

/// The counter that `bench_read_clock` reads instead of the clock, or null.
static EventCounter *probeCounter;

/// Returns the event called `name`. Its `name` is null if there is none.
static EventSpec findEvent(const char *name) {
  for (const EventSpec &event : kEvents)
    if (strcmp(name, event.name) == 0)
      return event;
  size_t length = strlen(name);
  bool isRaw = name[0] == 'r' && length > 1 && length <= 17 &&
               strspn(name + 1, "0123456789abcdefABCDEF") == length - 1;
  return isRaw ? EventSpec{name, PERF_TYPE_RAW, strtoull(name + 1, nullptr, 16)}
               : EventSpec{};
}

static const char *getOpenHint(int error) {
  if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
    return "\nnote: this machine lacks the event; most virtual machines have "
           "only software events, such as task-clock and page-faults";
  if (error == EACCES || error == EPERM)
    return "\nnote: /proc/sys/kernel/perf_event_paranoid must be at most 2, or "
           "1 for an event in kernel mode, and a container must allow the call";
  return "";
}

bool EventCounter::setError(const char *cause, const char *detail,
                            const char *hint) {
  snprintf(errorMessage, sizeof(errorMessage), "cannot count '%.40s': %s%s%s",
           name, cause, detail, hint);
  return false;
}

bool EventCounter::openEvent(const char *eventName) {
  name = eventName;
  EventSpec event = findEvent(name);
  if (!event.name)
    return setError("the event is unknown");
  perf_event_attr attributes = {};
  attributes.size = sizeof(attributes);
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.read_format =
      PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.pinned = true;
  attributes.exclude_kernel = !event.isInKernel;
  attributes.exclude_hv = true;
  std::atomic<int> error = 0;
  runOnEachThread([&] {
    long fd = syscall(SYS_perf_event_open, &attributes, /*pid=*/0, /*cpu=*/-1,
                      /*group_fd=*/-1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
      error = errno;
    else
      fds[fdCount++] = static_cast<int>(fd);
  });
  return !error ||
         setError("perf_event_open: ", strerror(error), getOpenHint(error));
}

bool EventCounter::readTotal(uint64_t &total) {
  total = 0;
  ++readCount;
  for (int i = 0; i < fdCount; ++i) {
    struct {
      uint64_t count, enabledTime, runningTime;
    } reading = {};
    // A pinned event that the kernel cannot schedule reads as end of file.
    if (read(fds[i], &reading, sizeof(reading)) != sizeof(reading) ||
        reading.runningTime < reading.enabledTime)
      return setError("the counter did not run the whole time", "",
                      "\nnote: another program may hold the PMU; on a hybrid "
                      "CPU, select the performance cores with taskset");
    total += reading.count;
  }
  return true;
}

uint64_t EventCounter::readTotalOrFail() {
  uint64_t total = 0;
  if (!readTotal(total))
    failRun(blob::StopReason::Exited, "%s", errorMessage);
  return total;
}

int checkEvents(std::span<const char *const> names) {
  for (const char *name : names) {
    EventCounter counter;
    if (uint64_t total = 0; counter.openEvent(name) && counter.readTotal(total))
      continue;
    fputs(counter.errorMessage, stdout);
    if (findEvent(name).name)
      return 1;
    fputs("\nnote: the events are ", stdout);
    for (const EventSpec &event : kEvents)
      printf("%s, ", event.name);
    fputs("and rHEX for a raw event code", stdout);
    return 1;
  }
  return 0;
}

/// Returns the median count of a span without calls.
static double measureSpanOverhead(EventCounter &counter, Platform &platform) {
  uint64_t totals[63];
  for (uint64_t &total : totals) {
    SpanCounter span(counter);
    span.beginSpan();
    platform.now();
    platform.now();
    span.endSpan();
    total = span.total;
  }
  std::ranges::sort(totals);
  uint64_t median = totals[std::size(totals) / 2];
  return static_cast<double>(median);
}

/// Runs batches for `kMinCountingSeconds`, calls `onBatch` after each, and
/// returns the number of calls.
static double runCountedBatches(BatchRunner &runner, SpanObserver *observer,
                                auto onBatch) {
  runner.warmUp();
  uint64_t callCount = 0;
  double seconds = 0;
  while (seconds < kMinCountingSeconds) {
    runner.runBatch(observer);
    callCount += runner.getNumber();
    onBatch();
    seconds += runner.getBatchSeconds();
  }
  return static_cast<double>(callCount);
}

static double countFunction(EventCounter &counter, BatchRunner &runner) {
  SpanCounter spans(counter);
  double callCount = runCountedBatches(runner, &spans, [] {});
  double overhead = static_cast<double>(spans.spanCount) *
                    measureSpanOverhead(counter, runner.context.platform);
  return std::max(static_cast<double>(spans.total) - overhead, 0.0) / callCount;
}

/// Returns whether the probes of `library` call `bench_read_clock`. Any others
/// would accumulate clock ticks.
static bool hasCallingProbes(EventCounter &counter,
                             const abi::Library &library) {
  uint64_t previousReadCount = counter.readCount;
  probeCounter = &counter;
  library.emptyProbes();
  probeCounter = nullptr;
  return counter.readCount > previousReadCount;
}

/// The probes accumulate the counter as they would the clock.
static void countNodes(EventCounter &counter, BatchRunner &runner,
                       std::span<double> counts) {
  abi::ProbeSlot *slots = runner.context.getProbeSlots();
  std::ranges::fill(counts, 0);
  probeCounter = &counter;
  double callCount = runCountedBatches(runner, nullptr, [&] {
    double overhead =
        measureProbeTicks(runner.context.library, slots[counts.size()]);
    for (size_t i = 0; i < counts.size(); ++i)
      counts[i] += static_cast<double>(slots[i].ticks) -
                   (static_cast<double>(slots[i].hitCount) * overhead);
  });
  probeCounter = nullptr;
  for (double &count : counts)
    count = std::max(count, 0.0) / callCount;
}

void recordEventCounts(const char *name, BatchRunner &uninstrumented,
                       BatchRunner *probed) {
  RunContext &context = uninstrumented.context;
  EventCounter counter;
  if (!counter.openEvent(name))
    failRun(blob::StopReason::Exited, "%s", counter.errorMessage);
  blob::EventCounts header = {};
  snprintf(header.event, sizeof(header.event), "%s", name);
  header.count = countFunction(counter, uninstrumented);

  size_t nodeCount = probed && hasCallingProbes(counter, context.library)
                         ? context.library.manifest->nodeCount
                         : 0;
  auto *nodeCounts = static_cast<double *>(
      context.platform.allocate(nodeCount * sizeof(double)));
  context.isOutOfMemory |= !nodeCounts;
  if (!nodeCounts)
    return;
  if (nodeCount)
    countNodes(counter, *probed, {nodeCounts, nodeCount});
  writeRecord(context.platform, blob::Kind::EventCounts, asBytes(header),
              {nodeCounts, nodeCount * sizeof(double)});
  context.platform.release(nodeCounts);
}

} // namespace bench::runtime

uint64_t bench_read_clock() {
  using namespace bench::runtime;
  return probeCounter ? probeCounter->readTotalOrFail() : readClock();
}
