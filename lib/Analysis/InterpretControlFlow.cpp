//===- InterpretControlFlow.cpp - Interpreting blocks and branches --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ShapeInterpreter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

#include <utility>

using namespace mlir;
using namespace bench;

ShapeInterpreter::AbstractValues ShapeInterpreter::visit(Block &block) {
  for (Operation &op : block) {
    if (!op.hasTrait<OpTrait::IsTerminator>())
      visit(&op);
    else if (isa<scf::InParallelOp>(op))
      visit(op.getRegion(0).front());
    else
      return lookupValue(op.getOperands());
  }
  return {};
}

ShapeInterpreter::AbstractValues
ShapeInterpreter::visitBody(Region &body, ArrayRef<AbstractValue> arguments) {
  bindValue(body.getArguments(), arguments);
  if (body.hasOneBlock())
    return visit(body.front());

  visitUnstructured(llvm::to_vector(llvm::make_pointer_range(body)), {});
  workCount.makeUnknown();
  return {};
}

/// Returns each value that `terminator` passes on, with the block argument or
/// result that receives it.
static SmallVector<std::pair<Value, Value>>
getForwardedValues(Operation *terminator) {
  SmallVector<std::pair<Value, Value>> edges;
  auto addEdges = [&](ValueRange from, ValueRange to) {
    for (auto [source, target] : llvm::zip(from, to))
      edges.emplace_back(source, target);
  };
  auto loop = dyn_cast<scf::WhileOp>(terminator->getParentOp());
  if (auto condition = dyn_cast<scf::ConditionOp>(terminator)) {
    addEdges(condition.getArgs(), loop.getAfterArguments());
    addEdges(condition.getArgs(), loop.getResults());
  } else if (loop) {
    addEdges(terminator->getOperands(), loop.getBeforeArguments());
  } else if (auto branch = dyn_cast<BranchOpInterface>(terminator)) {
    for (auto [index, block] : llvm::enumerate(terminator->getSuccessors())) {
      SuccessorOperands operands = branch.getSuccessorOperands(index);
      addEdges(
          operands.getForwardedOperands(),
          block->getArguments().drop_front(operands.getProducedOperandCount()));
    }
  }
  return edges;
}

/// Visits `blocks`, which may run any number of times, and passes `inits` to
/// the first. A value that they pass on is unknown, and depends on the
/// variables of what it receives and of the conditions. Those sets are iterated
/// to a fixed point.
void ShapeInterpreter::visitUnstructured(ArrayRef<Block *> blocks,
                                         ValueRange inits) {
  llvm::SaveAndRestore conditionalScope(conditionalDepth, conditionalDepth + 1);
  llvm::SaveAndRestore sizeGuardScope(sizeGuardDepth, sizeGuardDepth + 1);
  DenseMap<Value, AbstractValue> carried;
  VariableSet conditionVars;
  bool hasChanged = true;
  auto addSources = [&](VariableSet &set, const VariableSet &sources) {
    hasChanged |= sources.test(set);
    set |= sources;
  };
  auto forwardValue = [&](Value source, Value target) {
    recordUnknownAccess(source);
    AbstractValue abstract = lookupValue(source);
    auto [entry, isNew] =
        carried.try_emplace(target, widenToUnknown({abstract.sizes}));
    hasChanged |= isNew && !abstract.sizes.empty();
    AbstractValue &joined = entry->second;
    addSources(joined.elements->sources, getInteger(source).sources);
    addSources(joined.elements->sources, conditionVars);
    for (auto [size, other] : llvm::zip(joined.sizes, abstract.sizes)) {
      if (size.isExact && (!other.isKnown() || size.low != other.low)) {
        size = IntegerRange::getUnknown({size, other});
        hasChanged = true;
      }
    }
    bindValue(target, widenToUnknown(joined));
  };
  for (Block *block : blocks)
    if (block != blocks.front() || !inits.empty())
      for (Value argument : block->getArguments())
        bindValue(argument, IntegerRange());
  for (auto [init, argument] : llvm::zip(inits, blocks.front()->getArguments()))
    forwardValue(init, argument);

  WorkCount work;
  while (std::exchange(hasChanged, false)) {
    work = measureWork([&] {
      for (Block *block : blocks) {
        visit(*block);
        Operation *terminator = &block->back();
        if (isa<scf::ConditionOp, cf::CondBranchOp, cf::SwitchOp>(terminator))
          addSources(conditionVars,
                     getInteger(terminator->getOperand(0)).sources);
        for (auto [source, target] : getForwardedValues(terminator))
          forwardValue(source, target);
      }
    });
  }
  if (!isa<scf::WhileOp>(blocks.front()->getParentOp()))
    runResult.conditionVars |= conditionVars;
  work.repeatUnknownTimes();
  workCount.add(work);
}

