//===- SourceOutliner.cpp - Copies a node's ops to a module ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An op that is timed without its constants or its fill compiles to different
// code. So the function gets its own copy of each producer that the default
// schedule would fold into the node, and any other operand is an argument.
//
//===----------------------------------------------------------------------===//

#include "SourceOutliner.h"

#include "bench/Analysis/Nodes.h"
#include "bench/Pipelines/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace bench;

static SetVector<Value> getUsedValues(Operation *op) {
  SetVector<Value> values(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), values);
  return values;
}

/// Returns the value of the immutable `ml_program` global that `op` loads, or
/// null.
static TypedAttr getLoadedConstant(Operation *op, SymbolTable &symbols) {
  if (!isa<ml_program::GlobalLoadOp, ml_program::GlobalLoadConstOp>(op))
    return nullptr;
  auto global = symbols.lookup<ml_program::GlobalOp>(
      op->getAttrOfType<SymbolRefAttr>("global").getRootReference());
  auto value = global && !global.getIsMutable()
                   ? dyn_cast_if_present<ElementsAttr>(global.getValueAttr())
                   : nullptr;
  return value && value.getType() == op->getResult(0).getType()
             ? cast<TypedAttr>(value)
             : nullptr;
}

/// Returns whether `op` is a linalg op on tensors that yields its first operand
/// or a scalar from outside: a fill, a copy, a transposition or a broadcast.
static bool isFillOrCopy(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  if (!linalgOp || !linalgOp.hasPureTensorSemantics() ||
      op->getNumResults() != 1 || linalgOp.getNumDpsInputs() > 1 ||
      linalgOp.payloadUsesValueFromOperand(linalgOp.getDpsInitOperand(0)))
    return false;
  return llvm::all_of(linalgOp.getBlock()->without_terminator(),
                      [](Operation &scalar) {
                        return scalar.hasTrait<OpTrait::ConstantLike>();
                      });
}

/// Returns whether `op` is a constant, or a view or a copy of one.
static bool isConstantProducer(Operation *op, SymbolTable &symbols) {
  if (!op)
    return false;
  if (auto read = dyn_cast<memref::GetGlobalOp>(op))
    return symbols.lookup<memref::GlobalOp>(read.getName()).getConstant();
  if (op->hasTrait<OpTrait::ConstantLike>() || getLoadedConstant(op, symbols))
    return true;
  return op->getNumOperands() > 0 &&
         (getOpKind(op) == OpKind::NoCost || isFillOrCopy(op)) &&
         isa<ShapedType>(op->getOperand(0).getType()) &&
         !isa<tensor::DimOp, memref::DimOp>(op) &&
         isConstantProducer(op->getOperand(0).getDefiningOp(), symbols);
}

/// Returns whether each consumer of `op` gets its own copy of it.
static bool isRematerialized(Operation *op, SymbolTable &symbols) {
  if (isa<tensor::EmptyOp>(op) || isConstantProducer(op, symbols))
    return true;
  if (!isFillOrCopy(op))
    return false;
  // A fill or a broadcast does not vary its input along some loop.
  auto linalgOp = cast<linalg::LinalgOp>(op);
  if (linalgOp.getNumDpsInputs() == 0)
    return true;
  AffineMap map = linalgOp.getIndexingMapsArray().front();
  return llvm::any_of(
      llvm::enumerate(linalgOp.getStaticLoopRanges()), [&](auto loop) {
        return loop.value() != 1 && !map.isFunctionOfDim(loop.index());
      });
}

/// Makes each `tensor.dim` of a result of `op` read the destination instead, so
/// that a size does not make an intermediate result escape.
static void forwardSizes(Operation *op) {
  auto destinationStyleOp = dyn_cast<DestinationStyleOpInterface>(op);
  if (!destinationStyleOp)
    return;
  for (OpResult result : op->getResults())
    result.replaceUsesWithIf(
        destinationStyleOp.getTiedOpOperand(result)->get(),
        [](OpOperand &use) { return isa<tensor::DimOp>(use.getOwner()); });
}

