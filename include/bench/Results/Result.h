//===- Result.h - The decoded contents of a blob ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RESULTS_RESULT_H
#define BENCH_RESULTS_RESULT_H

#include "bench/Metadata/LibraryMetadata.h"
#include "bench/Results/Annotations.h"
#include "bench/Results/Code.h"
#include "bench/Results/Device.h"
#include "bench/Results/Metrics.h"
#include "bench/Results/Roofline.h"
#include "bench/Results/Statistics.h"
#include "bench/Runtime/Blob.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace bench {

/// A result of the function, an argument that it wrote, or a mutable global.
struct Output {
  Element element;
  bool isArgument;
  uint32_t index;
  std::vector<int64_t> shape;
  uint64_t nonFiniteCount;
  uint64_t hash;
  /// At least one element is finite and nonzero.
  bool hasNonZero = false;
  /// The hash of the same output from the probed harness.
  std::optional<uint64_t> probedHash;
  /// The elements, if the runner saved them. They point into the blob.
  std::optional<llvm::StringRef> data;

  /// The symbol name of a global without `@`, or empty for any other output.
  /// Variants number their globals differently, so this identifies a global.
  std::string global;
  /// This is false for a global that the function cannot write.
  bool isWritten = true;

  /// Returns `result0`, `arg2` or `@cache`.
  std::string getName() const;
  uint64_t getElementCount() const;
};

/// A node together with its measurements.
struct Node : NodeInfo {
  /// The number of executions in one call of the function.
  double callCount = 0;
  /// The total seconds in one call of the function, less the probe cost.
  Timing time;
  /// This is false if the time is too short for the timer to resolve.
  bool isResolved = true;
  Roofline roofline;
  Rates rates;
  /// The kernels and copies that the node enqueues on a device.
  std::vector<Launch> launches;
  /// The host's seconds to enqueue `launches` in one call of the function.
  Timing launchCost;
  /// With `--isolate`, this is the number of calls in each sample.
  std::vector<uint64_t> numbers;
  /// With `--isolate`, this is the id of the node that was measured: this node
  /// or an identical one. Otherwise it is -1.
  int64_t representativeId = -1;
  /// The buffers that the node wrote, if the run traced node outputs.
  std::vector<Output> outputs;
  Metrics metrics;
};

struct Machine {
  std::string cpu, clock;
  bool isSimulated = false;
  /// The seconds of an empty timed span, and of a call to an empty function.
  double spanCost = 0, bareCall = 0;
};

/// One runner process of a comparison, with the indices of its first samples.
struct Round : blob::Round {
  size_t firstSampleIndex, firstNodeSampleIndex;
};

enum class Status : uint8_t {
  Ok,
  Crashed,
  Timeout,
  Incomplete,
  Wrong,
  NotCompiled
};

llvm::StringRef getName(Status status);
llvm::StringRef getName(blob::Fill fill);

/// One function, as one variant compiled it, measured on one input case.
struct Result : FunctionMetadata, CaseMetadata, ResultAnnotations {
  Machine machine;
  std::optional<Device> device;
  DeviceTiming deviceTiming;
  Rates rates;
  Metrics metrics;
  /// The requested protocol. The following fields have the actual counts.
  blob::Protocol protocol;
  uint64_t warmUpCallCount = 0;
  /// The number of calls in each sample.
  std::vector<uint64_t> numbers;

  Timing time;
  /// This is empty unless the samples were interleaved with other variants'.
  std::vector<Round> rounds;
  /// This is set only for a function that ran on a device without other
  /// variants.
  std::optional<Phases> phases;
  /// Each sample's seconds, less the time spent waiting in the run queue.
  std::vector<double> onCpuTimes;
  /// The fraction of the samples with a significant wait in the run queue.
  double disturbedFraction = 0;
  double callsPerSpan = 0;
  bool sawDenormals = false;

  /// Lists all nodes by id, whether or not they were timed.
  std::vector<Node> nodes;
  std::optional<double> probeCost;
  bool areNodesIsolated = false;
  std::vector<Output> outputs;
  /// This is set by `--explain` and by `--max-spills`.
  std::optional<CodeAnalysis> code;

  /// This is empty if the blob is truncated before the result's `End` record.
  std::optional<blob::StopReason> stopReason;
  std::string signal;
  /// The device's error message, and the name of the kernel that was running.
  std::string failureCause, failedKernel;
  /// The id of the node that was running at the failure, or -1.
  int64_t lastNodeId = -1;
  std::optional<blob::Overrun> overrun;

  Status getStatus() const;
  /// Returns the seconds of clock readings that were subtracted from one call
  /// of the function or from `node`. That time may be wrong by as much.
  double getClockCost(const Node *node = nullptr) const;
  /// Returns the spills in the code of `node`, or of the function if it is
  /// null, if they were counted.
  std::optional<int64_t> getSpillCount(const Node *node) const;
  /// Returns the nodes that have samples.
  std::vector<const Node *> getTimedNodes() const;
  /// Returns the sum of the nodes' median seconds.
  double getNodeSum() const;
  /// Returns the median of the per-sample sums of the nodes, less the sum of
  /// their medians. Interrupts hit most calls but each node rarely, so no
  /// node's median includes them. It is empty unless nodes were timed in place.
  std::optional<double> getInterference() const;
  /// Returns the function's median less the node sum and the interference, if
  /// nodes were timed.
  std::optional<double> getUnattributed() const;
  /// Sorts nodes of this result so that a nested node follows its parent.
  void sortByExecutionOrder(std::vector<const Node *> &selection) const;
  /// Returns the node that was running when the model failed, or null.
  const Node *getFailedNode() const;
};

struct Results {
  std::vector<Result> results;
  /// Describes why decoding stopped early. It is empty for a complete blob.
  std::string decodeError;
  /// The length of the prefix of the blob that was decoded.
  size_t validByteCount = 0;
};

} // namespace bench

#endif // BENCH_RESULTS_RESULT_H
