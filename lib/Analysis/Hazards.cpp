//===- Hazards.cpp - Sources of undefined results -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/Hazards.h"

#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/SourceOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace bench;

static bool isEmptyTensor(Value value) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp<tensor::EmptyOp>();
}

std::optional<std::string> bench::findUndefinedRead(ModuleOp module) {
  std::optional<std::string> description;
  module.walk([&](linalg::LinalgOp op) {
    for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
      if (!isEmptyTensor(operand->get()) ||
          !op.payloadUsesValueFromOperand(operand) || op->use_empty())
        continue;
      SmallVector<SourceOp, 1> sources = getSourceOps(op.getLoc());
      std::string lineColumn =
          sources.empty() ? "" : formatLineColumn(sources.front().location);
      description = llvm::formatv(
          "{0}{1}{2} {3} a tensor.empty, whose elements are undefined; "
          "initialize it with linalg.fill",
          op->getName().getStringRef(), lineColumn.empty() ? "" : " at ",
          lineColumn, op.isDpsInit(operand) ? "accumulates into" : "reads");
      return WalkResult::interrupt();
    }
    return WalkResult::advance();
  });
  return description;
}

bool bench::hasParallelLoop(ModuleOp module) {
  return containsOp(
      module,
      llvm::IsaPred<scf::ForallOp, scf::ParallelOp, affine::AffineParallelOp>);
}

/// Returns whether `value` is the accumulator of a linalg reduction or a loop.
static bool isAccumulator(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return false;
  Operation *owner = argument.getOwner()->getParentOp();
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(owner))
    return linalgOp.getNumReductionLoops() > 0 &&
           llvm::is_contained(linalgOp.getRegionOutputArgs(), argument);
  auto loop = dyn_cast<LoopLikeOpInterface>(owner);
  return loop && llvm::is_contained(loop.getRegionIterArgs(), argument);
}

bool bench::hasMinMaxReduction(ModuleOp module) {
  return containsOp(module, [](Operation *op) {
    bool isComparison =
        isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
            arith::MinNumFOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp,
            arith::MinUIOp, arith::CmpFOp, arith::CmpIOp>(op);
    return isComparison && llvm::any_of(op->getOperands(), isAccumulator);
  });
}
