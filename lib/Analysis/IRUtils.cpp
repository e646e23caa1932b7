//===- IRUtils.cpp - Small helpers for passes -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/IRUtils.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

bool bench::containsOp(Operation *root,
                       function_ref<bool(Operation *)> predicate) {
  WalkResult walk = root->walk([&](Operation *op) {
    return predicate(op) ? WalkResult::interrupt() : WalkResult::advance();
  });
  return walk.wasInterrupted();
}

/// Most of the time of a search for symbols goes into building the attribute
/// dictionaries of ops that cannot have any.
static bool mayReferToSymbols(Operation *op) {
  return isa<memref::GetGlobalOp>(op) ||
         !isa_and_present<arith::ArithDialect, linalg::LinalgDialect,
                          math::MathDialect, memref::MemRefDialect,
                          scf::SCFDialect, vector::VectorDialect>(
             op->getDialect());
}

std::vector<SymbolTable::SymbolUse> bench::findSymbolUses(Operation *root) {
  std::vector<SymbolTable::SymbolUse> uses;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (mayReferToSymbols(op))
      op->getAttrDictionary().walk<WalkOrder::PreOrder>(
          [&](SymbolRefAttr symbol) {
            uses.emplace_back(op, symbol);
            return WalkResult::skip();
          });
    return op != root && op->hasTrait<OpTrait::SymbolTable>()
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  return uses;
}

size_t bench::countSymbolUses(Operation *symbol) {
  StringAttr name = SymbolTable::getSymbolName(symbol);
  return llvm::count_if(findSymbolUses(symbol->getParentOp()),
                        [&](const SymbolTable::SymbolUse &use) {
                          return use.getSymbolRef().getRootReference() == name;
                        });
}

void bench::preventInlining(func::FuncOp function) {
  function.setNoInline(true);
  // The lowering to LLVM drops `no_inline`, but forwards `passthrough`.
  Builder builder(function);
  SmallVector<Attribute> forwarded{builder.getStringAttr("noinline")};
  if (auto existing = function->getAttrOfType<ArrayAttr>("passthrough"))
    llvm::append_range(forwarded, existing);
  function->setAttr("passthrough", builder.getArrayAttr(forwarded));
}

Type bench::getShapedLike(Type shapeType, Type element) {
  auto vector = dyn_cast<VectorType>(shapeType);
  return vector ? vector.clone(element) : element;
}
