//===- Deallocate.cpp - Free each buffer after its last use ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nearly every buffer of a network is live within a single block. This pass
// frees those buffers in time linear in their uses. Upstream's ownership-based
// deallocation, which is quadratic, runs only if a buffer escapes its block or
// has an unknown owner. It runs with dynamic ownership, which returns an
// ownership flag instead of copying a result.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Runtime/ABI.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-deallocate"

namespace bench {
#define GEN_PASS_DEF_DEALLOCATE
#include "bench/Transforms/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

static constexpr StringLiteral kManualDeallocationAttr =
    bufferization::BufferizationDialect::kManualDeallocation;

static void markManualDeallocation(Operation *op) {
  op->setAttr(kManualDeallocationAttr, UnitAttr::get(op->getContext()));
}

namespace {
/// Determines whether an op returns newly allocated buffers, which the
/// enclosing function then owns.
class FreshBufferAnalysis {
public:
  bool operator()(Operation *op) {
    if (isa_and_present<memref::AllocOp>(op))
      return true;
    auto call = dyn_cast_if_present<func::CallOp>(op);
    return call && returnsFresh(symbols.lookupNearestSymbolFrom<func::FuncOp>(
                       op, call.getCalleeAttr()));
  }

private:
  /// Returns whether each buffer result of `function` is a distinct new
  /// allocation. By MLIR's convention, this is true for a declaration.
  bool returnsFresh(func::FuncOp function) {
    if (auto [entry, isNew] = cachedResults.try_emplace(function, false);
        !isNew)
      return entry->second;
    bool isFresh = true;
    function.walk([&](func::ReturnOp op) {
      SmallPtrSet<Value, 4> roots;
      for (Value value : op.getOperands()) {
        Value root = getRootBuffer(value);
        if (isa<BaseMemRefType>(value.getType()))
          isFresh &= roots.insert(root).second && (*this)(root.getDefiningOp());
      }
    });
    return cachedResults[function] = isFresh;
  }

  SymbolTableCollection symbols;
  DenseMap<Operation *, bool> cachedResults;
};

/// Describes how the lifetime of a newly allocated buffer ends.
struct BufferLifetime {
  Value buffer;
  /// The op before which the buffer is dead.
  Operation *end;
  /// Lists the ops that deallocate the buffer.
  SmallVector<Operation *, 1> deallocs;
  bool isReturned = false;
  /// The buffer escapes its block, so it needs ownership analysis.
  bool escapes = false;
};
} // namespace

/// Returns the only `func.return` of the function with several blocks that
/// contains `block`, if `block` runs exactly once before it.
static Operation *findSoleExit(Block *block) {
  auto function = dyn_cast<func::FuncOp>(block->getParentOp());
  if (!function || function.getBody().hasOneBlock() ||
      !llvm::hasSingleElement(function.getOps<func::ReturnOp>()))
    return nullptr;
  Operation *exit = *function.getOps<func::ReturnOp>().begin();
  return !block->isReachable(block) &&
                 DominanceInfo().dominates(block, exit->getBlock())
             ? exit
             : nullptr;
}

static BufferLifetime computeLifetime(Value buffer,
                                      FreshBufferAnalysis &isFresh) {
  BufferLifetime lifetime{buffer, buffer.getDefiningOp()->getNextNode()};
  Block *block = buffer.getParentBlock();
  Operation *exit = findSoleExit(block);
  for (OpOperand *use : getAliasUses(buffer, isFresh)) {
    Operation *user = use->getOwner();
    Operation *ancestor = block->findAncestorOpInBlock(*user);
    bool mustAlias = getRootBuffer(use->get()) == buffer;
    bool leavesBlock = !ancestor || ancestor == block->getTerminator();
    if (isa<memref::DeallocOp>(user) && mustAlias)
      lifetime.deallocs.push_back(user);
    else if (isa<func::ReturnOp>(user) && mustAlias && (ancestor || exit))
      lifetime.isReturned = true;
    else if ((leavesBlock && !exit) ||
             isa<func::ReturnOp, memref::DeallocOp, memref::ReallocOp>(user) ||
             isEscapingUse(*use))
      lifetime.escapes = true;
    else if (leavesBlock)
      lifetime.end = exit;
    else if (lifetime.end != exit && !ancestor->isBeforeInBlock(lifetime.end))
      lifetime.end = ancestor->getNextNode();
  }
  lifetime.escapes &= lifetime.deallocs.empty() && !lifetime.isReturned;
  return lifetime;
}

/// Frees the buffer after its last use unless the IR already frees it, and
/// excludes it from ownership analysis.
static void insertDeallocation(BufferLifetime &lifetime) {
  if (lifetime.deallocs.empty() && (lifetime.isReturned || lifetime.escapes))
    return;
  if (lifetime.deallocs.empty()) {
    LDBG() << "freeing the buffer from " << lifetime.buffer.getLoc()
           << " before " << lifetime.end->getName();
    OpBuilder builder(lifetime.end);
    lifetime.deallocs.push_back(memref::DeallocOp::create(
        builder, lifetime.buffer.getLoc(), lifetime.buffer));
  }
  markManualDeallocation(lifetime.buffer.getDefiningOp());
  llvm::for_each(lifetime.deallocs, markManualDeallocation);
}

/// Drops the ownership flags that follow the first `resultCount` results. A
/// harness determines ownership from the allocated pointer instead.
static void dropOwnershipFlags(func::FuncOp function, unsigned resultCount) {
  assert(resultCount <= function.getNumResults() &&
         "the function lost results");
  BitVector flags(function.getNumResults());
  flags.set(resultCount, flags.size());
  function.walk([&](func::ReturnOp op) { op->eraseOperands(flags); });
  (void)function.eraseResults(flags);
}

namespace {
struct Deallocate : bench::impl::DeallocateBase<Deallocate> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    createLiftControlFlowToSCFPass()->getDependentDialects(registry);
  }
  void runOnOperation() override;
  LogicalResult runOwnershipAnalysis();
};
} // namespace

