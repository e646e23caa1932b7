//===- SplitLongFunctions.cpp - Bound function length for LLVM ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Several LLVM passes take time quadratic in a function's length, and the entry
// function of a network has thousands of nodes. This pass outlines consecutive
// nodes in chunks, each long enough that the call overhead is negligible. A
// chunk is compiled and cached separately, so an edit recompiles only one
// chunk.
//
// Most chunks only call nodes. They are marked as dispatchers, for which code
// generation skips the optimizations that have nothing to work on.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "NodeOutliner.h"
#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Transforms/Outlining.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-split-long-functions"

namespace bench {
#define GEN_PASS_DEF_SPLITLONGFUNCTIONS
#include "bench/Transforms/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

/// A chunk ends once its nodes reach `kChunkWeight`. A node with a `noinline`
/// call weighs `kCallWeight`, and any other node weighs 1.
static constexpr size_t kChunkWeight = 64;
static constexpr size_t kCallWeight = 4;
/// A function within both of these limits is not split.
static constexpr size_t kMaxUnsplitNodes = 512;
static constexpr size_t kMaxUnsplitCalls = 32;
/// A thread needs 500 ns for this many FLOPs or bytes, and 2 ns for a call.
static constexpr double kMinWorkPerTinyCall = 1e5;
/// More inlined copies of tiny nodes than this overflow the instruction cache,
/// so they are no faster than calls.
static constexpr size_t kMaxInlinedCalls = 1024;
/// A harness that passes more scalars than this is a dispatcher.
static constexpr int64_t kMaxOptimizedScalars = 512;

static void markAsDispatcher(func::FuncOp function) {
  Builder builder(function);
  SmallVector<Attribute> forwarded{builder.getStringAttr(kDispatcherAttr)};
  if (auto existing = function->getAttrOfType<ArrayAttr>("passthrough"))
    forwarded.insert(forwarded.begin(), existing.begin(), existing.end());
  function->setAttr("passthrough", builder.getArrayAttr(forwarded));
}

/// Returns whether `function` only computes addresses, allocates, frees,
/// copies, and calls functions that `isAllowedCallee` accepts.
static bool onlyDispatches(func::FuncOp function, SymbolTable &symbols,
                           function_ref<bool(func::FuncOp)> isAllowedCallee) {
  WalkResult walk = function.getBody().walk([&](Operation *op) {
    if (isa<arith::ConstantOp>(op) && op->use_empty())
      return WalkResult::advance();
    auto call = dyn_cast<func::CallOp>(op);
    bool isAllowed =
        call ? isAllowedCallee(symbols.lookup<func::FuncOp>(call.getCallee()))
             : isa<NodeOp, YieldOp, StartOp, MarkOp, BarrierOp, func::ReturnOp,
                   arith::ConstantOp, memref::GetGlobalOp, memref::ViewOp,
                   memref::SubViewOp, memref::ExpandShapeOp,
                   memref::CollapseShapeOp, memref::ReinterpretCastOp,
                   memref::CastOp, memref::AllocOp, memref::DeallocOp,
                   memref::CopyOp>(op);
    // Types such as tensors and vectors may need further lowerings.
    isAllowed &= llvm::all_of(op->getResultTypes(), [](Type type) {
      return isa<MemRefType>(type) || type.isIntOrIndexOrFloat();
    });
    return isAllowed ? WalkResult::advance() : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

/// A dispatcher calls `memcpy` where optimized code may have a few moves, so it
/// has tiny copies only if `areCallsNegligible`.
static void markIfDispatcher(func::FuncOp function, SymbolTable &symbols,
                             bool areCallsNegligible) {
  WalkResult copyWalk = function.walk([&](memref::CopyOp copy) {
    return areCallsNegligible || !isTinyOp(copy) ? WalkResult::advance()
                                                 : WalkResult::interrupt();
  });
  if (!copyWalk.wasInterrupted() &&
      onlyDispatches(function, symbols,
                     [](func::FuncOp callee) { return callee.getNoInline(); }))
    markAsDispatcher(function);
}

/// Returns whether `chunk` needs only the aligned pointer of each descriptor
/// that it receives, and returns none.
static bool canUseBarePointers(func::FuncOp chunk, SymbolTable &symbols) {
  auto isMemRef = llvm::IsaPred<BaseMemRefType>;
  WalkResult deallocWalk =
      chunk.walk([](memref::DeallocOp) { return WalkResult::interrupt(); });
  return !deallocWalk.wasInterrupted() &&
         llvm::none_of(chunk.getResultTypes(), isMemRef) &&
         llvm::all_of(
             llvm::make_filter_range(chunk.getArgumentTypes(), isMemRef),
             hasStaticIdentityLayout) &&
         onlyDispatches(chunk, symbols, [](func::FuncOp callee) {
           return callee->hasAttr("llvm.bareptr");
         });
}

/// Returns whether `op` is cloned into each chunk that uses it.
static bool isRematerializable(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() ||
         isa<memref::GetGlobalOp, ViewLikeOpInterface>(op);
}

static void outlineChunk(Operation *first, Operation *last, const Twine &name,
                         SymbolTable &symbols, bool areCallsNegligible) {
  SmallVector<Operation *> ops;
  SmallPtrSet<Operation *, 16> members;
  auto isDefinedOutside = [&](Value value) {
    return !members.contains(value.getDefiningOp());
  };
  for (Operation &op : llvm::make_early_inc_range(llvm::make_range(
           first->getIterator(), std::next(last->getIterator())))) {
    if ((isRematerializable(&op) || isa<memref::AllocaOp>(op)) &&
        llvm::all_of(op.getOperands(), isDefinedOutside))
      op.moveBefore(first);
    else
      members.insert(ops.emplace_back(&op));
  }
  NodeOp chunk = wrapInNode(ops, /*id=*/0);
  OutlinedFunction outlined =
      cloneIntoFunction(chunk, name, isRematerializable);
  preventInlining(outlined.function);
  markIfDispatcher(outlined.function, symbols, areCallsNegligible);
  if (canUseBarePointers(outlined.function, symbols))
    outlined.function->setAttr("llvm.bareptr",
                               UnitAttr::get(chunk.getContext()));
  symbols.insert(outlined.function);
  replaceWithCall(chunk, outlined);
  unwrapNode(chunk);
}

static bool hasNoInlineCall(Operation *node, SymbolTable &symbols) {
  WalkResult walk = node->walk([&](func::CallOp call) {
    return symbols.lookup<func::FuncOp>(call.getCallee()).getNoInline()
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return walk.wasInterrupted();
}

namespace {
struct TopLevelNode {
  Operation *op;
  bool hasCall;
};
} // namespace

/// Returns the nodes of `function`, or none if it is not to be split.
static SmallVector<TopLevelNode> findNodesToSplit(func::FuncOp function,
                                                  SymbolTable &symbols) {
  if (!function.getBody().hasOneBlock())
    return {};
  SmallVector<TopLevelNode> nodes;
  size_t callCount = 0;
  for (Operation &op : function.front()) {
    // A dynamic stack allocation cannot be hoisted, and would not outlive its
    // chunk.
    if (isa<memref::AllocaOp>(op) && op.getNumOperands())
      return {};
    if (!isa<NodeOp, CaptureOp>(op) && getOpKind(&op) == OpKind::NoCost)
      continue;
    nodes.push_back({&op, hasNoInlineCall(&op, symbols)});
    callCount += nodes.back().hasCall;
  }
  if (nodes.size() <= kMaxUnsplitNodes && callCount <= kMaxUnsplitCalls)
    return {};
  return nodes;
}

static void splitFunction(func::FuncOp function, SymbolTable &symbols,
                          bool areCallsNegligible) {
  SmallVector<TopLevelNode> nodes = findNodesToSplit(function, symbols);
  if (nodes.empty())
    return;
  LDBG() << "splitting @" << function.getName() << ", with " << nodes.size()
         << " nodes";
  // Such chunks are mostly dispatchers, for which the cost of each compilation
  // unit exceeds that of the calls.
  size_t callWeight =
      areCallsNegligible && nodes.size() > kMaxUnsplitNodes ? 1 : kCallWeight;
  for (size_t next = 0, chunk = 0; next < nodes.size(); ++chunk) {
    Operation *first = nodes[next].op;
    for (size_t weight = 0; weight < kChunkWeight && next < nodes.size();
         ++next)
      weight += nodes[next].hasCall ? callWeight : 1;
    outlineChunk(first, nodes[next - 1].op,
                 function.getName() + ".run" + Twine(chunk), symbols,
                 areCallsNegligible);
  }
  if (function.getNoInline())
    markIfDispatcher(function, symbols, areCallsNegligible);
}

/// Returns whether `timed` is long, and making a call of each of its tiny nodes
/// would have no measurable effect on its time.
static bool hasNegligibleCalls(func::FuncOp timed, SymbolTable &symbols) {
  if (findNodesToSplit(timed, symbols).empty())
    return false;
  size_t tinyCount = llvm::count_if(timed.front(), [&](Operation &op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      return NodeOutliner::isInlined(
          symbols.lookup<func::FuncOp>(call.getCallee()));
    return isa<memref::CopyOp>(op) && isTinyOp(&op);
  });
  if (tinyCount == 0 || tinyCount > kMaxInlinedCalls)
    return true;
  LibraryMetadata metadata = readMetadata(timed->getParentOfType<ModuleOp>());
  double workPerThread =
      std::max(metadata.flops.value_or(0), metadata.bytes.value_or(0)) /
      static_cast<double>(metadata.build.threadCount);
  return workPerThread >= kMinWorkPerTinyCall * static_cast<double>(tinyCount);
}

/// Keeps the tiny nodes that `timed` repeats from being inlined. LLVM then
/// compiles each once, and not twice for each of its calls.
static void shareTinyNodes(func::FuncOp timed, SymbolTable &symbols) {
  DenseSet<Operation *> called;
  for (auto call : timed.getOps<func::CallOp>()) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!NodeOutliner::isInlined(callee) || called.insert(callee).second)
      continue;
    callee->removeAttr("passthrough");
    callee->removeAttr("llvm.linkage");
    preventInlining(callee);
  }
}

/// Returns the number of scalars that `call` passes after lowering.
static int64_t countScalars(func::CallOp call) {
  int64_t count = 0;
  for (Type type : call.getOperandTypes()) {
    auto memref = dyn_cast<MemRefType>(type);
    count += memref ? 3 + (2 * memref.getRank()) : 1;
  }
  return count;
}

namespace {
struct SplitLongFunctions
    : bench::impl::SplitLongFunctionsBase<SplitLongFunctions> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    // Only the timed function and its probed clone qualify, because any other
    // function may be called in a loop.
    DenseSet<StringAttr> negligibleCallers;
    MeasureOp harness = findHarness(getOperation());
    if (func::CallOp call = harness ? getTimedCall(harness) : nullptr) {
      auto timed = symbols.lookup<func::FuncOp>(call.getCallee());
      if (hasNegligibleCalls(timed, symbols)) {
        shareTinyNodes(timed, symbols);
        negligibleCallers = {
            timed.getSymNameAttr(),
            StringAttr::get(&getContext(), harness.getFunction() + ".probed")};
      }
    }
    for (func::FuncOp function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      for (MeasureOp measure : function.getOps<MeasureOp>()) {
        func::CallOp call = getTimedCall(measure);
        if (!call || countScalars(call) <= kMaxOptimizedScalars)
          continue;
        // A function that is not inlined is compiled in a unit of its own.
        preventInlining(function);
        markAsDispatcher(function);
      }
      // An outlined node that is one large copy only calls `memcpy`.
      if (function->hasAttr("llvm.bareptr") && function.getNoInline() &&
          llvm::hasSingleElement(function.getOps<memref::CopyOp>()))
        markIfDispatcher(function, symbols, /*areCallsNegligible=*/false);
      splitFunction(function, symbols,
                    negligibleCallers.contains(function.getSymNameAttr()));
    }
  }
};
} // namespace
