//===- NodeTable.cpp - The table of nodes ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NodeTable.h"

#include "Columns.h"
#include "DeviceReport.h"
#include "NodeGroups.h"
#include "bench/Report/Format.h"
#include "bench/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <map>

using namespace llvm;
using namespace bench;

/// By default, a table of more than `kMaxUntruncatedRowCount` nodes shows only
/// the first `kTruncatedRowCount`.
static constexpr size_t kMaxUntruncatedRowCount = 40;
static constexpr size_t kTruncatedRowCount = 20;
static constexpr size_t kMaxKindCount = 12;

static std::vector<NodeRow> sortRows(const Result &result,
                                     const Column &column) {
  std::vector<const Node *> nodes = result.getTimedNodes();
  stable_sort(nodes, [](const Node *a, const Node *b) {
    return a->time.median > b->time.median;
  });
  std::vector<NodeRow> rows;
  rows.reserve(nodes.size());
  for (const Node *node : nodes)
    rows.push_back(
        {node, rows.size() + 1, getTimeFraction(result, node->time.median)});
  stable_sort(rows, [&](const NodeRow &a, const NodeRow &b) {
    return column.getSortKey
               ? column.getSortKey(a) < column.getSortKey(b)
               : StringRef(column.formatCell(a))
                         .compare_numeric(column.formatCell(b)) < 0;
  });
  return rows;
}

namespace {
/// Builds a table of node rows, followed by rows of sums.
class NodeTableBuilder {
public:
  NodeTableBuilder(const Result &result, ArrayRef<std::string> names)
      : result(result) {
    std::vector<std::string> &header = table.rows.emplace_back();
    for (const std::string &name : names) {
      columns.push_back(findColumn(name));
      table.styles.push_back(columns.back()->style);
      header.push_back(StringSwitch<std::string>(name)
                           .Case("name", "node")
                           .Case("gflops", "GFLOP/s")
                           .Case("gbps", "GB/s")
                           .Default(name));
    }
  }

  void addNode(const NodeRow &row) {
    std::vector<std::string> &cells = table.rows.emplace_back();
    for (const Column *column : columns)
      cells.push_back(column->formatCell(row));
  }

  /// Adds a row, or a footer line if the name or time column is missing.
  void addSum(const std::string &label, std::optional<double> time,
              const std::string &spread = "") {
    std::map<StringRef, std::string> cellsByColumn{
        {"name", label},
        {"time", formatTime(time)},
        {"spread", spread},
        {"share", formatPercent(getTimeFraction(result, time))}};
    if (!hasSumColumns()) {
      table.footer += label + ": " + cellsByColumn["time"] + " (" +
                      cellsByColumn["share"] + ")\n";
      return;
    }
    std::vector<std::string> &cells = table.rows.emplace_back();
    for (const Column *column : columns)
      cells.push_back(cellsByColumn[column->name]);
  }

  void addRule() { table.rows.emplace_back(); }

  TextTable table;

private:
  bool hasSumColumns() const {
    return is_contained(columns, findColumn("name")) &&
           is_contained(columns, findColumn("time"));
  }

  const Result &result;
  SmallVector<const Column *> columns;
};
} // namespace

/// Returns the number of rows to show out of `rowCount`, or 0 for all.
static size_t getRowLimit(const TableOptions &options, size_t rowCount) {
  return options.top.value_or(
      rowCount <= kMaxUntruncatedRowCount ? 0 : kTruncatedRowCount);
}

/// Returns the tables of groups that precede the nodes. Without `--group-by`,
/// only a table that hides nodes has them.
static std::vector<TextTable> makeGroupTables(const Result &result,
                                              const TableOptions &options,
                                              bool hidesNodes) {
  std::optional<Grouping> grouping = Grouping::parse(options.groupBy);
  bool isAutomatic = !grouping && hidesNodes;
  if (isAutomatic)
    grouping = chooseLayerGrouping(result, kMaxUntruncatedRowCount);
  std::vector<TextTable> tables;
  if (grouping) {
    std::vector<GroupTotal> groups = groupNodes(result, *grouping);
    tables.push_back(makeGroupTable(result, *grouping, groups,
                                    getRowLimit(options, groups.size())));
  }
  if (isAutomatic) {
    Grouping byKind{Grouping::Kind};
    std::vector<GroupTotal> kinds = groupNodes(result, byKind);
    tables.push_back(
        makeGroupTable(result, byKind, kinds,
                       kinds.size() > kMaxKindCount + 1 ? kMaxKindCount : 0));
  }
  return tables;
}

static std::vector<std::string> getDefaultColumns(const Result &result,
                                                  ArrayRef<NodeRow> rows) {
  auto isAnyNode = [&](auto predicate) {
    return any_of(rows,
                  [&](const NodeRow &row) { return predicate(*row.node); });
  };
  bool hasLayers =
      isAnyNode([](const Node &node) { return !node.layer.empty(); });
  bool isOnDevice = result.build.isOnDevice();
  std::vector<std::string> names;
  if (!isOnDevice)
    names.emplace_back("rank");
  names.emplace_back("name");
  // A layer's path needs the width of the columns that say nothing.
  if (hasLayers)
    names.emplace_back("layer");
  if (!hasLayers || isAnyNode([](const Node &node) { return node.line > 0; }))
    names.emplace_back("line");
  names.emplace_back("shapes");
  if (isOnDevice)
    append_values(names, "grid", "block", "regs", "shared");
  if ((!isOnDevice && !hasLayers) ||
      isAnyNode([](const Node &node) { return node.callCount != 1; }))
    names.emplace_back("calls");
  names.emplace_back("time");
  if (!isOnDevice)
    names.emplace_back("spread");
  names.emplace_back("share");
  return names;
}

