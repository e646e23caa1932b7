//===- InterpretLoops.cpp - Interpreting counted loops --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ShapeInterpreter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;
using namespace bench;

/// Returns the loop-invariant value that each iteration of an `scf.for` adds to
/// its carried offset at `position`, or null if there is none. Narrower
/// integers are excluded, because they may wrap around.
static Value findIncrement(Operation *op, size_t position) {
  auto loop = dyn_cast<scf::ForOp>(op);
  auto sum =
      loop ? loop.getYieldedValues()[position].getDefiningOp<arith::AddIOp>()
           : nullptr;
  if (!sum || !(sum.getType().isIndex() || sum.getType().isInteger(64) ||
                sum.getType().isInteger(32)))
    return nullptr;
  Value offset = loop.getRegionIterArg(position);
  Value increment = sum.getLhs() == offset ? sum.getRhs() : sum.getLhs();
  return llvm::is_contained(sum->getOperands(), offset) &&
                 loop.isDefinedOutsideOfLoop(increment)
             ? increment
             : nullptr;
}

/// Each nesting level doubles the visits, so only the last iteration of a
/// deeper loop is visited.
static constexpr int kMaxForkingDepth = 12;

/// Returns the bit in `LoopDependence` of a loop at `depth`.
static uint64_t getLoopBit(int depth) {
  return uint64_t{1} << std::min(depth, kMaxForkingDepth);
}

std::optional<SmallVector<ShapeInterpreter::LoopBounds>>
ShapeInterpreter::getLoopBounds(Operation *loop) {
  auto evaluateBound = [&](AffineMap map, ValueRange operands,
                           auto reduceResults) {
    SmallVector<IntegerRange> values = evaluateMap(map, getIntegers(operands));
    return std::accumulate(values.begin() + 1, values.end(), values.front(),
                           reduceResults);
  };
  SmallVector<LoopBounds> bounds;
  if (auto op = dyn_cast<affine::AffineForOp>(loop)) {
    bounds.push_back({evaluateBound(op.getLowerBoundMap(),
                                    op.getLowerBoundOperands(), getMaximum),
                      evaluateBound(op.getUpperBoundMap(),
                                    op.getUpperBoundOperands(), getMinimum),
                      IntegerRange::getConstant(op.getStepAsInt())});
  } else if (auto op = dyn_cast<affine::AffineParallelOp>(loop)) {
    for (auto [i, step] : llvm::enumerate(op.getSteps()))
      bounds.push_back({evaluateBound(op.getLowerBoundMap(i),
                                      op.getLowerBoundsOperands(), getMaximum),
                        evaluateBound(op.getUpperBoundMap(i),
                                      op.getUpperBoundsOperands(), getMinimum),
                        IntegerRange::getConstant(step)});
  } else if (isa<scf::ForOp, scf::ForallOp, scf::ParallelOp>(loop)) {
    auto op = cast<LoopLikeOpInterface>(loop);
    for (auto [low, high, step] :
         llvm::zip(*op.getLoopLowerBounds(), *op.getLoopUpperBounds(),
                   *op.getLoopSteps()))
      bounds.push_back({getInteger(low), getInteger(high), getInteger(step)});
  } else {
    return std::nullopt;
  }
  return bounds;
}

void ShapeInterpreter::countStepsBetween(
    const LoopStep &first, const LoopStep &last, int64_t stepCount,
    function_ref<LoopStep(int64_t)> visitStep) {
  int64_t skippedCount = last.index - first.index - 1;
  if (skippedCount <= 0)
    return;
  const WorkCount &a = first.work;
  const WorkCount &b = last.work;
  bool isNonlinear = (a.signature.nonlinearLoops | b.signature.nonlinearLoops) &
                     getLoopBit(loopDepth);
  // A linear function that has one value at both ends is constant between them.
  if (!isNonlinear && a.signature.piece == b.signature.piece &&
      a.flops == b.flops)
    return workCount.add(b, static_cast<double>(skippedCount));
  if (!workCount.areFlopsExact || remainingVisits <= 0)
    return workCount.makeUnknown();

  // The iterations that differ are most often the last or the first.
  int64_t index = last.index == stepCount - 1 ? last.index - 1
                  : first.index == 0 ? 1
                                     : first.index + 1 + (skippedCount / 2);
  int64_t visitsBefore = remainingVisits;
  LoopStep middle = visitStep(index);
  if (isNonlinear &&
      visitsBefore - remainingVisits > visitsBefore / skippedCount)
    return workCount.makeUnknown();
  countStepsBetween(first, middle, stepCount, visitStep);
  countStepsBetween(middle, last, stepCount, visitStep);
}

