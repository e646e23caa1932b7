//===- Json.cpp - The JSON report -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "llvm/Support/JSON.h"
#include "CodeReport.h"
#include "DeviceReport.h"
#include "JsonComparisons.h"
#include "JsonSuite.h"
#include "NodeGroups.h"
#include "Notes.h"
#include "Printers.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace bench;

static json::Value toStringOrNull(const std::string &text) {
  return text.empty() ? json::Value(nullptr) : text;
}

static json::Value getStopReason(const Result &result) {
  using blob::StopReason;
  static constexpr std::pair<StopReason, StringLiteral> kNames[] = {
      {StopReason::RepeatsDone, "repeats"},
      {StopReason::Converged, "steady"},
      {StopReason::BudgetExhausted, "budget"},
      {StopReason::Undecided, "budget"},
      {StopReason::RepeatLimit, "repeat-limit"},
      {StopReason::Decided, "decided"},
      {StopReason::Identical, "identical"},
      {StopReason::Eliminated, "dropped"}};
  for (auto [reason, name] : kNames)
    if (result.stopReason == reason)
      return name;
  return nullptr;
}

/// Each result raises the peaks to its own rates, so this returns the highest
/// peaks among the results from the same machine as `first`.
static std::optional<Peaks> getHighestPeaks(const AnalyzedResults &results,
                                            const Result &first) {
  std::optional<Peaks> highest;
  for (const Result &result : results.results) {
    if (!result.peaks || result.machine.cpu != first.machine.cpu ||
        result.build.device != first.build.device ||
        result.build.threadCount != first.build.threadCount)
      continue;
    if (highest)
      highest->merge(*result.peaks);
    else
      highest = result.peaks;
  }
  return highest;
}

static void printContext(json::OStream &json, const AnalyzedResults &results,
                         const Result &result) {
  printRunInfo(json, result.runInfo);
  json.attribute("cpu", result.machine.cpu);
  json.attribute("device", result.build.device);
  printDeviceContext(json, result);
  json.attribute("llvm", toStringOrNull(result.build.llvm));
  json.attribute("clock", result.machine.clock);
  json.attribute("simulated", result.machine.isSimulated);
  json.attribute("target_cpu", toStringOrNull(result.build.targetCpu));
  json.attribute("optimization", toStringOrNull(result.build.optimization));
  json.attribute("clock_cost", result.machine.spanCost);
  json.attribute("bare_call", result.machine.bareCall);
  json.attribute("peaks", getHighestPeaks(results, result));
}

static void printSettings(json::OStream &json, const Result &result) {
  const blob::Protocol &protocol = result.protocol;
  json.attribute("warmup", result.warmUpCallCount);
  json.attribute("repeat", result.numbers.size());
  json.attribute("number", result.numbers.empty() ? 0 : result.numbers.back());
  json.attribute("numbers", json::Array(result.numbers));
  json.attribute("min_repeat_ms", protocol.minRepeatMs);
  json.attribute("cooldown_interval_ms", protocol.cooldownIntervalMs);
  json.attribute("repeats_to_cooldown", protocol.repeatsToCooldown);
  json.attribute("preproc", toStringOrNull(result.build.preproc));
  json.attribute("keep_state", result.build.keepsState);
  json.attribute("flush_cache", protocol.flushCache != 0);
  json.attribute("budget_ms", protocol.budgetMs);
  json.attribute("timeout", protocol.timeoutSeconds);
  json.attribute("seed", protocol.seed);
  json.attribute("fill", getName(protocol.fill));
  json.attribute("scope", result.build.scope);
  if (result.build.isOnDevice()) {
    json.attribute("host_memory", result.build.hostMemory);
    json.attribute("resident", json::Array(result.build.resident));
  }
  json.attribute("threads", result.build.threadCount);
  json.attribute("isolate", result.areNodesIsolated);
}

static void printIdentity(json::OStream &json, const NodeInfo &node) {
  json.attribute("id", node.id);
  json.attribute("name", node.name);
  json.attribute("location", node.location);
}

static void printDescription(json::OStream &json, const NodeInfo &node) {
  printIdentity(json, node);
  json.attribute("kind", node.kind);
  json.attribute("layer", toStringOrNull(node.layer));
  json.attribute("shapes", node.shapes);
  json.attribute("fallback", node.isFallback);
  json.attribute("parent",
                 node.parent < 0 ? json::Value(nullptr) : node.parent);
}

static void printRates(json::OStream &json, const Rates &rates) {
  json.attribute("flop_rate", rates.flops);
  json.attribute("byte_rate", rates.bytes);
}

template <typename T>
static void printMetrics(json::OStream &json, const MetricMap<T> &metrics) {
  for (const auto &[name, value] : metrics)
    json.attribute(name, value);
}

