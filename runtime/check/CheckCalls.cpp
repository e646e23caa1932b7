//===- CheckCalls.cpp - The calls of an output check ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "check/CheckCalls.h"

#include "bench/Runtime/Fill.h"
#include "check/CheckInputs.h"
#include "check/RaceDetector.h"
#include "core/Calibration.h"
#include "platform/posix/GuardPages.h"

#include <algorithm>
#include <cstdlib>

namespace bench::runtime {

/// f32 and f64 results are perturbed this much more than narrow ones. Their
/// tolerance stays small, and a value near a discontinuity reliably crosses it.
static constexpr float kWideAmplitudeFactor = 8;

static CheckCall currentCall;

static blob::StopReason runCall(Platform &platform, const abi::Library &library,
                                RunConfig config, const blob::Machine &machine,
                                bool isFirstCall) {
  const Input *timedInputs = config.inputs;
  config.inputs = createInputs(platform, library);
  if (!timedInputs || !config.inputs)
    return blob::StopReason::OutOfMemory;
  if (currentCall.distribution != Distribution::Timed) {
    config.protocol.fill = blob::Fill::Random;
    config.protocol.seed =
        mixBits(config.protocol.seed + 1) + currentCall.sampleIndex;
  }
  uint32_t count = library.manifest->argumentCount;
  std::copy_n(timedInputs, count, config.inputs);
  for (uint32_t i = 0; i < count; ++i)
    if (!applyDistribution(config.inputs[i], currentCall, config.protocol.seed,
                           i))
      return blob::StopReason::OutOfMemory;

  platform.restartTimeout();
  blob::StopReason reason =
      runCheck(platform, library, config, machine, isFirstCall);
  writeDataRace(platform);

  unmapGuarded();
  for (uint32_t i = 0; i < count; ++i)
    if (config.inputs[i].userData.data != timedInputs[i].userData.data)
      free(const_cast<void *>(config.inputs[i].userData.data));
  platform.release(config.inputs);
  return reason;
}

blob::StopReason runCheckCalls(Platform &platform, const abi::Library &library,
                               RunConfig config,
                               std::span<const CheckCall> calls) {
  blob::Machine machine = measureMachine(platform);
  for (size_t index = 0;; ++index) {
    currentCall = calls.empty() ? CheckCall() : calls.begin()[index];
    blob::StopReason reason =
        runCall(platform, library, config, machine, index == 0);
    if (reason != blob::StopReason::RepeatsDone || index + 1 >= calls.size())
      return reason;
    writeEnd(platform, library, reason);
    config.appendsToBlob = true;
  }
}

} // namespace bench::runtime

using namespace bench::runtime;

uint32_t bench_get_rounding_seed() {
  return static_cast<uint32_t>(mixBits(currentCall.roundingSeed));
}

float bench_get_rounding_amplitude(int32_t isWide, int32_t isOpaque) {
  float amplitude = currentCall.roundingAmplitude;
  if (amplitude == 0 || (amplitude < 1 && !isOpaque))
    return amplitude;
  return std::max(amplitude, 1.0F) * (isWide ? kWideAmplitudeFactor : 1);
}
