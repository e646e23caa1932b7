//===- ResultBuilder.cpp - Building one result from its records -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ResultBuilder.h"

#include "bench/Support/Json.h"

using namespace llvm;
using namespace bench;

/// A node is resolved if its time is at least the cost of this many probes.
static constexpr double kMinResolvedProbeCount = 5;
/// A sample is disturbed if its run-queue wait exceeds this fraction of it.
static constexpr double kMaxWaitFraction = 0.05;

bool ResultBuilder::addDescription(StringRef payload) {
  std::optional<json::Value> value =
      expectedToOptional(parseShallowJson(payload));
  // The keys of `payload` override these copies of the current values.
  LibraryMetadata metadata{result, result, {}};
  ResultAnnotations annotations =
      static_cast<const ResultAnnotations &>(result);
  json::Path::Root root;
  if (!value || !fromJSON(*value, metadata, root) ||
      !fromJSON(*value, annotations, root))
    return false;
  static_cast<FunctionMetadata &>(result) =
      static_cast<const FunctionMetadata &>(metadata);
  static_cast<CaseMetadata &>(result) =
      static_cast<const CaseMetadata &>(metadata);
  static_cast<ResultAnnotations &>(result) = std::move(annotations);
  // Earlier records refer to nodes by index, so the list cannot change later.
  if (result.nodes.empty() && nodeSamples.empty() && tracedNodeSamples.empty())
    for (NodeInfo &node : metadata.nodes)
      result.nodes.push_back({std::move(node)});
  return true;
}

bool ResultBuilder::addMachine(StringRef payload) {
  blob::Machine record = {};
  if (!consumeStruct(payload, record) ||
      !isValidDuration(record.secondsPerTick) ||
      !isValidDuration(record.spanTicks) ||
      !isValidDuration(record.bareCallTicks))
    return false;
  machine = record;
  result.machine = {toValidUTF8(machine.cpu), toValidUTF8(machine.clock),
                    machine.simulated != 0,
                    machine.spanTicks * machine.secondsPerTick,
                    machine.bareCallTicks * machine.secondsPerTick};
  return true;
}

bool ResultBuilder::addProtocol(StringRef payload) {
  blob::Protocol protocol;
  if (!consumeStruct(payload, protocol) ||
      !isValidDuration(protocol.minRepeatMs) ||
      !isValidDuration(protocol.cooldownIntervalMs) ||
      !isValidDuration(protocol.budgetMs) ||
      !isValidDuration(protocol.timeoutSeconds) ||
      protocol.fill > blob::Fill::Ones)
    return false;
  result.protocol = protocol;
  return true;
}

bool ResultBuilder::addWarmUp(StringRef payload) {
  return consumeStruct(payload, result.warmUpCallCount);
}

bool ResultBuilder::appendSample(StringRef payload,
                                 std::vector<blob::Sample> &destination) const {
  blob::Sample sample = {};
  if (!consumeStruct(payload, sample) || sample.number == 0 ||
      sample.spanCount == 0 || machine.secondsPerTick == 0)
    return false;
  destination.push_back(sample);
  return true;
}

bool ResultBuilder::addSample(StringRef payload) {
  return appendSample(payload, samples);
}

bool ResultBuilder::addRound(StringRef payload) {
  blob::Round record = {};
  if (!consumeStruct(payload, record) || !isValidDuration(record.seconds))
    return false;
  result.rounds.push_back({record, samples.size(), nodeSamples.size()});
  return true;
}

bool ResultBuilder::addOverrun(StringRef payload) {
  return consumeStruct(payload, result.overrun.emplace());
}

bool ResultBuilder::addIsolatedNode(StringRef payload) {
  blob::IsolatedNode record = {};
  if (!consumeStruct(payload, record) ||
      std::max(record.node, record.measuredAs) >= result.nodes.size())
    return false;
  Node &node = result.nodes[record.node];
  isolatedNodeId = node.representativeId =
      static_cast<int64_t>(record.measuredAs);
  node.callCount = 1;
  result.areNodesIsolated = true;
  return true;
}

bool ResultBuilder::addIsolatedSample(StringRef payload) {
  return isolatedNodeId >= 0 &&
         appendSample(payload, isolatedSamples[isolatedNodeId]);
}