namespace {
/// Clones ops into a function, and adds an argument for each value that it does
/// not rematerialize.
class FunctionCloner {
public:
  FunctionCloner(ArrayRef<Operation *> ops, OutlinedOps &outlined,
                 SymbolTable &symbols)
      : outlined(outlined), symbols(symbols),
        builder(OpBuilder::atBlockEnd(outlined.function.addEntryBlock())) {
    for (Operation *op : ops)
      directOperands.insert_range(getUsedValues(op));
  }

  void cloneOp(Operation *op) {
    for (Value value : getUsedValues(op))
      mapValue(value);
    clonedOps.push_back(op);
    if (TypedAttr value = getLoadedConstant(op, symbols))
      mapping.map(op->getResult(0),
                  arith::ConstantOp::create(builder, op->getLoc(), value));
    else
      builder.clone(*op, mapping);
  }

  void addReturn() {
    auto results = llvm::map_to_vector(
        outlined.results, [&](Value result) { return mapping.lookup(result); });
    func::ReturnOp::create(builder, outlined.function.getLoc(), results);
    outlined.function.setType(
        builder.getFunctionType(ValueRange(outlined.operands).getTypes(),
                                ValueRange(results).getTypes()));
  }

  SmallVector<Operation *> clonedOps;

private:
  /// Returns whether `op` is a view or a size of the result of a cloned op.
  bool isDependentView(Operation *op) {
    if (!op || outlined.dependentOps.contains(op))
      return op != nullptr;
    if (getOpKind(op) != OpKind::NoCost || !visitedViews.insert(op).second ||
        llvm::none_of(op->getOperands(), [&](Value operand) {
          return isDependentView(operand.getDefiningOp());
        }))
      return false;
    outlined.dependentOps.insert(op);
    return true;
  }

  bool shouldClone(Operation *op) {
    if (isDependentView(op) || isRematerialized(op, symbols))
      return true;
    // A size is read from a tensor only if the function has that tensor anyway.
    auto dim = dyn_cast<tensor::DimOp>(op);
    return dim && (directOperands.contains(dim.getSource()) ||
                   dim.getSource().getDefiningOp<tensor::EmptyOp>());
  }

  void mapValue(Value value) {
    if (mapping.contains(value))
      return;
    if (Operation *op = value.getDefiningOp(); op && shouldClone(op))
      return cloneOp(op);
    outlined.operands.push_back(value);
    mapping.map(value, builder.getBlock()->addArgument(
                           value.getType(), outlined.function.getLoc()));
  }

  OutlinedOps &outlined;
  SymbolTable &symbols;
  OpBuilder builder;
  IRMapping mapping;
  DenseSet<Value> directOperands;
  DenseSet<Operation *> visitedViews;
};
} // namespace

SourceOutliner::SourceOutliner(ModuleOp model) : symbols(model) {
  for (auto function : model.getOps<func::FuncOp>())
    indexOps(function, {});
}

void SourceOutliner::indexOps(Operation *parent, ArrayRef<int64_t> outerIds) {
  for (Region &region : parent->getRegions()) {
    for (Operation &op : region.getOps()) {
      if (getOpKind(&op) != OpKind::Compute)
        continue;
      SmallVector<int64_t> ids(outerIds);
      for (const SourceOp &origin : getOrigins(&op)) {
        if (llvm::is_contained(outerIds, origin.id))
          continue;
        opsBySource[origin.id].push_back(&op);
        ids.push_back(origin.id);
      }
      indexOps(&op, ids);
    }
  }
}

