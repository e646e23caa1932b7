//===- BatchRunner.h - Runs a harness without timing it ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_INSPECT_BATCHRUNNER_H
#define BENCH_RUNTIME_INSPECT_BATCHRUNNER_H

#include "core/HarnessDriver.h"

namespace bench::runtime {

/// Makes batches of calls as a timed run does, with the same preprocessing,
/// state restoration and cache flushes, but records no sample.
class BatchRunner {
public:
  BatchRunner(RunContext &context, Arguments &arguments,
              const blob::Protocol &protocol, bool isProbed);

  /// Warms up and chooses the number of calls in a batch, unless it has done
  /// so already.
  void warmUp();
  /// Runs one batch, whose spans `observer` sees unless it is null.
  void runBatch(SpanObserver *observer);

  /// Returns the number of calls in a batch, which is 1 before `warmUp`.
  uint64_t getNumber() const { return driver.sampler.getNumber(); }
  /// Returns the wall time of the latest batch.
  double getBatchSeconds() const { return batchSeconds; }

  RunContext &context;

private:
  HarnessDriver driver;
  /// The number of calls that the protocol requests, or `blob::kAuto`.
  uint64_t requestedNumber;
  double batchSeconds = 0;
  bool isWarm = false;
};

/// The executable segment of a loaded library.
struct CodeSegment {
  bool contains(uintptr_t address) const {
    return address >= begin && address < end;
  }

  /// The difference between an address in memory and that in the ELF file.
  uintptr_t loadBias;
  uintptr_t begin, end;
};

CodeSegment findCodeSegment(const abi::Library &library);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_INSPECT_BATCHRUNNER_H
