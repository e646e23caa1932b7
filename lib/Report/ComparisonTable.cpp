//===- ComparisonTable.cpp - Variants side by side ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ComparisonTable.h"

#include "Notes.h"
#include "Ranking.h"
#include "TextTable.h"
#include "Verdicts.h"
#include "bench/Report/Format.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

static constexpr size_t kDefaultRowLimit = 20;

static const Result &findLongestSampled(const AnalyzedResults &results,
                                        const ComparisonGroup &group) {
  auto getSampleEffort = [&](size_t index) {
    const Result &result = results.results[index];
    return std::tuple(result.time.median &&
                          !result.validation.variant.isSearchOnly,
                      result.rounds.size(), result.time.median.has_value());
  };
  return results.results[*max_element(group.results, [&](size_t a, size_t b) {
    return getSampleEffort(a) < getSampleEffort(b);
  })];
}

static void printMethod(const AnalyzedResults &results,
                        const ComparisonGroup &group, raw_ostream &os) {
  const Result &longestSampled = findLongestSampled(results, group);
  if (std::string search = describeSearch(results, group); !search.empty())
    printWrapped(os, "  " + search, 4);
  bool isPaired = !longestSampled.validation.variant.isSearchOnly;
  if (isPaired && !longestSampled.rounds.empty()) {
    double seconds = 0;
    for (const Round &round : longestSampled.rounds)
      seconds += round.seconds;
    printWrapped(os,
                 formatv("  paired in {0}, which took {1}{2}",
                         formatCount(longestSampled.rounds.size(), "round"),
                         formatTime(seconds),
                         longestSampled.getStatus() == Status::Ok
                             ? "; " + describeStopReason(longestSampled)
                             : "")
                     .str(),
                 4);
  } else if (any_of(group.comparisons, [&](const Comparison &comparison) {
               return comparison.ratio && !results.results[comparison.candidate]
                                               .validation.variant.isSearchOnly;
             })) {
    os << "  not paired: each variant ran in a separate process, so the "
          "interval is wide\n";
  }
  if (longestSampled.time.median)
    printWrapped(
        os, describeConfiguration(longestSampled, /*includesSchedule=*/false),
        4);
}

static void printPair(const AnalyzedResults &results,
                      const ComparisonGroup &group, raw_ostream &os) {
  TextTable table{{TextTable::KeepStart, TextTable::KeepEnd, TextTable::Number,
                   TextTable::Number},
                  {{"", "variant", "time", "spread"}}};
  std::string failures;
  raw_string_ostream failureStream(failures);
  for (size_t index : group.results) {
    const Result &result = results.results[index];
    std::string role = index == group.baseline ? "baseline" : "candidate";
    table.rows.push_back({role, result.validation.variant.name});
    if (result.getStatus() == Status::Ok)
      append_values(table.rows.back(), formatTime(result.time.median),
                    formatPercent(result.time.getRelativeStd()));
    else
      printWrapped(failureStream,
                   "the " + role + " " + describeStopReason(result), 4);
  }
  table.print(os);
  os << '\n' << failures;
}

static std::string joinNodeNames(const Result &result, ArrayRef<int64_t> ids) {
  // Allocations come last, so that truncation keeps the more useful names.
  std::vector<StringRef> names;
  for (bool isAllocation : {false, true})
    for (int64_t id : ids)
      if ((result.nodes[id].role == NodeRole::Allocation) == isAllocation)
        names.emplace_back(result.nodes[id].name);
  for (StringRef &name : names)
    name.consume_front("linalg.");
  return ids.empty() ? "-" : join(names, ", ");
}

/// Formats a node's interval. A very wide one becomes `0 to inf`, which leaves
/// more width for the node names.
static std::string formatNodeInterval(const std::optional<Ratio> &ratio) {
  constexpr double kMaxBound = 1e3;
  if (!ratio)
    return "";
  bool isUninformative = ratio->interval &&
                         ratio->interval->low < 1 / kMaxBound &&
                         ratio->interval->high > kMaxBound;
  return isUninformative ? "0 to inf" : formatInterval(ratio);
}