static void printNode(json::OStream &json, const Node &node) {
  printDescription(json, node);
  json.attribute("calls", node.callCount);
  if (node.representativeId >= 0) {
    json.attribute("measured_as", node.representativeId);
    json.attribute("numbers", json::Array(node.numbers));
  }
  printTiming(json, "time", node.time);
  json.attribute("resolved", node.isResolved);
  const Roofline &roofline = node.roofline;
  json.attribute("flops", roofline.flops);
  json.attribute("bytes", roofline.bytes);
  printRates(json, node.rates);
  json.attribute("roofline", roofline.peakFraction);
  json.attribute("bound", toStringOrNull(roofline.bound.str()));
  json.attribute("headroom", roofline.headroom);
  printMetrics(json, node.metrics.counts);
  printMetrics(json, node.metrics.measurements);
}

static void printOutput(json::OStream &json, const Output &output) {
  auto formatHash = [](uint64_t hash) { return utohexstr(hash, true, 16); };
  json.attribute("name", output.getName());
  json.attribute("shape", json::Array(output.shape));
  json.attribute("non_finite", output.nonFiniteCount);
  json.attribute("hash", formatHash(output.hash));
  if (output.probedHash)
    json.attribute("probed_hash", formatHash(*output.probedHash));
}

static void printFailure(json::OStream &json, const Result &result) {
  const std::string &error = result.validation.variant.error;
  json.attribute("message", error.empty() ? describeStopReason(result) : error);
  json.attribute("signal", toStringOrNull(result.signal));
  if (result.build.isOnDevice())
    json.attribute("kernel", toStringOrNull(result.failedKernel));
  if (const Node *node = result.getFailedNode())
    json.attributeObject("node", [&] { printIdentity(json, *node); });
  else
    json.attribute("node", nullptr);
}

static void printResult(json::OStream &json, const AnalyzedResults &results,
                        size_t index) {
  const Result &result = results.results[index];
  printResultName(json, result);
  json.attribute("function", result.function);
  json.attribute("model", toStringOrNull(result.build.model));
  json.attribute("remote", toStringOrNull(result.remote));
  json.attribute("status", getName(result.getStatus()));
  json.attribute("stopped", getStopReason(result));
  if (result.getStatus() != Status::Ok)
    json.attributeObject("failure", [&] { printFailure(json, result); });
  json.attribute("schedule", toStringOrNull(result.build.schedule));
  if (!result.build.passPipeline.empty())
    json.attribute("pass_pipeline", result.build.passPipeline);
  if (!result.build.implementation.empty())
    json.attribute("implementation", result.build.implementation);
  if (result.build.density)
    json.attribute("density", *result.build.density);
  json.attributeObject("dims", [&] {
    for (const auto &[name, size] : result.dims)
      json.attribute(name, size);
  });
  json.attribute("shapes", result.shapes);
  printValidation(json, results, index);
  printMetrics(json, result.metrics.counts);
  json.attributeObject("settings", [&] { printSettings(json, result); });
  printTiming(json, "time", result.time);
  printPhases(json, result);
  printMetrics(json, result.metrics.measurements);
  json.attribute("flops", result.flops);
  json.attribute("bytes", result.bytes);
  printRates(json, result.rates);
  json.attributeArray("nodes", [&] {
    for (const Node *node : result.getTimedNodes())
      json.object([&] {
        printNode(json, *node);
        printNodeCode(json, result, *node);
        if (result.build.isOnDevice())
          printLaunches(json, *node);
      });
  });
  json.attribute("interference", result.getInterference());
  json.attribute("unattributed", result.getUnattributed());
  json.attribute("probe_cost", result.probeCost);
  printResultCode(json, results, index);
  json.attributeArray("outputs", [&] {
    for (const Output &output : result.outputs)
      json.object([&] { printOutput(json, output); });
  });
  json.attribute("notes", json::Array(getNotes(result)));
}

void bench::printJson(const AnalyzedResults &results,
                      const TableOptions &options, raw_ostream &os) {
  printIndentedJson(results, options, /*indent=*/2, os);
}

void bench::printIndentedJson(const AnalyzedResults &results,
                              const TableOptions &options, unsigned indent,
                              raw_ostream &os) {
  json::OStream json(os, indent);
  json.object([&] {
    json.attribute("schema", 1);
    json.attributeObject("context", [&] {
      // A variant that did not compile has no machine information.
      auto firstCompiled = find_if(results.results, [](const Result &result) {
        return !result.machine.clock.empty();
      });
      if (!results.results.empty())
        printContext(json, results,
                     firstCompiled == results.results.end()
                         ? results.results.front()
                         : *firstCompiled);
    });
    printSuiteSummary(json, results);
    json.attributeArray("results", [&] {
      for (size_t index = 0; index < results.results.size(); ++index)
        json.object([&] {
          printResult(json, results, index);
          printGroups(json, results.results[index], options);
        });
    });
    printComparisonSummary(json, results);
    if (!results.decodeError.empty())
      json.attribute("damage", results.decodeError);
  });
  os << '\n';
}

void bench::printNodeListJson(const LibraryMetadata &metadata,
                              raw_ostream &os) {
  json::OStream json(os, 2);
  json.object([&] {
    json.attribute("schema", 1);
    json.attribute("function", metadata.function);
    json.attributeArray("nodes", [&] {
      for (const NodeInfo &node : metadata.nodes)
        if (node.probeCount > 0)
          json.object([&] { printDescription(json, node); });
    });
  });
  os << '\n';
}
