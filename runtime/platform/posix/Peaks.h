//===- Peaks.h - Times the microbenchmarks of a CPU's peaks -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_PLATFORM_POSIX_PEAKS_H
#define BENCH_RUNTIME_PLATFORM_POSIX_PEAKS_H

#include "bench/Runtime/Peaks.h"

namespace bench::runtime {

/// Writes an `abi::PeakTiming` for each microbenchmark to `fd`. On failure it
/// prints an error and returns false.
bool writePeakTimings(const abi::PeakOptions &options, int fd);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_PLATFORM_POSIX_PEAKS_H
