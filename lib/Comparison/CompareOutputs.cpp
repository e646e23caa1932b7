//===- CompareOutputs.cpp - Comparing outputs with a reference ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Comparison/CompareOutputs.h"

#include "ScalarView.h"
#include "bench/Comparison/ComparisonAnalysis.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace bench;

const Output *bench::findOutput(const Result &result, const Output &output) {
  auto match = find_if(result.outputs, [&](const Output &other) {
    return other.getName() == output.getName();
  });
  return match == result.outputs.end() ? nullptr : &*match;
}

bool bench::isSplat(const Output &output) {
  return ScalarView(output).areAllEqual();
}

static std::string describeOutputShape(const Output &output) {
  return formatv("of shape [{0:$[x]}]",
                 make_range(output.shape.begin(), output.shape.end()));
}

std::optional<Mismatch> bench::findMismatch(const Output &actual,
                                            const OutputTolerance &tolerance) {
  const Output &expected = tolerance.getExpected();
  if (actual.data == expected.data && actual.shape == expected.shape)
    return std::nullopt;
  Mismatch mismatch;
  mismatch.output = expected.getName();
  mismatch.elementCount = static_cast<int64_t>(expected.getElementCount());
  ScalarView actualValues(actual);
  ScalarView expectedValues(expected);
  if (actual.shape != expected.shape ||
      actualValues.size() != expectedValues.size()) {
    mismatch.mismatchCount = mismatch.elementCount;
    mismatch.value = describeOutputShape(actual);
    mismatch.expected = describeOutputShape(expected);
    return mismatch;
  }

  size_t partCount = expected.element.partCount;
  size_t worstIndex = 0;
  size_t lastElement = SIZE_MAX;
  double worstExcess = 0;
  for (size_t i = 0; i < expectedValues.size(); ++i) {
    double distance = getDistance(actualValues[i], expectedValues[i]);
    double bound = distance == 0 ? 0 : tolerance.getBound(i);
    if (distance <= bound)
      continue;
    if (lastElement != i / partCount)
      ++mismatch.mismatchCount;
    lastElement = i / partCount;
    if (distance - bound > worstExcess) {
      worstExcess = distance - bound;
      worstIndex = i;
    }
  }
  if (mismatch.mismatchCount == 0)
    return std::nullopt;

  mismatch.value = actualValues.formatScalar(worstIndex);
  mismatch.expected = expectedValues.formatScalar(worstIndex);
  mismatch.tolerance =
      formatv("{0}", format("%.2g", tolerance.getBound(worstIndex)));
  size_t flatIndex = worstIndex / partCount;
  for (int64_t size : reverse(expected.shape)) {
    mismatch.index.insert(mismatch.index.begin(), flatIndex % size);
    flatIndex /= size;
  }
  return mismatch;
}

bool bench::differsByFraction(const Output &actual, const Output &expected,
                              double fraction) {
  if (actual.data == expected.data)
    return false;
  ScalarView actualValues(actual);
  ScalarView expectedValues(expected);
  double maxMagnitude = 0;
  double maxDistance = 0;
  for (size_t i = 0; i < std::min(actualValues.size(), expectedValues.size());
       ++i) {
    long double value = expectedValues[i];
    if (!std::isfinite(value))
      continue;
    maxMagnitude = std::max(maxMagnitude, double(std::abs(value)));
    maxDistance = std::max(maxDistance, getDistance(actualValues[i], value));
  }
  return maxDistance > fraction * maxMagnitude;
}

/// The rounding error of a node is not measured, so the search for a diverging
/// node uses this generous estimate of the relative error of a reduction.
static double estimateNodeError(double reductionLength, unsigned precision) {
  constexpr double kMinError = 1e-4;
  return std::max(kMinError, std::ldexp(4 + (12 * std::sqrt(reductionLength)),
                                        -static_cast<int>(precision)));
}

static std::vector<const Node *> getNodesWithOutputs(const Result &result) {
  std::vector<const Node *> nodes;
  for (const Node &node : result.nodes)
    if (!node.outputs.empty())
      nodes.push_back(&node);
  return nodes;
}

const Node *bench::findDivergingNode(const Result &candidate,
                                     const Result &reference,
                                     ToleranceOptions options,
                                     unsigned precision) {
  options.ignoresNonFinite = true;
  ToleranceOptions floatOptions = options;
  if (!options.rtol)
    floatOptions.rtol = estimateNodeError(options.reductionLength, precision);
  const Node *firstDiverging = nullptr;
  for (const NodeGroup &group : matchNodes(getNodesWithOutputs(reference),
                                           getNodesWithOutputs(candidate))) {
    if (group.baseline.empty() || group.candidate.empty())
      continue;
    // A node may also write scratch buffers, so one matching buffer suffices.
    const Node &node = candidate.nodes[group.candidate.back()];
    bool isComparable = false;
    bool isMatch = false;
    for (const Output &expected :
         reference.nodes[group.baseline.back()].outputs)
      for (const Output &actual : node.outputs)
        if (actual.shape == expected.shape &&
            actual.element.kind == expected.element.kind &&
            actual.element.getByteSize() == expected.element.getByteSize()) {
          isComparable = true;
          isMatch |= !findMismatch(
              actual,
              {expected, expected.element.isFloat() ? floatOptions : options});
        }
    if (isComparable && !isMatch &&
        (!firstDiverging || node.id < firstDiverging->id))
      firstDiverging = &node;
  }
  return firstDiverging;
}
