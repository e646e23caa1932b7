//===- Globals.cpp - A model's mutable globals ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/Globals.h"

#include "bench/Analysis/IRUtils.h"
#include "bench/Runtime/ABI.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace bench;

bool bench::isMutableGlobalDefinition(Operation *op) {
  if (auto global = dyn_cast<ml_program::GlobalOp>(op))
    return global.getIsMutable() &&
           !isa_and_present<ml_program::ExternAttr>(global.getValueAttr());
  auto global = dyn_cast<memref::GlobalOp>(op);
  return global && !global.getConstant() && !global.isExternal();
}

bool bench::isStateGlobal(Operation *op) {
  auto global = dyn_cast_if_present<memref::GlobalOp>(op);
  return global && !global.getConstant() && !global->hasAttr(kArenaAttr) &&
         !global.getName().starts_with("bench.");
}

MemRefType bench::getStorageType(MemRefType type) {
  SmallVector<int64_t> shape(type.getShape());
  Type element = type.getElementType();
  auto vector = dyn_cast<VectorType>(element);
  if (vector) {
    llvm::append_range(shape, vector.getShape());
    element = vector.getElementType();
  }
  auto complex = dyn_cast<ComplexType>(element);
  Type scalarType = complex ? complex.getElementType() : element;
  if (!scalarType.isIntOrIndexOrFloat() || type.getMemorySpace() ||
      shape.size() > bench::abi::kMaxRank)
    return nullptr;
  unsigned bitWidth =
      scalarType.isIndex() ? 64 : scalarType.getIntOrFloatBitWidth();
  if (bitWidth == 0 || bitWidth > 64)
    return nullptr;
  // LLVM packs a vector of narrow elements, and pads each row to a power of 2.
  if (vector &&
      (vector.isScalable() || bitWidth < 8 || !llvm::isPowerOf2_32(bitWidth)))
    return nullptr;
  if (vector && vector.getRank() > 0)
    shape.back() = static_cast<int64_t>(llvm::PowerOf2Ceil(shape.back()));
  if (complex && isa<FloatType>(scalarType) && bitWidth <= 8)
    return nullptr;
  return MemRefType::get(shape, element);
}

SetVector<Operation *>
bench::getReachableFunctions(Operation *function,
                             SymbolTableCollection &symbols) {
  SetVector<Operation *> functions;
  functions.insert(function);
  for (size_t i = 0; i < functions.size(); ++i)
    for (const SymbolTable::SymbolUse &use : findSymbolUses(functions[i]))
      if (auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
              use.getUser(), use.getSymbolRef()))
        functions.insert(callee);
  return functions;
}

bool bench::isExternalCall(Operation *op, SymbolTableCollection &symbols) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return false;
  auto callee = dyn_cast_if_present<CallableOpInterface>(
      call.resolveCallableInTable(&symbols));
  return !callee || !callee.getCallableRegion();
}

/// Returns whether `op` can yield a value that neither the arguments nor the
/// restored globals determine.
static bool isNondeterministic(Operation *op, SymbolTableCollection &symbols) {
  if (isExternalCall(op, symbols))
    return !op->use_empty() ||
           !llvm::all_of(op->getOperandTypes(),
                         [](Type type) { return type.isIntOrIndexOrFloat(); });
  StringRef name = op->getName().getStringRef();
  // The result of an atomic op depends on the order of the threads.
  return (name.contains("atomic") && !op->use_empty()) ||
         name == "llvm.mlir.addressof" || name == "llvm.inline_asm" ||
         name == "llvm.inttoptr" ||
         isa<memref::ExtractAlignedPointerAsIndexOp>(op);
}

/// Returns the accesses through `buffer`, which is a global or its copy on the
/// device. Only the harness receives the results of `root`.
static BufferAccess getGlobalAccess(Value buffer, Operation *root,
                                    SymbolTableCollection &symbols) {
  BufferAccess access = getAccess(buffer, symbols);
  for (OpOperand *use : getAliasUses(buffer)) {
    Operation *user = use->getOwner();
    bool isReturned = user->hasTrait<OpTrait::ReturnLike>() &&
                      isa<FunctionOpInterface>(user->getParentOp()) &&
                      user->getParentOp() != root;
    if (isReturned || isEscapingUse(*use))
      return {true, true};
    if (user->getName().getStringRef() == "bench.resident")
      access |= getGlobalAccess(user->getResult(0), root, symbols);
  }
  return access;
}

CallEffects bench::getCallEffects(Operation *function,
                                  SymbolTableCollection &symbols) {
  CallEffects effects;
  SetVector<Operation *> functions = getReachableFunctions(function, symbols);
  if (llvm::any_of(functions, [](Operation *reachableFunction) {
        return reachableFunction->hasAttr(kDeterministicAttr);
      }))
    return effects;
  for (Operation *reachableFunction : functions)
    reachableFunction->walk([&](Operation *op) {
      effects.isNondeterministic |= isNondeterministic(op, symbols);
      auto getGlobal = dyn_cast<memref::GetGlobalOp>(op);
      if (!getGlobal || !isStateGlobal(symbols.lookupNearestSymbolFrom(
                            op, getGlobal.getNameAttr())))
        return;
      effects.isNondeterministic |= !getStorageType(getGlobal.getType());
      effects.globals[getGlobal.getNameAttr().getAttr()] |=
          getGlobalAccess(getGlobal, function, symbols);
    });
  return effects;
}
