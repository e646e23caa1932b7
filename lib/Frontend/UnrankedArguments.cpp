//===- UnrankedArguments.cpp - Gives arguments a rank ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Frontend/UnrankedArguments.h"

#include "bench/Frontend/UserInputs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace bench;

static bool isShapeCast(Operation *op) {
  return isa_and_present<memref::CastOp, tensor::CastOp>(op);
}

/// Returns the ranked type of `argument`, or null if nothing determines it.
/// `inputShape` is the shape of its `--input`, if it has one.
static ShapedType findRankedType(BlockArgument argument,
                                 const std::vector<int64_t> *inputShape) {
  for (Operation *user : argument.getUsers())
    if (isShapeCast(user) && !isUnranked(user->getResultTypes()[0]))
      return cast<ShapedType>(user->getResultTypes()[0]);
  auto type = cast<ShapedType>(argument.getType());
  // A memref's sizes stay dynamic, so that the accesses are checked against
  // them.
  if (inputShape && ShapedType::isStaticShape(*inputShape))
    return type.clone(
        isa<TensorType>(type)
            ? *inputShape
            : std::vector(inputShape->size(), ShapedType::kDynamic));
  if (argument.use_empty())
    return type.clone({1});
  // The argument is a pointer, and shape inference finds the accessed extent.
  if (llvm::all_of(argument.getUsers(),
                   llvm::IsaPred<memref::ReinterpretCastOp>))
    return type.clone({ShapedType::kDynamic});
  return nullptr;
}

static void setRankedType(BlockArgument argument, ShapedType type) {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(
      argument.getOwner()->getParentOp()->getLoc(), argument.getOwner());
  Type unrankedType = argument.getType();
  argument.setType(type);
  Value unranked;
  for (OpOperand &use : llvm::to_vector_of<std::reference_wrapper<OpOperand>>(
           argument.getUses())) {
    Operation *user = use.getOwner();
    if (isa<memref::ReinterpretCastOp, memref::DimOp, tensor::DimOp>(user) ||
        isa_and_present<tosa::TosaDialect>(user->getDialect()) ||
        (isShapeCast(user) && user->getResultTypes()[0] == type))
      continue;
    if (!unranked && isa<MemRefType>(type))
      unranked = memref::CastOp::create(builder, unrankedType, argument);
    else if (!unranked)
      unranked = tensor::CastOp::create(builder, unrankedType, argument);
    use.set(unranked);
  }
}

/// Makes `function` return the ranked values that it casts to unranked results.
static void rankResults(func::FuncOp function) {
  if (!llvm::hasSingleElement(function.getOps<func::ReturnOp>()))
    return;
  func::ReturnOp exit = *function.getOps<func::ReturnOp>().begin();
  for (OpOperand &result : exit->getOpOperands())
    while (isUnranked(result.get().getType()) &&
           isShapeCast(result.get().getDefiningOp()))
      result.set(result.get().getDefiningOp()->getOperand(0));
  function.setType(function.getFunctionType().clone(function.getArgumentTypes(),
                                                    exit.getOperandTypes()));
}

static LogicalResult runSinglePass(Operation *op, std::unique_ptr<Pass> pass) {
  PassManager passes(op->getName());
  passes.addPass(std::move(pass));
  return passes.run(op);
}

LogicalResult bench::rankArguments(func::FuncOp function,
                                   ArrayRef<std::string> names,
                                   const InputOptions &options) {
  if (llvm::none_of(function.getArgumentTypes(), isUnranked) &&
      llvm::none_of(function.getResultTypes(), isUnranked))
    return success();
  function.getContext()
      ->loadDialect<memref::MemRefDialect, tensor::TensorDialect>();
  // The casts that give the sizes may be in a callee.
  auto module = function->getParentOfType<ModuleOp>();
  WalkResult callSearch = function.walk([&](func::CallOp call) {
    return llvm::any_of(call.getOperandTypes(), isUnranked) &&
                   !module.lookupSymbol<func::FuncOp>(call.getCallee())
                        .isExternal()
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (callSearch.wasInterrupted() &&
      failed(runSinglePass(module, createInlinerPass())))
    return failure();

  auto inputShapes = readUnrankedShapes(function, names, options);
  if (failed(inputShapes))
    return failure();
  for (BlockArgument argument : function.getArguments()) {
    unsigned index = argument.getArgNumber();
    if (!isUnranked(argument.getType()))
      continue;
    auto input = inputShapes->find(index);
    ShapedType type = findRankedType(
        argument, input == inputShapes->end() ? nullptr : &input->second);
    if (!type) {
      InFlightDiagnostic error =
          emitError(function.getLoc())
          << "cannot make arg" << index << " of @" << function.getName() << ": "
          << argument.getType() << " gives neither its rank nor its sizes";
      error.attachNote(UnknownLoc::get(function.getContext()))
          << "pass --input=arg" << index
          << "=@FILE, or a shape as in --input=arg" << index << "=4x8x"
          << getElementTypeOrSelf(argument) << "=1";
      return error;
    }
    setRankedType(argument, type);
  }
  function.setType(function.getFunctionType().clone(
      function.front().getArgumentTypes(), function.getResultTypes()));
  if (function.getContext()->getLoadedDialect<tosa::TosaDialect>() &&
      failed(runSinglePass(function, tosa::createTosaInferShapesPass())))
    return failure();
  rankResults(function);
  return success();
}
