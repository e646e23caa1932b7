//===- Ranking.cpp - The ranking of a sweep -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Ranking.h"

#include "TextTable.h"
#include "Verdicts.h"
#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Report/Format.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

/// The number of ranks of a search that the table shows without `--top`.
static constexpr size_t kDefaultSearchRowLimit = 20;

std::vector<size_t> bench::getRankedResults(const ComparisonGroup &group) {
  std::vector<size_t> indices;
  indices.reserve(group.ranking.size());
  for (const RankEntry &entry : group.ranking)
    indices.push_back(entry.result);
  for (size_t index : group.results)
    if (!findRankEntry(group, index))
      indices.push_back(index);
  return indices;
}

std::string bench::formatRank(const RankEntry *entry) {
  return entry ? std::to_string(entry->rank) + (entry->isTied ? "=" : " ")
               : "- ";
}

std::string bench::describeSearch(const AnalyzedResults &results,
                                  const ComparisonGroup &group) {
  int64_t combinationCount = 0;
  size_t evaluatedCount = 0;
  size_t finalistCount = 0;
  for (size_t index : group.results) {
    const Variant &variant = results.results[index].validation.variant;
    if (variant.combinationCount == 0)
      continue;
    combinationCount = variant.combinationCount;
    ++evaluatedCount;
    finalistCount += variant.isSearchOnly ? 0 : 1;
  }
  if (combinationCount == 0)
    return "";
  return formatv("searched {0} of {1}; confirmed {2} on fresh samples",
                 evaluatedCount, formatCount(combinationCount, "combination"),
                 finalistCount ? std::to_string(finalistCount) : "none");
}

static std::string getStatusLabel(const Result &result) {
  const Variant &variant = result.validation.variant;
  if (result.getStatus() != Status::Ok)
    return getName(result.getStatus()).str();
  if (!variant.identicalTo.empty())
    return "duplicate";
  return result.stopReason == blob::StopReason::Eliminated ? "dropped" : "";
}

void bench::printRanking(const AnalyzedResults &results,
                         const ComparisonGroup &group,
                         const TableOptions &options, raw_ostream &os) {
  TextTable table{{TextTable::Number, TextTable::KeepEnd, TextTable::Number,
                   TextTable::Number, TextTable::Number, TextTable::KeepStart,
                   TextTable::KeepStart, TextTable::KeepStart},
                  {{"rank", "variant", "time", "ratio", "95% interval",
                    "verdict", "outputs", ""}}};
  size_t rowLimit = options.top.value_or(kDefaultSearchRowLimit);
  size_t hiddenCount = 0;
  bool hasDuplicates = false;
  bool hasSearchRows = false;
  for (auto [position, index] : enumerate(getRankedResults(group))) {
    const Result &result = results.results[index];
    const Variant &variant = result.validation.variant;
    const RankEntry *entry = findRankEntry(group, index);
    if (entry && variant.isSearchOnly && rowLimit > 0 && position >= rowLimit) {
      ++hiddenCount;
      continue;
    }
    hasDuplicates |= entry && !variant.identicalTo.empty();
    hasSearchRows |= entry && variant.isSearchOnly;
    std::vector<std::string> &row = table.rows.emplace_back(8);
    row[0] = formatRank(entry);
    row[1] = variant.name;
    row[2] = entry ? formatTime(entry->time) : "";
    if (const Comparison *comparison = findComparison(results, index);
        comparison && comparison->ratio) {
      row[3] = formatRatio(comparison->ratio->value);
      row[4] = variant.isSearchOnly ? "" : formatInterval(comparison->ratio);
      row[5] = variant.isSearchOnly ? "" : getName(comparison->verdict);
    } else if (index == group.baseline) {
      row[5] = "(baseline)";
    }
    if (result.validation.check)
      row[6] = getName(result.validation.check->status);
    row[7] = getStatusLabel(result);
  }
  if (hiddenCount > 0)
    table.footer = formatv("--top=0 shows {0} more.\n", hiddenCount);
  table.print(os);

  std::string legend = "Ratios are to the ";
  if (group.baseline)
    legend += "baseline.";
  else if (group.comparisons.empty() ||
           group.comparisons.front().baseline == group.ranking.front().result)
    legend += "first row.";
  else
    legend += "first finalist.";
  if (any_of(group.ranking, std::mem_fn(&RankEntry::isTied)))
    legend += " = marks variants that cannot be told apart.";
  if (hasSearchRows)
    legend += " A ratio without an interval is an estimate from the search.";
  if (hasDuplicates)
    legend +=
        " A duplicate has the code of another variant, and shares its samples.";
  printWrapped(os << '\n', legend, 0);
}

/// Describes the winner's speed relative to `subject`, whose time divided by
/// the winner's is `ratio`.
static std::string describeGain(const Ratio &ratio,
                                const std::string &subject) {
  auto formatFactor = [](double factor) {
    return formatv("{0}", format(factor < 100 ? "%#.3g" : "%.0f", factor))
        .str();
  };
  std::string text =
      "; " + formatFactor(ratio.value) + "x as fast as " + subject;
  if (ratio.interval)
    text += ", 95% interval " + formatFactor(ratio.interval->low) + " to " +
            formatFactor(ratio.interval->high);
  return text;
}

void bench::printWinner(const AnalyzedResults &results,
                        const ComparisonGroup &group, raw_ostream &os) {
  if (!group.winner)
    return;
  const Variant &winner = results.results[*group.winner].validation.variant;
  std::string text = "winner: " + winner.name;
  if (results.summary.groups.size() > 1)
    text += "; by the geometric mean over the shapes";
  if (winner.isSearchOnly)
    text += "; not confirmed";
  else if (winner.isScriptDefault)
    text += "; the script's own values";
  for (const Comparison &comparison : group.comparisons) {
    if (winner.isSearchOnly || !comparison.ratio)
      continue;
    const Variant &candidate =
        results.results[comparison.candidate].validation.variant;
    Ratio ratio = *comparison.ratio;
    if (group.baseline && comparison.candidate == group.winner) {
      Ratio inverse{1 / ratio.value};
      if (ratio.interval)
        inverse.interval = {1 / ratio.interval->high, 1 / ratio.interval->low};
      text += describeGain(inverse, "the baseline");
    } else if (comparison.baseline == group.winner && !candidate.isSearchOnly &&
               (candidate.isScriptDefault ||
                (winner.combinationCount > 0 && candidate.params.empty()))) {
      text +=
          describeGain(ratio, candidate.params.empty() || winner.isScriptDefault
                                  ? candidate.name
                                  : "the script's own values");
    }
  }
  if (findRankEntry(group, *group.winner)->isTied)
    text += "; tied with another variant";
  os << makePrintable(text) << '\n';
}
