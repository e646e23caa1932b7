//===- NodeScheduler.cpp - Applies scripts to single nodes ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each selected node is outlined into a module, to which its script is applied.
// Inlining the result on tensors would let fusion and bufferization change the
// neighboring nodes. So a placeholder stands in for it: a `linalg.generic` with
// the same operands and results, whose body no pass can fuse or fold. After the
// model is bufferized, the module is bufferized for the placeholder's buffers,
// and inlined there.
//
// A node that has side effects or scalar results is inlined at once, since it
// is not fused with its neighbors anyway.
//
//===----------------------------------------------------------------------===//

#include "NodeScheduler.h"

#include "NodeExtraction.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Pipelines/Pipelines.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace bench;

/// Marks the op in the body of a placeholder. Its operands are the index of the
/// node, and then the function's arguments.
static constexpr StringLiteral kPlaceholderAttr = "bench.placeholder";

/// Marks an elementwise op that was fused with the selected reduction, and that
/// the script did not change. It keeps the default schedule.
static constexpr StringLiteral kUnchangedAttr = "bench.unchanged";

namespace {
/// The tensor that a placeholder overwrites to produce one result.
struct ResultDestination {
  /// This has the result's sizes. It may be null if they are static.
  Value tensor;
  /// The node reads the elements of `tensor`, which is one of its operands.
  bool isRead = false;
};
} // namespace

/// Follows the destinations of the ops that compute `result` to the first one.
static ResultDestination findDestination(Value result,
                                         const OutlinedOps &outlined) {
  ResultDestination destination{result};
  while (!llvm::is_contained(outlined.operands, destination.tensor)) {
    auto writer =
        destination.tensor.getDefiningOp<DestinationStyleOpInterface>();
    if (!writer)
      return {destination.tensor, false};
    OpOperand *init =
        writer.getTiedOpOperand(cast<OpResult>(destination.tensor));
    auto linalgOp = dyn_cast<linalg::LinalgOp>(*writer);
    destination = {
        init->get(),
        linalgOp ? linalgOp.payloadUsesValueFromOperand(init) ||
                       !linalgOp.getMatchingIndexingMap(init).isPermutation()
                 : isa<tensor::InsertSliceOp>(writer)};
  }
  return destination;
}

static bool canUsePlaceholder(const OutlinedOps &outlined) {
  auto isDenseTensor = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && !tensor.getEncoding();
  };
  auto hasKnownSizes = [&](Value result) {
    return isDenseTensor(result.getType()) &&
           (cast<ShapedType>(result.getType()).hasStaticShape() ||
            !outlined.dependentOps.contains(
                findDestination(result, outlined).tensor.getDefiningOp()));
  };
  return !outlined.results.empty() &&
         llvm::all_of(outlined.results, hasKnownSizes) &&
         llvm::all_of(outlined.operands,
                      [&](Value operand) {
                        return isDenseTensor(operand.getType()) ||
                               operand.getType().isIntOrIndexOrFloat();
                      }) &&
         llvm::all_of(outlined.function->getRegion(0).getOps(),
                      [](Operation &op) { return isMemoryEffectFree(&op); });
}

