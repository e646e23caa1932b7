//===- BatchRunner.cpp - Runs a harness without timing it -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "inspect/BatchRunner.h"

#include "platform/posix/Clock.h"

#include <link.h>

namespace bench::runtime {

/// An automatic batch lasts this long, which amortizes the work around it.
static constexpr double kMinBatchSeconds = 0.002;
static constexpr uint64_t kMaxBatchNumber = uint64_t{1} << 24;

static blob::Protocol makeBatchProtocol(const blob::Protocol &requested) {
  blob::Protocol protocol = makeProbedProtocol(requested);
  protocol.warmup = 0;
  protocol.cooldownIntervalMs = 0;
  return protocol;
}

BatchRunner::BatchRunner(RunContext &context, Arguments &arguments,
                         const blob::Protocol &protocol, bool isProbed)
    : context(context),
      driver(context, arguments, makeBatchProtocol(protocol),
             isProbed ? context.library.probedHarness : context.library.harness,
             isProbed ? HarnessDriver::Probed : HarnessDriver::Uninstrumented),
      requestedNumber(protocol.number) {
  driver.skipOutputs();
  driver.skipSampleRecords();
}

void BatchRunner::runBatch(SpanObserver *observer) {
  Platform &platform = context.platform;
  platform.restartTimeout();
  platform.spanObserver = observer;
  uint64_t start = readNanoseconds(CLOCK_MONOTONIC);
  driver.resume();
  batchSeconds =
      1e-9 * static_cast<double>(readNanoseconds(CLOCK_MONOTONIC) - start);
  platform.spanObserver = nullptr;
}

void BatchRunner::warmUp() {
  if (isWarm)
    return;
  isWarm = true;
  runBatch(nullptr);
  if (requestedNumber != blob::kAuto)
    return driver.sampler.setNumber(requestedNumber);
  // The first call pays for page faults, so only a long one is conclusive.
  if (batchSeconds >= AutoDurations().longCall)
    return;
  for (runBatch(nullptr);
       batchSeconds < kMinBatchSeconds && getNumber() < kMaxBatchNumber;
       runBatch(nullptr))
    driver.sampler.setNumber(2 * getNumber());
}

CodeSegment findCodeSegment(const abi::Library &library) {
  // `begin` carries the address to search for.
  CodeSegment segment = {0, reinterpret_cast<uintptr_t>(library.harness), 0};
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *data) {
        auto &found = *static_cast<CodeSegment *>(data);
        for (int i = 0; i < object->dlpi_phnum; ++i) {
          const ElfW(Phdr) &header = object->dlpi_phdr[i];
          uintptr_t begin = object->dlpi_addr + header.p_vaddr;
          CodeSegment candidate = {object->dlpi_addr, begin,
                                   begin + header.p_memsz};
          if (header.p_type == PT_LOAD && candidate.contains(found.begin)) {
            found = candidate;
            return 1;
          }
        }
        return 0;
      },
      &segment);
  return segment;
}

} // namespace bench::runtime
