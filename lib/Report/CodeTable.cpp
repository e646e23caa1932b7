//===- CodeTable.cpp - Explanations for a terminal ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CodeDifference.h"
#include "CodeReport.h"
#include "TextTable.h"
#include "bench/Report/Format.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

/// Without `--top`, the table has at most this many nodes.
static constexpr size_t kMaxCodeRowCount = 10;
/// Without `--nodes`, at most this many loops are listed: that of the slowest
/// node, and those of the next ones that have `kMinListedFraction` of the time.
static constexpr size_t kMaxListingCount = 3;
static constexpr double kMinListedFraction = 0.15;
/// A longer loop is cut to the lines around its hottest instruction.
static constexpr size_t kMaxListedLineCount = 60;

using LabeledCode = std::pair<std::string, const CodeSummary *>;

static std::string describeCodeOwner(const Result &result,
                                     const CodeSummary &code) {
  return code.nodeId < 0 ? "@" + result.function
                         : describeNode(result.nodes[code.nodeId]);
}

static void printCodeRows(ArrayRef<LabeledCode> rows, bool isOnDevice,
                          TextTable::Style labelStyle, raw_ostream &os) {
  TextTable table{{labelStyle},
                  {{isOnDevice ? "kernels of" : "hottest loop of"}}};
  for (StringRef name : make_first_range(getCodeProperties({}, isOnDevice))) {
    table.styles.push_back(TextTable::Number);
    table.rows.front().push_back(name.str());
  }
  bool hasWholeCode = false;
  for (const auto &[label, code] : rows) {
    bool isWholeCode = !isOnDevice && !code->hotLoop;
    hasWholeCode |= isWholeCode;
    append_range(table.rows.emplace_back(1, (isWholeCode ? "* " : "") + label),
                 make_second_range(getCodeProperties(*code, isOnDevice)));
  }
  os << '\n';
  table.print(os);
  printWrapped(
      os,
      isOnDevice
          ? "Registers and local bytes (spills and stack) are per thread. "
            "Occupancy is the theoretical maximum."
          : std::string("Cycles per iteration are measured. The model is "
                        "LLVM's prediction without cache misses.") +
                (hasWholeCode ? " * No loop has enough samples, so the counts "
                                "are of all the code."
                              : ""),
      0);
  for (const auto &[label, code] : rows)
    if (!code->diagnosis.empty())
      printWrapped(os, "diagnosis for " + label + ": " + code->diagnosis, 4);
}

static std::string describeCounts(const InstructionCounts &counts) {
  std::vector<std::pair<std::string, int64_t>> mix(counts.mix.begin(),
                                                   counts.mix.end());
  stable_sort(mix, [](const auto &first, const auto &second) {
    return first.second > second.second;
  });
  std::string text = formatCount(counts.instructionCount, "instruction");
  ListSeparator separator(", ", " (");
  for (auto &[name, count] : mix) {
    llvm::replace(name, '_', ' ');
    text += formatv("{0}{1} {2}", StringRef(separator), count, name);
  }
  text += mix.empty() ? "" : ")";
  if (counts.spillCount && counts.reloadCount)
    text += formatv("; {0}, {1}", formatCount(*counts.spillCount, "spill"),
                    formatCount(*counts.reloadCount, "reload"));
  if (counts.loopCallCount > 0)
    text += "; " + formatCount(counts.loopCallCount, "call");
  if (counts.loopAllocationCount > 0)
    text += " with " + formatCount(counts.loopAllocationCount, "allocation");
  return counts.loopCallCount > 0 ? text + " inside loops" : text;
}

static void printAssembly(const CodeAnalysis &analysis, const HotLoop &loop,
                          int64_t sampleCount, raw_ostream &os) {
  ArrayRef<AssemblyLine> lines = loop.assembly;
  if (lines.size() > kMaxListedLineCount) {
    size_t hottest =
        std::ranges::max_element(lines, {}, &AssemblyLine::sampleCount) -
        lines.begin();
    size_t begin = hottest - std::min(hottest, kMaxListedLineCount / 2);
    lines = lines.slice(std::min(begin, lines.size() - kMaxListedLineCount),
                        kMaxListedLineCount);
  }
  SetVector<StringRef> locations;
  TextTable table{{TextTable::Number, TextTable::Number, TextTable::Number,
                   TextTable::KeepStart, TextTable::KeepStart},
                  {{"  samples", "line", "address", "instruction", ""}}};
  for (const AssemblyLine &line : lines) {
    if (!line.location.empty())
      locations.insert(line.location);
    table.rows.push_back(
        {line.sampleCount && sampleCount
             ? formatPercent(static_cast<double>(line.sampleCount) /
                             static_cast<double>(sampleCount))
             : "",
         makePrintable(StringRef(line.location).rsplit(':').second),
         utohexstr(line.address, /*LowerCase=*/true), line.text, line.note});
  }
  table.print(os);
  if (std::ssize(lines) < loop.instructionCount)
    os << formatv("  {0} of {1} instructions are shown; JSON and HTML have "
                  "more\n",
                  lines.size(), loop.instructionCount);
  TextTable sources{{TextTable::KeepStart}};
  for (StringRef location : locations) {
    auto text = analysis.sourceText.find(location.str());
    std::string line = "  " + location.str();
    if (text != analysis.sourceText.end())
      line += ": " + text->second;
    sources.rows.push_back({line});
  }
  sources.print(os);
}

