//===- MockPerfEvents.c - A mock of perf_event_open -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A test preloads this library into the runner. Every event is then a counter
// that only the model advances, by calling `count_events`. MOCK_PERF selects a
// fault: `missing` events, or counters that become `multiplexed`.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kMaxFd = 1024 };

/// The events that each unit of `count_events` adds, by file descriptor. It is
/// 0 for a descriptor that is not a counter.
static uint64_t weights[kMaxFd];
static uint64_t unitCount;
/// Each reading adds events too, which the runner must subtract.
static uint64_t readCount;

static int hasFault(const char *name) {
  const char *fault = getenv("MOCK_PERF");
  return fault && strcmp(fault, name) == 0;
}

void count_events(int64_t count) { unitCount += count; }

long syscall(long number, ...) {
  va_list list;
  va_start(list, number);
  void *arguments[6];
  for (int i = 0; i < 6; ++i)
    arguments[i] = va_arg(list, void *);
  va_end(list);
  if (number != SYS_perf_event_open) {
    long (*next)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return next(number, arguments[0], arguments[1], arguments[2], arguments[3],
                arguments[4], arguments[5]);
  }
  if (hasFault("missing")) {
    errno = ENOENT;
    return -1;
  }
  const struct perf_event_attr *event = arguments[0];
  int fd = open("/dev/null", O_RDONLY);
  weights[fd] = event->config == PERF_COUNT_HW_INSTRUCTIONS ? 3 : 2;
  return fd;
}

ssize_t read(int fd, void *buffer, size_t size) {
  if (fd < 0 || fd >= kMaxFd || !weights[fd])
    return syscall(SYS_read, fd, buffer, size);
  uint64_t runningTime = hasFault("multiplexed") && unitCount ? 50 : 100;
  uint64_t *reading = buffer;
  reading[0] = (weights[fd] * unitCount) + (7 * ++readCount);
  reading[1] = 100;
  reading[2] = runningTime;
  return 3 * sizeof(uint64_t);
}
