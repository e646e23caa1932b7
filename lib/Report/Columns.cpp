//===- Columns.cpp - The columns of the node table ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Columns.h"

#include "DeviceReport.h"
#include "NodeGroups.h"
#include "bench/Report/Format.h"
#include "bench/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace bench;

using NodeRowRef = const NodeRow &;

template <std::optional<double> Timing::*Field>
static constexpr Column makeTimeColumn(StringLiteral name) {
  return {name, TextTable::Number,
          [](NodeRowRef row) {
            return (row.node->isResolved ? "" : "~") +
                   formatTime(row.node->time.*Field);
          },
          [](NodeRowRef row) { return -(row.node->time.*Field).value_or(0); }};
}

template <std::string NodeInfo::*Field>
static constexpr Column makeTextColumn(StringLiteral name,
                                       TextTable::Style style) {
  return {name, style, [](NodeRowRef row) { return row.node->*Field; },
          nullptr};
}

template <std::optional<double> Rates::*Field>
static constexpr Column makeRateColumn(StringLiteral name) {
  return {name, TextTable::Number,
          [](NodeRowRef row) { return formatRate(row.node->rates.*Field); },
          [](NodeRowRef row) { return -(row.node->rates.*Field).value_or(0); }};
}

/// Returns a column that describes a node's first kernel, if it has one.
template <auto FormatLaunch>
static constexpr Column
makeKernelColumn(StringLiteral name,
                 TextTable::Style style = TextTable::Number) {
  return {name, style,
          [](NodeRowRef row) -> std::string {
            auto firstKernel =
                find_if(row.node->launches, [](const Launch &launch) {
                  return !launch.kernel.empty();
                });
            return firstKernel == row.node->launches.end()
                       ? ""
                       : FormatLaunch(*firstKernel);
          },
          nullptr};
}

static std::string formatCallCount(NodeRowRef row) {
  double callCount = row.node->callCount;
  return formatv(
      "{0}",
      format("%.*f", callCount == std::floor(callCount) ? 0 : 2, callCount));
}

static constexpr Column kColumns[] = {
    {"rank", TextTable::Number,
     [](NodeRowRef row) { return std::to_string(row.rank); },
     [](NodeRowRef row) { return static_cast<double>(row.rank); }},
    {"id", TextTable::Number,
     [](NodeRowRef row) { return std::to_string(row.node->id); },
     [](NodeRowRef row) { return static_cast<double>(row.node->id); }},
    {"name", TextTable::KeepStart,
     [](NodeRowRef row) {
       if (row.node->isOnHost)
         return "[host] " + row.node->name;
       return (row.node->isFallback ? "[loops] " : "") + row.node->name;
     },
     nullptr},
    makeTextColumn<&Node::kind>("kind", TextTable::KeepStart),
    makeTextColumn<&Node::layer>("layer", TextTable::KeepEnd),
    {"line", TextTable::Number,
     [](NodeRowRef row) {
       return row.node->line ? std::to_string(row.node->line) : "?";
     },
     [](NodeRowRef row) { return static_cast<double>(row.node->line); }},
    makeTextColumn<&Node::location>("location", TextTable::KeepEnd),
    makeTextColumn<&Node::shapes>("shapes", TextTable::KeepEnd),
    {"calls", TextTable::Number, formatCallCount,
     [](NodeRowRef row) { return -row.node->callCount; }},
    makeTimeColumn<&Timing::median>("time"),
    {"spread", TextTable::Number,
     [](NodeRowRef row) {
       return formatPercent(row.node->time.getRelativeStd());
     },
     [](NodeRowRef row) {
       return -row.node->time.getRelativeStd().value_or(0);
     }},
    {"share", TextTable::Number,
     [](NodeRowRef row) { return formatPercent(row.timeFraction); },
     [](NodeRowRef row) { return static_cast<double>(row.rank); }},
    makeRateColumn<&Rates::flops>("gflops"),
    makeRateColumn<&Rates::bytes>("gbps"),
    {"roofline", TextTable::Number,
     [](NodeRowRef row) {
       return formatPercent(row.node->roofline.peakFraction);
     },
     [](NodeRowRef row) {
       return row.node->roofline.peakFraction.value_or(INFINITY);
     }},
    {"bound", TextTable::Number,
     [](NodeRowRef row) -> std::string {
       return row.node->roofline.peakFraction ? row.node->roofline.bound.str()
                                              : "?";
     },
     nullptr},
    {"headroom", TextTable::Number,
     [](NodeRowRef row) { return formatTime(row.node->roofline.headroom); },
     [](NodeRowRef row) { return -row.node->roofline.headroom.value_or(-1); }},
    makeTimeColumn<&Timing::min>("min"),
    makeTimeColumn<&Timing::mean>("mean"),
    makeTimeColumn<&Timing::median>("median"),
    makeTimeColumn<&Timing::max>("max"),
    makeTimeColumn<&Timing::std>("std"),
    makeKernelColumn<[](const Launch &launch) { return launch.kernel; }>(
        "kernel", TextTable::KeepEnd),
    makeKernelColumn<[](const Launch &launch) {
      return formatSizes(launch.grid);
    }>("grid"),
    makeKernelColumn<[](const Launch &launch) {
      return formatSizes(launch.block);
    }>("block"),
    makeKernelColumn<[](const Launch &launch) {
      return std::to_string(launch.registers);
    }>("regs"),
    makeKernelColumn<[](const Launch &launch) {
      return std::to_string(launch.sharedBytes);
    }>("shared"),
    {"launch", TextTable::Number,
     [](NodeRowRef row) {
       return row.node->launchCost.median
                  ? formatTime(row.node->launchCost.median)
                  : "";
     },
     [](NodeRowRef row) { return -row.node->launchCost.median.value_or(0); }},
};

const Column *bench::findColumn(StringRef name) {
  if (name == "node")
    name = "name";
  const Column *found = find_if(
      kColumns, [&](const Column &column) { return column.name == name; });
  return found == std::end(kColumns) ? nullptr : found;
}

Error bench::checkTableOptions(const TableOptions &options) {
  if (!options.groupBy.empty() && !Grouping::parse(options.groupBy))
    return createStringError("--group-by=" + options.groupBy +
                             ": expected layer, layer:DEPTH with DEPTH at "
                             "least 1, shapes, kind or line");
  std::vector<std::string> names = options.columns;
  names.push_back(options.sortBy);
  for (const std::string &name : names)
    if (!findColumn(name))
      return createStringError(
          "unknown column '" + name +
          "' in --columns or --sort-by; the columns are " +
          join(map_range(kColumns,
                         [](const Column &column) { return column.name; }),
               ", "));
  return Error::success();
}
