//===- CodeJson.cpp - Explanations and event counts in JSON ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CodeDifference.h"
#include "CodeReport.h"
#include "Verdicts.h"
#include "bench/Metadata/JsonFields.h"

using namespace llvm;
using namespace bench;

static void printCountersJson(json::OStream &json, const Metrics &metrics) {
  if (metrics.counters.empty())
    return;
  json.attributeObject("counters", [&] {
    for (const auto &[name, count] : metrics.counters)
      json.attribute(name, count);
  });
}

/// Returns `code` with null for each count that was not made.
static json::Object toReportJson(const CodeSummary &code) {
  json::Object object = std::move(*toJSON(code).getAsObject());
  object.erase("node");
  if (code.diagnosis.empty())
    object["diagnosis"] = nullptr;
  if (code.instructionCount == 0)
    for (StringRef key : {"instructions", "vector_bits", "calls_in_loops",
                          "allocations_in_loops"})
      object[key] = nullptr;
  return object;
}

void bench::printNodeCode(json::OStream &json, const Result &result,
                          const Node &node) {
  printCountersJson(json, node.metrics);
  if (!result.code)
    return;
  const CodeSummary *code = result.code->findNode(node.id);
  json.attribute("code", code ? json::Value(toReportJson(*code)) : nullptr);
}

void bench::printResultCode(json::OStream &json, const AnalyzedResults &results,
                            size_t index) {
  const Result &result = results.results[index];
  printCountersJson(json, result.metrics);
  if (!result.code)
    return;
  json::Object code = toReportJson(result.code->function);
  code["explained"] = result.code->isExplained;
  code["clock_rate"] = result.code->clockRate;
  code["source"] = JsonFieldWriter::write(result.code->sourceText);
  code["notes"] = result.code->notes;
  const Comparison *comparison = findComparison(results, index);
  if (std::optional<CodeDifference> difference =
          comparison ? compareCode(results, *comparison) : std::nullopt) {
    auto toNodeId = [](const CodeSummary *summary) {
      return summary->nodeId < 0 ? json::Value(nullptr) : summary->nodeId;
    };
    code["difference"] =
        json::Object{{"baseline", comparison->baseline},
                     {"baseline_node", toNodeId(difference->baseline)},
                     {"candidate_node", toNodeId(difference->candidate)},
                     {"changes", difference->changes}};
  }
  json.attribute("code", std::move(code));
}
