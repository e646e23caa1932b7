//===- HarnessDriver.h - The runtime's side of one harness ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A harness calls back into its `HarnessDriver` around each batch and each
// timed span. The driver turns the sampler's decisions into spans, and the
// clock's readings into records.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_CORE_HARNESSDRIVER_H
#define BENCH_RUNTIME_CORE_HARNESSDRIVER_H

#include "core/Arguments.h"
#include "core/GlobalState.h"
#include "core/Layout.h"
#include "core/Sampler.h"

namespace bench::runtime {

/// The state that the harness drivers of one library share.
struct RunContext {
  Platform &platform;
  const abi::Library &library;
  bool savesOutputs;
  blob::Machine machine = {};
  bool isOutOfMemory = false;
  /// If set, each captured node is called once, to record its outputs.
  bool tracesNodes = false;
  /// If set, the device's clock times the function or the isolated node.
  bool isTimedOnDevice = library.manifest->isTimedOnDevice;
  /// The `abi::HarnessFlags` of the function or the isolated node.
  uint32_t harnessFlags = library.manifest->flags;
  /// If set, the outputs include the globals that the function cannot write.
  bool recordsAllGlobals = false;
  /// The first batch of any driver sets this, and creates `globals`.
  bool hasStarted = false;
  GlobalState globals = {};

  abi::ProbeSlot *getProbeSlots() const {
    return reinterpret_cast<abi::ProbeSlot *>(library.probes + 1);
  }
};

/// Returns the protocol for a harness that follows the uninstrumented one.
blob::Protocol makeProbedProtocol(blob::Protocol protocol);

class HarnessDriver : public abi::HarnessContext {
public:
  /// `Traced` records the outputs of a node without timing it. `Phased` runs
  /// the uninstrumented harness while the device times each `blob::Phase`.
  enum Role : uint8_t { Uninstrumented, Probed, Isolated, Traced, Phased };

  HarnessDriver(RunContext &context, Arguments &buffers,
                const blob::Protocol &protocol, abi::Harness harness,
                Role role);

  /// Runs the harness until it has taken one more sample or is done.
  void resume();
  /// Makes an untimed call to record the outputs, unless a warm-up call did.
  void ensureOutputsAreRecorded();

  /// Disables the recording of outputs, for a blob that already has them.
  void skipOutputs() { hasOutputs = true; }
  /// Leaves the samples in `sampler`, and writes none of them to the blob.
  void skipSampleRecords() { writesSamples = false; }

  /// Records the nodes with each sample. The harness must be the probed one.
  void enableNodeSamples() { writesNodeSamples = true; }

  // These implement the callbacks of ABI.h.
  abi::Action nextBatch();
  uint64_t startSpan();
  void stopSpan();
  void reportResult(int64_t index, const void *value);

private:
  Device::TimingMode getTimingMode() const;
  void beginBatch();
  void finishBatch();
  void recordOutput(const abi::Value &value, uint32_t flags, uint32_t index,
                    const char *data, const Layout &layout);
  void recordArguments();
  void recordGlobals();
  void recordNodes();

  RunContext &context;
  Arguments &buffers;
  abi::Harness harness;
  Role role;
  bool flushesCache;
  bool hasOutputs;
  bool isOnlyForOutputs = false;
  bool writesSamples = true;
  bool hasFinishedSpan = false;
  bool writesNodeSamples = false;

  Batch batch;
  uint64_t remainingCalls = 0;
  uint64_t batchStart = 0;
  uint64_t spanStart = 0;
  uint64_t spanEnd = 0;
  blob::Sample sample = {};
  OsCounters countersBefore;

public:
  /// The sampler is large. Declared first, it would put the other fields beyond
  /// the offsets that Thumb's 16-bit instructions can encode.
  Sampler sampler;
};

} // namespace bench::runtime

#endif // BENCH_RUNTIME_CORE_HARNESSDRIVER_H
