//===- SuiteReport.cpp - The table and Markdown of a suite ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SuiteReport.h"

#include "CodeReport.h"
#include "ComparisonTable.h"
#include "Markdown.h"
#include "NodeGroups.h"
#include "NodeTable.h"
#include "Notes.h"
#include "Verdicts.h"
#include "bench/Report/Format.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace bench;

/// A note names at most this many of the cases that it applies to.
static constexpr size_t kMaxNamedCases = 5;
/// Markdown collapses the rows that show no change if there are more of them.
static constexpr size_t kMaxExpandedRows = 10;

template <typename T>
using OrderedStringMap =
    MapVector<std::string, T, std::map<std::string, unsigned>>;

StringRef bench::getOutcomeName(const SuiteRow &row) {
  if (row.failure)
    return row.failure->stopReason == blob::StopReason::Interrupted
               ? "interrupted"
               : getName(row.failure->getStatus());
  if (!row.comparison)
    return "ok";
  return row.comparison->isIdentical ? "identical"
                                     : getName(row.comparison->verdict);
}

std::string bench::describeGeomean(const SuiteSummary &summary) {
  if (!summary.geomean)
    return "";
  return formatv("geomean: {0}; 95% interval {1}, over {2} of {3}\n",
                 formatRatio(summary.geomean->value),
                 formatInterval(summary.geomean), summary.ratioCount,
                 formatCount(summary.rows.size(), "case"));
}

/// Returns the stable lines that summarize the rows, the ratios and each gate.
static std::string describeTotals(const AnalyzedResults &results,
                                  const SuiteSummary &summary) {
  OrderedStringMap<size_t> outcomeCounts;
  for (const SuiteRow &row : summary.rows)
    ++outcomeCounts[getOutcomeName(row).str()];
  std::vector<std::string> parts;
  for (const auto &[outcome, count] : outcomeCounts)
    parts.push_back(formatv("{0} {1}", count, outcome));
  std::string text = "suite: " + formatCount(summary.rows.size(), "case") +
                     "; " + join(parts, ", ") + "\n" + describeGeomean(summary);

  std::map<std::string, std::map<Gate::Outcome, size_t>> gateCounts;
  for (const Gate &gate : results.summary.gates)
    ++gateCounts[gate.option][gate.outcome];
  for (const auto &[option, counts] : gateCounts) {
    std::optional<Gate::Outcome> worst;
    parts.clear();
    for (Gate::Outcome outcome :
         {Gate::Failed, Gate::Undecided, Gate::Passed}) {
      if (!counts.contains(outcome))
        continue;
      worst = worst.value_or(outcome);
      parts.push_back(formatv("{0} {1}", counts.at(outcome), getName(outcome)));
    }
    // The gate says nothing about a case that failed, so it has not passed.
    size_t failureCount = count_if(summary.rows, [](const SuiteRow &row) {
      return row.failure != nullptr;
    });
    if (failureCount > 0) {
      parts.push_back(formatv("{0} without a result", failureCount));
      worst = worst == Gate::Passed ? Gate::Undecided : worst;
    }
    text += formatv("gate {0}: {1}; {2}\n", option, getName(*worst),
                    join(parts, ", "));
  }
  return text;
}

static std::string formatMedian(const Result &result) {
  return result.getStatus() == Status::Ok && result.time.median
             ? formatTime(result.time.median)
             : "";
}

static TextTable makeCaseTable(const AnalyzedResults &results,
                               ArrayRef<SuiteRow> rows) {
  using enum TextTable::Style;
  TextTable table{{KeepAll, Number, Number, Number, KeepAll},
                  {{"case", "time", "spread", "GFLOP/s", "status"}}};
  bool isComparison =
      any_of(results.summary.groups,
             [](const ComparisonGroup &group) { return group.baseline; });
  if (isComparison)
    table = {{KeepAll, Number, Number, Number, Number, KeepAll},
             {{"case", "baseline", "candidate", "ratio", "95% interval",
               "verdict"}}};
  if (!results.summary.gates.empty()) {
    table.styles.push_back(KeepAll);
    table.rows.front().emplace_back("gate");
  }
  for (const SuiteRow &row : rows) {
    const Result &result = results.results[row.result];
    std::string time = formatMedian(result);
    std::vector<std::string> cells{row.name, time, "", ""};
    if (isComparison)
      cells = {row.name,
               row.comparison
                   ? formatMedian(results.results[row.comparison->baseline])
                   : "",
               time, "", ""};
    if (!isComparison && !time.empty()) {
      cells[2] = formatPercent(result.time.getRelativeStd());
      cells[3] = formatRate(result.rates.flops);
    } else if (row.getRatio() && !row.comparison->isIdentical) {
      cells[3] = formatRatio(row.getRatio()->value);
      cells[4] = formatInterval(row.getRatio());
    }
    cells.push_back(row.category == SuiteRow::Identical
                        ? "same (identical)"
                        : getOutcomeName(row).str());
    if (!results.summary.gates.empty())
      cells.push_back(row.gate ? getName(*row.gate).str() : "");
    table.rows.push_back(std::move(cells));
  }
  return table;
}