SmallVector<Operation *> SourceOutliner::findOps(NodeAttr node) const {
  DenseSet<int64_t> ids;
  SetVector<Operation *> candidates;

  for (SourceOpAttr source : node.getSources()) {
    ids.insert(source.getId());
    candidates.insert_range(opsBySource.lookup(source.getId()));
  }
  // An allocation or a copy has the source op that needs it, but another name.
  bool isComputation =
      llvm::any_of(node.getSources(), [&](SourceOpAttr source) {
        return source.getOp().starts_with((node.getKind() + " ").str());
      });
  if (!isComputation)
    return {};
  candidates.remove_if([&](Operation *op) {
    return llvm::any_of(getOrigins(op), [&](const SourceOp &origin) {
      return !ids.contains(origin.id);
    });
  });
  SmallVector<Operation *> ops;
  for (Operation *op : candidates)
    if (op->getBlock() == candidates.back()->getBlock())
      ops.push_back(op);
  llvm::sort(ops,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return ops;
}

/// Returns whether `op` computes one element, which the default schedule does
/// again in each consumer, and has a consumer that is not in `ops`.
static bool isSharedScalar(Operation *op, ArrayRef<Operation *> ops) {
  auto type = op->getNumResults() == 1
                  ? dyn_cast<RankedTensorType>(op->getResult(0).getType())
                  : nullptr;
  return type && type.hasStaticShape() && type.getNumElements() == 1 &&
         isTinyOp(op) && llvm::any_of(op->getUsers(), [&](Operation *user) {
           return getOpKind(user) != OpKind::NoCost &&
                  !llvm::is_contained(ops, user);
         });
}

OutlinedOps SourceOutliner::outline(ArrayRef<Operation *> nodeOps,
                                    StringRef name) {
  Operation *last = nodeOps.back();
  SmallVector<Operation *> ops;
  for (Operation *op : nodeOps)
    if (op == last ||
        !(isRematerialized(op, symbols) || isSharedScalar(op, nodeOps)))
      ops.push_back(op);
  llvm::for_each(llvm::reverse(ops), forwardSizes);

  OutlinedOps outlined;
  Location loc = last->getLoc();
  outlined.module = ModuleOp::create(loc);
  auto builder = OpBuilder::atBlockEnd(outlined.module->getBody());
  outlined.function =
      func::FuncOp::create(builder, loc, name, builder.getFunctionType({}, {}));
  outlined.dependentOps.insert_range(ops);
  FunctionCloner cloner(ops, outlined, symbols);
  for (Operation *op : ops)
    cloner.cloneOp(op);

  // A rematerialized op stays in the model if other ops use it.
  DenseSet<Operation *> replaced(llvm::from_range, ops);
  auto isUsedElsewhere = [&](Value value) {
    return llvm::any_of(value.getUsers(), [&](Operation *user) {
      while (user && !replaced.contains(user))
        user = user->getParentOp();
      return !user;
    });
  };
  for (Operation *op : llvm::reverse(cloner.clonedOps))
    if (llvm::none_of(op->getResults(), isUsedElsewhere))
      replaced.insert(op);
  for (Operation *op : cloner.clonedOps)
    if (replaced.contains(op))
      outlined.replacedOps.insert(op);
  for (Operation *op : ops)
    llvm::copy_if(op->getResults(), std::back_inserter(outlined.results),
                  isUsedElsewhere);
  cloner.addReturn();
  cloneUsedSymbols(outlined.function, symbols, *outlined.module);
  return outlined;
}

void SourceOutliner::eraseOps(const OutlinedOps &outlined) {
  for (Operation *op : llvm::reverse(outlined.replacedOps)) {
    // The replacement may still read the sizes of an empty tensor.
    if (!op->use_empty())
      continue;
    op->walk([&](Operation *nested) {
      for (const SourceOp &origin : getOrigins(nested))
        llvm::erase(opsBySource[origin.id], nested);
    });
    op->erase();
  }
}

void bench::cloneUsedSymbols(Operation *root, SymbolTable &symbols,
                             ModuleOp module) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  for (Operation *symbol : findReachableSymbols(root, symbols))
    if (symbol != root &&
        !module.lookupSymbol(SymbolTable::getSymbolName(symbol)))
      cast<SymbolOpInterface>(builder.clone(*symbol)).setPrivate();
}