TextTable bench::makeDifferenceTable(const AnalyzedResults &results,
                                     const Comparison &comparison,
                                     const TableOptions &options) {
  const Result &baseline = results.results[comparison.baseline];
  const Result &candidate = results.results[comparison.candidate];
  auto isSelected = [&](int64_t id) { return candidate.nodes[id].isSelected; };
  bool showsAll = none_of(candidate.nodes, std::mem_fn(&Node::isSelected));
  std::vector<const NodeDifference *> rows;
  for (const NodeDifference &row : comparison.nodes)
    if (showsAll || any_of(row.candidate, isSelected))
      rows.push_back(&row);
  if (rows.empty())
    return {};
  auto getTimeChange = [](const NodeDifference *row) {
    return std::abs(row->candidateTime - row->baselineTime);
  };
  stable_sort(rows, [&](auto *a, auto *b) {
    return getTimeChange(a) > getTimeChange(b);
  });

  TextTable table{
      {TextTable::Number, TextTable::KeepStart, TextTable::Number,
       TextTable::KeepStart, TextTable::Number, TextTable::Number,
       TextTable::KeepStart},
      {{"line", "baseline", "time", "candidate", "time", "ratio", "verdict"}}};
  // One round gives no interval, and the names can then use the width.
  bool hasIntervals = any_of(rows, [](const NodeDifference *row) {
    return row->ratio && row->ratio->interval;
  });
  auto insertInterval = [&](std::string text) {
    if (hasIntervals)
      table.rows.back().insert(table.rows.back().end() - 1, std::move(text));
  };
  insertInterval("95% interval");
  if (hasIntervals)
    table.styles.insert(table.styles.end() - 1, TextTable::Number);
  size_t rowLimit = options.top.value_or(kDefaultRowLimit);
  ArrayRef shownRows =
      ArrayRef(rows).take_front(rowLimit ? rowLimit : rows.size());
  for (const NodeDifference *row : shownRows) {
    const Node &representative = row->candidate.empty()
                                     ? baseline.nodes[row->baseline.back()]
                                     : candidate.nodes[row->candidate.back()];
    StringRef verdict = row->baseline.empty()    ? "new"
                        : row->candidate.empty() ? "gone"
                                                 : getName(row->verdict);
    table.rows.push_back(
        {representative.line ? std::to_string(representative.line) : "",
         joinNodeNames(baseline, row->baseline),
         row->baseline.empty() ? "" : formatTime(row->baselineTime),
         joinNodeNames(candidate, row->candidate),
         row->candidate.empty() ? "" : formatTime(row->candidateTime),
         row->ratio ? formatRatio(row->ratio->value) : "", verdict.str()});
    insertInterval(formatNodeInterval(row->ratio));
  }
  if (shownRows.size() < rows.size())
    table.footer =
        formatv("--top=0 shows {0} more.\n", rows.size() - shownRows.size());
  return table;
}

std::string bench::describeDifferences(const AnalyzedResults &results,
                                       const Comparison &comparison) {
  return "Nodes" + describeSubject(results, comparison.candidate) +
         ", by how much their time changed:";
}

/// Prints the notes of `group`. One that applies to every variant is printed
/// without their names.
static void printGroupNotes(const AnalyzedResults &results,
                            const ComparisonGroup &group, raw_ostream &os) {
  MapVector<std::string, std::vector<std::string>,
            std::map<std::string, unsigned>>
      variantsByNote;
  std::string configuration = describeConfiguration(
      findLongestSampled(results, group), /*includesSchedule=*/false);
  size_t timedCount = 0;
  for (size_t index : group.results) {
    const Result &result = results.results[index];
    if (result.validation.variant.isSearchOnly)
      continue;
    timedCount += result.time.median ? 1 : 0;
    std::vector<std::string> notes = getNotes(result);
    if (std::string resultConfiguration =
            describeConfiguration(result, /*includesSchedule=*/false);
        result.time.median && resultConfiguration != configuration)
      notes.push_back("its configuration differs: " +
                      StringRef(resultConfiguration).ltrim().str());
    for (const std::string &note : notes)
      variantsByNote[note].push_back(result.validation.variant.name);
  }
  for (const auto &[note, names] : variantsByNote)
    printWrapped(os,
                 "note: " + (names.size() >= timedCount && timedCount > 1
                                 ? note
                                 : join(names, ", ") + ": " + note),
                 6);
}

void bench::printComparisonGroup(const AnalyzedResults &results,
                                 const ComparisonGroup &group,
                                 const TableOptions &options, raw_ostream &os) {
  const Result &representative = results.results[group.results.back()];
  printWrapped(os,
               formatv("@{0}{1}{2}: {3}, with the median time per call",
                       representative.function,
                       representative.shapes.empty() ? "" : " at ",
                       representative.shapes,
                       formatCount(group.results.size(), "variant"))
                   .str(),
               4);
  printMethod(results, group, os);
  os << '\n';
  if (group.isSweep())
    printRanking(results, group, options, os);
  else
    printPair(results, group, os);

  for (size_t index : group.results) {
    const Result &result = results.results[index];
    const Validation &validation = result.validation;
    if (group.isSweep() && result.getStatus() != Status::Ok)
      printWrapped(os,
                   validation.variant.name + " " + describeStopReason(result) +
                       (validation.variant.error.empty() ? "" : ": ") +
                       validation.variant.error,
                   4);
    // A sweep's table already shows the status, so print only a check with
    // details.
    bool hasNoDetails =
        !validation.check || (validation.check->notes.empty() &&
                              validation.check->mismatches.empty());
    if (index != group.baseline && !(group.isSweep() && hasNoDetails))
      printCheck(result, describeSubject(results, index), os);
  }
  if (!group.isSweep())
    for (const Comparison &comparison : group.comparisons)
      printVerdict(comparison, os);
  printWinner(results, group, os);
  for (size_t index : group.results)
    printGates(results, index, os);
  printGroupNotes(results, group, os);
  for (const Comparison &comparison : group.comparisons) {
    TextTable table = makeDifferenceTable(results, comparison, options);
    if (table.rows.empty())
      continue;
    printWrapped(os << '\n', describeDifferences(results, comparison), 4);
    table.print(os);
  }
}
