//===- CounterTable.cpp - Event counts for a terminal ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CodeReport.h"
#include "TextTable.h"
#include "bench/Report/Format.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace bench;

/// Without `--top`, a result has at most this many rows of nodes.
static constexpr size_t kMaxCounterRowCount = 20;
/// More events than this continue in another table.
static constexpr size_t kMaxCounterColumnCount = 4;

static std::string formatCounter(StringRef name, std::optional<double> count) {
  if (!count)
    return "?";
  if (name.ends_with("-clock"))
    return formatTime(*count * 1e-9);
  return formatv("{0}", format(*count >= 1000 ? "%.0f" : "%.3g", *count));
}

void bench::printCounters(const AnalyzedResults &results,
                          const TableOptions &options, raw_ostream &os) {
  std::set<std::string> events;
  std::vector<std::pair<std::string, const Metrics *>> rows;
  for (const Result &result : results.results) {
    if (result.metrics.counters.empty())
      continue;
    events.insert_range(make_first_range(result.metrics.counters));
    std::string name = "@" + result.function;
    if (result.validation.variant.groupIndex >= 0)
      name = result.validation.variant.name;
    if (!result.suiteCase.name.empty())
      name = result.suiteCase.name + " " + result.validation.variant.name;
    rows.emplace_back(name + " " + result.shapes, &result.metrics);
    std::vector<const Node *> nodes = result.getTimedNodes();
    erase_if(nodes,
             [](const Node *node) { return node->metrics.counters.empty(); });
    stable_sort(nodes, [](const Node *first, const Node *second) {
      return first->time.median > second->time.median;
    });
    if (size_t rowCount = options.top.value_or(kMaxCounterRowCount))
      nodes.resize(std::min(nodes.size(), rowCount));
    for (const Node *node : nodes)
      rows.emplace_back("  " + describeNode(*node), &node->metrics);
  }

  std::vector<std::string> names(events.begin(), events.end());
  for (size_t begin = 0; begin < names.size();
       begin += kMaxCounterColumnCount) {
    ArrayRef columns =
        ArrayRef(names).drop_front(begin).take_front(kMaxCounterColumnCount);
    TextTable table{{TextTable::KeepStart}, {{"events per call"}}};
    table.styles.resize(columns.size() + 1, TextTable::Number);
    for (const std::string &name : columns)
      table.rows.front().push_back(makePrintable(name));
    for (const auto &[label, metrics] : rows) {
      std::vector<std::string> &row = table.rows.emplace_back(1, label);
      for (const std::string &name : columns)
        row.push_back(formatCounter(name, metrics->counters.getValue(name)));
    }
    os << '\n';
    table.print(os);
  }
}
