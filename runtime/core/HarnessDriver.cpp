//===- HarnessDriver.cpp - The runtime's side of one harness --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/HarnessDriver.h"

#include "bench/Runtime/BlobWriter.h"
#include "core/Calibration.h"
#include "core/Outputs.h"

namespace bench::runtime {

/// The probed harness copies `number` from the uninstrumented one, so it
/// neither calibrates nor stops by itself. The two share the nodes' code and
/// data, so one warm-up call suffices.
blob::Protocol makeProbedProtocol(blob::Protocol protocol) {
  if (protocol.warmup == blob::kAuto)
    protocol.warmup = 1;
  protocol.repeat = blob::kAuto - 1;
  protocol.number = 1;
  protocol.minRepeatMs = 0;
  return protocol;
}

HarnessDriver::HarnessDriver(RunContext &context, Arguments &buffers,
                             const blob::Protocol &protocol,
                             abi::Harness harness, Role role)
    : HarnessContext{buffers.getTable(), 0}, context(context), buffers(buffers),
      harness(harness), role(role), flushesCache(protocol.flushCache),
      hasOutputs(!kIsFreestanding && (role == Isolated || role == Phased)),
      sampler(protocol, context.platform, context.machine.secondsPerTick) {}

void HarnessDriver::resume() {
  // The first calls of another harness can take as long as those of the
  // uninstrumented one, so they get a new timeout.
  if (!kIsFreestanding && !hasFinishedSpan &&
      (role == Probed || role == Phased))
    context.platform.restartTimeout();
  harness(this);
}

void HarnessDriver::ensureOutputsAreRecorded() {
  isOnlyForOutputs = true;
  resume();
}

abi::Action HarnessDriver::nextBatch() {
  if (isOnlyForOutputs)
    batch = {hasOutputs ? Batch::Done : Batch::WarmUp, 1};
  else
    batch = sampler.nextBatch();
  if (batch.kind == Batch::Yield || batch.kind == Batch::Done)
    return abi::kReturn;

  if (batch.kind == Batch::Repeat && role == Uninstrumented &&
      sampler.getRepeatCount() == 0)
    writeRecord(context.platform, blob::Kind::WarmUp,
                asBytes(blob::WarmUp{sampler.getWarmUpCalls()}));
  shouldReportResults = batch.kind == Batch::WarmUp && !hasOutputs;
  remainingCalls = batch.calls;
  sample = {};
  bool runsPreproc = batch.kind == Batch::Repeat;
  if (!context.hasStarted) {
    context.hasStarted = true;
    context.isOutOfMemory |= !context.globals.create(
        context.platform, context.library, context.harnessFlags);
    runsPreproc |= (context.harnessFlags & abi::kSetsUpState) != 0;
  } else if (runsPreproc) {
    context.globals.reset(context.platform);
  }
  return runsPreproc ? abi::kSetUpAndRun : abi::kRun;
}

uint64_t HarnessDriver::startSpan() {
  if (remainingCalls == 0) {
    finishBatch();
    return 0;
  }
  uint64_t calls = buffers.prepare(
      context.globals.prepare(context.platform) ? 1 : remainingCalls);
  if (sample.spanCount == 0)
    beginBatch();
  remainingCalls -= calls;
  if (Device *device = context.platform.device)
    device->startSpan(getTimingMode(), role == Isolated || role == Traced
                                           ? nullptr
                                           : &context.library);
  if (SpanObserver *observer = context.platform.spanObserver)
    observer->beginSpan();
  spanStart = context.platform.now();
  return calls;
}

Device::TimingMode HarnessDriver::getTimingMode() const {
  if (batch.kind == Batch::WarmUp)
    return sampler.getWarmUpCalls() == 0 || isOnlyForOutputs
               ? Device::Synchronous
               : Device::Untimed;
  if (role == Probed || role == Phased)
    return role == Probed ? Device::Nodes : Device::Phases;
  return context.isTimedOnDevice ? Device::Total : Device::Untimed;
}

void HarnessDriver::stopSpan() {
  spanEnd = context.platform.now();
  if (SpanObserver *observer = context.platform.spanObserver)
    observer->endSpan();
  uint64_t ticks = spanEnd - spanStart;
  if (Device *device = context.platform.device) {
    uint64_t deviceTicks = device->stopSpan();
    spanEnd = context.platform.now();
    // Readers subtract `spanTicks` from every span, so it is added to a device
    // time. Otherwise, code that does not end with its own synchronization is
    // timed until the device is idle.
    if (getTimingMode() == Device::Total)
      ticks = deviceTicks + static_cast<uint64_t>(context.machine.spanTicks);
    else if (role == Isolated || context.library.manifest->isTimedOnDevice)
      ticks = spanEnd - spanStart;
  }
  sample.ticks += ticks;
  ++sample.spanCount;
  if (kIsFreestanding || (role != Isolated && role != Traced))
    context.library.probes->currentNode = abi::kNoNode;
  if (kIsFreestanding || hasFinishedSpan)
    return;
  hasFinishedSpan = true;
  // The other roles run the same code as `Uninstrumented`, or call only once.
  if (role == Uninstrumented || role == Isolated) {
    bool isRepeatable = context.harnessFlags & abi::kRepeatable;
    buffers.detectWrites(isRepeatable);
    context.globals.detectWrites(context.platform, isRepeatable);
  }
}

void HarnessDriver::beginBatch() {
  Platform &platform = context.platform;
  bool flushes =
      !kIsFreestanding && flushesCache && batch.kind != Batch::WarmUp;
  if (platform.device)
    platform.device->startBatch(getTimingMode());
  if (flushes && platform.device)
    platform.device->flushCache();
  else if (flushes)
    platform.flushCaches();
  if (role == Probed || (!kIsFreestanding && writesNodeSamples))
    for (uint32_t i = 0; i < context.library.manifest->nodeCount; ++i)
      context.getProbeSlots()[i] = {};
  if (!kIsFreestanding)
    countersBefore = platform.readOsCounters();
  platform.takeDenormalFlag();
  batchStart = platform.now();
}

void HarnessDriver::finishBatch() {
  Platform &platform = context.platform;
  sample.number = batch.calls;
  if (platform.takeDenormalFlag())
    sample.flags |= blob::kSawDenormals;
  if (!kIsFreestanding) {
    OsCounters countersAfter = platform.readOsCounters();
    sample.pageFaults = countersAfter.pageFaults - countersBefore.pageFaults;
    // A device keeps executing while the host waits on a run queue.
    if (!platform.device)
      sample.runQueueWaitSeconds = countersAfter.runQueueWaitSeconds -
                                   countersBefore.runQueueWaitSeconds;
  }

  if (shouldReportResults)
    recordArguments();
  if (isOnlyForOutputs)
    return;

  // Without a call to `Sampler::finishBatch`, the batch runs again.
  if (platform.device && batch.kind != Batch::WarmUp &&
      !platform.device->validateBatch())
    return;

  const blob::Machine &machine = context.machine;
  auto raw = static_cast<double>(sample.ticks);
  double net =
      raw - (static_cast<double>(sample.spanCount) * machine.spanTicks);
  auto wall = static_cast<double>(spanEnd - batchStart);
  if (!sampler.finishBatch({raw * machine.secondsPerTick,
                            net > 0 ? net * machine.secondsPerTick : 0,
                            wall * machine.secondsPerTick}) ||
      (!kIsFreestanding && !writesSamples))
    return;
  if (platform.device && (role == Probed || role == Phased))
    platform.device->writeBatch(getTimingMode(), batch.calls);
  else if (role == Probed)
    recordNodes();
  else
    writeRecord(platform,
                kIsFreestanding || role == Uninstrumented
                    ? blob::Kind::Sample
                    : blob::Kind::IsolatedSample,
                asBytes(sample));
  if (!kIsFreestanding && writesNodeSamples)
    recordNodes();
}

void HarnessDriver::recordNodes() {
  static_assert(sizeof(abi::ProbeSlot) == sizeof(blob::NodeTotal));
  uint32_t nodeCount = context.library.manifest->nodeCount;
  blob::NodeSample header{
      batch.calls,
      measureProbeTicks(context.library, context.getProbeSlots()[nodeCount])};
  writeRecord(context.platform, blob::Kind::NodeSample, asBytes(header),
              {context.getProbeSlots(), nodeCount * sizeof(abi::ProbeSlot)});
}

void HarnessDriver::recordOutput(const abi::Value &value, uint32_t flags,
                                 uint32_t index, const char *data,
                                 const Layout &layout) {
  blob::Output output = {};
  output.element = value.element;
  output.flags =
      flags | (role == Probed ? uint32_t{blob::kFromProbedHarness} : 0);
  output.index = index;
  context.isOutOfMemory |= !writeOutput(context.platform, output, data, layout,
                                        context.savesOutputs && role != Probed);
}

void HarnessDriver::reportResult(int64_t index, const void *value) {
  // The manifest describes the function's results, and not a node's.
  if (!kIsFreestanding && role == Traced)
    return;
  const abi::Manifest &manifest = *context.library.manifest;
  const abi::Value &result =
      manifest.getValues()[manifest.argumentCount + index];
  const auto *data = static_cast<const char *>(value);
  Layout layout = getLayout(result);
  if (result.flags & abi::kBuffer) {
    const auto *descriptor = static_cast<const Descriptor *>(value);
    data = descriptor->data;
    layout = descriptor->getLayout(result.rank);
  }
  recordOutput(result, 0, index, data, layout);
}

void HarnessDriver::recordArguments() {
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    const abi::Value &value = *arguments[i].value;
    if (value.flags & abi::kOutput)
      recordOutput(value, blob::kIsArgument, i, arguments[i].data,
                   getLayout(value));
  }
  if (kIsFreestanding || role != Traced)
    recordGlobals();
  hasOutputs = true;
}

void HarnessDriver::recordGlobals() {
  const abi::Library &library = context.library;
  for (uint32_t i = 0; i < getGlobalCount(library); ++i) {
    const abi::Value &value = library.globals->getValues()[i];
    bool isWritten = value.flags & abi::kOutput;
    if (isWritten || (!kIsFreestanding && context.recordsAllGlobals))
      recordOutput(value,
                   blob::kIsGlobal |
                       (isWritten ? 0 : uint32_t{blob::kIsUnwritten}),
                   i, library.locateGlobal(i), getLayout(value));
  }
}

} // namespace bench::runtime

using bench::abi::HarnessContext;
using bench::runtime::HarnessDriver;

int64_t bench_next_batch(HarnessContext *context) {
  return static_cast<HarnessDriver *>(context)->nextBatch();
}

int64_t bench_start_span(HarnessContext *context) {
  return static_cast<int64_t>(
      static_cast<HarnessDriver *>(context)->startSpan());
}

void bench_stop_span(HarnessContext *context) {
  static_cast<HarnessDriver *>(context)->stopSpan();
}

void bench_report_result(HarnessContext *context, int64_t index,
                         const void *value) {
  static_cast<HarnessDriver *>(context)->reportResult(index, value);
}