/// Creates a placeholder. Each tensor has loops of its own, so any shapes are
/// valid, and the inputs' loops are reductions, so no input is overwritten.
static ValueRange createPlaceholder(ImplicitLocOpBuilder &builder,
                                    ValueRange operands, ValueRange outputs,
                                    int64_t index) {
  SmallVector<Value> tensors;
  for (Value operand : operands)
    if (isa<TensorType>(operand.getType()) &&
        !llvm::is_contained(outputs, operand))
      tensors.push_back(operand);
  size_t inputCount = tensors.size();
  llvm::append_range(tensors, outputs);
  SmallVector<utils::IteratorType> iterators;
  SmallVector<SmallVector<AffineExpr>> subscripts(tensors.size());
  for (auto [tensorIndex, tensor] : llvm::enumerate(tensors)) {
    for (int64_t rank = cast<ShapedType>(tensor.getType()).getRank(); rank > 0;
         --rank) {
      subscripts[tensorIndex].push_back(
          builder.getAffineDimExpr(iterators.size()));
      iterators.push_back(tensorIndex < inputCount
                              ? utils::IteratorType::reduction
                              : utils::IteratorType::parallel);
    }
  }
  auto maps =
      llvm::map_to_vector(subscripts, [&](ArrayRef<AffineExpr> results) {
        return AffineMap::get(iterators.size(), 0, results,
                              builder.getContext());
      });
  SmallVector<Value> markerOperands{
      arith::ConstantIndexOp::create(builder, index)};
  auto buildBody = [&](OpBuilder &body, Location loc, ValueRange elements) {
    IRMapping mapping;
    mapping.map(tensors, elements);
    for (Value operand : operands)
      markerOperands.push_back(mapping.lookupOrDefault(operand));
    auto marker = UnrealizedConversionCastOp::create(
        body, loc, elements.drop_front(inputCount).getTypes(), markerOperands);
    marker->setAttr(kPlaceholderAttr, body.getUnitAttr());
    linalg::YieldOp::create(body, loc, marker.getResults());
  };
  return linalg::GenericOp::create(builder, outputs.getTypes(),
                                   ValueRange(tensors).take_front(inputCount),
                                   outputs, maps, iterators, buildBody)
      .getResults();
}

/// Clones the body of `function` at `builder`, and returns its results.
static SmallVector<Value> cloneBody(OpBuilder &builder, func::FuncOp function,
                                    ValueRange operands) {
  IRMapping mapping;
  mapping.map(function.getArguments(), operands);
  for (Operation &op : function.front().without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      function.front().back().getOperands(),
      [&](Value value) { return mapping.lookup(value); });
}

/// Inlines `function` at `builder` in `model`, and moves the other symbols of
/// its module there. Declarations and mutable globals keep referring to the
/// model's own.
static FailureOr<SmallVector<Value>> inlineModule(OpBuilder &builder,
                                                  ModuleOp model,
                                                  func::FuncOp function,
                                                  ValueRange operands) {
  auto module = function->getParentOfType<ModuleOp>();
  module.walk([](linalg::LinalgOp op) {
    if (!op->removeDiscardableAttr(kUnchangedAttr))
      op->setAttr(kScriptedAttr, UnitAttr::get(op.getContext()));
  });
  SymbolTable modelSymbols(model), symbols(module);
  SmallVector<Operation *> movedSymbols;
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    if (symbol == function)
      continue;
    if (modelSymbols.lookup(symbol.getName())) {
      auto global = dyn_cast<memref::GlobalOp>(*symbol);
      auto callee = dyn_cast<func::FuncOp>(*symbol);
      bool isCopyable =
          (global && global.getConstant() && !global.isExternal()) ||
          (callee && !callee.isExternal());
      if (!isCopyable)
        continue;
      if (failed(symbols.renameToUnique(symbol, {&modelSymbols})))
        return failure();
    }
    movedSymbols.push_back(symbol);
  }
  for (Operation *symbol : movedSymbols)
    symbol->moveBefore(model.getBody(), model.getBody()->end());
  return cloneBody(builder, function, operands);
}

/// Identifies an op across a script, which may clone or move it.
using OpIdentity = std::tuple<Location, OperationName, DictionaryAttr>;

static OpIdentity getOpIdentity(Operation *op) {
  return {op->getLoc(), op->getName(), op->getAttrDictionary()};
}

/// Returns the elementwise ops of `function`, if it also has a reduction.
static SmallVector<OpIdentity> listFusedElementwiseOps(func::FuncOp function) {
  SmallVector<OpIdentity> identities;
  bool hasReduction = false;
  for (auto op : function.getOps<linalg::LinalgOp>()) {
    if (op.getNumReductionLoops() > 0)
      hasReduction = true;
    else
      identities.push_back(getOpIdentity(op));
  }
  return hasReduction ? identities : SmallVector<OpIdentity>();
}

