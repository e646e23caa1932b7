//===- Units.cpp - Splits a module into compilation units -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A unit has copies of the tiny nodes, tasks and literals that its function
// uses, and declarations of the rest. A function that calls an inlinable
// function of the model stays in the same unit as its callee.
//
//===----------------------------------------------------------------------===//

#include "Units.h"

#include "bench/Analysis/IRUtils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace llvm;
using mlir::ModuleOp;
using mlir::Operation;
using namespace bench;

namespace {
/// Specifies how a unit imports a symbol that it uses.
enum class ImportKind : uint8_t { Unchanged, Declared, Copied, Impossible };
} // namespace

static ImportKind getImportKind(Operation *symbol) {
  if (auto global = dyn_cast<mlir::memref::GlobalOp>(symbol)) {
    if (global.isExternal())
      return ImportKind::Unchanged;
    return global.getConstant() ? ImportKind::Copied : ImportKind::Impossible;
  }
  if (auto global = dyn_cast<mlir::LLVM::GlobalOp>(symbol))
    return global.getLinkage() == mlir::LLVM::Linkage::External &&
                   !global.getConstant() && !global.getComdat()
               ? ImportKind::Declared
               : ImportKind::Impossible;
  auto function = dyn_cast<mlir::FunctionOpInterface>(symbol);
  if (function && function.isExternal())
    return ImportKind::Unchanged;
  if (!isa<mlir::func::FuncOp>(symbol))
    return ImportKind::Impossible;
  if (symbol->hasAttr("llvm.linkage"))
    return symbol->getAttr("llvm.linkage") ==
                   mlir::LLVM::LinkageAttr::get(symbol->getContext(),
                                                mlir::LLVM::Linkage::Internal)
               ? ImportKind::Copied
               : ImportKind::Impossible;
  return cast<mlir::func::FuncOp>(symbol).getNoInline()
             ? ImportKind::Declared
             : ImportKind::Impossible;
}

/// Returns `root` followed by the symbols that its unit needs, or an empty set
/// if one of them cannot be imported.
static SetVector<Operation *> findImports(Operation *root,
                                          mlir::SymbolTable &symbols) {
  SetVector<Operation *> imports;
  imports.insert(root);
  for (size_t i = 0; i < imports.size(); ++i) {
    if (getImportKind(imports[i]) == ImportKind::Impossible)
      return {};
    if (i > 0 && getImportKind(imports[i]) != ImportKind::Copied)
      continue;
    for (const mlir::SymbolTable::SymbolUse &use : findSymbolUses(imports[i])) {
      Operation *symbol = symbols.lookup(use.getSymbolRef().getRootReference());
      if (!symbol)
        return {};
      imports.insert(symbol);
    }
  }
  return imports;
}

static void makeDeclaration(Operation *symbol) {
  symbol->getRegion(0).dropAllReferences();
  symbol->getRegion(0).getBlocks().clear();
  if (auto global = dyn_cast<mlir::LLVM::GlobalOp>(symbol)) {
    global.removeValueAttr();
    return;
  }
  symbol->removeAttr("llvm.emit_c_interface");
  mlir::SymbolTable::setSymbolVisibility(
      symbol, mlir::SymbolTable::Visibility::Private);
}

static mlir::OwningOpRef<ModuleOp> createModuleLike(ModuleOp module) {
  mlir::OwningOpRef<ModuleOp> result = ModuleOp::create(module.getLoc());
  result.get()->setDiscardableAttrs(module->getDiscardableAttrDictionary());
  return result;
}

static Unit createUnit(ModuleOp module, ArrayRef<Operation *> imports,
                       bool keepName) {
  auto root = cast<mlir::func::FuncOp>(imports.front());
  Unit unit{createModuleLike(module)};
  auto builder = mlir::OpBuilder::atBlockEnd(unit.module->getBody());
  auto function = builder.cloneWithoutRegions(root);
  function.getBody().takeBody(root.getBody());
  function.setPublic();
  makeDeclaration(root);

  DenseMap<mlir::StringAttr, mlir::StringAttr> names;
  auto rename = [&](Operation *symbol, const Twine &name) {
    mlir::StringAttr &newName = names[mlir::SymbolTable::getSymbolName(symbol)];
    newName = builder.getStringAttr(name);
    mlir::SymbolTable::setSymbolName(symbol, newName);
  };
  // A function with a C interface keeps its name, which the interface's derives
  // from.
  if (!keepName && !function->hasAttr("llvm.emit_c_interface")) {
    unit.name = function.getName();
    rename(function, kUnitSymbol);
  }
  for (Operation *symbol : imports.drop_front()) {
    ImportKind kind = getImportKind(symbol);
    if (kind == ImportKind::Declared) {
      makeDeclaration(builder.cloneWithoutRegions(*symbol));
      continue;
    }
    Operation *copy = builder.clone(*symbol);
    if (kind == ImportKind::Copied) {
      rename(copy, "bench.local" + Twine(names.size()));
      mlir::SymbolTable::setSymbolVisibility(
          copy, mlir::SymbolTable::Visibility::Private);
    }
  }
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::FlatSymbolRefAttr use) -> mlir::Attribute {
    return mlir::FlatSymbolRefAttr::get(
        names.lookup_or(use.getAttr(), use.getAttr()));
  });
  for (const mlir::SymbolTable::SymbolUse &use : findSymbolUses(*unit.module))
    replacer.replaceElementsIn(use.getUser());
  return unit;
}

std::vector<Unit> bench::splitIntoUnits(ModuleOp module, bool keepNames) {
  mlir::SymbolTable symbols(module);
  std::vector<Unit> units;
  for (auto function : module.getOps<mlir::func::FuncOp>()) {
    if (getImportKind(function) != ImportKind::Declared)
      continue;
    SetVector<Operation *> imports = findImports(function, symbols);
    if (!imports.empty())
      units.push_back(createUnit(module, imports.getArrayRef(), keepNames));
  }

  // These declarations are referenced across units, so they must be public.
  for (auto function : module.getOps<mlir::func::FuncOp>())
    if (getImportKind(function) == ImportKind::Declared)
      function.setPublic();
  Unit &remainder = units.emplace_back(Unit{createModuleLike(module)});
  remainder.module->getBody()->getOperations().splice(
      remainder.module->getBody()->end(), module.getBody()->getOperations());
  return units;
}
