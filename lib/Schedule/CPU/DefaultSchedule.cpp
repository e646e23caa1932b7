//===- DefaultSchedule.cpp - Tile and vectorize linalg ops ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each op is replaced by one `scf.execute_region`, so that its loops and its
// scratch buffers stay one node. Results differ from those of plain loops only
// by rounding: through fused multiply-adds, the order and precision of sums,
// and polynomials for a few functions.
//
//===----------------------------------------------------------------------===//

#include "BuildNest.h"
#include "Rules.h"
#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Schedule/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/Support/DebugLog.h"

namespace bench {
#define GEN_PASS_DEF_DEFAULTSCHEDULE
#include "bench/Schedule/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

#define DEBUG_TYPE "bench-default-schedule"

/// Interchanges the loops of a reduction that has no nest, so that LLVM can
/// vectorize the loop along the output's rows. This applies only if that loop
/// indexes no operand dimension but the last. Returns the resulting op.
static Operation *moveRowLoopInnermost(IRRewriter &rewriter,
                                       linalg::LinalgOp op) {
  if (op.getNumDpsInits() != 1 || op.getNumReductionLoops() == 0)
    return op;
  AffineMap output = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (output.getNumResults() == 0 || !output.isProjectedPermutation())
    return op;
  unsigned row = output.getDimPosition(output.getNumResults() - 1);
  for (AffineMap map : op.getIndexingMapsArray())
    if (map.getNumResults() > 0 &&
        map.dropResult(map.getNumResults() - 1).isFunctionOfDim(row))
      return op;

  FailureOr<linalg::GenericOp> generic = dyn_cast<linalg::GenericOp>(*op);
  if (!*generic)
    generic = linalg::generalizeNamedOp(rewriter, op);
  if (failed(generic))
    return op;
  auto order = llvm::to_vector(llvm::seq<unsigned>(generic->getNumLoops()));
  std::rotate(&order[row], &order[row] + 1, order.end());
  (void)linalg::interchangeGenericOp(rewriter, *generic, order);
  return *generic;
}

/// Returns true if `bench-share-loops` distributes a loop around `op`, which
/// then runs on a single thread.
static bool isInParallelLoop(Operation *op) {
  while ((op = op->getParentOp()))
    if (isa<scf::ParallelOp, scf::ForallOp, affine::AffineParallelOp>(op) &&
        op->getNumResults() == 0)
      return true;
  return false;
}

/// Marks `op` as scalar code. The loops and branches around it are marked too,
/// because the outermost one is the node that the report shows.
static void markAsFallback(Operation *op) {
  for (; !isa<FunctionOpInterface, ModuleOp>(op); op = op->getParentOp())
    op->setAttr(kFallbackAttr, UnitAttr::get(op->getContext()));
}

/// Returns whether `op` is a loop that the schedule has left for LLVM to
/// unroll.
static bool isUnrollableLoop(Operation *op) {
  return isa<scf::ForOp>(op) && !op->hasAttr("loop_annotation");
}

/// Makes a `body` that sums products in f16 or bf16 compute in f32. The emitted
/// code converts the initial value and the result.
static void widenAccumulator(Block &body) {
  BlockArgument accumulator = body.getArguments().back();
  auto sum = body.getTerminator()->getOperand(0).getDefiningOp<arith::AddFOp>();
  if (!sum || !isa<Float16Type, BFloat16Type>(sum.getType()) ||
      !accumulator.hasOneUse() || *accumulator.user_begin() != sum ||
      !sum->hasOneUse())
    return;
  auto product = sum.getOperand(sum.getLhs() == accumulator ? 1 : 0)
                     .getDefiningOp<arith::MulFOp>();
  if (!product || product->getBlock() != &body || !product->hasOneUse())
    return;
  ImplicitLocOpBuilder builder(product.getLoc(), product);
  Type f32 = builder.getF32Type();
  for (OpOperand &factor : product->getOpOperands())
    factor.set(arith::ExtFOp::create(builder, f32, factor.get()));
  for (Value value : std::array<Value, 3>{accumulator, product, sum})
    value.setType(f32);
}

/// Returns the reduction that directly precedes `op`, if `op` can be applied to
/// each tile of its output. `buildNest` checks the remaining conditions.
static linalg::LinalgOp findReductionBefore(linalg::LinalgOp op) {
  OpOperand *output = op.getDpsInitOperand(0);
  Operation *allocation = output->get().getDefiningOp<memref::AllocOp>();
  bool isOutputNew = false;
  Operation *previous = op->getPrevNode();
  for (; previous && getOpKind(previous) != OpKind::Compute &&
         getOpKind(previous) != OpKind::Copy;
       previous = previous->getPrevNode())
    isOutputNew |= previous == allocation;
  auto reduction = dyn_cast_if_present<linalg::LinalgOp>(previous);
  if (!acceptsEpilogue(reduction) || op.getNumReductionLoops() != 0 ||
      !op.getMatchingIndexingMap(output).isPermutation())
    return nullptr;
  OpOperand *result = reduction.getDpsInitOperand(0);
  bool isResultRead = llvm::any_of(op->getOpOperands(), [&](OpOperand &use) {
    return use.get() == result->get() && op.payloadUsesValueFromOperand(&use);
  });
  // Any other output could be an alias of an input of the reduction.
  bool isOutputSafe = isOutputNew || output->get() == result->get();
  bool hasSameShape = op.getShape(output) == reduction.getShape(result);
  return isResultRead && isOutputSafe && hasSameShape ? reduction : nullptr;
}

/// Moves a scratch buffer of static size out of the sequential loops around it.
static void hoistScratchBuffer(memref::DeallocOp dealloc) {
  Operation *alloc = dealloc.getMemref().getDefiningOp();
  while (alloc->getNumOperands() == 0 &&
         isa<scf::ForOp>(alloc->getParentOp())) {
    dealloc->moveAfter(alloc->getParentOp());
    alloc->moveBefore(alloc->getParentOp());
  }
}

namespace {
struct DefaultSchedule : bench::impl::DefaultScheduleBase<DefaultSchedule> {
  using Base::Base;