LogicalResult NodeScheduler::scheduleNode(ModuleOp model, OutlinedOps &outlined,
                                          ModuleOp script,
                                          ApplyScriptFn applyScript) {
  Operation *last = outlined.replacedOps.back();
  for (Value result : outlined.results)
    for (Operation *user : result.getUsers())
      if (Operation *ancestor = last->getBlock()->findAncestorOpInBlock(*user);
          ancestor && !outlined.replacedOps.contains(ancestor) &&
          ancestor->isBeforeInBlock(last))
        return emitError(ancestor->getLoc())
               << "--node-schedule cannot outline the selected node, because "
                  "this op uses one of its intermediate results";

  bool usesPlaceholder = canUsePlaceholder(outlined);
  ImplicitLocOpBuilder builder(last->getLoc(), last);
  ScheduledNode node{std::move(outlined.module), outlined.function, {}};
  SmallVector<Value> outputs;
  for (Value result :
       usesPlaceholder ? outlined.results : SmallVector<Value>()) {
    auto [tensor, isRead] = findDestination(result, outlined);
    if (isRead && !llvm::is_contained(outputs, tensor)) {
      node.tiedArguments.emplace_back(llvm::find(outlined.operands, tensor) -
                                      outlined.operands.begin());
      outputs.push_back(tensor);
      continue;
    }
    node.tiedArguments.emplace_back();
    outputs.push_back(tensor::EmptyOp::create(
        builder, tensor.getLoc(),
        tensor::getMixedSizes(builder, tensor.getLoc(), tensor),
        getElementTypeOrSelf(tensor)));
  }
  // A script that bufferizes must not overwrite the other nodes' tensors.
  for (auto [index, operand] : llvm::enumerate(outlined.operands))
    if (isa<TensorType>(operand.getType()) &&
        !llvm::is_contained(outputs, operand))
      node.function.setArgAttr(
          index, bufferization::BufferizationDialect::kWritableAttrName,
          builder.getBoolAttr(false));

  StringAttr name = node.function.getSymNameAttr();
  FunctionType originalType = node.function.getFunctionType();
  SmallVector<OpIdentity> elementwiseOps =
      listFusedElementwiseOps(node.function);
  if (failed(applyScript(script, *node.module)))
    return failure();
  node.function = node.module->lookupSymbol<func::FuncOp>(name);
  auto isCompatible = [&](TypeRange types, TypeRange originalTypes) {
    return llvm::equal(types, originalTypes, [&](Type type, Type original) {
      return type == original ||
             (usesPlaceholder && isa<MemRefType>(type) &&
              memref::getTensorTypeFromMemRefType(type) == original);
    });
  };
  if (!node.function || !node.function.getBody().hasOneBlock() ||
      !isCompatible(node.function.getArgumentTypes(),
                    originalType.getInputs()) ||
      !isCompatible(node.function.getResultTypes(), originalType.getResults()))
    return emitError(script.getLoc())
           << "the script of --node-schedule must leave a func.func with one "
              "block and the type "
           << originalType << (usesPlaceholder ? ", on tensors or memrefs" : "")
           << "; use --schedule for a script that lowers further";

  for (auto op : node.function.getOps<linalg::LinalgOp>())
    if (llvm::is_contained(elementwiseOps, getOpIdentity(op)))
      op->setAttr(kUnchangedAttr, builder.getUnitAttr());

  FailureOr<SmallVector<Value>> results =
      usesPlaceholder
          ? SmallVector<Value>(createPlaceholder(builder, outlined.operands,
                                                 outputs,
                                                 std::ssize(scheduledNodes)))
          : inlineModule(builder, model, node.function, outlined.operands);
  if (failed(results))
    return failure();
  for (auto [result, replacement] : llvm::zip_equal(outlined.results, *results))
    result.replaceAllUsesWith(replacement);
  if (usesPlaceholder)
    scheduledNodes.push_back(std::move(node));
  return success();
}

LogicalResult NodeScheduler::checkSelectors(func::FuncOp entry,
                                            ListNodesFn listNodes) {
  return resolveSelectors(options, entry.getLoc(), listNodes,
                          SourceOutliner(entry->getParentOfType<ModuleOp>()));
}

