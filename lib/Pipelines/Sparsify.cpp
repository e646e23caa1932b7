//===- Sparsify.cpp - Lowers sparse tensors to loops ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TextualPipeline.h"
#include "bench/Analysis/InputCaseGenerator.h"
#include "bench/Pipelines/Passes.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SparseTensor/Transforms/Passes.h"

#define DEBUG_TYPE "bench-sparsify"

using namespace mlir;
using namespace bench;

namespace bench {
#define GEN_PASS_DEF_SPARSIFY
#include "bench/Pipelines/Passes.h.inc"
} // namespace bench

static bool hasSparseValue(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), isSparse) ||
         llvm::any_of(op->getResultTypes(), isSparse);
}

static OpPassManager createSparsifierPipeline() {
  OpPassManager passes(ModuleOp::getOperationName());
  passes.addPass(createLowerGlobals());
  // `bench-deallocate` frees the buffers, including those that grow.
  passes.addPass(createSparsificationAndBufferizationPass(
      getBufferizationOptionsForSparsification(/*analysisOnly=*/false),
      SparsificationOptions(SparseParallelizationStrategy::kNone,
                            /*enableRT=*/false),
      /*createSparseDeallocs=*/false, /*enableRuntimeLibrary=*/false,
      /*enableBufferInitialization=*/false, /*vectorLength=*/0,
      /*enableVLAVectorization=*/false, /*enableSIMDIndex32=*/false,
      /*enableGPULibgen=*/false, SparseEmitStrategy::kFunctional,
      SparseParallelizationStrategy::kNone));
  addPasses(passes, "inline,sparse-storage-specifier-to-llvm,"
                    "expand-realloc{emit-deallocs=false},canonicalize,"
                    "fold-memref-alias-ops,cse");
  return passes;
}

namespace {
struct SparsifyPass : bench::impl::SparsifyBase<SparsifyPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    IRRewriter rewriter(module);
    bool hasSparseTensors = false;
    module.walk([&](Operation *op) {
      if (!hasSparseValue(op))
        return;
      hasSparseTensors = true;
      // The sparsifier matches only generic ops.
      rewriter.setInsertionPoint(op);
      if (auto named = dyn_cast<linalg::LinalgOp>(op))
        (void)linalg::generalizeNamedOp(rewriter, named);
    });
    if (!hasSparseTensors)
      return markAllAnalysesPreserved();
    if (failed(runPipeline(passes, module)))
      signalPassFailure();
  }

  OpPassManager passes = createSparsifierPipeline();
};
} // namespace
