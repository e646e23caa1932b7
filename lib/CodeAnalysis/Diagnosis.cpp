//===- Diagnosis.cpp - Names the problems of some code --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A diagnosis states facts about the code, and attributes a prediction to the
// model. The thresholds keep it silent where a fact may well be harmless.
//
//===----------------------------------------------------------------------===//

#include "Diagnosis.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using bench::Category;

/// A loop explains a time only if it has this share of at least this many
/// samples.
static constexpr double kMinLoopFraction = 0.3;
static constexpr int64_t kMinLoopSampleCount = 20;
/// Spills are a problem if they and the reloads are this share of a loop.
static constexpr double kMinSpillFraction = 0.2;
/// Strided accesses are a problem unless the loop has more arithmetic
/// instructions than this for each cache line that they fetch.
static constexpr int64_t kMaxArithmeticPerLine = 3;
/// A dependency chain is a problem if it exceeds the throughput bound by this
/// factor.
static constexpr double kMinRecurrenceRatio = 2.5;
/// The measured cycles must lie between these multiples of the chain. Short
/// loops run faster, by overlapping, and cache misses hide the chain.
static constexpr double kMinMeasuredRatio = 0.45, kMaxMeasuredRatio = 3;
/// Calls are a problem if the callee has this share of a loop's samples.
static constexpr double kMinCalleeFraction = 0.3;
/// An allocation in a loop is a problem if the allocator has this share of the
/// samples, and at least this many.
static constexpr double kMinAllocatorFraction = 0.04;
static constexpr double kMinAllocatorSampleCount = 8;

namespace {
struct Finding {
  StringRef name;
  /// A clause of the diagnosis.
  std::string text;
};
} // namespace

bool bench::isAllocationFunction(StringRef name) {
  return is_contained(
      {"malloc", "aligned_alloc", "calloc", "realloc", "posix_memalign"}, name);
}

bool bench::isAllocatorFunction(StringRef name) {
  return isAllocationFunction(name) || name == "free";
}

static bool isLatencyBound(const bench::HotLoop &loop,
                           double minToMedianRatio) {
  if (!loop.model || loop.model->recurrenceCycles <
                         kMinRecurrenceRatio * loop.model->throughputCycles)
    return false;
  // The fastest sample is the one that a busy machine disturbs least.
  double ratio = loop.measuredCycles.value_or(loop.model->recurrenceCycles) /
                 loop.model->recurrenceCycles;
  return ratio >= kMinMeasuredRatio &&
         ratio * minToMedianRatio <= kMaxMeasuredRatio;
}

/// Returns the problems of `loop`, each as a predicate of "the hottest loop".
static std::vector<Finding> findLoopProblems(const bench::Evidence &evidence,
                                             const bench::HotLoop &loop) {
  auto countInstructions = [&](auto predicate) -> int64_t {
    return count_if(evidence.loop->body, [&](bench::CodeLoop::Entry entry) {
      return predicate(*entry.instruction);
    });
  };
  using Inst = const bench::Instruction &;
  std::vector<Finding> findings;
  if (evidence.calleeFraction >= kMinCalleeFraction)
    return {{"calls", formatv("has {0:P0} of its samples in calls to {1}",
                              evidence.calleeFraction, evidence.callee)}};
  if (!loop.isInnermost || loop.loopCallCount > 0)
    return findings;

  int64_t spillCount = loop.spillCount.value_or(0);
  int64_t reloadCount = loop.reloadCount.value_or(0);
  if (spillCount > 1 &&
      static_cast<double>(spillCount + reloadCount) >=
          kMinSpillFraction * static_cast<double>(loop.instructionCount))
    findings.push_back(
        {"spills", formatv("spills registers ({0} spills and {1} reloads in "
                           "{2} instructions)",
                           spillCount, reloadCount, loop.instructionCount)});

  int64_t vectorCount = countInstructions(
      [](Inst inst) { return inst.category == Category::VectorArithmetic; });
  int64_t scalarCount = countInstructions([&](Inst inst) {
    return inst.category == Category::ScalarArithmetic ||
           (inst.isIntegerMultiply && loop.vectorBits == 0);
  });
  // A transposition must be strided on one side, whatever its loop order.
  const bench::AccessPattern &pattern = evidence.accessPattern;
  int64_t arithmeticCount = vectorCount + scalarCount;
  if (pattern.sparseLineCount > 0 &&
      arithmeticCount <= kMaxArithmeticPerLine * pattern.sparseLineCount &&
      (arithmeticCount > 0 || !pattern.hasDenseAccess))
    findings.push_back(
        {"stride", formatv("has a strided access (a stride of {0} bytes, which "
                           "uses at most a quarter of each cache line)",
                           pattern.strideBytes)});

  if (scalarCount > 4 * vectorCount)
    findings.push_back(
        {"scalar", vectorCount ? "is mostly scalar code"
                               : "is scalar code (it is not vectorized)"});

  if (isLatencyBound(loop, evidence.minToMedianRatio))
    findings.push_back(
        {"latency",
         formatv("has a latency chain through its accumulator (by the model, "
                 "{0:F1} cycles per iteration, where throughput allows {1:F1})",
                 loop.model->recurrenceCycles, loop.model->throughputCycles)});
  else if (pattern.memoryAccumulatorCount > 0)
    findings.push_back(
        {"memory_accumulator",
         formatv("keeps {0} in memory (loaded and stored in each iteration)",
                 pattern.memoryAccumulatorCount == 1
                     ? "its accumulator"
                     : std::to_string(pattern.memoryAccumulatorCount) +
                           " accumulators")});
  return findings;
}

void bench::diagnoseCode(const Evidence &evidence, CodeSummary &code) {
  std::vector<Finding> findings;
  if (code.hotLoop && code.hotLoop->sampleFraction >= kMinLoopFraction &&
      evidence.loopSampleCount >= kMinLoopSampleCount)
    findings = findLoopProblems(evidence, *code.hotLoop);
  for (auto [index, finding] : enumerate(findings)) {
    code.findings.push_back(finding.name.str());
    code.diagnosis += index == 0                    ? "the hottest loop "
                      : index + 1 < findings.size() ? ", "
                                                    : ", and ";
    code.diagnosis += finding.text;
  }

  double allocatorFraction = 0;
  for (const auto &[name, fraction] : code.calleeFractions)
    allocatorFraction += isAllocatorFunction(name) ? fraction : 0;
  if (code.loopAllocationCount == 0 ||
      allocatorFraction < kMinAllocatorFraction ||
      allocatorFraction * static_cast<double>(code.sampleCount) <
          kMinAllocatorSampleCount)
    return;
  code.findings.insert(code.findings.begin(), "allocation");
  code.diagnosis =
      formatv("there is an allocation inside a loop ({0:P0} of "
              "the samples are in malloc and free){1}{2}",
              allocatorFraction, findings.empty() ? "" : "; ", code.diagnosis);
}
