//===- Fuse.cpp - Fuse linalg ops on tensors ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This pass supplies the heuristics for upstream's elementwise fusion. A
// producer is fused into its only consumer if no element is then computed
// twice. A fill, a broadcast or a transposition computes nothing, so it is also
// fused into contractions, where it becomes part of operand packing. So is a
// widening cast. A contraction moves directly before its elementwise consumer,
// where the default schedule can fuse the two.
//
// A splat is not folded to a scalar. It is usually a placeholder for a real
// weight, which would have to be read from memory.
//
//===----------------------------------------------------------------------===//

#include "BuildNest.h"
#include "TransposedConvolution.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Schedule/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/DebugLog.h"

namespace bench {
#define GEN_PASS_DEF_FUSE
#include "bench/Schedule/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;
using linalg::GenericOp;
using linalg::LinalgOp;

#define DEBUG_TYPE "bench-fuse"

/// These limits on a fused op avoid register spills, and quadratic compile time
/// on long chains.
static constexpr size_t kMaxOperands = 12;
static constexpr size_t kMaxBodyOps = 48;

static bool isCandidate(LinalgOp op) {
  return op && op.hasPureTensorSemantics();
}

/// Returns true if `op` must keep its destination. In a loop, a destination
/// that is not a temporary of the same iteration is updated in place, and a new
/// one would cost an allocation and a copy per iteration.
static bool hasFixedDestination(LinalgOp op) {
  if (!op->getParentOfType<LoopLikeOpInterface>())
    return false;
  Value destination = op.getDpsInits()[0];
  while (auto writer = destination.getDefiningOp<LinalgOp>())
    destination =
        writer.getDpsInits()[cast<OpResult>(destination).getResultNumber()];
  auto empty = destination.getDefiningOp<tensor::EmptyOp>();
  return !empty || empty->getBlock() != op->getBlock();
}

static SmallVector<Operation *> getLargeOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](LinalgOp op) {
    if (isCandidate(op) && !isTinyOp(op))
      ops.push_back(op);
  });
  return ops;
}

static GenericOp generalize(IRRewriter &rewriter, LinalgOp op) {
  if (auto generic = dyn_cast<GenericOp>(*op))
    return generic;
  rewriter.setInsertionPoint(op);
  return linalg::generalizeNamedOp(rewriter, op).value_or(GenericOp());
}

static int64_t countElements(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type)
    return 1;
  return type.hasStaticShape() ? type.getNumElements() : INT64_MAX;
}

