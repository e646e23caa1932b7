//===- Notes.cpp - Warnings and descriptions of a result ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Notes.h"

#include "DeviceReport.h"
#include "bench/Report/Format.h"
#include "bench/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

static void addResolutionNotes(const Result &result,
                               std::vector<std::string> &notes) {
  if (!result.time.median || result.machine.isSimulated || result.device)
    return;
  double median = *result.time.median;
  if (median * result.callsPerSpan < 5 * result.machine.spanCost)
    notes.push_back(formatv("each timed span is short relative to the {0} that "
                            "a clock reading costs, so the time is imprecise",
                            formatTime(result.machine.spanCost)));
  else if (median <= 2 * result.machine.bareCall)
    notes.push_back(formatv(
        "this time is indistinguishable from the overhead of a call ({0})",
        formatTime(result.machine.bareCall)));
}

std::vector<std::string> bench::getNotes(const Result &result) {
  std::vector<std::string> notes;
  if (result.machine.isSimulated)
    notes.emplace_back(result.device ? "the device is simulated"
                                     : "the clock is simulated");
  if (size_t count = count_if(result.nodes,
                              [](const Node &node) { return node.isOnHost; }))
    notes.push_back(formatv(
        "the host, and not the GPU, runs {0}{1}", formatCount(count, "node"),
        result.getTimedNodes().empty() ? "; --instrument-nodes shows which"
                                       : ""));
  if (!result.build.undefinedRead.empty() && !result.validation.check &&
      !result.validation.variant.isBaseline)
    notes.push_back(result.build.undefinedRead);
  if (!result.build.scheduleHadEffect)
    notes.emplace_back("the schedule changed nothing");
  append_range(notes, map_range(result.build.notes, makePrintable));
  if (!result.build.hasParallelLoops && result.build.implementation.empty())
    notes.emplace_back("the code has no parallel loop, so one thread ran it");
  if (!result.unusedOp.empty())
    notes.push_back(formatv("the result of {0} is unused, so the compiler may "
                            "remove it, and its work is not counted",
                            result.unusedOp));
  if (result.build.generatedWeightCount > 0)
    notes.push_back(
        formatv("the file has no data for {0}; generated values were used",
                formatCount(result.build.generatedWeightCount, "weight")));
  addResolutionNotes(result, notes);
  addDeviceNotes(result, notes);
  if (size_t count = count_if(result.nodes, [](const Node &node) {
        return node.roofline.exceedsPeak;
      }))
    notes.push_back(formatv(
        "the roofline of {0} is unknown: the compiler removed some of the "
        "counted work, or the peaks were measured on a busy machine",
        formatCount(count, "node")));
  if (result.rates.exceedsPeak && !result.machine.isSimulated)
    notes.emplace_back(
        "the function's FLOPs and bytes are unknown: the counted work cannot "
        "run in this time, so the compiler removed or skipped some of it");
  if (result.peaks && result.peaks->isUnderLoad)
    notes.emplace_back("the peaks were measured under load, so they may be too "
                       "low, and were not cached");
  for (const Output &output : result.outputs)
    if (output.nonFiniteCount)
      notes.push_back(
          formatv("{0} has NaN or infinity in {1} of {2}; the time on real "
                  "data may differ",
                  output.getName(), output.nonFiniteCount,
                  formatCount(output.getElementCount(), "element")));
  if (result.sawDenormals)
    notes.emplace_back("the timed calls computed on denormal numbers, which "
                       "some CPUs do slowly");
  if (result.disturbedFraction >= 0.25)
    notes.push_back(formatv("other processes preempted the runner during {0} "
                            "of the samples, which inflates their times",
                            formatPercent(result.disturbedFraction)));
  return notes;
}

