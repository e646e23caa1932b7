//===- InterleavedRun.cpp - Times several libraries interleaved -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/InterleavedRun.h"

#include "core/Calibration.h"
#include "core/HarnessDriver.h"

#include <new>

namespace bench::runtime {

/// On a shared core the speed changes every few tenths of a millisecond, so the
/// repeats are short enough for a pair of them to fit between two changes.
static constexpr AutoDurations kInterleavedDurations = {/*warmUp=*/200e-6,
                                                        /*longCall=*/1e-3,
                                                        /*repeat=*/30e-6};
/// A sample on a device spends some 30 us on blocking and synchronizing. Longer
/// samples spread the error of their events over more calls.
static constexpr double kDeviceRepeatSeconds = 300e-6;
/// A round is short, because only a new process changes the memory layout. One
/// whose ratios do not converge ends after this many seconds per library.
static constexpr double kSecondsPerLibrary = 8e-3;
/// In a sweep of many libraries, the rounds are shortened so that this many fit
/// in the budget.
static constexpr double kMinRoundsPerBudget = 12;
/// The minimum number of passes for a median that rejects an outlier.
static constexpr uint64_t kMinPasses = 4;
/// Skip the `kMinPasses` minimum once the time per library exceeds this many
/// seconds.
static constexpr double kMaxSecondsPerLibrary = 0.1;
/// These two estimate the worst-case time to refill the caches and retrain the
/// branch predictor.
static constexpr double kColdPenaltySeconds = 10e-6;
static constexpr double kReloadBytesPerSecond = 4e9;
/// Skip the re-warm call if the estimated cold-cache penalty is below this
/// fraction of the call time.
static constexpr double kMaxColdFraction = 0.005;

namespace {
struct VariantState {
  VariantState(const RunContext &initialContext, Arguments &arguments,
               const blob::Protocol &protocol, bool timesOnlyProbed)
      : context(initialContext), arguments(arguments),
        uninstrumented(context, arguments, protocol,
                       timesOnlyProbed ? context.library.probedHarness
                                       : context.library.harness,
                       HarnessDriver::Uninstrumented),
        probed(context, arguments, makeProbedProtocol(protocol),
               context.library.probedHarness, HarnessDriver::Probed) {
    AutoDurations autoDurations = kInterleavedDurations;
    if (context.platform.device) {
      autoDurations.longCall = Device::kLongCallSeconds;
      autoDurations.repeat = kDeviceRepeatSeconds;
    }
    uninstrumented.sampler.setAutoDurations(autoDurations);
    if (timesOnlyProbed)
      uninstrumented.enableNodeSamples();
  }

