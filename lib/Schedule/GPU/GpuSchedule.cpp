//===- GpuSchedule.cpp - Kernels from linalg ops and loops ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Results differ from those of plain loops as they do on a CPU: through fused
// multiply-adds, the order of 32- and 64-bit sums, and polynomials for a few
// functions.
//
//===----------------------------------------------------------------------===//

#include "BuildNest.h"
#include "KernelBuilder.h"
#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/GpuOps.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Dialect/Bench.h"
#include "bench/Schedule/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/DebugLog.h"

namespace bench {
#define GEN_PASS_DEF_GPUSCHEDULE
#include "bench/Schedule/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;
using Values = KernelBuilder::Values;

#define DEBUG_TYPE "bench-gpu-schedule"

/// With fewer outputs than these, smaller blocks reach more multiprocessors.
static constexpr double kMinOutputsForFullBlocks = 32 << 10;

/// Returns whether each output can stay in a register through the serial loops.
static bool canAccumulateInRegisters(OpKernelBuilder &builder) {
  linalg::LinalgOp op = builder.op;
  return llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
    return op.payloadUsesValueFromOperand(&output) &&
           llvm::none_of(
               builder.serialLoops,
               [&](unsigned loop) {
                 return op.getMatchingIndexingMap(&output).isFunctionOfDim(
                     loop);
               }) &&
           llvm::none_of(op.getDpsInputs(), [&](Value input) {
             return getRootBuffer(input) == getRootBuffer(output.get());
           });
  });
}

static Values emitSerialLoops(OpKernelBuilder &builder,
                              ArrayRef<unsigned> loops, ValueRange iterArgs,
                              function_ref<Values(ValueRange)> buildIteration) {
  if (loops.empty())
    return buildIteration(iterArgs);
  return builder.buildFor(builder.createIndex(0),
                          builder.extents[loops.front()],
                          builder.createIndex(1), iterArgs,
                          [&](Value inductionVar, ValueRange values) {
                            builder.inductionVars[loops.front()] = inductionVar;
                            return emitSerialLoops(builder, loops.drop_front(),
                                                   values, buildIteration);
                          });
}

/// Emits a kernel with one thread for each element of the output.
static void emitThreadPerOutput(OpKernelBuilder &builder) {
  IterationSpace outputs = builder.getSpace(builder.parallelLoops);
  builder.beginKernel(outputs,
                      outputs.sizeEstimate < kMinOutputsForFullBlocks &&
                              !builder.serialLoops.empty()
                          ? kBlockThreads / 4
                          : kBlockThreads);
  auto buildIteration = [&](ValueRange accumulators) {
    return builder.buildBody(builder.loadInputs(), accumulators);
  };
  auto store = [&](ValueRange values) {
    for (auto [value, output] :
         llvm::zip(values, builder.op.getDpsInitsMutable()))
      builder.store(value, &output);
    return Values();
  };
  if (canAccumulateInRegisters(builder))
    store(emitSerialLoops(builder, builder.serialLoops,
                          builder.loadInitialValues(), buildIteration));
  else
    emitSerialLoops(builder, builder.serialLoops, {}, [&](ValueRange) {
      return store(buildIteration(builder.loadInitialValues()));
    });
}

