//===- JsonComparisons.cpp - Comparisons and gates as JSON ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "JsonComparisons.h"

#include <cmath>

using namespace llvm;
using namespace bench;

void bench::printTiming(json::OStream &json, StringRef key,
                        const Timing &time) {
  json.attributeObject(key, [&] {
    json.attribute("samples", json::Array(time.samples));
    json.attribute("min", time.min);
    json.attribute("mean", time.mean);
    json.attribute("median", time.median);
    json.attribute("max", time.max);
    json.attribute("std", time.std);
  });
}

void bench::printRatio(json::OStream &json, const std::optional<Ratio> &ratio,
                       StringRef key) {
  std::optional<Interval> bounds = ratio ? ratio->interval : std::nullopt;
  json.attribute(key, ratio ? json::Value(ratio->value) : nullptr);
  json.attribute("low", bounds ? json::Value(bounds->low) : nullptr);
  json.attribute("high", bounds && std::isfinite(bounds->high)
                             ? json::Value(bounds->high)
                             : nullptr);
}

static void printDifference(json::OStream &json, const NodeDifference &row) {
  json.attribute("baseline", json::Array(row.baseline));
  json.attribute("candidate", json::Array(row.candidate));
  json.attribute("baseline_time", row.baselineTime);
  json.attribute("candidate_time", row.candidateTime);
  printRatio(json, row.ratio);
  json.attribute("verdict", getName(row.verdict));
}

static void printComparison(json::OStream &json, const Comparison &comparison) {
  json.attribute("baseline", comparison.baseline);
  json.attribute("candidate", comparison.candidate);
  json.attribute("outputs", getName(comparison.outputs));
  printRatio(json, comparison.ratio);
  json.attribute("verdict", getName(comparison.verdict));
  json.attribute("identical", comparison.isIdentical);
  json.attribute("measuring_time", comparison.roundCount
                                       ? json::Value(comparison.measuringTime)
                                       : nullptr);
  json.attribute("paired", comparison.roundCount > 0);
  json.attribute("rounds", comparison.roundCount);
  json.attributeArray("nodes", [&] {
    for (const NodeDifference &row : comparison.nodes)
      json.object([&] { printDifference(json, row); });
  });
}

static void printGate(json::OStream &json, const Gate &gate) {
  json.attribute("option", gate.option);
  json.attribute("result", gate.result);
  json.attribute("nodes", json::Array(gate.nodes));
  json.attribute("outcome", getName(gate.outcome));
  if (gate.kind == Gate::Speed)
    printRatio(json, gate.ratio);
  else
    json.attribute("count", gate.count);
}

void bench::printComparisonSummary(json::OStream &json,
                                   const AnalyzedResults &results) {
  json.attributeArray("comparisons", [&] {
    for (const ComparisonGroup &group : results.summary.groups)
      for (const Comparison &comparison : group.comparisons)
        json.object([&] { printComparison(json, comparison); });
  });
  json.attributeArray("gates", [&] {
    for (const Gate &gate : results.summary.gates)
      json.object([&] { printGate(json, gate); });
  });
}

/// Returns a knob's value as a JSON integer if it is one, or else as a string.
static json::Value convertParam(const std::string &text) {
  int64_t number = 0;
  bool isInteger = !StringRef(text).getAsInteger(10, number) &&
                   std::to_string(number) == text;
  return isInteger ? json::Value(number) : text;
}

void bench::printValidation(json::OStream &json, const AnalyzedResults &results,
                            size_t index) {
  const Result &result = results.results[index];
  const Validation &validation = result.validation;
  json.attributeObject("params", [&] {
    for (const auto &[name, value] : validation.variant.params)
      json.attribute(name, convertParam(value));
  });
  if (!validation.variant.optTool.empty())
    json.attribute("opt_tool", validation.variant.optTool);
  if (validation.variant.groupIndex >= 0) {
    json.attribute("variant", validation.variant.name);
    json.attribute("is_baseline", validation.variant.isBaseline);
  }
  for (const ComparisonGroup &group : results.summary.groups) {
    for (const RankEntry &entry : group.ranking) {
      if (entry.result != index)
        continue;
      json.attribute("rank", entry.rank);
      json.attribute("tied", entry.isTied);
      json.attribute("rank_time", entry.time);
      json.attribute("winner", group.winner == index);
    }
  }
  const Variant &variant = validation.variant;
  if (!variant.identicalTo.empty())
    json.attribute("identical_to", variant.identicalTo);
  if (variant.combinationCount > 0)
    json.attributeObject("search", [&] {
      json.attribute("combinations", variant.combinationCount);
      json.attribute("confirmed", !variant.isSearchOnly);
      json.attribute("script_default", variant.isScriptDefault);
    });
  if (validation.check)
    json.attribute("check", toJSON(*validation.check));
}