static void printListing(const Result &result, const CodeSummary &code,
                         const std::string &label, raw_ostream &os) {
  if (code.instructionCount == 0)
    return;
  os << '\n';
  printWrapped(os, label + ": " + formatCount(code.sampleCount, "sample"), 4);
  printWrapped(os, "  code: " + describeCounts(code), 4);
  std::vector<std::string> callees;
  callees.reserve(code.calleeFractions.size());
  for (const auto &[name, fraction] : code.calleeFractions)
    callees.push_back(formatPercent(fraction) + " in " + name);
  if (!callees.empty())
    printWrapped(os, "  samples outside the model: " + join(callees, ", "), 4);
  if (!code.hotLoop)
    return;
  const HotLoop &loop = *code.hotLoop;
  printWrapped(os,
               formatv("  hottest loop{0}: {1} of the samples; {2}",
                       loop.isInnermost ? "" : ", without its inner loops",
                       formatPercent(loop.sampleFraction), describeCounts(loop))
                   .str(),
               4);
  std::vector<std::string> cycles;
  if (loop.measuredCycles)
    cycles.push_back(formatv("{0:F1} measured, at {1:F2} GHz",
                             *loop.measuredCycles,
                             result.code->clockRate.value_or(0) / 1e9));
  if (const std::optional<LoopModel> &model = loop.model)
    cycles.push_back(formatv("{0:F1} by LLVM's model of {1}, in which the "
                             "limit is {2}",
                             model->cycles, model->cpu, model->limit));
  if (!cycles.empty())
    printWrapped(os, "  cycles per iteration: " + join(cycles, "; "), 4);
  printAssembly(*result.code, loop, code.sampleCount, os);
}

static void printCodeNotes(const Result &result, const std::string &subject,
                           raw_ostream &os) {
  for (const std::string &note : result.code->notes)
    printWrapped(os, ("note: " + Twine(subject) + note).str(), 6);
}

/// Returns the nodes that `--nodes` selects, or else all, slowest first.
static std::vector<const CodeSummary *> rankNodeCode(const Result &result) {
  bool hasSelection = any_of(result.nodes, std::mem_fn(&Node::isSelected));
  bool hasTimes = !result.getTimedNodes().empty();
  std::vector<const CodeSummary *> ranked;
  for (const CodeSummary &code : result.code->nodes)
    if (const Node &node = result.nodes[code.nodeId];
        hasSelection ? node.isSelected : node.time.median || !hasTimes)
      ranked.push_back(&code);
  stable_sort(ranked, [&](const CodeSummary *first, const CodeSummary *second) {
    return std::tie(result.nodes[first->nodeId].time.median,
                    first->sampleCount) >
           std::tie(result.nodes[second->nodeId].time.median,
                    second->sampleCount);
  });
  return ranked;
}

static void printResultExplanation(const Result &result,
                                   const TableOptions &options,
                                   raw_ostream &os) {
  const CodeSummary &function = result.code->function;
  if (function.instructionCount == 0 && function.kernels.empty())
    return printCodeNotes(result, "", os);
  std::vector<const CodeSummary *> ranked = rankNodeCode(result);
  bool hasSelection = any_of(result.nodes, std::mem_fn(&Node::isSelected));
  // The function gets a row if much of it is outside the code of its nodes.
  int64_t nodeSampleCount = 0;
  for (const CodeSummary &code : result.code->nodes)
    nodeSampleCount +=
        result.nodes[code.nodeId].parent < 0 ? code.sampleCount : 0;
  if (ranked.empty() ||
      (!hasSelection && 4 * nodeSampleCount < 3 * function.sampleCount))
    ranked.insert(ranked.begin(), &function);
  if (size_t rowCount = options.top.value_or(kMaxCodeRowCount))
    ranked.resize(std::min(ranked.size(), rowCount));

  std::vector<LabeledCode> rows;
  rows.reserve(ranked.size());
  for (const CodeSummary *code : ranked)
    rows.emplace_back(describeCodeOwner(result, *code) +
                          (result.shapes.empty() ? "" : " at " + result.shapes),
                      code);
  printCodeRows(rows, result.build.isOnDevice(), TextTable::KeepStart, os);
  printCodeNotes(result, "", os);
  for (auto [index, row] : enumerate(rows)) {
    const auto &[label, code] = row;
    if (index == 0 || hasSelection ||
        (index<kMaxListingCount &&static_cast<double>(
             code->sampleCount)> kMinListedFraction *
         static_cast<double>(function.sampleCount)))
      printListing(result, *code, label, os);
  }
}

