//===- Verdicts.cpp - The stable lines that test suites match -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Verdicts.h"

#include "TextTable.h"
#include "bench/Comparison/Suite.h"
#include "bench/Report/Format.h"
#include "bench/Report/Report.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

std::string bench::formatRatio(double ratio) {
  if (ratio >= 0.1 && ratio < 10)
    return formatv("{0}", format("%.4f", ratio));
  return formatv("{0}", format(ratio < 1000 ? "%#.4g" : "%.4g", ratio));
}

std::string bench::formatInterval(const std::optional<Ratio> &ratio) {
  if (!ratio || !ratio->interval)
    return "?";
  return formatRatio(ratio->interval->low) + " to " +
         formatRatio(ratio->interval->high);
}

static std::string describeRatio(const Ratio &ratio) {
  return "ratio " + formatRatio(ratio.value) +
         (ratio.interval ? ", 95% interval " + formatInterval(ratio)
                         : ", from one round, which gives no interval");
}

std::string bench::describeSubject(const AnalyzedResults &results,
                                   size_t index) {
  const Result &result = results.results[index];
  if (!result.suiteCase.name.empty())
    return " for " + getResultName(result);
  const Variant &variant = result.validation.variant;
  std::string text;
  if (variant.isBaseline)
    text = " for the baseline";
  else if (any_of(results.summary.groups,
                  std::mem_fn(&ComparisonGroup::isSweep)))
    text = " for " + variant.name;
  return result.shapes.empty() ? text : text + " at " + result.shapes;
}

const Comparison *bench::findComparison(const AnalyzedResults &results,
                                        size_t index) {
  for (const ComparisonGroup &group : results.summary.groups)
    for (const Comparison &comparison : group.comparisons)
      if (comparison.candidate == index)
        return &comparison;
  return nullptr;
}

static void printLine(raw_ostream &os, const std::string &text) {
  os << makePrintable(text) << '\n';
}

static std::string describeMismatch(const Mismatch &mismatch) {
  if (mismatch.tolerance.empty())
    return formatv("{0} is {1}, not {2}", mismatch.output, mismatch.value,
                   mismatch.expected);
  return formatv("{0}: {1} of {2} differ; the worst, at [{3}], is {4}, not {5} "
                 "(tolerance {6})",
                 mismatch.output, mismatch.mismatchCount,
                 formatCount(mismatch.elementCount, "element"),
                 make_range(mismatch.index.begin(), mismatch.index.end()),
                 mismatch.value, mismatch.expected, mismatch.tolerance);
}

void bench::printCheck(const Result &result, StringRef subject,
                       raw_ostream &os) {
  OutputCheck check = result.validation.check.value_or(OutputCheck());
  std::string detail =
      (subject + (check.reference.empty() ? "" : " against ") + check.reference)
          .str();
  if (!check.inputs.empty())
    detail += ", on " + check.inputs;
  printLine(os, formatv("outputs: {0}{1}{2}", getName(check.status),
                        detail.empty() ? "" : ";", detail));
  for (const Mismatch &mismatch : check.mismatches)
    printLine(os, "  " + describeMismatch(mismatch));
  if (!check.node.empty())
    printLine(os, "  the first to diverge is " + check.node);
  for (const std::string &note : check.notes)
    printWrapped(os, "  " + note, 4);
}

void bench::printVerdict(const Comparison &comparison, raw_ostream &os) {
  std::string text = formatv("verdict: {0}; ", getName(comparison.verdict));
  if (!comparison.ratio)
    return printLine(os, text + "the two were not timed together");
  if (comparison.isIdentical)
    return printLine(os, text + "identical code and data; --measure-identical "
                                "times them anyway");
  double ratio = comparison.ratio->value;
  if (comparison.verdict == Verdict::Faster)
    text += formatv("{0}x as fast; ",
                    format(ratio > 0.01 ? "%#.3g" : "%.0f", 1 / ratio));
  else if (comparison.verdict == Verdict::Slower)
    text += formatPercent(ratio - 1) + " more time; ";
  printLine(os, text + describeRatio(*comparison.ratio));
}

