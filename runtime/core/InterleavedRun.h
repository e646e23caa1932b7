//===- InterleavedRun.h - Times several libraries interleaved ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Two processes that run the same code can differ by tens of percent. Two
// samples in one process, on the same buffers, heap and core, and 0.1 ms apart,
// differ by far less than 1%. Each pass over the libraries reverses the
// previous one (ABBA), which cancels linear drift.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_CORE_INTERLEAVEDRUN_H
#define BENCH_RUNTIME_CORE_INTERLEAVEDRUN_H

#include "core/RunBenchmark.h"

namespace bench::runtime {

struct InterleavedRun {
  /// All the libraries take the same arguments.
  const abi::Library *const *libraries;
  uint32_t libraryCount;
  /// Only round 0 records outputs.
  uint64_t roundIndex = 0;
  /// Times the nodes too, if every library has probes.
  bool timesNodes = false;
  /// Takes the function's samples from the same calls as those of the nodes.
  bool timesOnlyProbed = false;
  /// The size in memory of the largest library, with its weights.
  uint64_t maxLibraryBytes = 0;
  /// If not null, this is called with the library that runs next.
  void (*onLibrarySwitch)(const abi::Library &) = nullptr;
};

/// Runs one round of a comparison. It writes no `Description`: after `Machine`
/// and `Protocol`, each record belongs to the library of the last
/// `LibrarySwitch`. All libraries take the same number of samples: `repeat`, or
/// enough for their ratios to converge.
blob::StopReason runInterleavedBenchmark(Platform &platform,
                                         const InterleavedRun &run,
                                         const RunConfig &config);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_CORE_INTERLEAVEDRUN_H
