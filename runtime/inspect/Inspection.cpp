//===- Inspection.cpp - Observes untimed calls ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "inspect/Inspection.h"

#include "core/Calibration.h"
#include "inspect/EventCounters.h"
#include "inspect/IterationCounters.h"
#include "inspect/Profiler.h"

namespace bench::runtime {

blob::StopReason runInspection(Platform &platform, const abi::Library &library,
                               const RunConfig &config,
                               const RunRequest &request) {
  RunContext context{platform, library, /*savesOutputs=*/false,
                     measureMachine(platform)};
  library.probes->currentNode = abi::kNoNode;
  writeFileHeader(platform);
  writeDescription(platform, library);
  Arguments arguments(platform);
  if (!config.inputs ||
      !arguments.create(config.inputs, library.manifest->argumentCount,
                        config.protocol))
    return blob::StopReason::OutOfMemory;

  bool usesProbes = request.timesNodes && library.probedHarness &&
                    !library.manifest->isolatesNodes;
  BatchRunner uninstrumented(context, arguments, config.protocol, false);
  BatchRunner probed(context, arguments, config.protocol, true);
  BatchRunner &selected = usesProbes ? probed : uninstrumented;
  if (request.mode == RunMode::Profile)
    recordProfile(selected, request.profileSampleCount);
  else if (request.mode == RunMode::CountIterations)
    recordIterationCounts(selected, request.patchSites);
  else
    for (const char *name : request.eventNames)
      recordEventCounts(name, uninstrumented, usesProbes ? &probed : nullptr);
  context.globals.release(platform);
  return context.isOutOfMemory ? blob::StopReason::OutOfMemory
                               : blob::StopReason::RepeatsDone;
}

} // namespace bench::runtime