static bool canRunOnDevice(Operation *op) {
  WalkResult walkResult = op->walk([](Operation *nested) {
    return isLaunch(nested) ||
                   isa<CallOpInterface, vector::PrintOp, TransferOp, SyncOp>(
                       nested)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !walkResult.wasInterrupted();
}

/// Returns whether `op` uses device memory. Copies are excluded, because in a
/// program that was written for a GPU they belong to the host code.
static bool accessesDeviceMemory(Operation *op) {
  return op->hasAttr(kMemoryAttr) ||
         (!isa<memref::CopyOp, linalg::CopyOp>(op) &&
          llvm::any_of(getUsedBuffers(op), [](Value buffer) {
            Operation *source = getRootBuffer(buffer).getDefiningOp();
            return source && source->hasAttr(kMemoryAttr);
          }));
}

/// Replaces a static `memref.reshape` with a cast, since the host would have to
/// read its shape operand from memory.
static void foldReshape(memref::ReshapeOp op) {
  auto type = dyn_cast<MemRefType>(op.getType());
  if (!type || !type.hasStaticShape())
    return;
  OpBuilder builder(op);
  op.replaceAllUsesWith(memref::ReinterpretCastOp::create(
                            builder, op.getLoc(), type, op.getSource(), 0,
                            type.getShape(), computeStrides(type.getShape()))
                            .getResult());
  op.erase();
}

namespace {
struct GpuSchedule : bench::impl::GpuScheduleBase<GpuSchedule> {
  using Base::Base;
  void runOnOperation() override;
  bool shouldMap(Operation *op);
  /// Replaces `op` with a kernel. Returns whether `previous`, the next op in
  /// the worklist, was fused into it and erased.
  bool replaceWithKernel(linalg::LinalgOp op, Operation *previous);
};
} // namespace

bool GpuSchedule::shouldMap(Operation *op) {
  if (op->getNumResults() > 0 ||
      !llvm::all_of(getUsedBuffers(op), [](Value buffer) {
        return isa<MemRefType>(buffer.getType());
      }))
    return false;
  return isMappedToBlocks(op) ||
         (canRunOnDevice(op) && (!keepHostCode || accessesDeviceMemory(op)));
}

bool GpuSchedule::replaceWithKernel(linalg::LinalgOp op, Operation *previous) {
  assert(op->getNumResults() == 0 && "expected a bufferized op");
  bool mayOptimize = optimize && !op->hasAttr(kScriptedAttr);
  bool isOptimized = mayOptimize && op.getNumDpsInits() == 1;
  if (mayOptimize)
    relaxArithmetic(*op.getBlock());
  linalg::LinalgOp initOp;
  if (isOptimized) {
    OpKernelBuilder loopInfo(op, nullptr);
    isOptimized =
        !loopInfo.serialLoops.empty() && canAccumulateInRegisters(loopInfo);
    initOp = isOptimized ? findInitOp(op) : nullptr;
    if (initOp &&
        (initOp != previous || getRootBuffer(initOp->getOperand(0)) ==
                                   getRootBuffer(op.getDpsInits()[0])))
      initOp = nullptr;
  }
  OpKernelBuilder builder(op, initOp);
  bool isTiled = isOptimized && isVectorizable(op) &&
                 succeeded(emitTiledContraction(builder));
  bool isSharedReduction =
      isOptimized && !isTiled && succeeded(emitSharedReduction(builder));
  if (!isTiled && !isSharedReduction)
    emitThreadPerOutput(builder);
  LDBG() << "Mapped " << op->getName() << " at " << op.getLoc()
         << ": tiled=" << isTiled << ", shared reduction=" << isSharedReduction;
  op.erase();
  if (initOp)
    initOp.erase();
  return bool(initOp);
}

void GpuSchedule::runOnOperation() {
  getOperation().walk(foldReshape);
  SmallVector<Operation *> ops;
  walkHostOps(getOperation(), [&](Operation *op) {
    if (isa<linalg::LinalgOp, memref::CopyOp, scf::ForallOp, scf::ParallelOp>(
            op) &&
        (ops.empty() || !ops.back()->isAncestor(op)) && shouldMap(op))
      ops.push_back(op);
  });
  for (Operation *&op : ops) {
    if (auto copy = dyn_cast<memref::CopyOp>(op)) {
      OpBuilder builder(op);
      op = linalg::CopyOp::create(builder, copy.getLoc(), copy.getSource(),
                                  copy.getTarget());
      copy.erase();
    }
  }
  // Go backwards, so that a reduction can fuse its init op before that op is
  // replaced.
  while (!ops.empty()) {
    Operation *op = ops.pop_back_val();
    if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op)) {
      if (replaceWithKernel(linalgOp, ops.empty() ? nullptr : ops.back()))
        ops.pop_back();
    } else if (failed(mapLoopToKernel(op))) {
      return signalPassFailure();
    }
  }
  getOperation().walk(localizeAllocations);
}