/// Prints a row for each explained variant, what differs in each comparison,
/// and the two listings of the comparison that has the fastest candidate.
static void printGroupExplanation(const AnalyzedResults &results,
                                  const ComparisonGroup &group,
                                  const TableOptions &options,
                                  raw_ostream &os) {
  std::vector<std::pair<const Comparison *, CodeDifference>> differences;
  for (const Comparison &comparison : group.comparisons)
    if (std::optional<CodeDifference> difference =
            compareCode(results, comparison))
      differences.emplace_back(&comparison, *difference);
  if (differences.empty()) {
    for (size_t index : group.results) {
      const Result &result = results.results[index];
      if (!isExplained(result))
        continue;
      os << '\n';
      printWrapped(os, "the code of " + result.validation.variant.name + ":",
                   4);
      printResultExplanation(result, options, os);
    }
    return;
  }
  stable_sort(differences, [&](const auto &first, const auto &second) {
    return results.results[first.first->candidate].time.median <
           results.results[second.first->candidate].time.median;
  });

  auto getLabel = [&](size_t index, const CodeSummary *code) {
    const Result &result = results.results[index];
    bool namesNode = code->nodeId >= 0 && result.code->nodes.size() > 1;
    return (namesNode ? formatv("node {0} of ", code->nodeId).str() : "") +
           result.validation.variant.name +
           (result.shapes.empty() ? "" : " at " + result.shapes);
  };
  std::vector<LabeledCode> rows;
  for (const auto &[comparison, difference] : differences) {
    LabeledCode baseline = {getLabel(comparison->baseline, difference.baseline),
                            difference.baseline};
    if (!is_contained(rows, baseline))
      rows.push_back(baseline);
    rows.emplace_back(getLabel(comparison->candidate, difference.candidate),
                      difference.candidate);
  }
  const auto &[leader, leaderDifference] = differences.front();
  printCodeRows(rows, results.results[leader->candidate].build.isOnDevice(),
                TextTable::KeepEnd, os);
  for (const auto &[comparison, difference] : differences)
    printWrapped(os,
                 formatv("difference from {0} to {1}: {2}",
                         getLabel(comparison->baseline, difference.baseline),
                         getLabel(comparison->candidate, difference.candidate),
                         difference.changes.empty()
                             ? "none in these counts"
                             : join(difference.changes, ", "))
                     .str(),
                 4);
  for (size_t index : group.results)
    if (const Result &result = results.results[index]; result.code)
      printCodeNotes(result, result.validation.variant.name + ": ", os);
  for (auto [index, code] :
       {std::pair(leader->baseline, leaderDifference.baseline),
        std::pair(leader->candidate, leaderDifference.candidate)})
    printListing(results.results[index], *code, getLabel(index, code), os);
}

void bench::printExplanations(const AnalyzedResults &results,
                              const TableOptions &options, raw_ostream &os) {
  auto printCaseName = [&](const Result &result) {
    if (result.suiteCase.name.empty())
      return;
    os << '\n';
    printWrapped(os, "the code of " + result.suiteCase.name + ":", 4);
  };
  std::vector<bool> isCompared(results.results.size());
  for (const ComparisonGroup &group : results.summary.groups) {
    for (size_t index : group.results)
      isCompared[index] = true;
    if (none_of(group.results, [&](size_t index) {
          return isExplained(results.results[index]);
        }))
      continue;
    printCaseName(results.results[group.results.back()]);
    printGroupExplanation(results, group, options, os);
  }
  for (auto [index, result] : enumerate(results.results)) {
    if (isCompared[index] || !isExplained(result))
      continue;
    printCaseName(result);
    printResultExplanation(result, options, os);
  }
}
