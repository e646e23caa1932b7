//===- Gates.cpp - Checking results against thresholds --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A gate applies to each input case of each candidate: separately to each node
// that `--nodes` selects, or else to the whole function.
//
//===----------------------------------------------------------------------===//

#include "Gates.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

StringRef bench::getName(Gate::Outcome outcome) {
  static constexpr StringLiteral kNames[] = {"passed", "failed", "undecided"};
  return kNames[outcome];
}

static bool hasSelectedNodes(const Result &result) {
  return any_of(result.nodes, std::mem_fn(&Node::isSelected));
}

static void addSpeedGates(const GateThresholds &thresholds, Gate gate,
                          std::vector<Gate> &gates) {
  auto addGate = [&](StringRef option, double value, double threshold) {
    gate.option = formatv("--{0}={1}", option, format("%.10g", value));
    gate.outcome = Gate::Undecided;
    if (std::optional<Interval> bounds =
            gate.ratio.value_or(Ratio()).interval) {
      if (bounds->high <= threshold)
        gate.outcome = Gate::Passed;
      else if (bounds->low > threshold)
        gate.outcome = Gate::Failed;
    }
    gates.push_back(gate);
  };
  if (std::optional<double> percent = thresholds.maxSlowdown)
    addGate("max-slowdown", *percent, 1 + (*percent / 100));
  if (std::optional<double> factor = thresholds.minSpeedup)
    addGate("min-speedup", *factor, 1 / *factor);
}

static void addComparisonGates(const AnalyzedResults &results,
                               const Comparison &comparison,
                               std::vector<Gate> &gates) {
  const GateThresholds &thresholds = results.summary.thresholds;
  const Result &candidate = results.results[comparison.candidate];
  Gate gate;
  gate.result = comparison.candidate;
  gate.ratio = comparison.ratio;
  if (comparison.isIdentical || !hasSelectedNodes(candidate))
    return addSpeedGates(thresholds, gate, gates);
  // A selected node without a ratio still gets a gate, which is undecided.
  for (const Node &node : candidate.nodes) {
    if (!node.isSelected || is_contained(gate.nodes, node.id))
      continue;
    auto difference = find_if(comparison.nodes, [&](const NodeGroup &group) {
      return is_contained(group.candidate, node.id);
    });
    bool isFound = difference != comparison.nodes.end();
    gate.nodes = isFound ? difference->candidate : std::vector{node.id};
    gate.ratio = isFound ? difference->ratio : std::nullopt;
    // Each node group gets one gate, at its first selected node.
    auto firstSelected = find_if(
        gate.nodes, [&](int64_t id) { return candidate.nodes[id].isSelected; });
    if (*firstSelected == node.id)
      addSpeedGates(thresholds, gate, gates);
  }
}

static void addCountGates(const AnalyzedResults &results, size_t index,
                          std::vector<Gate> &gates) {
  const GateThresholds &thresholds = results.summary.thresholds;
  const Result &result = results.results[index];
  auto addGatesFor = [&](const Node *node) {
    const Metrics &metrics = node ? node->metrics : result.metrics;
    auto addGate = [&](StringRef option, int64_t threshold, Gate::Kind kind) {
      Gate &gate = gates.emplace_back();
      gate.option = formatv("--{0}={1}", option, threshold);
      gate.kind = kind;
      gate.result = index;
      if (node)
        gate.nodes = {node->id};
      gate.count =
          kind == Gate::Spills
              ? result.getSpillCount(node)
              : metrics.counts.getValue(kind == Gate::Allocs ? kAllocsMetric
                                                             : kCopiesMetric);
      if (gate.count)
        gate.outcome = *gate.count <= threshold ? Gate::Passed : Gate::Failed;
    };
    if (thresholds.maxAllocs)
      addGate("max-allocs", *thresholds.maxAllocs, Gate::Allocs);
    if (thresholds.maxCopies)
      addGate("max-copies", *thresholds.maxCopies, Gate::Copies);
    if (thresholds.maxSpills)
      addGate("max-spills", *thresholds.maxSpills, Gate::Spills);
  };
  if (!hasSelectedNodes(result))
    return addGatesFor(nullptr);
  for (const Node &node : result.nodes)
    if (node.isSelected)
      addGatesFor(&node);
}

std::vector<Gate> bench::evaluateGates(const AnalyzedResults &results) {
  std::vector<Gate> gates;
  for (const ComparisonGroup &group : results.summary.groups)
    for (const Comparison &comparison : group.comparisons)
      if (group.baseline && comparison.ratio)
        addComparisonGates(results, comparison, gates);
  // A speed gate cannot pass while the outputs are unchecked.
  for (Gate &gate : gates)
    if (gate.outcome == Gate::Passed &&
        results.results[gate.result].validation.isUnchecked())
      gate.outcome = Gate::Undecided;
  for (auto [index, result] : enumerate(results.results))
    if (result.getStatus() == Status::Ok &&
        !result.validation.variant.isBaseline &&
        !result.validation.variant.isSearchOnly)
      addCountGates(results, index, gates);
  return gates;
}
