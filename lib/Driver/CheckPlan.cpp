//===- CheckPlan.cpp - The calls that an output check makes ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CheckPlan.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;
using namespace bench;

static constexpr unsigned kF32Precision = 24;
/// Beyond this many terms, the rounding error of an f32 sum nears one term.
static constexpr double kMaxF32ReductionLength = 1 << 16;
/// A sum of this many nonzero terms is accurate to a small fraction of one term
/// even in bf16, whatever the other factor of each term is.
static constexpr double kSparseTermCount = 16;
/// A sum of random signs stays within this many standard deviations.
static constexpr double kMaxDeviations = 8;

unsigned bench::getLowestPrecision(const Rounding &rounding) {
  int64_t lowest = rounding.inputBits;
  for (const Reduction &reduction : rounding.reductions)
    lowest = lowest ? std::min(lowest, reduction.bits) : reduction.bits;
  return static_cast<unsigned>(lowest);
}

CheckPlan::CheckPlan(const Rounding &rounding, std::optional<double> rtol,
                     std::optional<double> atol)
    : tolerance{rtol, atol}, precision(getLowestPrecision(rounding)) {
  double &length = tolerance.reductionLength;
  for (const Reduction &reduction : rounding.reductions)
    length = std::max(length, reduction.length);
  auto addCall = [&](Distribution distribution) {
    calls.push_back({distribution, static_cast<uint32_t>(calls.size())});
  };
  for (Distribution distribution :
       {Distribution::Timed, Distribution::Uniform, Distribution::Negative,
        Distribution::Positive})
    addCall(distribution);
  // The user's tolerance is meant for inputs in the usual range.
  if (rtol || atol)
    return;

  // Adds two calls in which a reduction has about `termCount` nonzero terms.
  auto addTernaryCalls = [&](double termCount) {
    addCall(Distribution::Ternary);
    calls.back().period = static_cast<uint32_t>(
        std::min<double>(std::ceil(length / termCount), UINT32_MAX));
    CheckCall second = calls.back();
    if (second.period > 1)
      ++second.phase;
    else
      ++second.sampleIndex;
    calls.push_back(second);
  };
  if (isNarrow() || (precision > 0 && length > kMaxF32ReductionLength))
    addTernaryCalls(std::pow(std::exp2(precision) / kMaxDeviations, 2));
  if (isNarrow() && length > kSparseTermCount)
    addTernaryCalls(kSparseTermCount);
  addCall(Distribution::Ascending);
  addCall(Distribution::Descending);
}

bool CheckPlan::isNarrow() const {
  return precision > 0 && precision < kF32Precision;
}

void CheckPlan::addHeavyTailedCalls(const InputCase &inputCase) {
  constexpr double kMaxCallCount = 256;
  constexpr double kMaxTotalElementCount = 1 << 23;
  constexpr double kMaxTotalFlops = 2e8;
  double elementCount = 0;
  for (const ArgumentCase &argument : inputCase.arguments)
    elementCount += static_cast<double>(product_of(argument.sizes));
  auto callCount = static_cast<uint32_t>(
      std::min({kMaxCallCount, kMaxTotalElementCount / (1 + elementCount),
                kMaxTotalFlops / (1 + inputCase.flops.value_or(0))}));
  // Rounding hides a few terms of a long, narrow sum of exponentials, unless
  // one of them dominates. A contraction would square the wide range, and
  // overflow.
  constexpr double kMaxFlopsPerElement = 64;
  bool isWide =
      isNarrow() && !tolerance.rtol && !tolerance.atol &&
      tolerance.reductionLength > kSparseTermCount &&
      inputCase.flops.value_or(0) <= kMaxFlopsPerElement * elementCount;
  for (uint32_t i = 0; i < callCount; ++i)
    calls.push_back(
        {isWide ? Distribution::WideRange : Distribution::HeavyTailed,
         static_cast<uint32_t>(calls.size())});
}

StringRef bench::describeInputs(const CheckCall &call) {
  switch (call.distribution) {
  case Distribution::Timed:
    break;
  case Distribution::Uniform:
    return "a second call with other random inputs";
  case Distribution::Negative:
    return "negative inputs";
  case Distribution::Positive:
    return "positive inputs";
  case Distribution::Ascending:
  case Distribution::Descending:
    return "inputs with large first and last elements";
  case Distribution::Ternary:
    return "inputs of -1, 0 and 1";
  case Distribution::HeavyTailed:
    return "inputs with few large elements";
  case Distribution::WideRange:
    return "inputs with a wide range";
  }
  return "";
}
