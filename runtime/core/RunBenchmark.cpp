//===- RunBenchmark.cpp - Times or checks one library ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/RunBenchmark.h"

#include "bench/Runtime/BlobWriter.h"
#include "core/Calibration.h"
#include "core/HarnessDriver.h"
#include "core/Isolator.h"

namespace bench::runtime {

Input *createInputs(Platform &platform, const abi::Library &library) {
  const abi::Manifest &manifest = *library.manifest;
  auto *inputs = static_cast<Input *>(
      platform.allocate(manifest.argumentCount * sizeof(Input)));
  for (uint32_t i = 0; inputs && i < manifest.argumentCount; ++i)
    inputs[i] = {manifest.getValues()[i]};
  return inputs;
}

void writeDescription(Platform &platform, const abi::Library &library) {
  const abi::Manifest &manifest = *library.manifest;

  writeRecord(
      platform, blob::Kind::Description,
      {manifest.getValues() + manifest.argumentCount + manifest.resultCount,
       manifest.descriptionBytes});
}

static void beginRun(const RunContext &context, const RunConfig &config,
                     bool writesDescription) {
  Platform &platform = context.platform;
  const abi::Library &library = context.library;
  library.probes->currentNode = abi::kNoNode;
  if (!config.appendsToBlob)
    writeFileHeader(platform);
  if (writesDescription)
    writeDescription(platform, library);
  if (config.caseMetadata.size)
    writeRecord(platform, blob::Kind::MetadataUpdate, config.caseMetadata);
  writeRecord(platform, blob::Kind::Machine, asBytes(context.machine));
  writeRecord(platform, blob::Kind::Protocol, asBytes(config.protocol));
  if (platform.device) {
    platform.device->loadKernels(library);
    platform.device->describe();
  }
}

static HarnessDriver makePhasedDriver(RunContext &context, Arguments &arguments,
                                      const blob::Protocol &protocol) {
  blob::Protocol phasedProtocol = makeProbedProtocol(protocol);
  phasedProtocol.warmup = 0;
  return {context, arguments, phasedProtocol, context.library.harness,
          HarnessDriver::Phased};
}

blob::StopReason runBenchmark(Platform &platform, const abi::Library &library,
                              const RunConfig &config) {
  const abi::Manifest &manifest = *library.manifest;
  RunContext context{platform, library, config.savesOutputs,
                     measureMachine(platform)};
  beginRun(context, config, /*writesDescription=*/true);
  Arguments arguments(platform);
  if (!config.inputs ||
      !arguments.create(config.inputs, manifest.argumentCount, config.protocol))
    return blob::StopReason::OutOfMemory;

  // The harnesses alternate repeat by repeat, so that drift affects all
  // equally.
  HarnessDriver uninstrumented(context, arguments, config.protocol,
                               library.harness, HarnessDriver::Uninstrumented);
  HarnessDriver probed(context, arguments, makeProbedProtocol(config.protocol),
                       library.probedHarness, HarnessDriver::Probed);
  HarnessDriver phased =
      kIsFreestanding ? uninstrumented
                      : makePhasedDriver(context, arguments, config.protocol);
  if (platform.device)
    uninstrumented.sampler.setAutoDurations(
        {.longCall = Device::kLongCallSeconds});
  for (uninstrumented.resume(); !uninstrumented.sampler.isDone();
       uninstrumented.resume()) {
    if (platform.device) {
      phased.sampler.setNumber(uninstrumented.sampler.getNumber());
      phased.resume();
    }
    if (!library.probedHarness || manifest.isolatesNodes)
      continue;
    probed.sampler.setNumber(uninstrumented.sampler.getNumber());
    probed.resume();
  }
  if (platform.device)
    platform.device->describe();
  if (platform.device && library.probedHarness &&
      platform.device->startTracing() && !manifest.isolatesNodes)
    for (uint64_t i = 0; i < uninstrumented.sampler.getRepeatCount(); ++i)
      probed.resume();
  if (config.savesOutputs)
    uninstrumented.ensureOutputsAreRecorded();
  if (!kIsFreestanding && manifest.isolatesNodes)
    isolateNodes(context, arguments, config.protocol);
  context.globals.release(platform);
  return context.isOutOfMemory ? blob::StopReason::OutOfMemory
                               : uninstrumented.sampler.getStopReason();
}

blob::StopReason runCheck(Platform &platform, const abi::Library &library,
                          const RunConfig &config, const blob::Machine &machine,
                          bool isFirstCall) {
  const abi::Manifest &manifest = *library.manifest;
  RunContext context{platform, library, /*savesOutputs=*/true, machine};
  beginRun(context, config, /*writesDescription=*/isFirstCall);
  // A call of a check follows the preprocessing function, and otherwise finds
  // the globals as the previous call left them.
  context.harnessFlags |= abi::kSetsUpState | abi::kKeepsState;
  context.recordsAllGlobals = true;
  context.tracesNodes = config.tracesNodes && manifest.isolatesNodes;
  if (!config.inputs)
    return blob::StopReason::OutOfMemory;
  for (uint32_t i = 0; i < manifest.argumentCount; ++i)
    config.inputs[i].value.flags &= ~abi::kRestored;
  Arguments arguments(platform, /*areGuarded=*/true);
  if (platform.device)
    platform.device->startGuarding();
  if (!arguments.create(config.inputs, manifest.argumentCount, config.protocol))
    return blob::StopReason::OutOfMemory;

  if (context.tracesNodes)
    isolateNodes(context, arguments, config.protocol);
  else
    HarnessDriver(context, arguments, config.protocol, library.harness,
                  HarnessDriver::Uninstrumented)
        .ensureOutputsAreRecorded();
  if (blob::Overrun overrun = {};
      platform.findOverrun(overrun) ||
      (platform.device && platform.device->findOverrun(overrun))) {
    writeRecord(platform, blob::Kind::Overrun, asBytes(overrun));
    return blob::StopReason::Crashed;
  }
  return context.isOutOfMemory ? blob::StopReason::OutOfMemory
                               : blob::StopReason::RepeatsDone;
}

void writeEnd(Platform &platform, const abi::Library &library,
              blob::StopReason reason, const char *signal) {
  blob::End end = {reason, library.probes->currentNode, {}};
  for (size_t i = 0; signal[i] && i + 1 < sizeof(end.signal); ++i)
    end.signal[i] = signal[i];
  writeRecord(platform, blob::Kind::End, asBytes(end));
}

} // namespace bench::runtime