static std::string describeGate(const AnalyzedResults &results,
                                const Gate &gate) {
  std::string text =
      formatv("gate {0}: {1}; ", gate.option, getName(gate.outcome));
  if (gate.count && gate.kind == Gate::Allocs)
    text += formatCount(*gate.count, "allocation");
  else if (gate.count && gate.kind == Gate::Spills)
    text += results.results[gate.result].build.isOnDevice()
                ? formatCount(*gate.count, "word") + " of local memory"
                : formatCount(*gate.count, "spill");
  else if (gate.count)
    text +=
        gate.count == 1 ? "1 copy" : std::to_string(*gate.count) + " copies";
  else if (gate.ratio && results.results[gate.result].stopReason ==
                             blob::StopReason::Identical)
    text += "identical code and data";
  else if (gate.ratio)
    text += describeRatio(*gate.ratio);
  else
    text += gate.kind != Gate::Speed ? "nothing was counted" : "no ratio";
  for (int64_t id : gate.nodes)
    text += (id == gate.nodes.front() ? " in " : " and ") +
            describeNode(results.results[gate.result].nodes[id]);
  return text + describeSubject(results, gate.result);
}

void bench::printGates(const AnalyzedResults &results, size_t index,
                       raw_ostream &os) {
  for (const Gate &gate : results.summary.gates)
    if (gate.result == index)
      printLine(os, describeGate(results, gate));
}

static std::string formatErrorLine(StringRef location,
                                   const std::string &message) {
  return makePrintable(formatv("{0}{1}error: {2}", location,
                               location.empty() ? "" : ": ", message)
                           .str()) +
         "\n";
}

static std::string describeFailure(const AnalyzedResults &results,
                                   size_t index) {
  const Result &result = results.results[index];
  Status status = result.getStatus();
  if (status == Status::NotCompiled && !result.suiteCase.name.empty())
    return formatErrorLine("", "the case " + getResultName(result) + " " +
                                   describeStopReason(result));
  if (!is_contained({Status::Crashed, Status::Timeout, Status::Wrong},
                    status) &&
      result.failureCause.empty() &&
      result.stopReason != blob::StopReason::Disconnected)
    return "";
  std::string location = result.build.model;
  if (const Node *node = result.getFailedNode())
    location = node->location;
  const std::optional<OutputCheck> &check = result.validation.check;
  if (check && !check->location.empty())
    location = check->location;
  std::string text = formatErrorLine(
      location, "@" + result.function + " " + describeStopReason(result) +
                    describeSubject(results, index));
  if (status == Status::Timeout)
    text += "note: if it is only slow, raise --timeout\n";
  if (status == Status::Incomplete)
    text += "note: the report has the samples received before the failure\n";
  if (status == Status::Wrong && check && !check->mismatches.empty())
    text += "note: if the difference is acceptable, set --rtol and --atol\n";
  if (result.signal == "SIGKILL")
    text += "note: the system sends SIGKILL when memory runs out\n";
  return text;
}

static StringRef getUndecidedGateHint(const AnalyzedResults &results,
                                      const Gate &gate) {
  if (gate.kind == Gate::Spills)
    return "spills are counted in a run that has this gate or --explain, in "
           "code that this version of bench-opt compiled, and not for a node "
           "that is inlined";
  if (gate.kind != Gate::Speed)
    return "buffers are counted only in a run that has this gate";
  if (results.results[gate.result].validation.isUnchecked())
    return "the outputs are unchecked; pass --no-check to gate on speed alone";
  if (!gate.ratio)
    return "the node has no counterpart in the baseline, or is too short to "
           "time in place";
  if (results.results[gate.result].rounds.empty())
    return "separate runs give a wide interval; pair the two with a kernel "
           "library from --emit=lib";
  return "the threshold is inside the interval; change it, or allow more "
         "rounds with --budget-ms and no --repeat";
}

std::string bench::describeFailures(const AnalyzedResults &results) {
  std::string text;
  for (size_t index = 0; index < results.results.size(); ++index)
    text += describeFailure(results, index);
  for (const Gate &gate : results.summary.gates) {
    if (gate.outcome == Gate::Passed)
      continue;
    const Result &result = results.results[gate.result];
    text += formatErrorLine(gate.nodes.empty()
                                ? result.build.model
                                : result.nodes[gate.nodes.front()].location,
                            describeGate(results, gate));
    if (gate.outcome == Gate::Undecided)
      text += "note: " + getUndecidedGateHint(results, gate).str() + "\n";
  }
  return text;
}