/// Visits `loop` and returns its results. `bounds` holds the bounds of the
/// induction variables that have no value yet.
ShapeInterpreter::AbstractValues
ShapeInterpreter::visitLoop(Operation *loop, ArrayRef<LoopBounds> bounds,
                            const AbstractValues &inits) {
  Block &body = loop->getRegion(0).front();
  size_t inductionVarCount =
      cast<LoopLikeOpInterface>(loop)
          .getLoopInductionVars()
          .value_or(SmallVector<Value>(body.getArguments()))
          .size();
  if (bounds.empty()) {
    bindValue(body.getArguments().drop_front(inductionVarCount), inits);
    AbstractValues yielded = visit(body);
    return isa<scf::ForOp, affine::AffineForOp>(loop) ? yielded : inits;
  }

  const IntegerRange &low = bounds.front().low;
  const IntegerRange &high = bounds.front().high;
  const IntegerRange &step = bounds.front().step;
  runResult.tripCountVars |= high.sources;
  runResult.lowerBoundVars |= low.sources | step.sources;
  recordRowRange(low, high);
  if (low.load && high.load) {
    int lowerBoundVar = (low.sources & bufferVariables).find_first();
    int upperBoundVar = (high.sources & bufferVariables).find_first();
    if (lowerBoundVar >= 0 && upperBoundVar >= 0 &&
        !low.sources.anyCommon(high.sources))
      runResult.boundBufferPairs.emplace(lowerBoundVar, upperBoundVar);
  }
  requireAtMost(loop, IntegerRange::getConstant(1), step,
                [] { return std::string("a loop's step must be positive"); });
  AbstractValues widenedInits = llvm::map_to_vector(
      inits, [](const AbstractValue &init) { return widenToUnknown(init); });
  // Later iterations depend on the values that an iteration yields.
  auto propagateYielded = [&](const AbstractValues &yielded) {
    for (auto [carried, abstract] : llvm::zip(widenedInits, yielded)) {
      if (abstract.elements)
        carried.elements->sources |= abstract.elements->sources;
      for (auto [size, next] : llvm::zip(carried.sizes, abstract.sizes))
        if (size.isKnown() && next.isKnown() && size.low != next.low)
          size = IntegerRange::getUnknown({size, next});
    }
  };
  IntegerRange inductionVar = IntegerRange::getUnknown({low, high, step});
  inductionVar.dependence.loops |= getLoopBit(loopDepth);
  inductionVar.load = nullptr;
  auto visitStep = [&](const AbstractValues &carried) {
    llvm::SaveAndRestore depthScope(loopDepth, loopDepth + 1);
    bindValue(body.getArgument(inductionVarCount - bounds.size()),
              inductionVar);
    return visitLoop(loop, bounds.drop_front(), carried);
  };
  IntegerRange length = high - low;
  int64_t span = length.high;
  length.low = length.high = std::max<int64_t>(span, 0);
  workCount.addParameter(length);
  workCount.addParameter(step);
  if (!low.isExact || !high.isExact || !step.isExact || step.low < 1 ||
      span == INT64_MAX) {
    workCount.makeUnknown();
    inductionVar.low = low.low;
    inductionVar.high =
        std::max(low.low, (high - IntegerRange::getConstant(1)).high);
    if (!inits.empty() && loopDepth < kMaxForkingDepth)
      propagateYielded(visitStep(widenedInits));
    visitStep(widenedInits);
    return widenedInits;
  }
  if (span <= 0) {
    runResult.hasZeroTripLoop |= loopDepth == 0 && inductionVar.sources.any();
    return inits;
  }

  // If the bounds are loaded from memory, the induction variable may take any
  // value between them.
  bool hasKnownBounds = low.isKnown() && high.isKnown() && step.isKnown();
  int64_t stride = low.isKnown() && step.isKnown() ? step.low : 1;
  int64_t tripCount = ((span - 1) / stride) + 1;
  AbstractValues yielded;
  auto visitAt = [&](int64_t index) {
    inductionVar.low = inductionVar.high = low.low + (index * stride);
    inductionVar.isExact = true;
    AbstractValues carried = index == 0 ? inits : widenedInits;
    // An offset that each iteration advances by an invariant amount is linear
    // in the iteration's index.
    IntegerRange iteration = inductionVar;
    iteration.low = iteration.high = index;
    iteration.variable = -1;
    for (auto [position, value] : llvm::enumerate(carried))
      if (Value increment = findIncrement(loop, position);
          increment && hasKnownBounds && inits[position].elements)
        value.elements = std::make_shared<IntegerRange>(
            *inits[position].elements + (getInteger(increment) * iteration));
    LoopStep visited{index, measureWork([&] { yielded = visitStep(carried); })};
    workCount.add(visited.work);
    return visited;
  };
  llvm::SaveAndRestore outerLength(reductionLength);
  for (Type type : loop->getResultTypes()) {
    if (!isa<FloatType, VectorType>(type))
      continue;
    reductionLength = outerLength.get() * static_cast<double>(tripCount);
    recordRounding(type, reductionLength);
  }
  double workBefore = runResult.work;
  bool visitsFirst =
      tripCount > 1 && loopDepth < kMaxForkingDepth && remainingVisits > 0;
  std::optional<LoopStep> first;
  if (visitsFirst) {
    first = visitAt(0);
    propagateYielded(yielded);
  }
  LoopStep last = visitAt(tripCount - 1);
  AbstractValues results = std::exchange(yielded, {});
  runResult.work =
      workBefore + ((runResult.work - workBefore) *
                    static_cast<double>(tripCount) / (visitsFirst ? 2 : 1));

  if (!hasKnownBounds || (tripCount > 1 && !first)) {
    workCount.makeUnknown();
  } else if (isCounting && first) {
    llvm::SaveAndRestore extrapolatedWork(runResult.work);
    countStepsBetween(*first, last, tripCount, visitAt);
  }
  return results;
}