static bool isConstant(Value value) {
  while (isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return matchPattern(value, m_Constant());
}

/// Returns whether `copy` can be fused into each of several consumers at no
/// cost, because its source is constant or smaller than its result.
static bool isFreeToRecompute(LinalgOp copy) {
  OpOperand *source = getCopySource(copy);
  return source &&
         (isConstant(source->get()) ||
          countElements(source->get()) < countElements(copy->getResult(0)));
}

/// Returns whether `op` only extends its input, which is cheaper to read.
static bool isWideningCast(LinalgOp op) {
  Block &body = *op.getBlock();
  return op.getNumDpsInputs() == 1 && body.getOperations().size() == 2 &&
         isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(body.front());
}

static bool readsEachElementOnce(LinalgOp op, OpOperand &use) {
  AffineMap map = op.getMatchingIndexingMap(&use);
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    if (extent != 1 && !map.isFunctionOfDim(loop))
      return false;
  return map.isProjectedPermutation(/*allowZeroInResults=*/true);
}

static bool shouldFuse(LinalgOp consumer, OpOperand &use) {
  auto producer = use.get().getDefiningOp<LinalgOp>();
  if (!isCandidate(producer) ||
      !isVectorizable(producer, /*allowBooleans=*/true) ||
      producer->getBlock() != consumer->getBlock() ||
      producer.getNumReductionLoops() != 0 ||
      producer.payloadUsesValueFromOperand(producer.getDpsInitOperand(0)) ||
      producer->getNumOperands() + consumer->getNumOperands() - 2 >
          kMaxOperands ||
      producer.getBlock()->getOperations().size() +
              consumer.getBlock()->getOperations().size() >
          kMaxBodyOps)
    return false;
  if (isFreeToRecompute(producer) || countElements(use.get()) == 1)
    return true;
  if (isWideningCast(producer) &&
      consumer.getMatchingIndexingMap(&use).isProjectedPermutation(
          /*allowZeroInResults=*/true))
    return true;
  // CSE merges the copies of a producer whose uses read the same element.
  if (llvm::any_of(use.get().getUses(), [&](OpOperand &other) {
        return other.getOwner() != consumer || !consumer.isDpsInput(&other) ||
               consumer.getMatchingIndexingMap(&other) !=
                   consumer.getMatchingIndexingMap(&use);
      }))
    return false;
  // The operand of a sliding window is faster to read in a materialized layout.
  return getCopySource(producer)
             ? consumer.getMatchingIndexingMap(&use).isProjectedPermutation(
                   /*allowZeroInResults=*/true)
             : readsEachElementOnce(consumer, use);
}

/// Erases the linalg op that defines `value` if it has no uses.
static void eraseIfDead(IRRewriter &rewriter, Value value) {
  if (Operation *op = value.getDefiningOp<LinalgOp>(); op && op->use_empty())
    rewriter.eraseOp(op);
}

static Value createEmptyLike(IRRewriter &rewriter, Location loc, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return tensor::EmptyOp::create(
      rewriter, loc, type,
      tensor::createDynamicDimValues(rewriter, loc, tensor));
}

/// If the elementwise `op` reads a producer's result through its init operand,
/// makes that an input, since fusion considers only inputs.
static GenericOp moveInitToInput(IRRewriter &rewriter, GenericOp op) {
  OpOperand *init = op.getDpsInitOperand(0);
  auto producer = init->get().getDefiningOp<LinalgOp>();
  if (op.getNumReductionLoops() != 0 || !op.payloadUsesValueFromOperand(init) ||
      !op.getMatchingIndexingMap(init).isPermutation() ||
      !isCandidate(producer) || hasFixedDestination(op))
    return op;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.push_back(maps.back());
  rewriter.setInsertionPoint(op);
  auto newOp = GenericOp::create(
      rewriter, op.getLoc(), op.getResultTypes(), op->getOperands(),
      createEmptyLike(rewriter, op.getLoc(), init->get()), maps,
      op.getIteratorTypesArray());
  newOp.getRegion().takeBody(op.getRegion());
  newOp.getBody()->addArgument(newOp.getBody()->getArguments().back().getType(),
                               op.getLoc());
  rewriter.replaceOp(op, newOp);
  return newOp;
}

/// Fuses the producers of `consumer` into it, and returns the resulting op.
static GenericOp fuseProducers(IRRewriter &rewriter, GenericOp consumer) {
  for (int64_t index = 0; index < consumer.getNumDpsInputs(); ++index) {
    OpOperand &use = consumer->getOpOperand(index);
    if (!shouldFuse(consumer, use) ||
        !generalize(rewriter, use.get().getDefiningOp<LinalgOp>()) ||
        !linalg::areElementwiseOpsFusable(&use))
      continue;
    // Fuse a clone, since upstream would add a result for the other consumers.
    Value original = use.get();
    rewriter.setInsertionPoint(consumer);
    Operation *producer = rewriter.clone(*original.getDefiningOp());
    use.set(producer->getResult(0));
    auto fusion = linalg::fuseElementwiseOps(rewriter, &use);
    if (failed(fusion)) {
      use.set(original);
      rewriter.eraseOp(producer);
      continue;
    }
    LDBG() << "Fused " << OpWithFlags(producer, OpPrintingFlags().skipRegions())
           << " into its consumer at " << consumer.getLoc();
    // A copy has no body ops to carry its location, so record it here unless
    // the copy is free.
    if (!isFreeToRecompute(cast<LinalgOp>(producer)))
      fusion->fusedOp->setLoc(
          rewriter.getFusedLoc({consumer.getLoc(), producer->getLoc()}));
    rewriter.replaceOp(consumer,
                       fusion->replacements.lookup(consumer.getResult(0)));
    rewriter.eraseOp(producer);
    eraseIfDead(rewriter, original);
    consumer = cast<GenericOp>(fusion->fusedOp);
    --index;
  }
  return consumer;
}

/// Returns the contraction whose only use is `value`, if `consumer` can be its
/// epilogue, and otherwise null.
static LinalgOp getContraction(Value value, Operation *consumer) {
  auto op = value.getDefiningOp<LinalgOp>();
  return isCandidate(op) && acceptsEpilogue(op) && value.hasOneUse() &&
                 op->getBlock() == consumer->getBlock()
             ? op
             : nullptr;
}

/// Returns whether `use` reads a reshaped contraction or epilogue, which its
/// owner can extend if it moves before the reshape.
static bool readsReshapedEpilogue(OpOperand *use) {
  auto expand = use->get().getDefiningOp<tensor::ExpandShapeOp>();
  auto op = expand ? expand.getSrc().getDefiningOp<LinalgOp>() : nullptr;
  auto consumer = dyn_cast<LinalgOp>(use->getOwner());
  return op && op->hasOneUse() && expand->hasOneUse() && consumer &&
         consumer.getNumReductionLoops() == 0 && consumer.isDpsInput(use) &&
         isVectorizable(consumer) && !hasFixedDestination(consumer) &&
         (acceptsEpilogue(op) ||
          llvm::any_of(op->getOperands(), [&](Value value) {
            return getContraction(value, consumer);
          }));
}

/// Clones the init op of the reduction `op` directly before it, where the
/// default schedule can fuse the two. Bufferization would copy a shared init.
static void duplicateInitOperand(IRRewriter &rewriter, LinalgOp op) {
  OpOperand &init = *op.getDpsInitOperand(0);
  assert(op.getNumReductionLoops() > 0 && "expected a reduction");
  Value original = init.get();
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  if (SplatElementsAttr splat; matchPattern(original, m_Constant(&splat))) {
    Value scalar = arith::ConstantOp::create(
        rewriter, loc, cast<TypedAttr>(splat.getSplatValue<Attribute>()));
    init.set(linalg::FillOp::create(rewriter, loc, scalar,
                                    createEmptyLike(rewriter, loc, original))
                 .getResult(0));
    return;
  }
  auto initOp = original.getDefiningOp<LinalgOp>();
  if (!isCandidate(initOp) || !isFreeToRecompute(initOp))
    return;
  Value target = initOp.getDpsInits()[0];
  if (!isa<BlockArgument>(target) && !hasFixedDestination(initOp))
    target = createEmptyLike(rewriter, loc, target);
  Operation *clonedInitOp = rewriter.clone(*initOp);
  clonedInitOp->setOperand(1, target);
  init.set(clonedInitOp->getResult(0));
  eraseIfDead(rewriter, original);
}

/// Makes the elementwise `op` overwrite an input that has no other use, and so
/// is already in the cache. Otherwise `op` gets an unshared destination. If
/// `op` can be an epilogue, its contraction moves directly before it.
static void chooseDestination(IRRewriter &rewriter, LinalgOp op) {
  OpOperand &init = *op.getDpsInitOperand(0);
  AffineMap map = op.getMatchingIndexingMap(&init);
  if (op.payloadUsesValueFromOperand(&init) || !map.isPermutation() ||
      isa<BlockArgument>(init.get()) || hasFixedDestination(op))
    return;
  Value oldDestination = init.get();
  LinalgOp contraction;
  for (Value input : op.getDpsInputs())
    if (LinalgOp other = getContraction(input, op);
        other && op.getNumReductionLoops() == 0 &&
        (!contraction || contraction->isBeforeInBlock(other)))
      contraction = other;
  if (contraction) {
    auto initOp = contraction.getDpsInits()[0].getDefiningOp<LinalgOp>();
    if (initOp && initOp->getNextNode() == contraction && initOp->hasOneUse())
      initOp->moveBefore(op);
    contraction->moveBefore(op);
  }
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value value = input->get();
    if (value.getDefiningOp<LinalgOp>() &&
        (!contraction || value == contraction->getResult(0)) &&
        value.getType() == oldDestination.getType() && value.hasOneUse() &&
        readsEachElementOnce(op, *input) &&
        llvm::all_of(llvm::zip(op.getMatchingIndexingMap(input).getResults(),
                               map.getResults()),
                     [](auto pair) {
                       auto [read, written] = pair;
                       return read == written || isa<AffineConstantExpr>(read);
                     })) {
      LDBG() << "Reusing input " << input->getOperandNumber()
             << " as the destination of the op at " << op.getLoc();
      init.set(value);
      return;
    }
  }
  rewriter.setInsertionPoint(op);
  if (oldDestination.getDefiningOp<linalg::FillOp>() ||
      (oldDestination.getDefiningOp<tensor::EmptyOp>() &&
       (contraction || !oldDestination.hasOneUse())))
    init.set(createEmptyLike(rewriter, op.getLoc(), oldDestination));
}

