//===- JsonSuite.cpp - Suites and labels as JSON --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "JsonSuite.h"

#include "JsonComparisons.h"
#include "SuiteReport.h"
#include "bench/Metadata/JsonFields.h"

using namespace llvm;
using namespace bench;

void bench::printRunInfo(json::OStream &json, const RunInfo &info) {
  for (auto [key, text] :
       {std::pair("version", &info.version), std::pair("date", &info.date),
        std::pair("host", &info.host)})
    json.attribute(key, text->empty() ? json::Value(nullptr) : *text);
  json.attribute("labels", JsonFieldWriter::write(info.labels));
}

void bench::printResultName(json::OStream &json, const Result &result) {
  json.attribute("name", getResultName(result));
  if (result.suiteCase.name.empty())
    return;
  json.attribute("case", result.suiteCase.name);
  json.attribute("host", result.runInfo.host);
}

static void printSuiteRow(json::OStream &json, const AnalyzedResults &results,
                          const SuiteRow &row) {
  json.attribute("name", row.name);
  json.attribute("result", row.result);
  json.attribute("baseline", row.comparison
                                 ? json::Value(row.comparison->baseline)
                                 : nullptr);
  json.attribute("outcome", getOutcomeName(row));
  json.attribute("gate", row.gate ? json::Value(getName(*row.gate)) : nullptr);
  printRatio(json, row.getRatio());
  json.attribute("remeasured",
                 results.results[row.result].suiteCase.isRemeasured);
}

void bench::printSuiteSummary(json::OStream &json,
                              const AnalyzedResults &results) {
  if (!isSuite(results))
    return;
  SuiteSummary summary = summarizeSuite(results);
  json.attributeObject("suite", [&] {
    json.attribute("case_count", summary.rows.size());
    printRatio(json, summary.geomean, "geomean");
    json.attributeArray("cases", [&] {
      for (const SuiteRow &row : summary.rows)
        json.object([&] { printSuiteRow(json, results, row); });
    });
  });
}
