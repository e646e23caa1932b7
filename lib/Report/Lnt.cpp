//===- Lnt.cpp - The report format of LLVM's LNT --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This is version 2 of the format, for the schema `nts`. LNT ignores a change
// of less than 0.01 in a metric's unit, which for `execution_time` is seconds.
// So each test also has a `score`, its calls per second, in which LNT detects a
// regression of a fast kernel.
//
//===----------------------------------------------------------------------===//

#include "Printers.h"
#include "bench/Comparison/Suite.h"
#include "llvm/ADT/StringExtras.h"

#include <chrono>
#include <format>

using namespace llvm;
using namespace bench;

/// LNT's test of significance compares a change with the standard deviation of
/// the samples, which one outlier inflates. So it gets this many medians.
static constexpr size_t kLntSampleCount = 10;
/// These are LNT's values of a status.
static constexpr int kLntPass = 0, kLntFail = 1;

static std::optional<json::Object> makeLntTest(const Result &result) {
  json::Object test{{"name", getResultName(result)}};
  Status status = result.getStatus();
  if (result.validation.variant.isBaseline || status == Status::Incomplete)
    return std::nullopt;
  test["compile_status"] = status == Status::NotCompiled ? kLntFail : kLntPass;
  test["execution_status"] = status == Status::Ok ? kLntPass : kLntFail;
  if (status != Status::Ok || !result.time.median)
    return test;
  ArrayRef<double> samples = result.time.samples;
  json::Array times, scores;
  for (size_t index : selectMedianSamples(
           samples, std::min(samples.size(), kLntSampleCount))) {
    double seconds = getResolvedTime(samples[index], result.getClockCost());
    times.push_back(seconds);
    scores.push_back(1 / seconds);
  }
  test["execution_time"] = std::move(times);
  test["score"] = std::move(scores);
  return test;
}

static json::Object makeLntRun(const Result &result) {
  const RunInfo &info = result.runInfo;
  json::Object run;
  for (const auto &[key, value] : info.labels)
    run[key] = value;
  std::string date = StringRef(info.date).rtrim('Z').str();
  if (date.empty())
    date = std::format("{:%FT%T}", std::chrono::floor<std::chrono::seconds>(
                                       std::chrono::system_clock::now()));
  for (const char *key : {"start_time", "end_time"})
    run[key] = date;
  // LNT orders runs by the numbers in their revisions.
  std::string revision = getRevision(info);
  if (revision.empty())
    copy_if(date, std::back_inserter(revision), isDigit);
  run["llvm_project_revision"] = revision;
  run["bench_opt_version"] = info.version;
  if (result.machine.isSimulated)
    run["simulated"] = "true";
  return run;
}

static json::Object makeLntMachine(const Result &result) {
  const RunInfo &info = result.runInfo;
  std::string name = info.host.empty() ? "unknown" : info.host;
  if (result.build.isOnDevice())
    name += "-" + result.build.device;
  if (auto label = info.labels.find("machine"); label != info.labels.end())
    name = label->second;
  json::Object machine{{"name", name}};
  // LNT rejects a run whose hardware differs from that of the machine's others.
  if (result.device)
    machine["hardware"] = json::fixUTF8(result.device->properties.name);
  else if (!result.machine.cpu.empty() && !result.build.isOnDevice())
    machine["hardware"] = result.machine.cpu;
  return machine;
}

void bench::printLnt(const AnalyzedResults &results, const TableOptions &,
                     raw_ostream &os) {
  auto executed = find_if(results.results, [](const Result &result) {
    return !result.machine.clock.empty();
  });
  const Result &representative =
      executed == results.results.end() ? results.results.front() : *executed;
  json::Array tests;
  for (const Result &result : results.results)
    if (std::optional<json::Object> test = makeLntTest(result))
      tests.push_back(std::move(*test));
  json::OStream(os, 2).value(
      json::Object{{"format_version", "2"},
                   {"machine", makeLntMachine(representative)},
                   {"run", makeLntRun(representative)},
                   {"tests", std::move(tests)}});
  os << '\n';
}