LogicalResult NodeScheduler::applyScripts(func::FuncOp entry, ModuleOp scripts,
                                          ListNodesFn listNodes,
                                          ApplyScriptFn applyScript) {
  auto model = entry->getParentOfType<ModuleOp>();
  model.getContext()
      ->loadDialect<bufferization::BufferizationDialect, linalg::LinalgDialect,
                    memref::MemRefDialect, tensor::TensorDialect>();
  SourceOutliner outliner(model);
  FailureOr<SmallVector<SelectedNode>> selected =
      resolveSelectors(options, entry.getLoc(), listNodes, outliner);
  if (failed(selected) ||
      failed(
          checkDisjoint(*selected, options.schedule.nodeSchedules, outliner)))
    return failure();

  runner.beginStage(kApplyingSchedule);
  auto scriptList = llvm::to_vector(scripts.getOps<ModuleOp>());
  // A callee's op is a node of each call site, and two selectors may overlap.
  DenseSet<Operation *> lastOps;
  llvm::erase_if(*selected, [&](const SelectedNode &selection) {
    return !lastOps.insert(outliner.findOps(selection.node).back()).second;
  });
  for (const SelectedNode &selection : *selected) {
    SmallVector<Operation *> ops = outliner.findOps(selection.node);
    if (ops.empty())
      continue;
    Location loc = ops.back()->getLoc();
    OutlinedOps outlined =
        outliner.outline(ops, getNodeFunctionName(selection.id));
    if (failed(scheduleNode(model, outlined, scriptList[selection.scriptIndex],
                            applyScript)))
      return emitError(loc)
             << "cannot apply --node-schedule="
             << options.schedule.nodeSchedules[selection.scriptIndex].format()
             << " to node " << selection.id << " (" << selection.node.getName()
             << ")";
    outliner.eraseOps(outlined);
  }
  return success();
}

/// Returns `buffer` as a memref of `type`, which may need a copy.
static Value convertLayout(ImplicitLocOpBuilder &builder, Value buffer,
                           MemRefType type) {
  if (buffer.getType() == type)
    return buffer;
  return bufferization::castOrReallocMemRefValue(
             builder, buffer, type, bufferization::BufferizationOptions())
      .value_or(buffer);
}

