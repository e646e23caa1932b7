//===- NodeGroups.cpp - Sums of the times of related nodes ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NodeGroups.h"

#include "Verdicts.h"
#include "bench/Metadata/LayerPath.h"
#include "bench/Report/Format.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <map>

using namespace llvm;
using namespace bench;

static constexpr size_t kGroupDifferenceRowCount = 20;

std::optional<Grouping> Grouping::parse(StringRef text) {
  if (text.consume_front("layer:")) {
    size_t depth = 0;
    if (text.getAsInteger(10, depth) || depth == 0)
      return std::nullopt;
    return Grouping{Layer, depth};
  }
  return StringSwitch<std::optional<Grouping>>(text)
      .Case("layer", Grouping{Layer})
      .Case("shapes", Grouping{Shapes})
      .Case("kind", Grouping{Kind})
      .Case("line", Grouping{Line})
      .Default(std::nullopt);
}

std::string Grouping::getGroupName(const NodeInfo &node) const {
  if (key == Kind)
    return node.kind;
  if (key == Shapes)
    return node.shapes.empty() ? node.name : node.name + " " + node.shapes;
  if (key == Line)
    return node.line ? "line " + std::to_string(node.line) : "(no line)";
  SmallVector<StringRef> prefixes = getLayerPrefixes(node.layer);
  return prefixes.empty()
             ? "(no layer)"
             : prefixes[std::min(depth, prefixes.size()) - 1].str();
}

std::string Grouping::getTitle() const {
  static constexpr StringLiteral kTitles[] = {"by layer", "by op and shapes",
                                              "by kind of op", "by line"};
  return kTitles[key].str();
}

std::optional<double> bench::getTimeFraction(const Result &result,
                                             std::optional<double> time) {
  if (!time || result.time.median.value_or(0) <= 0)
    return std::nullopt;
  return *time / result.time.median.value_or(1);
}

std::vector<GroupTotal> bench::groupNodes(const Result &result,
                                          Grouping grouping) {
  std::vector<GroupTotal> groups;
  StringMap<size_t> indices;
  for (const Node *node : result.getTimedNodes()) {
    std::string name = grouping.getGroupName(*node);
    auto [entry, isNew] = indices.try_emplace(name, groups.size());
    if (isNew)
      groups.emplace_back().name = name;
    groups[entry->second].nodeIds.push_back(node->id);
    groups[entry->second].time += node->time.median.value_or(0);
  }
  stable_sort(groups, [](const GroupTotal &a, const GroupTotal &b) {
    return a.time > b.time;
  });
  return groups;
}

std::optional<Grouping> bench::chooseLayerGrouping(const Result &result,
                                                   size_t maxGroupCount) {
  size_t maxDepth = 0;
  bool hasUnnamedNode = false;
  for (const Node *node : result.getTimedNodes()) {
    maxDepth = std::max(maxDepth, getLayerPrefixes(node->layer).size());
    hasUnnamedNode |= node->layer.empty();
  }
  std::optional<Grouping> chosen;
  for (size_t depth = 1; depth <= maxDepth; ++depth) {
    size_t groupCount = groupNodes(result, {Grouping::Layer, depth}).size();
    if (chosen && groupCount > maxGroupCount)
      break;
    if (groupCount > (hasUnnamedNode ? 2 : 1))
      chosen = {Grouping::Layer, depth};
  }
  return chosen;
}

static TextTable::Style getGroupNameStyle(Grouping grouping) {
  return grouping.key == Grouping::Layer ? TextTable::KeepEnd
                                         : TextTable::KeepStart;
}

TextTable bench::makeGroupTable(const Result &result, Grouping grouping,
                                std::vector<GroupTotal> groups,
                                size_t rowLimit) {
  if (rowLimit > 0 && groups.size() > rowLimit) {
    GroupTotal remainder;
    remainder.name = formatCount(groups.size() - rowLimit,
                                 grouping.key == Grouping::Kind ? "more kind"
                                                                : "more group");
    for (const GroupTotal &group : drop_begin(groups, rowLimit)) {
      append_range(remainder.nodeIds, group.nodeIds);
      remainder.time += group.time;
    }
    groups.resize(rowLimit);
    groups.push_back(remainder);
  }
  TextTable table{{getGroupNameStyle(grouping), TextTable::Number,
                   TextTable::Number, TextTable::Number},
                  {{grouping.getTitle(), "nodes", "time", "share"}}};
  for (const GroupTotal &group : groups)
    table.rows.push_back({group.name, std::to_string(group.nodeIds.size()),
                          formatTime(group.time),
                          formatPercent(getTimeFraction(result, group.time))});
  return table;
}

TextTable bench::makeGroupDifferenceTable(const AnalyzedResults &results,
                                          const Comparison &comparison,
                                          const TableOptions &options) {
  std::optional<Grouping> grouping = Grouping::parse(options.groupBy);
  const Result &baseline = results.results[comparison.baseline];
  const Result &candidate = results.results[comparison.candidate];
  if (!grouping || baseline.getTimedNodes().empty() ||
      candidate.getTimedNodes().empty())
    return {};
  struct GroupTimes {
    double getChange() const {
      return candidate.value_or(0) - baseline.value_or(0);
    }
    std::optional<double> baseline, candidate;
  };
  MapVector<std::string, GroupTimes, std::map<std::string, unsigned>> times;
  for (const GroupTotal &group : groupNodes(baseline, *grouping))
    times[group.name].baseline = group.time;
  for (const GroupTotal &group : groupNodes(candidate, *grouping))
    times[group.name].candidate = group.time;
  auto rows = times.takeVector();
  stable_sort(rows, [](const auto &a, const auto &b) {
    return std::abs(a.second.getChange()) > std::abs(b.second.getChange());
  });

  TextTable table{{getGroupNameStyle(*grouping), TextTable::Number,
                   TextTable::Number, TextTable::Number},
                  {{grouping->getTitle(), "baseline", "candidate", "change"}}};
  size_t rowLimit = options.top.value_or(kGroupDifferenceRowCount);
  if (rowLimit > 0 && rows.size() > rowLimit) {
    table.footer =
        "--top=0 shows " + std::to_string(rows.size() - rowLimit) + " more.\n";
    rows.resize(rowLimit);
  }
  for (const auto &[name, row] : rows)
    table.rows.push_back({name, row.baseline ? formatTime(row.baseline) : "",
                          row.candidate ? formatTime(row.candidate) : "",
                          formatTime(row.getChange())});
  return table;
}

void bench::printGroupDifferences(const AnalyzedResults &results,
                                  const ComparisonGroup &group,
                                  const TableOptions &options,
                                  raw_ostream &os) {
  for (const Comparison &comparison : group.comparisons) {
    TextTable table = makeGroupDifferenceTable(results, comparison, options);
    if (table.rows.empty())
      continue;
    printWrapped(os << '\n',
                 "Groups" + describeSubject(results, comparison.candidate) +
                     ", by how much their time changed:",
                 4);
    table.print(os);
  }
}

void bench::printGroups(json::OStream &json, const Result &result,
                        const TableOptions &options) {
  std::optional<Grouping> grouping = Grouping::parse(options.groupBy);
  if (!grouping)
    return;
  json.attributeArray("groups", [&] {
    for (const GroupTotal &group : groupNodes(result, *grouping))
      json.object([&] {
        json.attribute("name", group.name);
        json.attribute("nodes", json::Array(group.nodeIds));
        json.attribute("time", group.time);
      });
  });
}