bool ResultBuilder::addIsolatedCalls(StringRef payload) {
  for (Node &node : result.nodes) {
    blob::NodeTotal total = {};
    if (!consumeStruct(payload, total))
      return false;
    node.callCount = static_cast<double>(total.hitCount);
  }
  return true;
}

bool ResultBuilder::addNodeSample(StringRef payload) {
  NodeSample sample = {};
  if (!consumeStruct(payload, sample.header) || sample.header.number == 0 ||
      !isValidDuration(sample.header.probeTicks) ||
      payload.size() != result.nodes.size() * sizeof(blob::NodeTotal))
    return false;
  sample.totals.resize(result.nodes.size());
  for (blob::NodeTotal &total : sample.totals)
    consumeStruct(payload, total);
  nodeSamples.push_back(std::move(sample));
  return true;
}

static bool isValidElement(Element element) {
  if (element.getNarrowFloat())
    return element.partBytes == 1 && element.partCount == 1;
  return element.kind <= ElementKind::BFloat &&
         isPowerOf2_32(element.partBytes) && element.partBytes <= 8 &&
         (element.partCount == 1 || element.partCount == 2) &&
         (!element.isFloat() || element.partBytes >= 2);
}

bool ResultBuilder::addOutput(StringRef payload) {
  blob::Output record = {};
  if (!consumeStruct(payload, record) || !isValidElement(record.element) ||
      payload.size() / sizeof(int64_t) < record.rank)
    return false;
  Output output{record.element,        (record.flags & blob::kIsArgument) != 0,
                record.index,          std::vector<int64_t>(record.rank),
                record.nonFiniteCount, record.hash};
  output.hasNonZero = (record.flags & blob::kHasNonZero) != 0;
  output.isWritten = !(record.flags & blob::kIsUnwritten);
  if (record.flags & blob::kIsGlobal) {
    if (record.index >= result.globals.size())
      return false;
    output.global = result.globals[record.index];
  }
  for (int64_t &size : output.shape)
    if (!consumeStruct(payload, size) || size < 0)
      return false;
  if (payload.size() == SaturatingMultiply(output.getElementCount(),
                                           output.element.getByteSize()))
    output.data = payload;
  else if (!payload.empty())
    return false;

  if (!(record.flags & blob::kFromProbedHarness)) {
    (isolatedNodeId < 0 ? result.outputs : result.nodes[isolatedNodeId].outputs)
        .push_back(std::move(output));
    return true;
  }
  for (Output &unprobed : result.outputs)
    if (unprobed.getName() == output.getName())
      unprobed.probedHash = output.hash;
  return true;
}

bool ResultBuilder::addEnd(StringRef payload) {
  blob::End end = {};
  if (!consumeStruct(payload, end))
    return false;
  result.stopReason = end.reason;
  result.lastNodeId = end.node;
  result.signal = toValidUTF8(end.signal);
  return true;
}

static double divideCounts(uint64_t amount, uint64_t count) {
  return static_cast<double>(amount) / static_cast<double>(count);
}

/// Returns the seconds per call, after subtracting the cost of `readingCount`
/// clock readings from `ticks`.
static double toSeconds(const blob::Machine &machine, uint64_t ticks,
                        uint64_t readingCount, double ticksPerReading,
                        uint64_t callCount) {
  double netTicks = static_cast<double>(ticks) -
                    (static_cast<double>(readingCount) * ticksPerReading);
  return std::max(netTicks, 0.0) * machine.secondsPerTick /
         static_cast<double>(callCount);
}

void ResultBuilder::finishFunction() {
  std::vector<double> times;
  std::vector<double> pageFaults;
  uint64_t disturbedCount = 0;
  for (const blob::Sample &sample : samples) {
    times.push_back(toSeconds(machine, sample.ticks, sample.spanCount,
                              machine.spanTicks, sample.number));
    pageFaults.push_back(divideCounts(sample.pageFaults, sample.number));
    double seconds = static_cast<double>(sample.ticks) * machine.secondsPerTick;
    disturbedCount +=
        sample.runQueueWaitSeconds > kMaxWaitFraction * seconds ? 1 : 0;
    // Subtract the wait only for one span on one thread. With several spans it
    // may have occurred between them, and other threads keep running during it.
    bool isWaitInSpan = sample.spanCount == 1 &&
                        result.build.threadCount == 1 && !machine.simulated &&
                        sample.runQueueWaitSeconds > 0 &&
                        sample.runQueueWaitSeconds < seconds;
    result.onCpuTimes.push_back(
        times.back() *
        (isWaitInSpan ? 1 - (sample.runQueueWaitSeconds / seconds) : 1));
    result.numbers.push_back(sample.number);
    result.sawDenormals |= (sample.flags & blob::kSawDenormals) != 0;
    result.callsPerSpan = divideCounts(sample.number, sample.spanCount);
  }
  result.time = summarize(std::move(times));
  result.metrics.measurements.setValue(
      kPageFaultsMetric, summarize(std::move(pageFaults)).median.value_or(0));
  result.disturbedFraction =
      samples.empty() ? 0 : divideCounts(disturbedCount, samples.size());
}

