//===- RaiseOpenMP.cpp - Converts OpenMP loops to scf loops ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP lets an implementation run a parallel region with a team of one
// thread, which reduces most constructs to their bodies. Worksharing loops
// become `scf.parallel`, so that they are analyzed, checked for races and
// distributed over `--threads` like any other loop, and no OpenMP runtime is
// needed.
//
//===----------------------------------------------------------------------===//

#include "bench/Pipelines/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-raise-openmp"

using namespace mlir;
using namespace bench;

namespace bench {
#define GEN_PASS_DEF_RAISEOPENMP
#include "bench/Pipelines/Passes.h.inc"
} // namespace bench

/// Moves the body of the OpenMP op `op` to the insertion point of `rewriter`.
/// `arguments` replace those of its entry block.
static void moveOpenMPBody(IRRewriter &rewriter, Operation *op,
                           ValueRange arguments) {
  Region &body = op->getRegion(0);
  rewriter.replaceAllUsesWith(body.getArguments(), arguments);
  body.front().eraseArguments(0, arguments.size());
  Operation *next = &*rewriter.getInsertionPoint();
  for (Block &block : body) {
    if (block.empty() || !isa<omp::TerminatorOp, omp::YieldOp>(block.back()))
      continue;
    block.back().erase();
    rewriter.setInsertionPointToEnd(&block);
    if (!body.hasOneBlock())
      scf::YieldOp::create(rewriter, op->getLoc());
  }
  if (body.hasOneBlock())
    return rewriter.inlineBlockBefore(&body.front(), next);
  rewriter.setInsertionPoint(next);
  scf::ExecuteRegionOp::create(rewriter, op->getLoc(), TypeRange())
      .getRegion()
      .takeBody(body);
}

/// Returns whether `value` is memory that each thread of `team` allocates or
/// reduces into, or may be a view of such memory.
static bool isThreadPrivate(Value value, omp::ParallelOp team) {
  if (!team.getRegion().isAncestor(value.getParentRegion()) ||
      value.getType().isIntOrIndexOrFloat())
    return false;
  Operation *op = value.getDefiningOp();
  return !op || !isMemoryEffectFree(op) || op->getNumRegions() > 0 ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return isThreadPrivate(operand, team);
         });
}

/// Returns whether different threads may run the iterations of `nest`.
static bool hasIndependentIterations(omp::LoopNestOp nest) {
  auto team = nest->getParentOfType<omp::ParallelOp>();
  SmallVector<omp::LoopWrapperInterface> wrappers;
  nest.gatherWrappers(wrappers);
  if (!team || !isa<omp::WsloopOp>(wrappers.back()))
    return false;
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(nest.getRegion(), captures);
  if (llvm::any_of(captures,
                   [&](Value value) { return isThreadPrivate(value, team); }))
    return false;
  WalkResult walk = nest.walk([](Operation *op) {
    auto call = dyn_cast<CallOpInterface>(op);
    auto callee =
        call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee()) : nullptr;
    bool queriesTeam =
        callee && callee.getLeafReference().strref().starts_with("omp_");
    return queriesTeam || isa<omp::CriticalOp, omp::OrderedRegionOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

/// Replaces `nest` with loops whose steps are positive, as scf requires.
static void raiseLoopNest(IRRewriter &rewriter, omp::LoopNestOp nest,
                          bool isParallel) {
  LDBG() << (isParallel ? "parallel" : "serial") << " loop: " << nest.getLoc();
  ImplicitLocOpBuilder builder(nest.getLoc(), nest);
  Type boundType = nest.getLoopSteps().front().getType();
  auto castTo = [&](Type type, Value value) {
    return value.getType() == type
               ? value
               : builder.createOrFold<arith::IndexCastOp>(type, value);
  };
  auto createIndex = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  Type indexType = builder.getIndexType();
  SmallVector<Value> signs, lowerBounds, upperBounds, steps;
  for (auto [lower, upper, step] :
       llvm::zip(nest.getLoopLowerBounds(), nest.getLoopUpperBounds(),
                 nest.getLoopSteps())) {
    Value isDescending = builder.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::slt, castTo(indexType, step), createIndex(0));
    signs.push_back(builder.createOrFold<arith::SelectOp>(
        isDescending, createIndex(-1), createIndex(1)));
    auto applySign = [&](Value value) {
      return builder.createOrFold<arith::MulIOp>(castTo(indexType, value),
                                                 signs.back());
    };
    lowerBounds.push_back(applySign(lower));
    upperBounds.push_back(builder.createOrFold<arith::AddIOp>(
        applySign(upper), createIndex(nest.getLoopInclusive())));
    steps.push_back(applySign(step));
  }

  SmallVector<Value> indices;
  if (isParallel) {
    auto loop =
        scf::ParallelOp::create(builder, lowerBounds, upperBounds, steps);
    indices = loop.getInductionVars();
    builder.setInsertionPointToStart(loop.getBody());
  } else {
    for (scf::ForOp loop : scf::buildLoopNest(builder, nest.getLoc(),
                                              lowerBounds, upperBounds, steps)
                               .loops) {
      indices.push_back(loop.getInductionVar());
      builder.setInsertionPointToStart(loop.getBody());
    }
  }
  for (auto [index, sign] : llvm::zip(indices, signs))
    index = castTo(boundType, builder.createOrFold<arith::MulIOp>(index, sign));
  rewriter.restoreInsertionPoint(builder.saveInsertionPoint());
  moveOpenMPBody(rewriter, nest, indices);
  nest.erase();
}

/// Replaces `op` with its body, as one thread executes it. That thread reduces
/// directly into the shared variables. Other clauses with block arguments are
/// not supported.
static LogicalResult inlineConstruct(IRRewriter &rewriter, Operation *op) {
  SmallVector<Value> variables;
  if (auto clauses = dyn_cast<omp::BlockArgOpenMPOpInterface>(op))
    variables = clauses.getReductionVars();
  if (variables.size() != op->getRegion(0).getNumArguments())
    return op->emitError() << "cannot lower the private variables of '"
                           << op->getName()
                           << "'; allocate them inside its region";
  rewriter.setInsertionPoint(op);
  moveOpenMPBody(rewriter, op, variables);
  op->erase();
  return success();
}

namespace {
struct RaiseOpenMPPass : bench::impl::RaiseOpenMPBase<RaiseOpenMPPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<std::pair<omp::LoopNestOp, bool>> nests;
    module.walk([&](omp::LoopNestOp nest) {
      nests.emplace_back(nest, hasIndependentIterations(nest));
    });
    IRRewriter rewriter(module);
    for (auto [nest, isParallel] : nests)
      raiseLoopNest(rewriter, nest, isParallel);

    WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
      if (isa<omp::ParallelOp, omp::WsloopOp, omp::SimdOp, omp::SingleOp,
              omp::MasterOp, omp::CriticalOp, omp::OrderedRegionOp>(op))
        return inlineConstruct(rewriter, op);
      if (isa<omp::BarrierOp, omp::FlushOp, omp::DeclareReductionOp,
              omp::CriticalDeclareOp>(op))
        op->erase();
      else if (isa_and_present<omp::OpenMPDialect>(op->getDialect()) &&
               !op->hasTrait<OpTrait::IsTerminator>())
        return op->emitError()
               << "cannot lower '" << op->getName()
               << "'; of OpenMP, bench-opt runs parallel regions with "
                  "worksharing loops. Compile other code separately, and pass "
                  "it with --implementation";
      return success();
    });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