void ShapeInterpreter::visitBranches(Operation *op,
                                     const IntegerRange &regionIndex) {
  bool isRegionKnown = regionIndex.low == regionIndex.high;
  runResult.conditionVars |= regionIndex.sources;
  workCount.addParameter(regionIndex);
  bool dependsOnSizes =
      !isRegionKnown && regionIndex.sources.test(valueVariables);
  llvm::SaveAndRestore conditionalScope(
      conditionalDepth, conditionalDepth + (isRegionKnown ? 0 : 1));
  llvm::SaveAndRestore sizeGuardScope(
      sizeGuardDepth, sizeGuardDepth + (dependsOnSizes ? 1 : 0));
  std::optional<AbstractValues> results;
  std::optional<WorkCount> work;
  for (Region &region : op->getRegions()) {
    if (isRegionKnown &&
        std::cmp_not_equal(region.getRegionNumber(), regionIndex.low))
      continue;
    AbstractValues yielded;
    WorkCount regionWork = measureWork([&] {
      if (!region.empty())
        yielded = visit(region.front());
    });
    if (work)
      work->joinAlternative(regionWork);
    else
      work = std::move(regionWork);
    if (results) {
      for (auto [a, b] : llvm::zip(yielded, *results)) {
        for (auto [size, other] : llvm::zip(a.sizes, b.sizes))
          size = join(size, other);
        if (a.root != b.root)
          for (Value root : {a.root, b.root})
            if (root)
              recordUnknownAccess(root);
        a = {a.sizes,
             a.elements && b.elements ? std::make_shared<IntegerRange>(
                                            join(*a.elements, *b.elements))
                                      : nullptr,
             a.root == b.root ? a.root : Value(), a.isView || b.isView};
      }
    }
    results = yielded;
  }
  // A guard on a thread's ids only excludes the threads beyond a buffer's end.
  if (regionIndex.dependence.loops & LoopDependence::kThreadIds)
    for (auto &[root, accesses] : work->traffic)
      accesses.minBytes = accesses.maxBytes;
  workCount.add(*work);
  // The results vary with whatever selected the region.
  for (AbstractValue &result : *results) {
    for (IntegerRange &size : result.sizes)
      size.dependence.merge(regionIndex.dependence);
    if (result.elements && result.sizes.empty() && !result.root &&
        regionIndex.dependence.loops) {
      result.elements = std::make_shared<IntegerRange>(*result.elements);
      result.elements->dependence.merge(regionIndex.dependence);
    }
  }
  bindValue(op->getResults(), *results);
}

/// Returns the index of the region that an `if` runs for `condition`.
static IntegerRange getRegionIndex(const IntegerRange &condition) {
  IntegerRange index = IntegerRange::getUnknown(condition);
  if (condition.low == condition.high)
    index.low = index.high = condition.low == 0 ? 1 : 0;
  return index;
}

void ShapeInterpreter::visitAffineIf(Operation *op) {
  IntegerSet set = cast<affine::AffineIfOp>(op).getIntegerSet();
  auto map = AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                            set.getConstraints(), op->getContext());
  IntegerRange conjunction = IntegerRange::getConstant(1);
  for (auto [value, isEquality] :
       llvm::zip(evaluateMap(map, getIntegers(op->getOperands())),
                 set.getEqFlags())) {
    IntegerRange constraint =
        value.isKnown() ? IntegerRange::getConstant(isEquality ? value.low == 0
                                                               : value.low >= 0)
                        : IntegerRange{0, 1};
    constraint.addOperand(value);
    constraint.dependence.selectPiece(value.low < 0);
    constraint.dependence.selectPiece(isEquality && value.low == 0);
    conjunction = getMinimum(conjunction, constraint);
  }
  visitBranches(op, getRegionIndex(conjunction));
}

