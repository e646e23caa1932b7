//===- DataMovement.cpp - Ops that only move elements ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DataMovement.h"

#include "BuildNest.h"
#include "bench/Analysis/Nodes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

bool bench::isPermutingCopy(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  OpOperand *source = linalgOp ? getCopySource(linalgOp) : nullptr;
  return source && isa<ShapedType>(source->get().getType()) &&
         linalgOp.getMatchingIndexingMap(source).isPermutation();
}

bool bench::isDataMovement(Operation *op) {
  WalkResult walk = op->walk([](Operation *nested) {
    if (auto transfer = dyn_cast<VectorTransferOpInterface>(nested))
      return WalkResult(success(!transfer.hasBroadcastDim()));
    return WalkResult(success(
        getOpKind(nested) == OpKind::NoCost || isPermutingCopy(nested) ||
        isa<linalg::PackOp, linalg::UnPackOp, linalg::FillOp, tensor::PadOp,
            tensor::InsertSliceOp, tensor::ParallelInsertSliceOp, scf::ForOp,
            scf::ForallOp, vector::TransposeOp, vector::ShapeCastOp>(nested)));
  });
  return !walk.wasInterrupted();
}