namespace {
struct Fuse : bench::impl::FuseBase<Fuse> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet patterns(context);
    linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
    // TOSA reshapes a weight after it transposes it.
    linalg::populateFoldReshapeOpsByExpansionPatterns(
        patterns, [](OpOperand *use) {
          auto copy = use->get().getDefiningOp<LinalgOp>();
          return isCandidate(copy) && getCopySource(copy) &&
                 isConstant(copy->getOperand(0));
        });
    linalg::populateFoldReshapeOpsByCollapsingPatterns(patterns,
                                                       readsReshapedEpilogue);
    cleanupPatterns = std::move(patterns);
    return success();
  }

  void runCleanupPatterns() {
    SmallVector<Operation *> ops = getLargeOps(getOperation());
    getOperation()->walk([&](tensor::ExpandShapeOp op) { ops.push_back(op); });
    (void)applyOpPatternsGreedily(
        ops, cleanupPatterns,
        GreedyRewriteConfig().setStrictness(
            GreedyRewriteStrictness::ExistingAndNewOps));
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (Operation *op : getLargeOps(getOperation()))
      if (!isa<linalg::FillOp>(op))
        if (GenericOp generic = generalize(rewriter, cast<LinalgOp>(op)))
          skipInterleavedZeros(rewriter, generic);
    // The second round fuses the ops that the cleanup moved before a reshape.
    for (int round = 0; round < 2; ++round) {
      runCleanupPatterns();
      // Only ops before the current one are erased.
      for (Operation *op : getLargeOps(getOperation())) {
        GenericOp generic = isa<linalg::FillOp>(op)
                                ? nullptr
                                : generalize(rewriter, cast<LinalgOp>(op));
        if (!generic || !isVectorizable(generic, /*allowBooleans=*/true))
          continue;
        generic = fuseProducers(rewriter, moveInitToInput(rewriter, generic));
        if (generic.getNumReductionLoops() != 0)
          duplicateInitOperand(rewriter, generic);
      }
    }
    runCleanupPatterns();
    for (Operation *op : getLargeOps(getOperation()))
      if (op->getNumResults() == 1)
        chooseDestination(rewriter, cast<LinalgOp>(op));
  }

  FrozenRewritePatternSet cleanupPatterns;
};
} // namespace
