//===- Buffers.cpp - Buffer aliases and accesses --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Aliases are followed forward from one buffer, so a query is linear in the
// buffer's uses. If a buffer is an operand of an op that could forward it, all
// of that op's buffers are assumed to alias it.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/Buffers.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace bench;

Value bench::getRootBuffer(Value value) {
  while (auto view = value.getDefiningOp<ViewLikeOpInterface>()) {
    if (view->hasAttr(kPlannedAttr))
      break;
    value = view.getViewSource();
  }
  return value;
}

static bool createsDistinctBuffer(Operation *op) {
  return llvm::is_contained({"bench.twin", "bench.resident"},
                            op->getName().getStringRef());
}

SmallVector<OpOperand *>
bench::getAliasUses(Value buffer,
                    function_ref<bool(Operation *)> returnsFresh) {
  SetVector<Value> aliases;
  auto addAliases = [&](ValueRange values) {
    for (Value value : values)
      if (isa<BaseMemRefType>(value.getType()))
        aliases.insert(value);
  };
  auto addResultsAndRegionArguments = [&](Operation *op) {
    addAliases(op->getResults());
    for (Region &region : op->getRegions())
      if (!region.empty())
        addAliases(region.getArguments());
  };

  SmallVector<OpOperand *> uses;
  aliases.insert(buffer);
  for (size_t i = 0; i < aliases.size(); ++i) {
    for (OpOperand &use : aliases[i].getUses()) {
      uses.push_back(&use);
      Operation *user = use.getOwner();
      if (!createsDistinctBuffer(user) &&
          (!returnsFresh || !returnsFresh(user)))
        addResultsAndRegionArguments(user);
      for (Block *successor : user->getSuccessors())
        addAliases(successor->getArguments());
      if (user->hasTrait<OpTrait::IsTerminator>() &&
          !isa<CallableOpInterface>(user->getParentOp()))
        addResultsAndRegionArguments(user->getParentOp());
    }
  }
  return uses;
}

bool bench::isEscapingUse(OpOperand &use) {
  Operation *user = use.getOwner();
  // A cast to another memref is an alias, which `getAliasUses` follows.
  if (isa<UnrealizedConversionCastOp>(user))
    return !llvm::all_of(user->getResultTypes(), llvm::IsaPred<MemRefType>);
  return isa<memref::ExtractAlignedPointerAsIndexOp>(user) ||
         (isa<memref::StoreOp>(user) && use.getOperandNumber() == 0);
}

/// Returns the access of the owner of `use`, ignoring aliases that it creates.
static BufferAccess getDirectAccess(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isEscapingUse(use))
    return {true, true};
  if (isa<memref::PrefetchOp>(user))
    return {};
  auto effects = dyn_cast<MemoryEffectOpInterface>(user);
  if (!effects) {
    bool onlyForwards = user->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
                        user->hasTrait<OpTrait::IsTerminator>();
    return {!onlyForwards, !onlyForwards};
  }
  return {
      effects.getEffectOnValue<MemoryEffects::Read>(use.get()).has_value(),
      effects.getEffectOnValue<MemoryEffects::Write>(use.get()).has_value()};
}

/// Returns the callee's argument that receives `use`, or null if the owner is
/// not a call of a function with a body.
static Value getCalleeArgument(OpOperand &use, SymbolTableCollection &symbols) {
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(use.getOwner())) {
    auto kernel = symbols.lookupNearestSymbolFrom<gpu::GPUFuncOp>(
        launch, launch.getKernel());
    return kernel ? kernel.getArgument(
                        use.getOperandNumber() -
                        launch.getKernelOperands().getBeginOperandIndex())
                  : Value();
  }
  auto call = dyn_cast<CallOpInterface>(use.getOwner());
  if (!call)
    return {};
  auto callee = dyn_cast_if_present<CallableOpInterface>(
      call.resolveCallableInTable(&symbols));
  if (!callee || !callee.getCallableRegion())
    return {};
  return callee.getCallableRegion()->getArgument(
      use.getOperandNumber() - call.getArgOperands().getBeginOperandIndex());
}

BufferAccess bench::getAccess(Value buffer, SymbolTableCollection &symbols) {
  BufferAccess access;
  SetVector<Value> buffers;
  buffers.insert(buffer);
  for (size_t i = 0; i < buffers.size(); ++i) {
    for (OpOperand *use : getAliasUses(buffers[i])) {
      if (Value argument = getCalleeArgument(*use, symbols)) {
        buffers.insert(argument);
        continue;
      }
      access |= getDirectAccess(*use);
    }
  }
  return access;
}

BufferAccess bench::getAccess(OpOperand &use, SymbolTableCollection &symbols) {
  Value argument = getCalleeArgument(use, symbols);
  return argument ? getAccess(argument, symbols) : getDirectAccess(use);
}

static bool setsEveryElement(OpOperand &use) {
  if (auto copy = dyn_cast<memref::CopyOp>(use.getOwner()))
    return &use == &copy.getTargetMutable();
  auto op = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return op && op.isDpsInit(&use) && !op.payloadUsesValueFromOperand(&use) &&
         op.getMatchingIndexingMap(&use).isPermutation();
}

bool bench::isOverwrittenFirst(BlockArgument argument) {
  if (isa<TensorType>(argument.getType()))
    return llvm::all_of(argument.getUses(), setsEveryElement);
  SmallVector<OpOperand *> uses = getAliasUses(argument);
  Block *block = argument.getOwner();
  return llvm::any_of(argument.getUses(), [&](OpOperand &firstUse) {
    return firstUse.getOwner()->getBlock() == block &&
           setsEveryElement(firstUse) &&
           llvm::all_of(uses, [&](OpOperand *use) {
             Operation *user = block->findAncestorOpInBlock(*use->getOwner());
             return use == &firstUse || !user || isMemoryEffectFree(user) ||
                    firstUse.getOwner()->isBeforeInBlock(user);
           });
  });
}
