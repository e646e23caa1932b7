//===- PeakCache.cpp - When to measure and store a CPU's peaks ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Results/PeakCache.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>
#include <cstring>

using namespace llvm;
using namespace bench;

/// A steady load from another virtual machine or a sibling hardware thread
/// cannot be detected, so peaks are measured again at this age.
static constexpr std::chrono::days kMaxAge(1);
/// After this many measurements, a node that still exceeds the peaks is taken
/// to be miscounted, and causes no further one.
static constexpr int64_t kMaxMeasurementCount = 4;

/// Returns whether other work competed with the microbenchmarks.
static bool wasMeasuredUnderLoad(ArrayRef<bench::abi::PeakTiming> timings) {
  constexpr double kMaxDisturbedFraction = 0.15;
  // On an idle machine, a kernel's median is close to its minimum.
  constexpr double kMaxSlowdown = 1.25;
  std::vector<double> slowdowns, disturbedFractions;
  for (const bench::abi::PeakTiming &timing : timings) {
    slowdowns.push_back(timing.medianSeconds / timing.minSeconds);
    disturbedFractions.push_back(timing.disturbedFraction);
  }
  return summarize(std::move(disturbedFractions)).mean.value_or(0) >=
             kMaxDisturbedFraction ||
         summarize(std::move(slowdowns)).median.value_or(1) > kMaxSlowdown;
}

Peaks bench::computePeaks(ArrayRef<abi::PeakTiming> timings) {
  Peaks peaks;
  peaks.isUnderLoad = wasMeasuredUnderLoad(timings);
  for (const abi::PeakTiming &timing : timings) {
    std::string name(timing.name, strnlen(timing.name, sizeof(timing.name)));
    bool isMemoryLevel = timing.capacity > 0;
    if (isMemoryLevel &&
        (peaks.levels.empty() || peaks.levels.back().name != name))
      peaks.levels.push_back({name, std::isinf(timing.capacity)
                                        ? std::nullopt
                                        : std::optional(timing.capacity)});
    double &peakRate =
        isMemoryLevel ? peaks.levels.back().bandwidth : peaks.flops[name];
    peakRate = std::max(peakRate, timing.amount / timing.minSeconds);
  }
  return peaks;
}

bool bench::needsMainMemoryPeak(ArrayRef<Result> results, double cacheBytes) {
  return any_of(results, [&](const Result &result) {
    return result.protocol.flushCache ||
           getWorkingSetBytes(result) > cacheBytes;
  });
}

PeakCacheEntry::PeakCacheEntry(StringRef text) {
  json::Value value = expectedToOptional(json::parse(text)).value_or(nullptr);
  json::Path::Root root;
  json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("peaks", peaks) ||
      !fields.map("measurement_count", measurementCount) ||
      !fields.map("measurement_time", measurementTime))
    peaks.reset();
}

std::string PeakCacheEntry::serialize() const {
  return to_string(
      json::Value(json::Object{{"peaks", peaks},
                               {"measurement_count", measurementCount},
                               {"measurement_time", measurementTime}}));
}

static bool hasMainMemory(const std::optional<Peaks> &peaks) {
  return peaks && !peaks->levels.empty() && !peaks->levels.back().bytes;
}

bool PeakCacheEntry::needsMeasurement(ArrayRef<Result> results,
                                      bool needsMainMemory, Time now) const {
  if (!peaks || (needsMainMemory && !hasMainMemory(peaks)) ||
      now - Time(std::chrono::seconds(measurementTime)) > kMaxAge)
    return true;
  return measurementCount < kMaxMeasurementCount &&
         any_of(
             results,
             [&](const Result &result) {
               return suggestsHigherPeaks(result, *peaks);
             });
}

bool PeakCacheEntry::addMeasurement(const Peaks &measured, Time now) {
  bool addsPeaks = !peaks || (hasMainMemory(measured) && !hasMainMemory(peaks));
  if (!peaks)
    peaks.emplace();
  peaks->merge(measured);
  // A peak that is already stored is as reliable as before.
  peaks->isUnderLoad = measured.isUnderLoad && addsPeaks;
  if (measured.isUnderLoad)
    return false;
  ++measurementCount;
  measurementTime = now.time_since_epoch().count();
  return true;
}
