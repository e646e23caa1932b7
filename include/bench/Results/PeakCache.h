//===- PeakCache.h - When to measure and store a CPU's peaks ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Load can only lower a measured peak. So a measurement under load is never
// stored, and a later one raises the stored peaks but never lowers them.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RESULTS_PEAKCACHE_H
#define BENCH_RESULTS_PEAKCACHE_H

#include "bench/Results/Result.h"
#include "bench/Runtime/Peaks.h"

#include <chrono>

namespace bench {

/// Computes the peaks from the minimum time of each microbenchmark, because an
/// underestimated peak inflates every roofline percentage.
Peaks computePeaks(llvm::ArrayRef<abi::PeakTiming> timings);

/// Returns whether the roofline of any of `results` depends on the bandwidth of
/// main memory, given a last-level cache of `cacheBytes`.
bool needsMainMemoryPeak(llvm::ArrayRef<Result> results, double cacheBytes);

/// The cached peaks of one machine.
class PeakCacheEntry {
public:
  using Time = std::chrono::sys_seconds;

  /// Reads the text from `serialize`. Any other text gives an empty entry.
  explicit PeakCacheEntry(llvm::StringRef text);
  std::string serialize() const;

  const std::optional<Peaks> &getPeaks() const { return peaks; }

  /// Returns whether the peaks are missing, lack a level that is needed, are a
  /// day old, or were exceeded by a node of `results`.
  bool needsMeasurement(llvm::ArrayRef<Result> results, bool needsMainMemory,
                        Time now) const;

  /// Raises the peaks to `measured`. Returns whether to store the entry.
  bool addMeasurement(const Peaks &measured, Time now);

private:
  std::optional<Peaks> peaks;
  int64_t measurementCount = 0;
  /// The time of the last measurement, in seconds since the epoch.
  int64_t measurementTime = 0;
};

} // namespace bench

#endif // BENCH_RESULTS_PEAKCACHE_H
