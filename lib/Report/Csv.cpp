//===- Csv.cpp - The CSV report -------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NodeGroups.h"
#include "Printers.h"
#include "Verdicts.h"
#include "bench/Comparison/Suite.h"
#include "bench/Report/Format.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

using namespace llvm;
using namespace bench;

static constexpr StringLiteral kCsvHeader =
    "function,model,variant,dims,status,simulated,id,node,location,shapes,"
    "calls,"
    "samples,min,mean,median,max,std,flops,bytes,roofline,bound,headroom,"
    "ratio,low,high,verdict,interference,unattributed,layer,group,nodes";
/// The report of a suite has these columns too.
static constexpr StringLiteral kCsvSuiteHeader =
    ",name,geomean,geomean_low,geomean_high";

/// Quotes `rawText`. A leading apostrophe keeps a spreadsheet from evaluating
/// text that starts like a formula.
static std::string formatCsvCell(StringRef rawText) {
  std::string text = makePrintable(rawText);
  if (StringRef(text).ltrim().find_first_of("=+-@") == 0)
    text.insert(0, "'");
  return text.empty() ? "" : "\"" + join(split(text, '"'), "\"\"") + "\"";
}

static std::string formatCsvCell(std::optional<double> number) {
  return number && std::isfinite(*number) ? std::format("{}", *number) : "";
}

namespace {
struct CsvRow : std::vector<std::string> {
  template <typename... Values> void addCells(const Values &...values) {
    (push_back(formatCsvCell(values)), ...);
  }
  void setCell(StringRef column, const auto &value) {
    resize(kCsvHeader.count(',') + 1);
    auto columns = to_vector(split(kCsvHeader, ','));
    (*this)[llvm::find(columns, column) - columns.begin()] =
        formatCsvCell(value);
  }
  void addTime(const Timing &time) {
    addCells(static_cast<double>(time.samples.size()), time.min, time.mean,
             time.median, time.max, time.std);
  }
  void addRatio(const std::optional<Ratio> &ratio, Verdict verdict) {
    if (!ratio)
      addCells("", "", "", "");
    else if (!ratio->interval)
      addCells(ratio->value, "", "", getName(verdict));
    else
      addCells(ratio->value, ratio->interval->low, ratio->interval->high,
               getName(verdict));
  }
  void print(raw_ostream &os) {
    resize(kCsvHeader.count(',') + 1);
    os << join(*this, ",") << suiteCells << "\r\n";
  }
  void setSuiteCells(const Result &result, std::optional<Ratio> geomean) {
    CsvRow cells;
    cells.addCells("", getResultName(result));
    cells.addRatio(geomean, Verdict::Inconclusive);
    suiteCells = join(drop_end(cells), ",");
  }

  /// The text of the columns in `kCsvSuiteHeader`, or empty.
  std::string suiteCells;
};
} // namespace

/// Returns the differences of `comparison`, each under the id of the slowest
/// node in its group.
static std::map<int64_t, NodeDifference>
getDifferencesByNode(const Result &result, const Comparison &comparison) {
  std::map<int64_t, NodeDifference> differences;
  for (const NodeDifference &group : comparison.nodes) {
    auto slowest =
        std::ranges::max_element(group.candidate, {}, [&](int64_t id) {
          return result.nodes[id].time.median;
        });
    if (slowest != group.candidate.end())
      differences[*slowest] = group;
  }
  return differences;
}

void bench::printCsv(const AnalyzedResults &results,
                     const TableOptions &options, raw_ostream &os) {
  std::optional<Grouping> grouping = Grouping::parse(options.groupBy);
  os << kCsvHeader << (isSuite(results) ? kCsvSuiteHeader : "") << "\r\n";
  std::optional<Ratio> geomean = summarizeSuite(results).geomean;
  for (auto [index, result] : enumerate(results.results)) {
    const Variant &variant = result.validation.variant;
    CsvRow commonCells;
    commonCells.addCells(result.function, result.build.model,
                         variant.groupIndex < 0 ? result.build.schedule
                                                : variant.name,
                         result.shapes, getName(result.getStatus()),
                         result.machine.isSimulated ? "true" : "false");
    if (isSuite(results))
      commonCells.setSuiteCells(result, geomean);
    CsvRow functionRow = commonCells;
    functionRow.addCells("", "", "", "", 1.0);
    functionRow.addTime(result.time);
    functionRow.addCells(result.flops, result.bytes, "", "", "");
    const Comparison *found = findComparison(results, index);
    const Comparison comparison = found ? *found : Comparison();
    functionRow.addRatio(comparison.ratio, comparison.verdict);
    functionRow.addCells(result.getInterference(), result.getUnattributed());
    functionRow.print(os);
    auto differences = getDifferencesByNode(result, comparison);
    for (const Node *node : result.getTimedNodes()) {
      const Roofline &roofline = node->roofline;
      CsvRow row = commonCells;
      row.addCells(static_cast<double>(node->id), node->name, node->location,
                   node->shapes, node->callCount);
      row.addTime(node->time);
      row.addCells(roofline.flops, roofline.bytes, roofline.peakFraction,
                   roofline.bound, roofline.headroom);
      const NodeDifference &difference = differences[node->id];
      row.addRatio(difference.ratio, difference.verdict);
      row.addCells("", "", node->layer,
                   grouping ? grouping->getGroupName(*node) : "");
      row.print(os);
    }
    if (!grouping)
      continue;
    for (const GroupTotal &group : groupNodes(result, *grouping)) {
      CsvRow row = commonCells;
      row.setCell("median", group.time);
      row.setCell("group", group.name);
      row.setCell("nodes", static_cast<double>(group.nodeIds.size()));
      row.print(os);
    }
  }
}
