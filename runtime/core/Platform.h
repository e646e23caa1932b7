//===- Platform.h - What the core needs from a machine ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_CORE_PLATFORM_H
#define BENCH_RUNTIME_CORE_PLATFORM_H

#include "bench/Runtime/BlobWriter.h"
#include "core/Device.h"

namespace bench::runtime {

/// Cumulative counters of the operating system's events that disturb a timing.
struct OsCounters {
  uint64_t pageFaults = 0;
  double runQueueWaitSeconds = 0;
};

/// Is notified around each span, outside the two clock readings.
class SpanObserver {
public:
  virtual void beginSpan() = 0;
  virtual void endSpan() = 0;

protected:
  ~SpanObserver() = default;
};

/// The core's only interface to the machine, so that tests can supply a fake
/// one. The bare-metal runtime uses the default implementations.
class Platform : public BlobSink {
public:
  /// Fills in the clock's name and rate and the CPU's name.
  virtual void describe(blob::Machine &machine) = 0;
  /// Reads the clock that probes use. No instruction is reordered across a
  /// reading.
  virtual uint64_t now() = 0;
  virtual void sleep(double seconds) = 0;
  /// Restarts the timeout from its full duration.
  virtual void restartTimeout() {}

  /// Returns memory aligned to `abi::kAlignment`, or null.
  virtual void *allocate(uint64_t bytes) = 0;
  virtual void release(void *memory) = 0;
  /// Allocates the buffer of `argument` between guard pages. `release` does not
  /// free it.
  virtual void *allocateGuarded(uint64_t bytes, uint32_t argument) {
    return nullptr;
  }
  /// Returns whether the poison around a guarded buffer was modified, and
  /// where.
  virtual bool findOverrun(blob::Overrun &overrun) { return false; }
  /// Returns the size of the smallest data cache that holds `bytes`, or 0.
  virtual uint64_t getSmallestCacheFor(uint64_t bytes) { return 0; }
  virtual void flushCaches() {}

  virtual OsCounters readOsCounters() { return {}; }
  /// Returns whether a denormal operand occurred since the previous call.
  virtual bool takeDenormalFlag() { return false; }

  /// The total length of all cooldowns so far, which no budget includes.
  uint64_t sleptTicks = 0;

#if __STDC_HOSTED__
  /// The accelerator that the code runs on, or null.
  Device *device = nullptr;
  /// This is null while times are measured.
  SpanObserver *spanObserver = nullptr;
#else
  static constexpr SpanObserver *spanObserver = nullptr;
  static constexpr Device *device = nullptr;
#endif

protected:
  ~Platform() = default;
};

} // namespace bench::runtime

#endif // BENCH_RUNTIME_CORE_PLATFORM_H
