//===- Result.cpp - The decoded contents of a blob ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Results/Result.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

using namespace bench;

std::string Output::getName() const {
  if (!global.empty())
    return "@" + global;
  return (isArgument ? "arg" : "result") + std::to_string(index);
}

uint64_t Output::getElementCount() const {
  uint64_t count = 1;
  for (int64_t size : shape)
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return count;
}

llvm::StringRef bench::getName(Status status) {
  static constexpr llvm::StringLiteral kNames[] = {
      "ok", "crashed", "timeout", "incomplete", "wrong", "not-compiled"};
  return kNames[static_cast<size_t>(status)];
}

llvm::StringRef bench::getName(blob::Fill fill) {
  static constexpr llvm::StringLiteral kNames[] = {"random", "zeros", "ones"};
  return kNames[static_cast<size_t>(fill)];
}

Status Result::getStatus() const {
  if (!stopReason)
    return Status::Incomplete;
  switch (*stopReason) {
  case blob::StopReason::RepeatsDone:
  case blob::StopReason::Converged:
  case blob::StopReason::BudgetExhausted:
  case blob::StopReason::RepeatLimit:
  case blob::StopReason::Decided:
  case blob::StopReason::Undecided:
  case blob::StopReason::Eliminated:
  case blob::StopReason::Identical:
    return Status::Ok;
  case blob::StopReason::WrongOutput:
    return Status::Wrong;
  case blob::StopReason::NotCompiled:
    return Status::NotCompiled;
  case blob::StopReason::Disconnected:
  case blob::StopReason::Interrupted:
    return Status::Incomplete;
  case blob::StopReason::TimedOut:
    return Status::Timeout;
  default:
    return Status::Crashed;
  }
}

double Result::getClockCost(const Node *node) const {
  if (!node)
    return machine.spanCost / std::max(callsPerSpan, 1.0);
  if (!node->numbers.empty())
    return node->callCount * machine.spanCost /
           static_cast<double>(node->numbers.back());
  return node->callCount * static_cast<double>(node->probeCount) *
         probeCost.value_or(0);
}

std::vector<const Node *> Result::getTimedNodes() const {
  std::vector<const Node *> timedNodes;
  for (const Node &node : nodes)
    if (node.time.median)
      timedNodes.push_back(&node);
  return timedNodes;
}

double Result::getNodeSum() const {
  double sum = 0;
  for (const Node &node : nodes)
    sum += node.time.median.value_or(0);
  return sum;
}

/// Returns `a - b`, or 0 if they differ only by the rounding of a sum.
static double subtractSums(double a, double b) {
  return std::abs(a - b) <= 1e-12 * a ? 0 : a - b;
}

std::optional<double> Result::getInterference() const {
  std::vector<const Node *> timedNodes = getTimedNodes();
  if (timedNodes.empty() || areNodesIsolated)
    return std::nullopt;
  std::vector<double> sums(timedNodes.front()->time.samples.size());
  for (const Node *node : timedNodes)
    for (auto [sum, sample] : llvm::zip(sums, node->time.samples))
      sum += sample;
  return subtractSums(summarize(std::move(sums)).median.value_or(0),
                      getNodeSum());
}

std::optional<double> Result::getUnattributed() const {
  if (!time.median || getTimedNodes().empty())
    return std::nullopt;
  return subtractSums(*time.median,
                      getNodeSum() + getInterference().value_or(0));
}

void Result::sortByExecutionOrder(std::vector<const Node *> &selection) const {
  // A node's path is the ids from the top level down.
  std::map<std::vector<int64_t>, const Node *> nodesByPath;
  for (const Node *node : selection) {
    std::vector<int64_t> path{node->id};
    for (const Node *inner = node;
         inner->parent >= 0 && inner->parent < inner->id;
         inner = &nodes[inner->parent])
      path.push_back(inner->parent);
    std::ranges::reverse(path);
    nodesByPath[std::move(path)] = node;
  }
  selection.clear();
  llvm::append_range(selection, llvm::make_second_range(nodesByPath));
}

const Node *Result::getFailedNode() const {
  bool isKnown =
      lastNodeId >= 0 && static_cast<size_t>(lastNodeId) < nodes.size();
  return getStatus() != Status::Ok && isKnown ? &nodes[lastNodeId] : nullptr;
}