  void runOnOperation() override;
  /// Replaces the ops of `group` with a loop nest.
  LogicalResult replaceWithLoops(FusionGroup group, ConstantPacker &constants);
};
} // namespace

LogicalResult DefaultSchedule::replaceWithLoops(FusionGroup group,
                                                ConstantPacker &constants) {
  linalg::LinalgOp op = group.op;
  assert(op.hasPureBufferSemantics() && "expected a bufferized op");
  Operation *lastOp = group.epilogueOp ? group.epilogueOp : op;
  LoopBuilder builder(lastOp, isInParallelLoop(op) ? 1 : threads.getValue());
  builder.setLoc(op.getLoc());

  auto region = scf::ExecuteRegionOp::create(builder, TypeRange());
  builder.createBlock(&region.getRegion());
  std::optional<Nest> nest = buildNest(builder, group);
  if (!nest) {
    region.erase();
    return failure();
  }
  if (group.epilogueOp) {
    region->setLoc(builder.getFusedLoc({op.getLoc(), lastOp->getLoc()}));
    // The reduction now runs later, so its inputs must stay allocated.
    for (Operation &other : llvm::make_early_inc_range(
             llvm::make_range(op->getIterator(), region->getIterator())))
      if (getOpKind(&other) == OpKind::Deallocation)
        other.moveAfter(lastOp);
  }
  if (nest->findLoop(Loop::Reduction))
    widenAccumulator(*nest->body);
  relaxArithmetic(*nest->body);
  EmitContext context{
      builder, constants, region, {vectorBits, registers, cacheBytes}};
  bool isVectorized = nest->findLoop(Loop::Reduction) || nest->epilogue
                          ? emitReduction(context, *nest)
                          : emitElementwise(context, *nest);
  LDBG() << "Emitted " << (isVectorized ? "vector" : "scalar") << " loops for "
         << op->getName() << " at " << op.getLoc();
  if (!isVectorized)
    markAsFallback(region);
  else if (!containsOp(region, isUnrollableLoop))
    region->setAttr(kVectorizedAttr, builder.getUnitAttr());
  scf::YieldOp::create(builder);
  region.walk(hoistScratchBuffer);
  // CSE halves the ops that later passes see. It also erases the views of a
  // weight that was packed, which would keep the original in the library.
  IRRewriter rewriter(builder);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, region);
  for (Operation *replaced : {op, group.initOp, group.epilogueOp})
    if (replaced)
      replaced->erase();
  return success();
}

void DefaultSchedule::runOnOperation() {
  SmallVector<Operation *> ops;
  getOperation().walk([&](linalg::LinalgOp op) {
    if (op.hasPureBufferSemantics() && !isTinyOp(op) &&
        op->getParentOfType<ModuleOp>() == getOperation())
      ops.push_back(op);
  });

  SymbolTable symbols(getOperation());
  ConstantPacker constants(symbols);
  IRRewriter rewriter(&getContext());
  auto tryReplace = [&](linalg::LinalgOp op, linalg::LinalgOp epilogueOp) {
    linalg::LinalgOp initOp = findInitOp(op);
    if (!initOp ||
        failed(replaceWithLoops({op, initOp, epilogueOp}, constants))) {
      initOp = nullptr;
      if (failed(replaceWithLoops({op, nullptr, epilogueOp}, constants)))
        return false;
    }
    while (!ops.empty() && (ops.back() == op || ops.back() == initOp))
      ops.pop_back();
    return true;
  };
  // Go backwards, so that an op can fuse those before it while they exist.
  while (!ops.empty()) {
    auto op = cast<linalg::LinalgOp>(ops.pop_back_val());
    relaxArithmetic(*op.getBlock());
    if (isVectorizable(op, /*allowBooleans=*/true)) {
      linalg::LinalgOp reduction = findReductionBefore(op);
      if ((reduction && tryReplace(reduction, op)) || tryReplace(op, nullptr))
        continue;
    }
    LDBG() << "Cannot build a nest for " << op->getName() << " at "
           << op.getLoc();
    rewriter.setInsertionPoint(op);
    markAsFallback(moveRowLoopInnermost(rewriter, op));
  }
}