  RunContext context;
  Arguments &arguments;
  HarnessDriver uninstrumented, probed;
  /// The ratios of this library's samples to those of the previous library.
  MedianConvergence ratio;
};
} // namespace

/// Returns the library that runs at `position` in `pass`. Odd passes run in
/// reverse order.
static uint32_t getLibraryIndex(const InterleavedRun &run, uint64_t pass,
                                uint32_t position) {
  return pass % 2 ? run.libraryCount - 1 - position : position;
}

static bool shouldTimeNodes(const InterleavedRun &run) {
  bool timesNodes = run.timesNodes;
  for (uint32_t i = 0; i < run.libraryCount; ++i)
    timesNodes &= run.libraries[i]->probedHarness &&
                  !run.libraries[i]->manifest->isolatesNodes;
  return timesNodes;
}

/// Directs the records that follow to the library at `index`.
static void switchLibrary(Platform &platform, const InterleavedRun &run,
                          uint64_t index) {
  writeRecord(platform, blob::Kind::LibrarySwitch,
              asBytes(blob::LibrarySwitch{index}));
  if (run.onLibrarySwitch)
    run.onLibrarySwitch(*run.libraries[index]);
  platform.restartTimeout();
}

/// Repeats each probed sample under the device's tracer, in the same order.
static void traceNodes(Platform &platform, const InterleavedRun &run,
                       VariantState *variants) {
  if (!platform.device->startTracing())
    return;
  for (uint64_t pass = 0;
       pass < variants->uninstrumented.sampler.getRepeatCount(); ++pass) {
    for (uint32_t i = 0; i < run.libraryCount; ++i) {
      uint64_t index = getLibraryIndex(run, pass, i);
      switchLibrary(platform, run, index);
      variants[index].probed.resume();
    }
  }
}

static void runInterleaved(Platform &platform, const InterleavedRun &run,
                           VariantState *variants,
                           const blob::Protocol &protocol) {
  bool timesNodes = shouldTimeNodes(run) && !run.timesOnlyProbed;
  double coldPenaltySeconds =
      kColdPenaltySeconds +
      (static_cast<double>(run.maxLibraryBytes) / kReloadBytesPerSecond);
  double secondsPerLibrary =
      protocol.budgetMs / 1000 / kMinRoundsPerBudget / run.libraryCount;
  if (secondsPerLibrary > kSecondsPerLibrary)
    secondsPerLibrary = kSecondsPerLibrary;
  uint64_t start = platform.now();
  bool hasConverged = false;
  auto shouldRunPass = [&](uint64_t passCount) {
    if (protocol.repeat != blob::kAuto)
      return passCount < protocol.repeat;
    double seconds = static_cast<double>(platform.now() - start) *
                     variants->context.machine.secondsPerTick /
                     run.libraryCount;
    if (passCount == 0 || passCount % 2 == 1)
      return true;
    return passCount < kMinPasses
               ? seconds < kMaxSecondsPerLibrary
               : !hasConverged && seconds < secondsPerLibrary;
  };

  bool maySkipWarmUp = protocol.warmup == blob::kAuto && !platform.device;
  uint64_t currentIndex = run.libraryCount;
  for (uint64_t pass = 0; shouldRunPass(pass); ++pass) {
    for (uint32_t i = 0; i < run.libraryCount; ++i) {
      uint64_t index = getLibraryIndex(run, pass, i);
      VariantState &variant = variants[index];
      if (index != currentIndex) {
        currentIndex = index;
        switchLibrary(platform, run, index);
        Sampler &sampler = variant.uninstrumented.sampler;
        if (coldPenaltySeconds > kMaxColdFraction * sampler.getLastSample())
          sampler.requestRewarm();
        // The arguments and the heap are shared, so one long call warms them
        // for all. Round 0 needs its warm-up calls for the outputs, and a
        // device needs them to upload the weights.
        if (run.roundIndex > 0 && pass == 0 && index > 0 && maySkipWarmUp &&
            coldPenaltySeconds <
                kMaxColdFraction *
                    variants->uninstrumented.sampler.getLastSample())
          sampler.assumeWarm();
      }
      // A library can have two repeats in a row, and each gets the timeout.
      platform.restartTimeout();
      variant.uninstrumented.resume();
      if (timesNodes) {
        // The same nodes have just run, and only the probes are cold.
        if (maySkipWarmUp &&
            kColdPenaltySeconds <
                kMaxColdFraction *
                    variant.uninstrumented.sampler.getLastSample())
          variant.probed.sampler.assumeWarm();
        variant.probed.sampler.setNumber(
            variant.uninstrumented.sampler.getNumber());
        variant.probed.resume();
      }
    }
    hasConverged = true;
    for (VariantState *variant = variants + 1;
         variant < variants + run.libraryCount; ++variant) {
      double previousSample =
          variant[-1].uninstrumented.sampler.getLastSample();
      variant->ratio.add(previousSample > 0
                             ? variant->uninstrumented.sampler.getLastSample() /
                                   previousSample
                             : 1);
      hasConverged &= variant->ratio.hasConverged() || variant->ratio.isFull();
    }
  }
  if (!platform.device)
    return;
  // The clock rate and the cost of an event are now those under load.
  for (uint32_t i = 0; run.roundIndex == 0 && i < run.libraryCount; ++i) {
    switchLibrary(platform, run, i);
    platform.device->describe();
  }
  if (timesNodes)
    traceNodes(platform, run, variants);
}

/// Returns `shared`, or new arguments if `library` needs one in another kind of
/// memory. The caller destroys new arguments. Returns null if memory runs out.
static Arguments *getArguments(Platform &platform, const abi::Library &library,
                               const RunConfig &config, Arguments &shared) {
  constexpr uint32_t kMemoryKindFlags = abi::kOnDevice | abi::kPinned;
  const abi::Value *values = library.manifest->getValues();
  uint32_t differingFlags = 0;
  for (uint32_t i = 0; i < shared.size(); ++i)
    differingFlags |=
        (values[i].flags ^ config.inputs[i].value.flags) & kMemoryKindFlags;
  if (!differingFlags)
    return &shared;
  Input *inputs = createInputs(platform, library);
  void *storage = platform.allocate(sizeof(Arguments));
  if (!inputs || !storage)
    return nullptr;
  for (uint32_t i = 0; i < shared.size(); ++i) {
    inputs[i] = config.inputs[i];
    inputs[i].value.flags ^=
        (inputs[i].value.flags ^ values[i].flags) & kMemoryKindFlags;
  }
  auto *variantArguments = new (storage) Arguments(platform);
  return variantArguments->create(inputs, shared.size(), config.protocol)
             ? variantArguments
             : nullptr;
}

blob::StopReason runInterleavedBenchmark(Platform &platform,
                                         const InterleavedRun &run,
                                         const RunConfig &config) {
  blob::Machine machine = measureMachine(platform);
  writeFileHeader(platform);
  writeRecord(platform, blob::Kind::Machine, asBytes(machine));
  writeRecord(platform, blob::Kind::Protocol, asBytes(config.protocol));
  if (platform.device)
    platform.device->describe();

  // An argument is restored for every library if any library modifies it.
  uint32_t argumentCount = run.libraries[0]->manifest->argumentCount;
  for (uint32_t library = 0; library < run.libraryCount; ++library) {
    run.libraries[library]->probes->currentNode = abi::kNoNode;
    for (uint32_t i = 0; config.inputs && i < argumentCount; ++i)
      config.inputs[i].value.flags |=
          run.libraries[library]->manifest->getValues()[i].flags &
          abi::kRestored;
  }
  Arguments arguments(platform);
  arguments.shareAmong(run.libraryCount);
  if (!config.inputs ||
      !arguments.create(config.inputs, argumentCount, config.protocol))
    return blob::StopReason::OutOfMemory;
  auto *variants = static_cast<VariantState *>(
      platform.allocate(run.libraryCount * sizeof(VariantState)));
  if (!variants)
    return blob::StopReason::OutOfMemory;

  blob::Protocol unboundedProtocol = config.protocol;
  unboundedProtocol.repeat = blob::kAuto - 1;
  // The device's clock is used only if every library requests it.
  bool isTimedOnDevice = true;
  for (uint32_t i = 0; i < run.libraryCount; ++i)
    isTimedOnDevice &= run.libraries[i]->manifest->isTimedOnDevice != 0;
  for (uint32_t i = 0; i < run.libraryCount; ++i) {
    Arguments *variantArguments =
        getArguments(platform, *run.libraries[i], config, arguments);
    if (!variantArguments)
      return blob::StopReason::OutOfMemory;
    new (variants + i) VariantState(
        {platform, *run.libraries[i], config.savesOutputs, machine},
        *variantArguments, unboundedProtocol,
        run.timesOnlyProbed && shouldTimeNodes(run));
    variants[i].context.isTimedOnDevice = isTimedOnDevice;
    variants[i].probed.skipOutputs();
    if (run.roundIndex > 0)
      variants[i].uninstrumented.skipOutputs();
  }
  for (uint32_t i = 0; platform.device && i < run.libraryCount; ++i) {
    switchLibrary(platform, run, i);
    platform.device->loadKernels(*run.libraries[i]);
  }
  runInterleaved(platform, run, variants, config.protocol);

  bool isOutOfMemory = false;
  for (uint32_t i = 0; i < run.libraryCount; ++i) {
    if (config.savesOutputs) {
      switchLibrary(platform, run, i);
      variants[i].uninstrumented.ensureOutputsAreRecorded();
    }
    variants[i].context.globals.release(platform);
    isOutOfMemory |= variants[i].context.isOutOfMemory;
    if (&variants[i].arguments != &arguments)
      variants[i].arguments.~Arguments();
  }
  platform.release(variants);
  if (auto sleptTicks = static_cast<double>(platform.sleptTicks);
      sleptTicks > 0)
    writeRecord(platform, blob::Kind::Cooldown,
                asBytes(blob::Cooldown{sleptTicks * machine.secondsPerTick}));
  return isOutOfMemory ? blob::StopReason::OutOfMemory
                       : blob::StopReason::RepeatsDone;
}

} // namespace bench::runtime
