//===- CostModel.cpp - The FLOPs and bytes of nodes -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/CostModel.h"

#include "ShapeInterpreter.h"
#include "bench/Analysis/GpuOps.h"
#include "bench/Analysis/InputCaseGenerator.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Dialect/Bench.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace bench;

static constexpr StringLiteral kCostKey = "bench.cost";

void Cost::add(const Cost &other) {
  flops += other.flops;
  arithmetic = std::max(arithmetic, other.arithmetic);
  persistentBuffers.insert_range(other.persistentBuffers);
  for (auto [buffer, bytes] : other.buffers)
    buffers[buffer] = std::max(buffers[buffer], bytes);
}

double Cost::getBytes() const {
  return llvm::sum_of(llvm::make_second_range(buffers));
}

static bool isCounted(Operation *op) {
  return !isa<TransferOp, SymbolOpInterface>(op) &&
         llvm::is_contained({OpKind::Compute, OpKind::Copy}, getOpKind(op));
}

static SmallVector<Variable> getVariables(func::FuncOp function,
                                          ArrayRef<ArgumentCase> arguments) {
  SmallVector<Variable> variables;
  for (unsigned index = 0; index < arguments.size(); ++index) {
    Type type = function.getArgumentTypes()[index];
    const ArgumentCase &argument = arguments[index];
    for (auto [dim, size] : llvm::enumerate(argument.sizes))
      if (ShapedType::isDynamic(getShape(type)[dim]))
        variables.push_back({index, static_cast<int>(dim), size, size});
    if (getElementTypeOrSelf(type).isIntOrIndex())
      variables.push_back({index, -1, static_cast<int64_t>(argument.low),
                           static_cast<int64_t>(argument.high),
                           argument.pattern == FillPattern::Sorted});
  }
  return variables;
}

std::vector<Costs>
bench::tagCosts(func::FuncOp entry, bool withNested,
                ArrayRef<std::vector<ArgumentCase>> argumentSets) {
  Builder builder(entry);
  DenseMap<Operation *, size_t> tags;
  walkHostOps(entry->getParentOfType<ModuleOp>(), [&](Operation *op) {
    Operation *parent = op->getParentOp();
    if (!isCounted(op) || (!withNested && parent != entry) ||
        parent->getName().getDialectNamespace() == "linalg")
      return;
    auto tag = static_cast<int64_t>(tags.size());
    tags[op] = tag;
    op->setLoc(builder.getFusedLoc(
        op->getLoc(), builder.getDictionaryAttr(
                          {{kCostKey, builder.getI64IntegerAttr(tag)}})));
  });
  ShapeInterpreter interpreter(entry);
  std::vector<Costs> costsPerSet;
  for (const std::vector<ArgumentCase> &arguments : argumentSets)
    costsPerSet.push_back(
        interpreter.findCosts(getVariables(entry, arguments), tags));
  return costsPerSet;
}

SmallVector<int64_t> bench::getCostTags(ArrayRef<Operation *> ops) {
  SetVector<int64_t> tags;
  for (Operation *op : llvm::make_filter_range(ops, isCounted)) {
    // An op that replaces several ops has the tag of each.
    bool hasTag = false;
    op->getLoc()->walk([&](Location location) {
      auto fused = dyn_cast<FusedLocWith<DictionaryAttr>>(location);
      auto tag =
          fused ? fused.getMetadata().getAs<IntegerAttr>(kCostKey) : nullptr;
      if (tag)
        tags.insert(tag.getInt());
      hasTag |= bool(tag);
      return tag ? WalkResult::skip() : WalkResult::advance();
    });
    if (!hasTag)
      return {};
  }
  return llvm::to_vector(tags);
}

/// Returns the total cost of the ops with `tags`, if all of them have one.
static std::optional<NodeCost> sumCosts(ArrayRef<int64_t> tags,
                                        const Costs &costs) {
  if (tags.empty())
    return std::nullopt;
  Cost total;
  for (int64_t tag : tags) {
    const std::optional<Cost> &cost = costs[tag];
    if (!cost)
      return std::nullopt;
    total.add(*cost);
  }
  NodeCost nodeCost{total.flops, total.getBytes(),
                    std::string(getName(total.arithmetic))};
  for (auto [id, bytes] : total.buffers)
    nodeCost.buffers.push_back({static_cast<int64_t>(id), bytes,
                                !total.persistentBuffers.contains(id)});
  return nodeCost;
}

std::vector<std::optional<NodeCost>> bench::describeCosts(ArrayAttr nodes,
                                                          const Costs &costs) {
  std::vector<std::optional<NodeCost>> nodeCosts;
  for (NodeAttr node : nodes.getAsRange<NodeAttr>())
    nodeCosts.push_back(sumCosts(node.getCosts(), costs));
  return nodeCosts;
}
