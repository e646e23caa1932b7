//===- VerifyLowered.cpp - Reports an op that was not lowered -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/SourceOps.h"
#include "bench/Pipelines/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace bench;

namespace bench {
#define GEN_PASS_DEF_VERIFYLOWERED
#include "bench/Pipelines/Passes.h.inc"
} // namespace bench

/// Reports an op outside the LLVM dialect. A cast or a symbol usually remains
/// only because of another op, so it is reported only if there is no other.
static LogicalResult checkIsLowered(ModuleOp module, bool isForGpu) {
  Operation *illegalOp = nullptr;
  auto isConversionArtifact = [](Operation *op) {
    return isa<UnrealizedConversionCastOp>(op) || isa<SymbolOpInterface>(op);
  };
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isForGpu && !op->getParentOfType<gpu::GPUModuleOp>())
      return;
    StringRef dialect = op->getName().getDialectNamespace();
    if (!op->hasTrait<OpTrait::SymbolTable>() && dialect != "llvm" &&
        !(isForGpu && dialect == "nvvm") &&
        (!illegalOp ||
         (isConversionArtifact(illegalOp) && !isConversionArtifact(op))))
      illegalOp = op;
  });
  if (!illegalOp)
    return success();
  InFlightDiagnostic error = emitError(illegalOp->getLoc())
                             << "cannot lower '" << illegalOp->getName() << "'";
  for (const SourceOp &source : getSourceOps(illegalOp->getLoc()))
    if (source.name != illegalOp->getName().getStringRef())
      error << ", which comes from " << source.name << ",";
  error << (isForGpu ? " for the GPU" : " for the CPU");
  if (!isa<SymbolOpInterface>(illegalOp))
    error << "; its type is "
          << FunctionType::get(module.getContext(),
                               illegalOp->getOperandTypes(),
                               illegalOp->getResultTypes());
  if (illegalOp->getName().getDialectNamespace() == "async")
    error.attachNote(UnknownLoc::get(module.getContext()))
        << "bench-opt has no async runtime; write concurrent work as "
           "scf.forall, scf.parallel or an OpenMP loop, and pass --threads";
  return error;
}

namespace {
struct VerifyLoweredPass : bench::impl::VerifyLoweredBase<VerifyLoweredPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(checkIsLowered(getOperation(), gpu)))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