void ResultBuilder::finishNodes() {
  std::vector<double> probeCosts;
  probeCosts.reserve(nodeSamples.size());
  for (const NodeSample &sample : nodeSamples)
    probeCosts.push_back(sample.header.probeTicks);
  std::optional<double> probeTicks = summarize(std::move(probeCosts)).median;
  if (!probeTicks)
    return;
  double probeCost = *probeTicks * machine.secondsPerTick;
  result.probeCost = probeCost;

  for (Node &node : result.nodes) {
    if (node.probeCount <= 0)
      continue;
    std::vector<double> times;
    uint64_t hitCount = 0;
    uint64_t callCount = 0;
    for (const NodeSample &sample : nodeSamples) {
      const blob::NodeTotal &total = sample.totals[node.id];
      times.push_back(toSeconds(machine, total.ticks, total.hitCount,
                                *probeTicks, sample.header.number));
      hitCount = SaturatingAdd(hitCount, total.hitCount);
      callCount = SaturatingAdd(callCount, sample.header.number);
    }
    node.time = summarize(std::move(times));
    node.callCount = divideCounts(hitCount, callCount) /
                     static_cast<double>(node.probeCount);
    node.isResolved = node.time.median.value_or(0) >=
                      kMinResolvedProbeCount * probeCost * node.callCount;
  }
}

void ResultBuilder::finishIsolatedNodes() {
  for (Node &node : result.nodes) {
    if (node.representativeId < 0)
      continue;
    std::vector<double> times;
    for (const blob::Sample &sample : isolatedSamples[node.representativeId]) {
      times.push_back(node.callCount *
                      toSeconds(machine, sample.ticks, sample.spanCount,
                                machine.spanTicks, sample.number));
      node.numbers.push_back(sample.number);
    }
    node.time = summarize(std::move(times));
  }
}

/// Returns whether `row` counts one of the source ops of `node`.
static bool countsNode(const BufferCount &row, const Node &node) {
  return any_of(node.sources, [&](const NodeSource &source) {
    // A row names an op by its id if it has one, or else by location.
    return is_contained(row.sources, source.lineColumn) ||
           is_contained(row.sources, "#" + std::to_string(source.id));
  });
}

/// Stores the sums of the `rows` that count `node`, or of all if it is null.
static void sumBufferCounts(ArrayRef<BufferCount> rows, const Node *node,
                            Metrics &metrics) {
  BufferCount total;
  for (const BufferCount &row : rows) {
    if (node && !countsNode(row, *node))
      continue;
    // The sums saturate at INT64_MAX.
    total.allocs += std::min(row.allocs, INT64_MAX - total.allocs);
    total.copies += std::min(row.copies, INT64_MAX - total.copies);
  }
  metrics.counts.setValue(kAllocsMetric, total.allocs);
  metrics.counts.setValue(kCopiesMetric, total.copies);
}

void ResultBuilder::finishBufferCounts() {
  const auto &rows = result.validation.counts;
  if (!rows)
    return;
  sumBufferCounts(*rows, nullptr, result.metrics);
  for (Node &node : result.nodes) {
    const Node *root = &node;
    while (root->parent >= 0 && root->parent < root->id)
      root = &result.nodes[root->parent];
    sumBufferCounts(*rows, root, node.metrics);
  }
}

Result ResultBuilder::finish() && {
  finishFunction();
  finishIsolatedNodes();
  selectTracedSamples();
  finishNodes();
  finishDevice();
  finishBufferCounts();
  computeRooflines(result);
  return std::move(result);
}
