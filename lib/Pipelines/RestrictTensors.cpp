//===- RestrictTensors.cpp - Makes to_tensor ops bufferizable -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A `to_tensor` yields the elements that its buffer has at that point. With
// `restrict`, bufferization uses the buffer itself and assumes that nothing
// else accesses it. That is true of a copy, which is omitted where it is also
// true of the original.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/Buffers.h"
#include "bench/Pipelines/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-restrict-tensors"

using namespace mlir;
using namespace bench;
using bufferization::ToTensorOp;

namespace bench {
#define GEN_PASS_DEF_RESTRICTTENSORS
#include "bench/Pipelines/Passes.h.inc"
} // namespace bench

/// Returns whether `op` is the last op that can access the allocation `root`.
static bool isLastAccess(ToTensorOp op, Value root) {
  Block *block = op->getBlock();
  if (!root.getDefiningOp<memref::AllocOp>() || root.getParentBlock() != block)
    return false;
  return llvm::all_of(getAliasUses(root), [&](OpOperand *use) {
    Operation *user = use->getOwner();
    Operation *ancestor = block->findAncestorOpInBlock(*user);
    return user == op || (ancestor && ancestor->isBeforeInBlock(op) &&
                          !isa<ToTensorOp>(user) && !isEscapingUse(*use));
  });
}

/// Returns whether the buffer `root` has the same elements throughout a call.
static bool isNeverWritten(Value root, SymbolTableCollection &symbols) {
  if (auto read = root.getDefiningOp<memref::GetGlobalOp>())
    return symbols
        .lookupNearestSymbolFrom<memref::GlobalOp>(read, read.getNameAttr())
        .getConstant();
  // Only the harness is known to pass arguments that do not alias each other.
  auto function = dyn_cast<func::FuncOp>(root.getParentBlock()->getParentOp());
  if (!isa<BlockArgument>(root) || !function ||
      !root.getParentBlock()->isEntryBlock() ||
      !function.symbolKnownUseEmpty(function->getParentOp()))
    return false;
  return !getAccess(root, symbols).mayWrite &&
         llvm::none_of(getAliasUses(root), [](OpOperand *use) {
           auto other = dyn_cast<ToTensorOp>(use->getOwner());
           return other && other.getRestrict() && other.getWritable();
         });
}

/// Moves `op` down to its first use if the allocation `root` is uninitialized
/// at `op`, whose elements are then undefined. Dialect conversion puts the op
/// there when it means the elements that later ops write.
static void sinkIfUninitialized(ToTensorOp op, Value root) {
  Block *block = op->getBlock();
  if (!root.getDefiningOp<memref::AllocOp>() || root.getParentBlock() != block)
    return;
  for (OpOperand *use : getAliasUses(root))
    if (Operation *ancestor = block->findAncestorOpInBlock(*use->getOwner());
        ancestor && ancestor->isBeforeInBlock(op) &&
        (!isMemoryEffectFree(ancestor) || isEscapingUse(*use)))
      return;
  Operation *firstUser = &block->back();
  for (Operation *user : op->getUsers())
    if (Operation *ancestor = block->findAncestorOpInBlock(*user);
        ancestor && ancestor->isBeforeInBlock(firstUser))
      firstUser = ancestor;
  for (OpOperand *use : getAliasUses(root))
    if (Operation *ancestor = block->findAncestorOpInBlock(*use->getOwner());
        isa<memref::DeallocOp>(use->getOwner()) && ancestor &&
        ancestor->isBeforeInBlock(firstUser))
      firstUser = ancestor;
  if (firstUser != op)
    op->moveBefore(firstUser);
}

static void copyOperand(ToTensorOp op, MemRefType type) {
  LDBG() << "copying the buffer of the to_tensor at " << op.getLoc();
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value copy = memref::AllocOp::create(
      builder, memref::getMixedSizes(builder, op.getLoc(), op.getBuffer()),
      type.getElementType(), type.getMemorySpace());
  memref::CopyOp::create(builder, op.getBuffer(), copy);
  op.getBufferMutable().assign(copy);
}

namespace {
struct RestrictTensorsPass
    : bench::impl::RestrictTensorsBase<RestrictTensorsPass> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    SmallVector<ToTensorOp> ops;
    getOperation().walk([&](ToTensorOp op) {
      if (!op.getRestrict() && isa<MemRefType>(op.getBuffer().getType()))
        ops.push_back(op);
    });
    for (ToTensorOp op : ops) {
      auto type = cast<MemRefType>(op.getBuffer().getType());
      Value root = getRootBuffer(op.getBuffer());
      sinkIfUninitialized(op, root);
      bool isReadOnly = isNeverWritten(root, symbols);
      if (!isReadOnly && !isLastAccess(op, root))
        copyOperand(op, type);
      op.setRestrict(true);
      op.setWritable(!isReadOnly);
    }
  }
};
} // namespace
