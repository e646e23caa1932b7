//===- LoopBuilder.cpp - Building the loops of a nest ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LoopBuilder.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace bench;

/// The value that heuristics assume for a dynamic size.
static constexpr double kDynamicSizeEstimate = 256;
/// Fewer iterations finish before another core has fetched its operands.
static constexpr double kMinParallelIterations = 32768;
/// With this many iterations per thread, the load imbalance is negligible.
static constexpr double kMinBalancedIterations = 6;

Size LoopBuilder::toSize(OpFoldResult value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  size_t symbolIndex =
      llvm::find(symbols, cast<Value>(value)) - symbols.begin();
  if (symbolIndex == symbols.size())
    symbols.push_back(cast<Value>(value));
  return {getAffineSymbolExpr(symbolIndex), kDynamicSizeEstimate};
}

Value LoopBuilder::toValue(Size size) {
  return affine::expandAffineExpr(*this, getLoc(), size.getExpr(getContext()),
                                  {}, symbols);
}

Value LoopBuilder::addOffset(Value address, Size offset) {
  return offset == 0 ? address
                     : arith::AddIOp::create(*this, address, toValue(offset));
}

Nest LoopBuilder::dropOuterLoop(Nest nest, Value inductionVar) {
  assert(!nest.loops.empty() && "the nest has no loop to drop");
  Size iteration = inductionVar ? toSize(inductionVar) : 0;
  for (auto [offset, stride] : llvm::zip(nest.offsets, nest.loops[0].strides))
    offset = offset + iteration * stride;
  nest.prefetch.position =
      nest.prefetch.position + iteration * nest.loops[0].prefetchStride;
  nest.loops.erase(nest.loops.begin());
  return nest;
}

static void disableUnrolling(Operation *loop) {
  MLIRContext *context = loop->getContext();
  auto unroll = LLVM::LoopUnrollAttr::get(context, BoolAttr::get(context, true),
                                          {}, {}, {}, {}, {}, {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}));
}

SmallVector<Value> LoopBuilder::buildLoops(const Nest &nest, unsigned loopCount,
                                           ValueRange iterArgs,
                                           BodyBuilder buildBody) {
  if (loopCount == 0)
    return buildBody(nest, iterArgs);
  if (nest.loops[0].extent == 1)
    return buildLoops(dropOuterLoop(nest, Value()), loopCount - 1, iterArgs,
                      buildBody);
  Value lowerBound = toValue(0);
  Value upperBound = toValue(nest.loops[0].extent);
  auto loop = scf::ForOp::create(*this, lowerBound, upperBound, toValue(1),
                                 iterArgs, [](auto &&...) {});
  if (!nest.loops[0].mayUnroll)
    disableUnrolling(loop);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      *this, buildLoops(dropOuterLoop(nest, loop.getInductionVar()),
                        loopCount - 1, loop.getRegionIterArgs(), buildBody));
  return loop.getResults();
}

SmallVector<Value> LoopBuilder::buildReductionLoops(const Nest &nest,
                                                    ValueRange iterArgs,
                                                    BodyBuilder buildBody) {
  return buildLoops(nest, nest.countLoops(Loop::Reduction), iterArgs,
                    buildBody);
}

/// Returns whether to distribute the first `loopCount` loops over threads. If
/// they would be imbalanced, the inner loops are distributed instead.
bool LoopBuilder::shouldParallelize(const Nest &nest,
                                    unsigned loopCount) const {
  double outerIterations = 1;
  double innerIterations = 1;
  for (auto [index, loop] : llvm::enumerate(nest.loops))
    if (loop.kind == Loop::Parallel)
      (index < loopCount ? outerIterations : innerIterations) *=
          loop.extent.getEstimate();
  double iterationsPerThread =
      outerIterations / static_cast<double>(threadCount);
  return threadCount > 1 && outerIterations > 1 &&
         nest.estimateIterations() >= kMinParallelIterations &&
         (iterationsPerThread == std::floor(iterationsPerThread) ||
          iterationsPerThread >= kMinBalancedIterations ||
          innerIterations <= outerIterations);
}

void LoopBuilder::buildParallelLoops(const Nest &nest, unsigned loopCount,
                                     function_ref<void(Nest)> buildInner) {
  assert(loopCount <= nest.loops.size() && "the nest has too few loops");
  if (!shouldParallelize(nest, loopCount)) {
    buildLoops(nest, loopCount, {}, [&](const Nest &innerNest, ValueRange) {
      buildInner(innerNest);
      return SmallVector<Value>();
    });
    return;
  }
  SmallVector<Value> upperBounds;
  for (const Loop &loop : ArrayRef(nest.loops).take_front(loopCount))
    upperBounds.push_back(toValue(loop.extent));
  SmallVector<Value> lowerBounds(loopCount, toValue(0));
  auto loop =
      scf::ParallelOp::create(*this, lowerBounds, upperBounds,
                              SmallVector<Value>(loopCount, toValue(1)));
  disableUnrolling(loop);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  Nest innerNest = nest;
  for (Value inductionVar : loop.getInductionVars())
    innerNest = dropOuterLoop(innerNest, inductionVar);
  llvm::SaveAndRestore<int64_t> serialScope(threadCount, 1);
  buildInner(innerNest);
}