void ShapeInterpreter::visitSwitch(Operation *op) {
  ArrayRef<int64_t> cases = cast<scf::IndexSwitchOp>(op).getCases();
  IntegerRange selector = getInteger(op->getOperand(0));
  if (selector.variable >= 0)
    runResult.comparedValues[selector.variable].insert_range(cases);
  IntegerRange index = IntegerRange::getUnknown(selector);
  index.dependence.makeNonlinear();
  // The default region comes first.
  if (selector.low == selector.high) {
    const int64_t *match = llvm::find(cases, selector.low);
    index.low = index.high =
        match == cases.end() ? 0 : match - cases.begin() + 1;
  }
  visitBranches(op, index);
}

/// Visits `scf.while`, or any other op with regions that has no specific rule.
void ShapeInterpreter::visitOpaque(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  SmallVector<IntegerRange> dependencies =
      getIntegers(ValueRange(inputs.getArrayRef()));
  for (auto [input, dependency] : llvm::zip(inputs, dependencies))
    if (isa<LoopLikeOpInterface>(op) && !isa<ShapedType>(input.getType()))
      runResult.tripCountVars |= dependency.sources;
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return visitUnstructured({loop.getBeforeBody(), loop.getAfterBody()},
                             loop.getInits());

  llvm::SaveAndRestore conditionalScope(conditionalDepth, conditionalDepth + 1);
  llvm::SaveAndRestore sizeGuardScope(sizeGuardDepth, sizeGuardDepth + 1);
  WorkCount work = measureWork([&] {
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        for (Value argument : block.getArguments())
          bindValue(argument, IntegerRange::getUnknown(dependencies));
        visit(block);
      }
    }
  });
  if (isa<vector::MaskOp>(op))
    work.areFlopsExact &= work.flops == 0;
  else if (!isa<memref::AllocaScopeOp>(op))
    work.repeatUnknownTimes();
  workCount.add(work);
  for (Value result : op->getResults())
    bindValue(result, IntegerRange::getUnknown(dependencies));
}

void ShapeInterpreter::visit(Operation *op) {
  if (costTags && costTags->contains(op))
    return visitForCost(op, costTags->at(op));
  visitUnlessDead(op);
}

void ShapeInterpreter::dispatchOp(Operation *op) {
  --remainingVisits;
  ++runResult.work;
  if (auto call = dyn_cast<func::CallOp>(op))
    return visitCall(call);
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op))
    return visitLinalg(linalg);
  if (visitLaunch(op) || visitLaunchQuery(op))
    return;
  if (isa<cf::AssertOp>(op))
    return visitAssert(op);
  if (isa<scf::IfOp>(op))
    return visitBranches(op, getRegionIndex(getInteger(op->getOperand(0))));
  if (isa<affine::AffineIfOp>(op))
    return visitAffineIf(op);
  if (isa<scf::IndexSwitchOp>(op))
    return visitSwitch(op);
  if (isa<scf::ExecuteRegionOp>(op))
    return bindValue(op->getResults(), visitBody(op->getRegion(0), {}));
  if (std::optional<SmallVector<LoopBounds>> bounds = getLoopBounds(op)) {
    AbstractValues results = visitLoop(
        op, *bounds, lookupValue(cast<LoopLikeOpInterface>(op).getInits()));
    if (isa<scf::ParallelOp, affine::AffineParallelOp>(op))
      results.assign(op->getNumResults(), AbstractValue());
    return bindValue(op->getResults(), results);
  }
  if (visitAccess(op) || visitSlice(op) || visitReshape(op))
    return;
  if (op->getNumRegions() > 0)
    visitOpaque(op);
  if (OpTrait::hasElementwiseMappableTraits(op) ||
      op->getName().getDialectNamespace() == "index")
    return visitScalar(op);
  visitOther(op);
}