static std::string describeCause(const Result &result) {
  if (!result.stopReason)
    return "the blob ends before the run did";
  if (std::optional<blob::Overrun> overrun = result.overrun) {
    bool isBefore = overrun->distance < 0;
    auto distance = static_cast<uint64_t>(overrun->distance);
    return formatv("{0} {1} {2} of {3}",
                   result.signal.empty() ? "wrote" : "reached",
                   formatCount(isBefore ? -distance : distance, "byte"),
                   isBefore ? "before the start" : "past the end",
                   overrun->argument == blob::Overrun::kNoArgument
                       ? "a buffer on the device"
                       : "arg" + std::to_string(overrun->argument));
  }
  if (!result.failureCause.empty())
    return result.failureCause;
  switch (*result.stopReason) {
  case blob::StopReason::Decided:
    return "stopped when the verdicts were safe";
  case blob::StopReason::Undecided:
    return "stopped at the time budget";
  case blob::StopReason::Eliminated:
    return "dropped early";
  case blob::StopReason::WrongOutput:
    return "gives wrong outputs";
  case blob::StopReason::NotCompiled:
    return result.suiteCase.name.empty()
               ? "does not compile"
               : "cannot run: " + result.validation.variant.error;
  case blob::StopReason::RepeatsDone:
    return "stopped after the requested repeats";
  case blob::StopReason::Converged:
    return "stopped when the median was steady";
  case blob::StopReason::BudgetExhausted:
    return "stopped at the time budget, before the median was steady";
  case blob::StopReason::RepeatLimit:
    return "stopped at the repeat limit, before the median was steady";
  case blob::StopReason::TimedOut:
    return formatv("timed out after {0} s",
                   format("%g", result.protocol.timeoutSeconds));
  case blob::StopReason::Disconnected:
    return "lost its connection to " + result.remote;
  case blob::StopReason::Identical:
    return "not timed, because the code and data are identical";
  case blob::StopReason::Interrupted:
    return "was interrupted";
  case blob::StopReason::Exited:
    return "ended the process";
  case blob::StopReason::OutOfMemory:
    return "ran out of memory";
  default:
    return result.signal.empty() ? "crashed" : "crashed with " + result.signal;
  }
}

std::string bench::describeNode(const NodeInfo &node) {
  return formatv("node {0} ({1}{2})", node.id, node.name,
                 node.line ? ", line " + std::to_string(node.line) : "");
}

std::string bench::describeStopReason(const Result &result) {
  std::string text = describeCause(result);
  if (!result.failedKernel.empty())
    text += (result.failureCause.empty() ? " in kernel " : ", in kernel ") +
            result.failedKernel + (result.getFailedNode() ? "," : "");
  if (const Node *node = result.getFailedNode())
    text += " in " + describeNode(*node);
  return makePrintable(text);
}

std::string bench::describeConfiguration(const Result &result,
                                         bool includesSchedule) {
  const BuildInfo &build = result.build;
  SmallVector<std::string> parts;
  if (const std::string &tool = result.validation.variant.optTool;
      includesSchedule && !tool.empty())
    parts.push_back("after " + makePrintable(tool));
  if (includesSchedule && !build.passPipeline.empty())
    parts.push_back("after " + makePrintable(build.passPipeline));
  if (build.density)
    parts.push_back(formatv("density {0}", format("%.3g", *build.density)));
  // An implementation has its own compiler options and threads.
  bool isImplementation = !build.implementation.empty();
  if (isImplementation && includesSchedule)
    parts.push_back("implementation " + makePrintable(build.implementation));
  else if (!build.schedule.empty())
    parts.push_back(
        formatv("{0}{1} for {2}",
                includesSchedule ? "schedule " + build.schedule + ", " : "",
                build.optimization,
                build.isOnDevice() ? build.gpuArch : build.targetCpu));
  if (!result.remote.empty())
    parts.push_back("on " + makePrintable(result.remote));
  if (result.protocol.fill != blob::Fill::Random)
    parts.push_back(
        ("inputs filled with " + getName(result.protocol.fill)).str());
  if (build.isOnDevice()) {
    parts.push_back(describeDevice(result));
    return "  " + join(parts, "; ");
  }
  parts.push_back(
      (isImplementation && includesSchedule
           ? "called from 1 thread"
           : formatCount(build.threadCount, "thread")) +
      (result.machine.cpu.empty() ? "" : " of " + result.machine.cpu));
  if (std::optional<double> pageFaults =
          result.metrics.measurements.getValue(kPageFaultsMetric);
      pageFaults && includesSchedule)
    parts.push_back(
        formatv("{0} page faults per call", format("%.5g", *pageFaults)));
  return "  " + join(parts, "; ");
}