/// If `output` only receives a copy of a temporary, makes it that temporary.
static void elideResultCopy(Value output) {
  auto copy = output.hasOneUse()
                  ? dyn_cast<memref::CopyOp>(*output.user_begin())
                  : nullptr;
  if (!copy)
    return;
  Value source = copy.getSource();
  while (isa_and_present<memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::CastOp>(source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  auto alloc = source.getDefiningOp<memref::AllocOp>();
  if (!alloc)
    return;
  MemRefType type = alloc.getType();
  if (type != output.getType() || source != copy.getSource()) {
    if (!hasStaticIdentityLayout(type) ||
        !hasStaticIdentityLayout(output.getType()))
      return;
    OpBuilder builder(alloc);
    output = memref::ReinterpretCastOp::create(builder, alloc.getLoc(), type,
                                               output, 0, type.getShape(),
                                               computeStrides(type.getShape()));
  }
  copy.erase();
  for (Operation *user : llvm::make_early_inc_range(alloc->getUsers()))
    if (isa<memref::DeallocOp>(user))
      user->erase();
  source.replaceAllUsesWith(output);
  alloc.erase();
}

LogicalResult NodeScheduler::replacePlaceholder(ModuleOp model,
                                                Operation *marker,
                                                ScheduledNode &node) {
  auto placeholder = cast<linalg::GenericOp>(marker->getParentOp());
  if (placeholder.getDpsInits().size() != node.tiedArguments.size())
    return emitError(marker->getLoc())
           << "--node-schedule cannot apply to this node, because one of its "
              "results is unused";
  SmallVector<Value> operands;
  for (Value operand : marker->getOperands().drop_front())
    operands.push_back(
        operand.getParentBlock() == placeholder.getBlock()
            ? placeholder.getMatchingOpOperand(cast<BlockArgument>(operand))
                  ->get()
            : operand);
  size_t argumentCount = operands.size();
  llvm::append_range(operands, placeholder.getDpsInits());

  // Wrap the function in one that takes the buffers, with their real layouts.
  ImplicitLocOpBuilder builder(placeholder.getLoc(), node.function);
  auto wrapper = func::FuncOp::create(
      builder, node.function.getName(),
      builder.getFunctionType(ValueRange(operands).getTypes(), {}));
  builder.setInsertionPointToStart(wrapper.addEntryBlock());
  SmallVector<Value> arguments(
      wrapper.getArguments().take_front(argumentCount));
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    Type type = node.function.getArgumentTypes()[index];
    if (auto memrefType = dyn_cast<MemRefType>(type))
      argument = convertLayout(builder, argument, memrefType);
    if (!isa<TensorType>(type))
      continue;
    // Canonicalization may have given the buffer a more static shape.
    argument = bufferization::ToTensorOp::create(
        builder, memref::getTensorTypeFromMemRefType(argument.getType()),
        argument,
        /*restrict=*/true,
        /*writable=*/llvm::is_contained(node.tiedArguments, index));
    argument = builder.createOrFold<tensor::CastOp>(type, argument);
  }
  for (auto [result, tied, output] : llvm::zip_equal(
           cloneBody(builder, node.function, arguments), node.tiedArguments,
           wrapper.getArguments().drop_front(argumentCount))) {
    Value target = tied ? wrapper.getArgument(*tied) : output;
    if (isa<MemRefType>(result.getType())) {
      memref::CopyOp::create(builder, result, target);
      continue;
    }
    // `restrict` enables upstream's elimination of empty tensors. That can add
    // copies, so it is used only where `elideResultCopy` does not apply.
    bool isStridedOutput =
        !tied && !cast<MemRefType>(target.getType()).getLayout().isIdentity();
    bufferization::MaterializeInDestinationOp::create(
        builder, Type(),
        builder.createOrFold<tensor::CastOp>(
            memref::getTensorTypeFromMemRefType(target.getType()), result),
        target, /*restrict=*/isStridedOutput, /*writable=*/true);
  }
  func::ReturnOp::create(builder);
  node.function.erase();

  BufferizePipelineOptions bufferizeOptions;
  bufferizeOptions.fuse = false;
  if (failed(runner.run(*node.module, populateBufferizePipeline,
                        bufferizeOptions)))
    return failure();
  for (auto [tied, output] :
       llvm::zip_equal(node.tiedArguments,
                       wrapper.getArguments().drop_front(argumentCount)))
    if (!tied)
      elideResultCopy(output);
  builder.setInsertionPoint(placeholder);
  if (failed(inlineModule(builder, model, wrapper, operands)))
    return failure();
  placeholder.erase();
  return success();
}

LogicalResult NodeScheduler::insertScheduledCode(ModuleOp model) {
  if (scheduledNodes.empty())
    return success();
  SmallVector<Operation *> markers;
  model.walk([&](UnrealizedConversionCastOp op) {
    if (op->hasAttr(kPlaceholderAttr))
      markers.push_back(op);
  });
  for (Operation *marker : markers) {
    int64_t index = getConstantIntValue(marker->getOperand(0)).value_or(0);
    if (failed(replacePlaceholder(model, marker, scheduledNodes[index])))
      return failure();
  }
  return success();
}

LogicalResult NodeScheduler::lowerRemainingOps(ModuleOp model) {
  IRRewriter rewriter(model.getContext());
  WalkResult walk = model.walk([&](linalg::LinalgOp op) -> WalkResult {
    if (!op->hasAttr(kScriptedAttr) || isTinyOp(op))
      return success();
    rewriter.setInsertionPoint(op);
    if (failed(linalg::linalgOpToLoops(rewriter, op)))
      return emitError(op.getLoc()) << "cannot lower this op to loops";
    rewriter.eraseOp(op);
    return success();
  });
  return failure(walk.wasInterrupted());
}
