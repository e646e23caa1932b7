//===- GBench.cpp - Google Benchmark's JSON -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "JsonSuite.h"
#include "Printers.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringMap.h"

#include <algorithm>
#include <format>

using namespace llvm;
using namespace bench;

/// Google Benchmark's `compare.py` pairs the rows of two files by name, so a
/// name includes the variant only if the report has several.
static std::string getBenchmarkName(const Result &result) {
  if (!result.suiteCase.name.empty())
    return getResultName(result);
  const Variant &variant = result.validation.variant;
  std::string name = result.function;
  for (const auto &[dim, size] : result.dims)
    name += std::format("/{}:{}", dim, size);
  return variant.groupIndex < 0 ? name : name + "/" + variant.name;
}

namespace {
/// A function or a node, as one benchmark of the output.
struct Benchmark {
  std::string name;
  const Timing &time;
  /// The number of calls in each sample.
  ArrayRef<uint64_t> numbers;
  /// Shorter times are raised to this many seconds.
  double resolution;
  /// The user counters are in seconds.
  std::vector<std::pair<StringRef, std::optional<double>>> counters;
};
} // namespace

double bench::getResolvedTime(double seconds, double resolution) {
  constexpr double kMinSeconds = 1e-12;
  return std::max({seconds, resolution, kMinSeconds});
}

std::vector<size_t> bench::selectMedianSamples(ArrayRef<double> samples,
                                               size_t count) {
  auto indices = to_vector(seq(samples.size()));
  std::vector<size_t> selected;
  for (size_t group = 0; group < count; ++group) {
    size_t *begin = indices.begin() + (group * samples.size() / count);
    size_t *end = indices.begin() + ((group + 1) * samples.size() / count);
    size_t *median = begin + ((end - begin - 1) / 2);
    std::nth_element(begin, median, end, [&](size_t a, size_t b) {
      return samples[a] < samples[b];
    });
    selected.push_back(*median);
  }
  return selected;
}

static void printRuns(json::OStream &json, const Benchmark &benchmark,
                      size_t repetitionCount) {
  const std::string &name = benchmark.name;
  auto printRun = [&](StringRef aggregate, size_t index,
                      uint64_t iterationCount, double seconds) {
    json.object([&] {
      json.attribute("name",
                     aggregate.empty() ? name : name + "_" + aggregate.str());
      json.attribute("run_name", name);
      json.attribute("run_type", aggregate.empty() ? "iteration" : "aggregate");
      json.attribute("repetitions", repetitionCount);
      if (aggregate.empty()) {
        json.attribute("repetition_index", index);
      } else {
        json.attribute("aggregate_name", aggregate);
        json.attribute("aggregate_unit", "time");
      }
      json.attribute("iterations", iterationCount);
      // Only the wall clock is read, and `compare.py` needs both.
      for (StringRef key : {"real_time", "cpu_time"})
        json.attribute(key,
                       getResolvedTime(seconds, benchmark.resolution) * 1e9);
      json.attribute("time_unit", "ns");
      for (const auto &[key, value] : benchmark.counters)
        if (value)
          json.attribute(key, *value * 1e9);
    });
  };
  const Timing &time = benchmark.time;
  ArrayRef<uint64_t> numbers = benchmark.numbers;
  for (auto [index, sampleIndex] :
       enumerate(selectMedianSamples(time.samples, repetitionCount)))
    printRun("", index, sampleIndex < numbers.size() ? numbers[sampleIndex] : 1,
             time.samples[sampleIndex]);
  if (repetitionCount > 1) {
    printRun("mean", 0, repetitionCount, time.mean.value_or(0));
    printRun("median", 0, repetitionCount, time.median.value_or(0));
  }
}

/// Returns the function and its timed nodes; nothing if the result failed.
static std::vector<Benchmark> listBenchmarks(const Result &result) {
  if (result.getStatus() != Status::Ok || !result.time.median)
    return {};
  std::string name = getBenchmarkName(result);
  std::vector<Benchmark> benchmarks{
      {name,
       result.time,
       result.numbers,
       result.getClockCost(),
       {{"interference", result.getInterference()},
        {"unattributed", result.getUnattributed()}}}};
  // Name a node by its source line, since its id changes with the schedule.
  StringMap<int> nameCounts;
  for (const Node *node : result.getTimedNodes()) {
    std::string nodeName =
        std::format("{}/{}/line:{}", name, node->name, node->line);
    if (int count = ++nameCounts[nodeName]; count > 1)
      nodeName += "/" + std::to_string(count);
    benchmarks.push_back(
        {nodeName,
         node->time,
         node->numbers.empty() ? result.numbers : node->numbers,
         result.getClockCost(node),
         {}});
  }
  return benchmarks;
}

/// `compare.py` takes one geometric mean over all the rows of a file, so every
/// benchmark gets as many rows as the one with the fewest samples.
static size_t getRepetitionCount(const AnalyzedResults &results) {
  size_t count = SIZE_MAX;
  for (const Result &result : results.results)
    for (const Benchmark &benchmark : listBenchmarks(result))
      count = std::min(count, benchmark.time.samples.size());
  return count;
}

/// `compare.py` requires times in every row. It compares no row that lacks a
/// `time_unit`, and prints no geometric mean for a file that has a zero.
static json::Value makeUntimedRow(const Result &result) {
  std::string name = getBenchmarkName(result);
  bool isSkipped = result.getStatus() == Status::Ok;
  return json::Object{{"name", name},
                      {"run_name", name},
                      {"run_type", "iteration"},
                      {"real_time", 0},
                      {"cpu_time", 0},
                      {isSkipped ? "skipped" : "error_occurred", true},
                      {isSkipped ? "skip_message" : "error_message",
                       describeStopReason(result)}};
}

void bench::printGBench(const AnalyzedResults &results, const TableOptions &,
                        raw_ostream &os) {
  json::OStream json(os, 2);
  json.object([&] {
    json.attributeObject("context", [&] {
      json.attribute("executable", "bench-opt");
      json.attribute("simulated",
                     any_of(results.results, [](const Result &result) {
                       return result.machine.isSimulated;
                     }));
      printSuiteSummary(json, results);
    });
    size_t repetitionCount = getRepetitionCount(results);
    json.attributeArray("benchmarks", [&] {
      for (const Result &result : results.results) {
        if (result.getStatus() != Status::Ok ||
            result.stopReason == blob::StopReason::Identical)
          json.value(makeUntimedRow(result));
        for (const Benchmark &benchmark : listBenchmarks(result))
          printRuns(json, benchmark, repetitionCount);
      }
    });
  });
  os << '\n';
}
