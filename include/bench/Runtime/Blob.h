//===- Blob.h - The records of a result blob --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A blob is a `FileHeader` and then records: a `RecordHeader`, its payload, and
// the CRC-32 of both. Everything is little-endian, and no struct has padding.
// Stored blobs must open in every later release, so new record kinds may be
// added, but existing ones never change. docs/blob.md describes the format.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_BLOB_H
#define BENCH_RUNTIME_BLOB_H

#include "bench/Runtime/Element.h"

#include <stdint.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

namespace bench::blob {

/// The magic's high bit and line endings detect a transfer in text mode.
struct FileHeader {
  char magic[8] = {'\x89', 'B', 'N', 'C', 'H', '\r', '\n', '\x1a'};
  uint64_t version = 1;
};

/// In a text log, this prefix starts each line of hex-encoded blob bytes.
constexpr char kLinePrefix[] = "~bench ";

enum class Kind : uint64_t {
  /// The library's metadata as JSON text. It opens a result.
  Description = 1,
  Machine = 2,
  Protocol = 3,
  WarmUp = 4,
  Sample = 5,
  NodeSample = 6,
  Output = 7,
  End = 8,
  /// JSON text, whose keys add to or replace those of the description.
  MetadataUpdate = 9,
  IsolatedNode = 10,
  IsolatedSample = 11,
  /// A `NodeTotal` for each node, whose `hitCount` are its calls.
  IsolatedCalls = 12,
  Round = 13,
  /// This is not stored: bench-opt demultiplexes a runner's records by it.
  LibrarySwitch = 14,
  Overrun = 15,
  Device = 16,
  PhaseSample = 17,
  Launch = 18,
  /// On a device this follows a `NodeSample`. It has a `NodeTotal` for each
  /// node, with the number of kernels and copies and the host's ticks to
  /// enqueue them.
  LaunchCosts = 19,
  Failure = 20,
  DeviceStatus = 27,
  DisturbedSample = 28,
  /// A `NodeSample` from the device's activity trace. If there is one for each
  /// `Sample`, they replace the `NodeSample` records.
  TracedNodeSample = 29,
  DevicePeaks = 30,
  /// JSON text with the analysis of the machine code.
  Code = 40,
  EventCounts = 41,
  /// The following kinds pass from a runner to bench-opt, and are not stored.
  DataRace = 35,
  Cooldown = 36,
  Profile = 42,
  IterationCounts = 43,
};

struct RecordHeader {
  Kind kind;
  uint64_t payloadBytes;
};

using Checksum = uint32_t;

/// Describes the clock and the CPU. Text fields are NUL-terminated.
struct Machine {
  double secondsPerTick;
  /// The ticks of an empty timed span, which readers subtract from each span.
  double spanTicks;
  /// The time of a call to a function that does nothing.
  double bareCallTicks;
  uint64_t simulated;
  char clock[32];
  char cpu[96];
};

/// Marks a count that the runtime chooses automatically.
constexpr uint64_t kAuto = UINT64_MAX;

enum class Fill : uint64_t { Random = 0, Zeros = 1, Ones = 2 };

/// The requested measurement protocol.
struct Protocol {
#define BENCH_PROTOCOL_FIELD(TYPE, FIELD, DEFAULT, ...) TYPE FIELD = DEFAULT;
#include "bench/Runtime/ProtocolFields.def"
};

struct WarmUp {
  uint64_t calls;
};

enum SampleFlags : uint64_t { kSawDenormals = 1 };

/// One repeat of the uninstrumented harness.
struct Sample {
  uint64_t number;
  /// The sum over `spanCount` timed spans.
  uint64_t ticks;
  uint64_t spanCount;
  uint64_t pageFaults;
  /// The time that the runner waited on a run queue during the repeat.
  double runQueueWaitSeconds;
  uint64_t flags;
};

/// One repeat of the probed harness. A `NodeTotal` follows for each node.
struct NodeSample {
  uint64_t number;
  /// The cost of one probe, measured right after the repeat.
  double probeTicks;
};

struct NodeTotal {
  uint64_t ticks;
  uint64_t hitCount;
};

/// The `IsolatedSample` records that follow, each a `Sample`, are this node's.
struct IsolatedNode {
  uint64_t node;
  /// The node whose samples apply: this one, or an identical earlier one.
  uint64_t measuredAs;
};

/// The samples that follow were taken in one process, interleaved with those of
/// the comparison group's other results that have a round of this index.
struct Round {
  uint64_t index;
  /// The wall time of that process.
  double seconds;
};

/// The records that follow belong to the library at this index.
struct LibrarySwitch {
  uint64_t library;
};

/// The total time that a round of a comparison slept between its repeats.
struct Cooldown {
  double seconds;
};

/// An access outside an argument, found by a check.
struct Overrun {
  /// The value of `argument` for a device buffer that is not an argument.
  static constexpr uint64_t kNoArgument = UINT64_MAX;

