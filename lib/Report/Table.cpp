//===- Table.cpp - The report for a terminal ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CodeReport.h"
#include "ComparisonTable.h"
#include "DeviceReport.h"
#include "NodeGroups.h"
#include "NodeTable.h"
#include "Notes.h"
#include "Printers.h"
#include "TextTable.h"
#include "Verdicts.h"
#include "bench/Report/Format.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

static std::string describeProtocol(const Result &result) {
  const blob::Protocol &protocol = result.protocol;
  std::string text =
      formatv("  {0} of {1}{2}, after {3}",
              formatCount(result.numbers.size(), "repeat"),
              all_equal(result.numbers) ? "" : "up to ",
              formatCount(result.numbers.back(), "call"),
              formatCount(result.warmUpCallCount, "warm-up call"));
  if (protocol.minRepeatMs > 0)
    text += ", each at least " + formatTime(protocol.minRepeatMs / 1000);
  if (!result.build.preproc.empty())
    text += ", each after @" + result.build.preproc;
  if (result.build.keepsState)
    text += ", state kept";
  if (protocol.flushCache)
    text += ", caches flushed";
  if (protocol.cooldownIntervalMs > 0)
    text += formatv(", {0} of cooldown every {1}",
                    formatTime(protocol.cooldownIntervalMs / 1000),
                    formatCount(protocol.repeatsToCooldown, "repeat"));
  return result.getStatus() == Status::Ok
             ? text + "; " + describeStopReason(result)
             : text;
}

static void printSummary(const Result &result, raw_ostream &os) {
  const Timing &time = result.time;
  std::string heading = "@" + result.function +
                        (result.shapes.empty() ? "" : " at " + result.shapes) +
                        ": ";
  if (result.getStatus() != Status::Ok) {
    printWrapped(os, heading + describeStopReason(result), 4);
    heading = time.median ? "  before the failure, " : "  no sample was taken";
  }
  if (!time.median)
    return printWrapped(os, heading, 4);
  heading += formatTime(time.median) + " per call (median)";
  if (result.rates.flops.value_or(0) > 0)
    heading += ", " + formatRate(result.rates.flops) + " GFLOP/s";
  if (!result.shapes.empty() && result.rates.bytes)
    heading += ", " + formatRate(result.rates.bytes) + " GB/s";
  printWrapped(os, heading, 4);
  printPhases(result, os);
  os << "  min " << formatTime(time.min) << ", mean " << formatTime(time.mean)
     << ", max " << formatTime(time.max) << ", std "
     << (time.std ? formatTime(time.std) + " (" +
                        formatPercent(time.getRelativeStd()) + ")"
                  : "unknown")
     << '\n';
  printWrapped(os, describeProtocol(result), 4);
  printWrapped(os, describeConfiguration(result), 4);
}

static void printShapeSweep(ArrayRef<Result> results, raw_ostream &os) {
  TextTable table{{TextTable::KeepStart, TextTable::Number, TextTable::Number,
                   TextTable::Number, TextTable::Number},
                  {{"shape", "time", "spread", "GB/s", "GFLOP/s"}}};
  for (const Result &result : results) {
    bool isOk = result.getStatus() == Status::Ok;
    table.rows.push_back(
        {result.shapes, isOk ? formatTime(result.time.median) : "failed",
         formatPercent(result.time.getRelativeStd()),
         formatRate(result.rates.bytes), formatRate(result.rates.flops)});
  }
  printWrapped(os,
               formatv("@{0}: median time per call at {1}",
                       results.front().function,
                       formatCount(results.size(), "shape"))
                   .str(),
               4);
  printWrapped(os, describeConfiguration(results.front()), 4);
  os << '\n';
  table.print(os);
}

static void printResults(const AnalyzedResults &results,
                         const TableOptions &options, raw_ostream &os) {
  bool isSweep = results.results.size() > 1;
  if (isSweep)
    printShapeSweep(results.results, os);
  for (const Result &result : results.results) {
    std::vector<std::string> notes = getNotes(result);
    bool hasNodes = result.getUnattributed().has_value();
    if (isSweep && !hasNodes && notes.empty() &&
        result.getStatus() == Status::Ok)
      continue;
    os << (isSweep ? "\n" : "");
    printSummary(result, os);
    if (hasNodes)
      printNodes(result, options, os);
    for (const std::string &note : notes)
      printWrapped(os, "note: " + note, 6);
  }

  std::string lines;
  raw_string_ostream verdicts(lines);
  for (auto [index, result] : enumerate(results.results)) {
    if (result.validation.check)
      printCheck(result, describeSubject(results, index), verdicts);
    printGates(results, index, verdicts);
  }
  os << (lines.empty() ? "" : "\n") << lines;
}

void bench::printTable(const AnalyzedResults &results,
                       const TableOptions &options, raw_ostream &os) {
  ArrayRef<ComparisonGroup> groups = results.summary.groups;
  if (groups.empty())
    printResults(results, options, os);
  for (const ComparisonGroup &group : groups) {
    os << (&group == groups.begin() ? "" : "\n");
    printComparisonGroup(results, group, options, os);
    printGroupDifferences(results, group, options, os);
  }
  printCounters(results, options, os);
  printExplanations(results, options, os);
  if (!results.decodeError.empty())
    printWrapped(os,
                 "note: " + results.decodeError +
                     "; the report covers the preceding records",
                 6);
}
