//===- NodeOutliner.cpp - Outlining nodes into functions ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An outlined node must run as fast as it would inline. Its constants and views
// are therefore rematerialized in the function, which leaves whole buffers as
// the arguments. These get the alignment and `noalias` attributes that are
// provable at the call site.
//
//===----------------------------------------------------------------------===//

#include "NodeOutliner.h"

#include "Harness.h"
#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Runtime/ABI.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-instrument-nodes"

using namespace mlir;
using namespace bench;

/// A constant global with at most this many elements, such as an exponent, is
/// read inside the function so that LLVM can fold it.
static constexpr int64_t kMaxClonedElements = 4;

static ArrayAttr getAlwaysInline(MLIRContext *context) {
  return Builder(context).getStrArrayAttr({"alwaysinline"});
}

bool NodeOutliner::isInlined(func::FuncOp function) {
  return function->getAttr("passthrough") ==
         getAlwaysInline(function.getContext());
}

static bool freesOuterBuffer(NodeOp node) {
  WalkResult walk = node.walk([&](memref::DeallocOp dealloc) {
    Region *definingRegion =
        getRootBuffer(dealloc.getMemref()).getParentRegion();
    return node.getBody().isAncestor(definingRegion) ? WalkResult::advance()
                                                     : WalkResult::interrupt();
  });
  return walk.wasInterrupted();
}

bool NodeOutliner::shouldClone(Operation *op) {
  if (auto global = dyn_cast<memref::GetGlobalOp>(op))
    return global.getType().getNumElements() <= kMaxClonedElements &&
           symbols.lookup<memref::GlobalOp>(global.getName()).getConstant();
  return op->hasTrait<OpTrait::ConstantLike>() ||
         (isa<ViewLikeOpInterface>(op) && !op->hasAttr(kPlannedAttr));
}

std::optional<int64_t> NodeOutliner::getDistinctAlignment(Value buffer) {
  if (auto argument = dyn_cast<BlockArgument>(buffer))
    return distinctArgumentBlocks.contains(argument.getOwner())
               ? std::optional<int64_t>(bench::abi::kAlignment)
               : std::nullopt;
  Operation *op = buffer.getDefiningOp();
  if (auto node = dyn_cast<NodeOp>(op))
    return getDistinctAlignment(node.getBody().front().back().getOperand(
        cast<OpResult>(buffer).getResultNumber()));
  if (op->hasAttr(kPlannedAttr))
    return bench::abi::kAlignment;
  if (auto read = dyn_cast<memref::GetGlobalOp>(op)) {
    // `noalias` is valid for constants, because nothing writes them.
    auto global = symbols.lookup<memref::GlobalOp>(read.getName());
    if (!global.getConstant())
      return std::nullopt;
    op = global;
  }
  if (!isa<memref::AllocOp, memref::AllocaOp, memref::GlobalOp>(op))
    return std::nullopt;
  auto alignment = op->getAttrOfType<IntegerAttr>("alignment");
  return alignment ? alignment.getInt() : 1;
}

void NodeOutliner::annotateBuffers(func::FuncOp function, ValueRange operands) {
  SmallVector<Value> buffers;
  SmallVector<int64_t> alignments;
  bool areDistinct = true;
  bool usesBarePointers =
      llvm::none_of(function.getResultTypes(), llvm::IsaPred<BaseMemRefType>);
  for (auto [operand, argument] :
       llvm::zip(operands, function.getArguments())) {
    Type type = operand.getType();
    if (!isa<BaseMemRefType>(type)) {
      areDistinct &= type.getDialect().getNamespace() == "builtin";
      continue;
    }
    std::optional<int64_t> alignment = getDistinctAlignment(operand);
    areDistinct &= alignment && isa<MemRefType>(type);
    usesBarePointers &= hasStaticIdentityLayout(type);
    buffers.push_back(argument);
    alignments.push_back(alignment.value_or(1));
  }

  auto builder = OpBuilder::atBlockBegin(&function.front());
  if (usesBarePointers)
    function->setAttr("llvm.bareptr", builder.getUnitAttr());
  if (!areDistinct || buffers.empty())
    return;
  if (usesBarePointers) {
    for (auto [buffer, alignment] : llvm::zip(buffers, alignments)) {
      unsigned index = cast<BlockArgument>(buffer).getArgNumber();
      function.setArgAttr(index, "llvm.noalias", builder.getUnitAttr());
      function.setArgAttr(index, "llvm.align",
                          builder.getI64IntegerAttr(alignment));
    }
    return;
  }
  // Expanding a descriptor into several arguments drops `llvm.noalias`.
  auto distinct =
      memref::DistinctObjectsOp::create(builder, function.getLoc(), buffers);
  for (auto [buffer, result] : llvm::zip(buffers, distinct.getResults()))
    buffer.replaceAllUsesExcept(result, distinct);
}

func::FuncOp NodeOutliner::insertOrDeduplicate(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  SmallVector<func::FuncOp, 1> &candidates = functionsByHash[hash];
  for (func::FuncOp other : candidates) {
    if (other.getFunctionType() == function.getFunctionType() &&
        other.getArgAttrs() == function.getArgAttrs() &&
        other->getAttr("passthrough") == function->getAttr("passthrough") &&
        OperationEquivalence::isRegionEquivalentTo(
            &other.getBody(), &function.getBody(),
            OperationEquivalence::IgnoreLocations)) {
      LDBG() << "sharing @" << other.getName() << " for @"
             << function.getName();
      function.erase();
      return other;
    }
  }
  // Insert at the front, because call lowering looks up callees linearly.
  symbols.insert(function, symbols.getOp()->getRegion(0).front().begin());
  return candidates.emplace_back(function);
}

std::optional<OutlinedFunction> NodeOutliner::createFunction(NodeOp node,
                                                             bool mayInline) {
  if (freesOuterBuffer(node))
    return std::nullopt;
  auto [function, operands] =
      cloneIntoFunction(node, prefix + ".node" + Twine(node.getId()),
                        [&](Operation *op) { return shouldClone(op); });
  // LLVM inlines a tiny node, after optimizing it once for all call sites.
  if (mayInline && llvm::all_of(node.getOps(),
                                [](Operation &op) { return isTinyOp(&op); })) {
    function->setAttr("passthrough", getAlwaysInline(node.getContext()));
    function->setAttr(
        "llvm.linkage",
        LLVM::LinkageAttr::get(node.getContext(), LLVM::Linkage::Internal));
  } else {
    if (llvm::all_of(node.getOps(), [](Operation &op) {
          return op.hasAttr(kVectorizedAttr) || isa<YieldOp>(op);
        }))
      function->setAttr("passthrough",
                        Builder(node).getStrArrayAttr({kVectorizedAttr}));
    preventInlining(function);
  }
  annotateBuffers(function, operands);
  return OutlinedFunction{insertOrDeduplicate(function), operands};
}

void NodeOutliner::outlineNode(NodeOp node) {
  bool hasLoop = llvm::any_of(node.getOps(), [](Operation &op) {
    return op.getNumRegions() > 0 ||
           (isa<memref::CopyOp>(op) && !isTinyOp(&op));
  });
  if (!hasLoop ||
      llvm::any_of(node.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return;
  if (std::optional<OutlinedFunction> outlined =
          createFunction(node, /*mayInline=*/true))
    replaceWithCall(node, *outlined);
}
