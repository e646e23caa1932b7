//===- EventCounters.h - Counts perf_event_open events ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_INSPECT_EVENTCOUNTERS_H
#define BENCH_RUNTIME_INSPECT_EVENTCOUNTERS_H

#include "inspect/BatchRunner.h"

#include <span>

namespace bench::runtime {

/// Prints why one of the events cannot be counted, if so, to standard output.
/// Returns the exit status.
int checkEvents(std::span<const char *const> names);

/// Counts the event `name` and writes an `EventCounts` record, or fails the
/// run. Nodes are counted if `probed` is not null and its probes call
/// `bench_read_clock`.
void recordEventCounts(const char *name, BatchRunner &uninstrumented,
                       BatchRunner *probed);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_INSPECT_EVENTCOUNTERS_H