static std::string describePeaks(const Result &result) {
  SmallVector<std::string> types, levels;
  for (const auto &[type, peak] : result.peaks->flops)
    if (any_of(result.nodeCosts,
               [&](const std::optional<NodeCost> &cost) {
                 return cost && cost->flops > 0 && cost->type == type;
               }) ||
        type == "f32")
      types.push_back(type + " " + formatRate(peak));
  for (const MemoryLevel &level : result.peaks->levels)
    levels.push_back(level.name + " " + formatRate(level.bandwidth));
  return "Peak GFLOP/s: " + join(types, ", ") +
         ". Peak GB/s: " + join(levels, ", ") + ".";
}

NodeReport bench::makeNodeReport(const Result &result,
                                 const TableOptions &options) {
  std::vector<NodeRow> rows = sortRows(result, *findColumn(options.sortBy));
  size_t rowLimit = getRowLimit(options, rows.size());
  ArrayRef<NodeRow> shownRows =
      ArrayRef(rows).take_front(rowLimit ? rowLimit : rows.size());
  ArrayRef<NodeRow> hiddenRows = ArrayRef(rows).drop_front(shownRows.size());

  NodeTableBuilder builder(result, options.columns.empty()
                                       ? getDefaultColumns(result, shownRows)
                                       : options.columns);
  for (const NodeRow &row : shownRows)
    builder.addNode(row);
  if (!hiddenRows.empty()) {
    double time = 0;
    for (const NodeRow &row : hiddenRows)
      time += row.node->time.median.value_or(0);
    builder.addSum(formatCount(hiddenRows.size(), "more node"), time);
  }
  builder.addRule();
  builder.addSum("sum of " + formatCount(rows.size(), "node"),
                 result.getNodeSum());
  if (std::optional<double> interference = result.getInterference())
    builder.addSum("interference", interference);
  builder.addSum("unattributed", result.getUnattributed());
  builder.addSum("total", result.time.median,
                 formatPercent(result.time.getRelativeStd()));

  NodeReport report{makeGroupTables(result, options, !hiddenRows.empty())};
  report.tables.push_back(builder.table);
  if (options.columns.empty() && any_of(shownRows, [](const NodeRow &row) {
        return row.node->roofline.bytes.has_value();
      })) {
    std::vector<std::string> names{"rank", "name", "line", "gflops", "gbps"};
    if (result.peaks)
      append_values(names, "roofline", "bound", "headroom");
    NodeTableBuilder rooflineBuilder(result, names);
    for (const NodeRow &row : shownRows)
      if (row.node->role != NodeRole::Allocation)
        rooflineBuilder.addNode(row);
    report.tables.push_back(rooflineBuilder.table);
  }

  std::vector<std::string> &lines = report.legend;
  if (result.areNodesIsolated)
    lines.emplace_back("Nodes are timed in isolation, each repeated alone on "
                       "its real operands, so caches are warm.");
  else if (result.device)
    lines.push_back(describeNodeTimer(result));
  else
    lines.push_back("Nodes are timed in place, less " +
                    formatTime(result.probeCost) +
                    " a probe; the total is from calls without probes.");
  if (result.peaks)
    lines.push_back(describePeaks(result));
  if (any_of(shownRows,
             [](const NodeRow &row) { return !row.node->isResolved; }))
    lines.emplace_back("~ marks a node that is too short to resolve in place.");
  if (any_of(shownRows,
             [](const NodeRow &row) { return row.node->isFallback; }))
    lines.emplace_back(
        "[loops] marks an op that the default schedule could not vectorise.");
  if (!hiddenRows.empty())
    lines.emplace_back("--top=0 gives each node a row.");
  return report;
}

void bench::printNodes(const Result &result, const TableOptions &options,
                       raw_ostream &os) {
  NodeReport report = makeNodeReport(result, options);
  for (const TextTable &table : report.tables)
    table.print(os << '\n');
  os << '\n';
  for (const std::string &line : report.legend)
    printWrapped(os, line, 2);
}

void bench::printNodeList(const LibraryMetadata &metadata, raw_ostream &os) {
  const Result untimed{};
  std::vector<std::string> names{"id", "name", "line", "shapes"};
  if (any_of(metadata.nodes,
             [](const NodeInfo &node) { return !node.layer.empty(); }))
    names.emplace_back("layer");
  NodeTableBuilder builder(untimed, names);
  for (const NodeInfo &info : metadata.nodes)
    if (const Node node{info}; node.probeCount > 0)
      builder.addNode({&node, 0, std::nullopt});
  builder.table.print(os);
}