/// Prints each distinct text of `casesByText`, with the cases that it applies
/// to unless those are all `totalCount`.
static void
printSharedTexts(const OrderedStringMap<std::vector<StringRef>> &casesByText,
                 size_t totalCount, StringRef prefix, raw_ostream &os) {
  for (const auto &[text, names] : casesByText) {
    std::string subject =
        join(ArrayRef(names).take_front(kMaxNamedCases), ", ");
    if (names.size() > kMaxNamedCases)
      subject += formatv(" and {0} more", names.size() - kMaxNamedCases);
    subject += ": ";
    if (names.size() == totalCount)
      subject.clear();
    printWrapped(os, (prefix + subject + text).str(), prefix.size() + 2);
  }
}

/// Prints the failures, the gates that did not pass, the machines and the
/// notes.
static void printCaseDetails(const AnalyzedResults &results,
                             const SuiteSummary &summary, raw_ostream &os) {
  OrderedStringMap<std::vector<StringRef>> configurations, notes;
  size_t timedCount = 0;
  for (const SuiteRow &row : summary.rows) {
    const Result &result = results.results[row.result];
    if (row.failure && row.failure->stopReason != blob::StopReason::Interrupted)
      printWrapped(os,
                   getResultName(*row.failure) + " " +
                       describeStopReason(*row.failure),
                   2);
    if (const auto &check = result.validation.check;
        check && check->status != OutputCheckStatus::Match)
      printCheck(result, describeSubject(results, row.result), os);
    if (row.gate && row.gate != Gate::Passed)
      printGates(results, row.result, os);
    if (!result.time.median)
      continue;
    ++timedCount;
    std::string configuration =
        describeConfiguration(result, /*includesSchedule=*/false);
    if (!result.runInfo.host.empty() && result.remote.empty())
      configuration += "; on " + result.runInfo.host;
    configurations[StringRef(configuration).ltrim().str()].push_back(row.name);
    for (const std::string &note : getNotes(result))
      notes[note].push_back(row.name);
    if (result.suiteCase.isRemeasured)
      notes["the samples are from fresh rounds, after earlier ones found a "
            "regression"]
          .push_back(row.name);
  }
  printSharedTexts(configurations, timedCount, "", os);
  // A note about all timed cases must still name them if others were not timed.
  printSharedTexts(notes, summary.rows.size(), "note: ", os);
  if (!results.decodeError.empty())
    printWrapped(os, "note: the report is incomplete: " + results.decodeError,
                 6);
}

/// Returns the node tables of a row that changed or has no baseline, with their
/// legend.
static NodeReport makeCaseNodeReport(const AnalyzedResults &results,
                                     const SuiteRow &row,
                                     const TableOptions &options) {
  const Result &result = results.results[row.result];
  if (!row.comparison)
    return result.getUnattributed() ? makeNodeReport(result, options)
                                    : NodeReport();
  TextTable table = makeDifferenceTable(results, *row.comparison, options);
  if (table.rows.empty() || row.category >= SuiteRow::Unchanged)
    return {};
  if (options.groupBy.empty())
    return {{table}};
  return {{table, makeGroupDifferenceTable(results, *row.comparison, options)}};
}

void bench::printSuiteTable(const AnalyzedResults &results,
                            const TableOptions &options, raw_ostream &os) {
  SuiteSummary summary = summarizeSuite(results);
  makeCaseTable(results, summary.rows).print(os);
  for (const SuiteRow &row : summary.rows) {
    NodeReport report = makeCaseNodeReport(results, row, options);
    if (!report.tables.empty())
      os << "\nNodes of " << makePrintable(row.name) << ":";
    for (const TextTable &table : report.tables)
      table.print(os << '\n');
    for (const std::string &line : report.legend)
      printWrapped(os, line, 2);
  }
  printCounters(results, options, os);
  printExplanations(results, options, os);
  printCaseDetails(results, summary, os << '\n');
  os << describeTotals(results, summary);
}

void bench::printSuiteMarkdown(const AnalyzedResults &results,
                               const TableOptions &options, raw_ostream &os) {
  SuiteSummary summary = summarizeSuite(results);
  printCodeBlock(describeTotals(results, summary), os);
  ArrayRef<SuiteRow> rows = summary.rows;
  ArrayRef<SuiteRow> unchanged = rows.drop_while([](const SuiteRow &row) {
    return row.category < SuiteRow::Unchanged || !row.comparison;
  });
  if (unchanged.size() <= kMaxExpandedRows)
    unchanged = {};
  if (unchanged.size() < rows.size())
    printMarkdownTable(makeCaseTable(results, rows.drop_back(unchanged.size())),
                       os);
  std::string details;
  raw_string_ostream detailStream(details);
  printCaseDetails(results, summary, detailStream);
  printCodeBlock(details, os);
  for (const SuiteRow &row : rows) {
    NodeReport report = makeCaseNodeReport(results, row, options);
    if (!report.tables.empty())
      os << "Nodes of " << escapeInline(row.name) << ":\n\n";
    for (const TextTable &table : report.tables)
      printMarkdownTable(table, os);
  }
  if (unchanged.empty())
    return;
  os << "<details><summary>" << formatCount(unchanged.size(), "unchanged case")
     << "</summary>\n\n";
  printMarkdownTable(makeCaseTable(results, unchanged), os);
  os << "</details>\n";
}
