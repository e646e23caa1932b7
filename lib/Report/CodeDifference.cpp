//===- CodeDifference.cpp - How the code of two variants differs ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CodeDifference.h"

#include "bench/Report/Format.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace bench;

static std::string formatOptionalCount(std::optional<int64_t> count) {
  return count ? std::to_string(*count) : "?";
}

/// A function can have several kernels, so these are the worst values.
static std::vector<std::pair<StringRef, std::string>>
getKernelProperties(ArrayRef<KernelUsage> kernels) {
  auto formatMaximum = [&](int64_t KernelUsage::*field) -> std::string {
    return kernels.empty()
               ? "?"
               : std::to_string(std::ranges::max(kernels, {}, field).*field);
  };
  KernelUsage leastOccupied =
      kernels.empty() ? KernelUsage()
                      : std::ranges::min(kernels, {}, &KernelUsage::occupancy);
  return {{"registers", formatMaximum(&KernelUsage::registerCount)},
          {"local bytes", formatMaximum(&KernelUsage::localBytes)},
          {"shared bytes", formatMaximum(&KernelUsage::sharedBytes)},
          {"blocks", formatMaximum(&KernelUsage::blockCount)},
          {"threads", formatMaximum(&KernelUsage::blockThreadCount)},
          {"occupancy", formatPercent(leastOccupied.occupancy)},
          {"limit", leastOccupied.occupancyLimit.empty()
                        ? "none"
                        : leastOccupied.occupancyLimit}};
}

std::vector<std::pair<StringRef, std::string>>
bench::getCodeProperties(const CodeSummary &code, bool isOnDevice) {
  if (isOnDevice)
    return getKernelProperties(code.kernels);
  const HotLoop *loop = code.hotLoop ? &*code.hotLoop : nullptr;
  const InstructionCounts &counts =
      loop ? static_cast<const InstructionCounts &>(*loop) : code;
  auto formatCycles = [](std::optional<double> cycles) -> std::string {
    return cycles ? formatv("{0:F1}", *cycles).str() : "?";
  };
  bool isDecoded = counts.instructionCount > 0;
  return {{"instructions",
           isDecoded ? std::to_string(counts.instructionCount) : "?"},
          {"vector", !isDecoded          ? "?"
                     : counts.vectorBits ? std::to_string(counts.vectorBits)
                                         : "scalar"},
          {"spills", formatOptionalCount(counts.spillCount)},
          {"reloads", formatOptionalCount(counts.reloadCount)},
          {"iterations", loop && loop->iterationCount
                             ? formatv("{0:F0}", *loop->iterationCount).str()
                             : "?"},
          {"cycles", formatCycles(loop ? loop->measuredCycles : std::nullopt)},
          {"model",
           formatCycles(loop && loop->model ? std::optional(loop->model->cycles)
                                            : std::nullopt)}};
}

/// Returns the code of the slowest of the nodes `ids` that have code, or null.
static const CodeSummary *findSlowestCode(const Result &result,
                                          ArrayRef<int64_t> ids) {
  const CodeSummary *slowest = nullptr;
  for (int64_t id : ids)
    if (const CodeSummary *code = result.code->findNode(id))
      if (!slowest || result.nodes[id].time.median >
                          result.nodes[slowest->nodeId].time.median)
        slowest = code;
  return slowest;
}

std::optional<CodeDifference> bench::compareCode(const AnalyzedResults &results,
                                                 const Comparison &comparison) {
  const Result &baseline = results.results[comparison.baseline];
  const Result &candidate = results.results[comparison.candidate];
  bool isOnDevice = candidate.build.isOnDevice();
  if (!isExplained(baseline) || !isExplained(candidate) ||
      baseline.build.isOnDevice() != isOnDevice)
    return std::nullopt;
  CodeDifference difference{&baseline.code->function,
                            &candidate.code->function};
  double maxSeconds = 0;
  for (const NodeDifference &nodes : comparison.nodes) {
    double seconds = std::abs(nodes.candidateTime - nodes.baselineTime);
    const CodeSummary *first = findSlowestCode(baseline, nodes.baseline);
    const CodeSummary *second = findSlowestCode(candidate, nodes.candidate);
    if (first && second && seconds > maxSeconds) {
      maxSeconds = seconds;
      difference = {first, second};
    }
  }

  auto addChange = [&](StringRef name, const std::string &before,
                       const std::string &after) {
    if (before != after && before != "?" && after != "?")
      difference.changes.push_back(
          formatv("{0} {1} -> {2}", name, before, after));
  };
  // A loop's counts are not comparable with those of a whole function.
  if (difference.baseline->hotLoop.has_value() ==
      difference.candidate->hotLoop.has_value())
    for (auto [before, after] :
         zip(getCodeProperties(*difference.baseline, isOnDevice),
             getCodeProperties(*difference.candidate, isOnDevice)))
      // The measured cycles differ by noise even if the code is the same.
      if (before.first != "cycles")
        addChange(StringSwitch<StringRef>(before.first)
                      .Case("vector", "vector bits")
                      .Case("model", "model cycles")
                      .Default(before.first),
                  before.second, after.second);
  auto addCodeChange = [&](StringRef name, auto getValue) {
    addChange(name, getValue(*difference.baseline),
              getValue(*difference.candidate));
  };
  addCodeChange("stride", [](const CodeSummary &code) -> std::string {
    if (!code.hotLoop)
      return "?";
    return code.hotLoop->strideBytes
               ? formatCount(*code.hotLoop->strideBytes, "byte")
               : "none";
  });
  addCodeChange("calls in loops", [](const CodeSummary &code) {
    return std::to_string(code.loopCallCount);
  });
  addCodeChange("allocations in loops", [](const CodeSummary &code) {
    return std::to_string(code.loopAllocationCount);
  });
  return difference;
}