LogicalResult Deallocate::runOwnershipAnalysis() {
  LDBG() << "falling back to ownership-based deallocation";
  ModuleOp module = getOperation();
  module.walk([](memref::DeallocOp dealloc) {
    if (!dealloc->hasAttr(kManualDeallocationAttr))
      dealloc.erase();
  });
  SmallVector<std::pair<func::FuncOp, unsigned>> entryFunctions;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isPublic() && countSymbolUses(function) == 0) {
      entryFunctions.emplace_back(function, function.getNumResults());
      function.setPrivate();
    }
  }
  // The analysis breaks an `affine.for` that carries buffers, and rejects loops
  // of branches.
  OpPassManager pipeline(module.getOperationName());
  WalkResult loopSearch = module.walk([](Block *block) {
    return block->isReachable(block) ? WalkResult::interrupt()
                                     : WalkResult::advance();
  });
  if (loopSearch.wasInterrupted())
    pipeline.addPass(createLiftControlFlowToSCFPass());
  if (failed(parsePassPipeline("lower-affine,buffer-deallocation-pipeline{"
                               "private-function-dynamic-ownership},"
                               "convert-bufferization-to-memref",
                               pipeline)) ||
      failed(runPipeline(pipeline, module)))
    return failure();
  for (auto [function, resultCount] : entryFunctions) {
    dropOwnershipFlags(function, resultCount);
    function.setPublic();
  }
  return success();
}

static void raiseAlignment(Operation *op) {
  constexpr int64_t kMinAlignment = bench::abi::kAlignment;
  auto alignment = op->getAttrOfType<IntegerAttr>("alignment");
  if (!alignment || alignment.getInt() < kMinAlignment)
    op->setAttr("alignment", Builder(op).getI64IntegerAttr(kMinAlignment));
}

void Deallocate::runOnOperation() {
  FreshBufferAnalysis isFresh;
  std::vector<BufferLifetime> lifetimes;
  bool needsOwnership = false;
  getOperation().walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::GlobalOp>(op))
      raiseAlignment(op);
    if (!isa<memref::AllocOp, CallOpInterface, bufferization::CloneOp,
             memref::ReallocOp>(op))
      return;
    for (Value result : op->getResults()) {
      if (!isa<BaseMemRefType>(result.getType()))
        continue;
      if (isFresh(op))
        lifetimes.push_back(computeLifetime(result, isFresh));
      needsOwnership |= !isFresh(op) || lifetimes.back().escapes;
    }
  });
  // Ownership analysis always frees call results, so they are left to it.
  for (BufferLifetime &lifetime : lifetimes)
    if (!needsOwnership || lifetime.buffer.getDefiningOp<memref::AllocOp>())
      insertDeallocation(lifetime);
  if (needsOwnership && failed(runOwnershipAnalysis()))
    return signalPassFailure();
  getOperation().walk([](Operation *op) {
    op->removeDiscardableAttr(kManualDeallocationAttr);
  });
}
