//===- Peaks.h - The request and the reply for a CPU's peaks ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_PEAKS_H
#define BENCH_RUNTIME_PEAKS_H

#include "bench/Runtime/Host.h"

#include <span>

namespace bench::abi {

struct PeakOptions {
  /// The mask of the CPU features that the microbenchmarks may use.
  uint64_t features = 0;
  uint64_t threadCount = 1;
  /// Main memory takes longer to measure than all other peaks together.
  bool includesMainMemory = false;
};

/// The result of one microbenchmark. `bench-run --cpu-peaks` writes an array of
/// these, with the levels of memory in order from L1.
struct PeakTiming {
  /// The name of an `Arithmetic` or of a level of memory. The fastest
  /// microbenchmark of each name sets its peak.
  char name[8];
  /// The FLOPs or the bytes of one sample, over all threads.
  double amount;
  /// The level's capacity in bytes over all threads: 0 for arithmetic, and
  /// infinity for main memory.
  double capacity;
  double minSeconds, medianSeconds;
  /// The fraction of the samples during which a thread waited for a core.
  double disturbedFraction;
};

/// Returns the sizes of the host's data caches, smallest first, or typical ones
/// if the host reports none.
inline std::span<const uint64_t> getCacheSizes(const HostInfo &host) {
  static constexpr uint64_t kTypicalSizes[] = {32 << 10, 1 << 20};
  size_t count = 0;
  while (count < kMaxCaches && host.cacheSizes[count])
    ++count;
  if (count == 0)
    return kTypicalSizes;
  return {host.cacheSizes, count};
}

} // namespace bench::abi

#endif // BENCH_RUNTIME_PEAKS_H
