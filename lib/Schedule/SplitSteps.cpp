//===- SplitSteps.cpp - Separate nodes for packing and unpacking ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A step keeps the id of its source op, so a comparison matches all steps
// together with the baseline's node.
//
//===----------------------------------------------------------------------===//

#include "DataMovement.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Analysis/OpNames.h"
#include "bench/Schedule/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#define DEBUG_TYPE "bench-split-steps"

namespace bench {
#define GEN_PASS_DEF_SPLITSTEPS
#include "bench/Schedule/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

/// Returns whether `op` copies windows of its input, as im2col does.
static bool isWindowCopy(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return generic && generic.getNumDpsInputs() == 1 &&
         generic.getNumReductionLoops() == 0 &&
         llvm::hasSingleElement(*generic.getBody()) &&
         !generic.getIndexingMapsArray()[0].isProjectedPermutation(
             /*allowZeroInResults=*/true);
}

/// Returns whether `op` copies a whole operand to a new layout.
static bool isRelayout(Operation *op) {
  WalkResult walk = op->walk([&](Operation *nested) {
    bool isCopy =
        isPermutingCopy(nested) ||
        isa<linalg::PackOp, linalg::UnPackOp, tensor::PadOp>(nested) ||
        (nested != op && isa<vector::TransferReadOp>(nested));
    return isCopy ? WalkResult::interrupt() : WalkResult::advance();
  });
  return (walk.wasInterrupted() && isDataMovement(op)) || isWindowCopy(op);
}

/// Returns whether `op` does arithmetic. Initialization does not count.
static bool isComputation(Operation *op) {
  return !isDataMovement(op) &&
         !llvm::is_contained({"broadcast", "linalg.broadcast", "fill"},
                             describeOp(op));
}

/// Returns the tensor that `op` updates, if it is a loop or a destination-style
/// op, and otherwise null.
static Value getUpdatedTensor(Operation *op) {
  Value init;
  if (auto writer = dyn_cast<DestinationStyleOpInterface>(op);
      writer && writer.getNumDpsInits() > 0)
    init = writer.getDpsInits()[0];
  else if (auto loop = dyn_cast<LoopLikeOpInterface>(op);
           loop && !loop.getInits().empty())
    init = loop.getInits()[0];
  return init && isa<TensorType>(init.getType()) ? init : nullptr;
}

static void makeStep(Operation *op, SourceOp source, const std::string &name,
                     int64_t step) {
  std::string shapes = describeShapes(op);
  source.name = name;
  source.shapes = shapes;
  source.step = step;
  setSourceOp(op, source);
}

/// Makes a step of each computation that follows the first of its source op and
/// writes another tensor, such as the final sum of a split reduction. One that
/// continues in the same tensor, such as a peeled loop, joins its predecessor.
static void
splitComputations(ArrayRef<std::pair<Operation *, SourceOp>> computations,
                  int64_t &stepCount) {
  DenseSet<int64_t> seenIds;
  DenseSet<Operation *> writers;
  for (const auto &[op, source] : computations) {
    Value tensor = getUpdatedTensor(op);
    if (!tensor)
      continue;
    Operation *previous = tensor.getDefiningOp();
    while (isa_and_present<tensor::ExtractSliceOp, tensor::InsertSliceOp>(
        previous))
      previous = previous->getOperand(0).getDefiningOp();
    writers.insert(op);
    if (seenIds.insert(source.id).second)
      continue;
    if (!writers.contains(previous))
      makeStep(op, source, source.name.str() + " (" + describeOp(op) + ")",
               ++stepCount);
    else if (SourceOp step = getOrigins(previous).front();
             step.id == source.id && step.step > 0)
      setSourceOp(op, step);
  }
}

static void splitSteps(Block &block, int64_t &stepCount) {
  SmallVector<std::pair<Operation *, SourceOp>> relayouts, computations;
  DenseMap<int64_t, Operation *> firstComputations;
  for (Operation &op : block) {
    if (getOpKind(&op) != OpKind::Compute)
      continue;
    SmallVector<SourceOp> origins = getOrigins(&op);
    if (origins.size() == 1 && (origins[0].name.starts_with("scf.") ||
                                origins[0].name.starts_with("affine."))) {
      // The model's own loops and branches contain nested nodes.
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          splitSteps(nested, stepCount);
    } else if (origins.size() == 1 && isRelayout(&op)) {
      relayouts.emplace_back(&op, origins[0]);
    } else if (isComputation(&op)) {
      for (const SourceOp &origin : origins)
        firstComputations.try_emplace(origin.id, &op);
      if (origins.size() == 1)
        computations.emplace_back(&op, origins[0]);
    }
  }

  for (auto &[op, source] : relayouts) {
    Operation *computation = firstComputations.lookup(source.id);
    if (!computation)
      continue;
    std::string name = !isa<LoopLikeOpInterface>(op) && !isWindowCopy(op)
                           ? describeOp(op)
                       : op->isBeforeInBlock(computation) ? "pack"
                                                          : "unpack";
    makeStep(op, source, name, ++stepCount);
  }
  splitComputations(computations, stepCount);
}

namespace {
struct SplitSteps : bench::impl::SplitStepsBase<SplitSteps> {
  void runOnOperation() override {
    int64_t stepCount = 0;
    getOperation()->walk([&](FunctionOpInterface function) {
      for (Block &block : function.getFunctionBody())
        splitSteps(block, stepCount);
    });
  }
};
} // namespace
