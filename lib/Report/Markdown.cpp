//===- Markdown.cpp - The Markdown report ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Markdown.h"

#include "ComparisonTable.h"
#include "NodeGroups.h"
#include "NodeTable.h"
#include "Notes.h"
#include "Printers.h"
#include "Ranking.h"
#include "Verdicts.h"
#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Report/Format.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace bench;

/// Returns a code fence that is longer than any run of backticks in `text`.
static std::string getFence(StringRef text, size_t minLength) {
  std::string fence(minLength, '`');
  while (text.contains(fence))
    fence += fence;
  return fence;
}

std::string bench::escapeInline(StringRef rawText) {
  static const Regex kPlain("^(-?[0-9][0-9.]*[%=]?|\\?)?[A-Za-z/ ]*[0-9.]*$");
  std::string text = makePrintable(rawText);
  if (kPlain.match(text))
    return text;
  std::string fence = getFence(text, 1);
  return fence + " " + text + " " + fence;
}

void bench::printCodeBlock(StringRef text, raw_ostream &os) {
  std::string fence = getFence(text, 3);
  if (!text.empty())
    os << fence << "text\n" << text << fence << "\n\n";
}

void bench::printMarkdownTable(const TextTable &table, raw_ostream &os) {
  for (const std::vector<std::string> &row : table.rows) {
    if (row.empty())
      continue;
    for (const std::string &cell : row)
      os << "| " << join(split(escapeInline(cell), '|'), "\\|") << ' ';
    os << "|\n";
    if (&row != &table.rows.front())
      continue;
    for (TextTable::Style style : table.styles)
      os << (style == TextTable::Number ? "| --: " : "| --- ");
    os << "|\n";
  }
  os << '\n';
  printCodeBlock(table.footer, os);
}

static TextTable makeSummaryTable(const AnalyzedResults &results) {
  TextTable table{{TextTable::KeepStart, TextTable::Number, TextTable::Number,
                   TextTable::Number},
                  {{"function", "time", "spread", "GFLOP/s"}}};
  bool hasComparisons = !results.summary.groups.empty();
  if (hasComparisons) {
    append_values(table.styles, TextTable::Number, TextTable::Number,
                  TextTable::KeepStart);
    append_values(table.rows.front(), "ratio", "95% interval", "verdict");
  }
  // The rows of a sweep are in the order of their ranks.
  std::vector<std::pair<size_t, const RankEntry *>> entries;
  for (const ComparisonGroup &group : results.summary.groups)
    for (size_t index : getRankedResults(group))
      entries.emplace_back(index, findRankEntry(group, index));
  bool hasRanks = any_of(make_second_range(entries), std::identity());
  if (!hasRanks) {
    entries.clear();
    for (size_t index = 0; index < results.results.size(); ++index)
      entries.emplace_back(index, nullptr);
  }
  size_t columnCount = table.styles.size();
  if (hasRanks) {
    table.styles.insert(table.styles.begin(), TextTable::Number);
    table.rows.front().insert(table.rows.front().begin(), "rank");
  }
  for (auto [index, entry] : entries) {
    const Result &result = results.results[index];
    bool isOk = result.getStatus() == Status::Ok;
    std::optional<double> time = entry ? entry->time : result.time.median;
    std::optional<double> flopRate = result.rates.flops;
    if (flopRate && entry && entry->time > 0)
      *flopRate *= *result.time.median / entry->time;
    std::vector<std::string> &row = table.rows.emplace_back();
    append_values(row, "@" + result.function + describeSubject(results, index),
                  isOk ? formatTime(time) : getName(result.getStatus()).str(),
                  formatPercent(result.time.getRelativeStd()),
                  formatRate(flopRate));
    if (const Comparison *comparison = findComparison(results, index);
        comparison && comparison->ratio)
      append_values(row, formatRatio(comparison->ratio->value),
                    formatInterval(comparison->ratio),
                    result.validation.variant.isSearchOnly
                        ? "dropped"
                        : getName(comparison->verdict).str());
    row.resize(columnCount);
    if (hasRanks)
      row.insert(row.begin(), StringRef(formatRank(entry)).rtrim().str());
  }
  return table;
}

void bench::printMarkdown(const AnalyzedResults &results,
                          const TableOptions &options, raw_ostream &os) {
  printMarkdownTable(makeSummaryTable(results), os);
  std::string notes;
  raw_string_ostream noteStream(notes);
  bool hasComparisons = !results.summary.groups.empty();
  for (const ComparisonGroup &group : results.summary.groups) {
    if (std::string search = describeSearch(results, group); !search.empty())
      printWrapped(noteStream, search, 2);
    printWinner(results, group, noteStream);
  }
  for (auto [index, result] : enumerate(results.results)) {
    if (result.validation.variant.isSearchOnly &&
        result.getStatus() == Status::Ok)
      continue;
    std::string subject = describeSubject(results, index);
    if (index == 0 && result.time.median) {
      std::string configuration =
          describeConfiguration(result, /*includesSchedule=*/!hasComparisons);
      printWrapped(noteStream, StringRef(configuration).ltrim(), 2);
    }
    if (result.getStatus() != Status::Ok)
      printWrapped(noteStream,
                   "@" + result.function + subject + " " +
                       describeStopReason(result),
                   2);
    if (result.validation.check)
      printCheck(result, subject, noteStream);
    printGates(results, index, noteStream);
    for (const std::string &note : getNotes(result))
      printWrapped(noteStream, ("note" + Twine(subject) + ": " + note).str(),
                   2);

    if (const Comparison *comparison = findComparison(results, index)) {
      TextTable table = makeDifferenceTable(results, *comparison, options);
      if (table.rows.empty())
        continue;
      os << escapeInline(describeDifferences(results, *comparison)) << "\n\n";
      printMarkdownTable(table, os);
      if (!options.groupBy.empty())
        printMarkdownTable(
            makeGroupDifferenceTable(results, *comparison, options), os);
    } else if (!hasComparisons && result.getUnattributed()) {
      NodeReport report = makeNodeReport(result, options);
      if (!subject.empty())
        os << escapeInline("Nodes" + subject) << "\n\n";
      for (const TextTable &table : report.tables)
        printMarkdownTable(table, os);
      for (const std::string &line : report.legend)
        printWrapped(noteStream, line, 2);
    }
  }
  if (!results.decodeError.empty())
    printWrapped(noteStream, "note: " + results.decodeError, 2);
  printCodeBlock(notes, os);
}
