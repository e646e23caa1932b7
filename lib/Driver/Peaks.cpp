//===- Peaks.cpp - Measures a CPU's roofline peaks ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Peaks.h"

#include "bench/CodeGen/Target.h"
#include "bench/Results/BlobReader.h"
#include "bench/Results/PeakCache.h"
#include "bench/Support/Cache.h"
#include "bench/Support/Terminal.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <cstring>
#include <sys/utsname.h>

using namespace llvm;
using namespace bench;

/// The microbenchmarks take well under a second on an idle machine.
static constexpr unsigned kPeakTimeoutSeconds = 60;

static Expected<Peaks> measurePeaks(Executor &executor,
                                    const bench::abi::PeakOptions &options) {
  Expected<ProcessResult> result =
      executor.run({.mode = RunMode::MeasurePeaks, .peaks = options},
                   /*usesGpuSession=*/false, kPeakTimeoutSeconds);
  if (!result)
    return result.takeError();
  const std::string &bytes = result->output;
  using bench::abi::PeakTiming;
  if (!result->status.isSuccess() || bytes.empty() ||
      bytes.size() % sizeof(PeakTiming) != 0)
    return createStringError("the runner did not finish the microbenchmarks");
  std::vector<PeakTiming> timings(bytes.size() / sizeof(PeakTiming));
  std::memcpy(timings.data(), bytes.data(), bytes.size());
  return computePeaks(timings);
}

std::optional<Peaks> bench::getOrMeasurePeaks(const DriverOptions &options,
                                              const TargetMachine &machine,
                                              StringRef blob,
                                              ProgressListener &progress) {
  // The key has the host name, because machines can share a home directory.
  utsname systemInfo = {};
  uname(&systemInfo);
  std::string key =
      formatv("peaks {0} {1} {2}", options.compile.schedule.threads,
              StringRef(systemInfo.nodename), options.remote);
  bench::Target target =
      cantFail(bench::Target::get(options.compile.target.spec));
  Cache cache(options.compile.useCache, target.getCacheKey());
  PeakCacheEntry entry(cache.load(key).value_or(""));
  std::vector<Result> results = cantFail(readBlob(blob)).results;
  bool needsMainMemory = needsMainMemoryPeak(
      results,
      static_cast<double>(bench::abi::getCacheSizes(machine.hostInfo).back()));
  auto now = std::chrono::floor<std::chrono::seconds>(
      std::chrono::system_clock::now());
  if (!entry.needsMeasurement(results, needsMainMemory, now))
    return entry.getPeaks();

  progress.beginStage("measuring the machine's peaks");
  Expected<Peaks> peaks = measurePeaks(
      *machine.executor, {target.getFeatureMask() & machine.hostInfo.features,
                          options.compile.schedule.threads, needsMainMemory});
  if (!peaks) {
    progress.endStage();
    printDiagnostic("warning: cannot measure the machine's peaks: " +
                    toString(peaks.takeError()) + "\n");
  } else if (entry.addMeasurement(*peaks, now)) {
    cache.store(key, entry.serialize());
  }
  return entry.getPeaks();
}