  uint64_t argument;
  /// The offset in bytes: from the buffer's last byte if positive, and from its
  /// first if negative.
  int64_t distance;
};

/// The source position of a write that conflicts with that of another iteration
/// of a parallel loop. The line is 0 if it is unknown.
struct DataRace {
  uint64_t line, column;
};

/// Describes the GPU. A later record replaces an earlier one.
struct Device {
  char name[96];
  /// The driver's release, if it is known, and the CUDA version that it has.
  char driver[48];
  /// The compute capability, as in `sm_90`.
  char architecture[16];
  uint64_t multiprocessorCount;
  uint64_t memoryBytes;
  uint64_t cacheBytes;
  uint64_t memoryBusBits;
  /// The maximum clock rates, in hertz.
  double coreClock, memoryClock;
  /// The measured clock rate of a multiprocessor, in hertz.
  double measuredClock;
  /// The seconds that were subtracted from each interval between two events.
  double eventCost;
};

/// Describes the available timing methods. A later record replaces an earlier
/// one.
struct DeviceStatus {
  uint64_t monitorsThrottling;
  /// The driver queues no work behind a running kernel, so events are unusable.
  uint64_t hasSynchronousLaunches;
  /// The `IsolatedSample` records come from the device's activity trace.
  uint64_t tracesIsolatedNodes;
};

/// A repeat during which the device was throttled or the blocking kernel timed
/// out. Unless `isKept` is set, the repeat was discarded and taken again.
struct DisturbedSample {
  /// NVML's mask of clock event reasons, or 0 for the blocking kernel.
  uint64_t throttleReasons;
  uint64_t isKept;
};

/// The measured peaks of a device. A rate that was not measured is 0.
struct DevicePeaks {
  /// The arithmetic peaks, in FLOP/s.
  double f64, i32, f32, tf32, bf16, f16, i8;
  /// The bandwidths, in bytes per second.
  double cacheBandwidth, memoryBandwidth;
};

enum Phase : uint8_t { kCopyIn, kCompute, kCopyOut, kPhaseCount };

/// One repeat of the function, with the device's time sorted by kind of work.
struct PhaseSample {
  uint64_t number;
  uint64_t ticks[kPhaseCount];
  /// The number of kernels and copies, and the host's ticks to enqueue them.
  uint64_t launchCount;
  uint64_t launchTicks;
};

/// A kernel or a copy of a node, as it first ran. The kernel's name follows.
struct Launch {
  uint64_t node;
  uint64_t grid[3], block[3];
  uint64_t registers;
  uint64_t sharedBytes;
  /// The size of a thread's stack and spills.
  uint64_t localBytes;
  /// The size of a copy. A copy has no name.
  uint64_t copiedBytes;
};

/// The details of a failure. This record precedes the `End`.
struct Failure {
  char cause[384];
  /// The kernel that was running, if that is known.
  char kernel[128];
};

enum OutputFlags : uint32_t {
  kFromProbedHarness = 1,
  kIsArgument = 2,
  /// Some element is finite and not zero.
  kHasNonZero = 4,
  /// A mutable global. `index` is its position in the description's `globals`.
  kIsGlobal = 8,
  /// The function cannot write this global. Only a check records it.
  kIsUnwritten = 16,
};

/// An output of the first call. `rank` 64-bit sizes follow, and then, if they
/// were requested, the elements in row-major order.
struct Output {
  Element element;
  uint32_t flags;
  uint32_t index;
  uint32_t rank;
  uint64_t nonFiniteCount;
  uint64_t hash;
};

enum class StopReason : uint64_t {
  RepeatsDone = 0,
  Converged = 1,
  BudgetExhausted = 2,
  RepeatLimit = 3,
  Crashed = 4,
  TimedOut = 5,
  Exited = 6,
  OutOfMemory = 7,
  /// A variant's sampling ends with one of these three.
  Decided = 8,
  Undecided = 9,
  Eliminated = 10,
  WrongOutput = 11,
  NotCompiled = 12,
  /// The connection to a remote runner ended.
  Disconnected = 13,
  /// The variants have the same code and data, so they were not timed.
  Identical = 14,
  /// A signal ended the command before this result was complete.
  Interrupted = 15,
};

/// Closes a result.
struct End {
  StopReason reason;
  /// The node that was running when it failed, or -1.
  int64_t node;
  /// The name of the signal that ended it, if any.
  char signal[16];
};

} // namespace bench::blob

#endif // BENCH_RUNTIME_BLOB_H
