//===- ConditionalLowering.cpp - Lowerings that depend on the IR ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each pass runs upstream passes as a dynamic pipeline, and only if the module
// has the ops that they lower.
//
//===----------------------------------------------------------------------===//

#include "TextualPipeline.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Pipelines/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace bench;

namespace bench {
#define GEN_PASS_DEF_LOWERTOSAANDQUANT
#define GEN_PASS_DEF_LOWERAFFINEONTENSORS
#define GEN_PASS_DEF_EXPANDBFLOAT
#define GEN_PASS_DEF_LOWERREMAININGOPS
#define GEN_PASS_DEF_CANONICALIZESYMBOLUSERS
#include "bench/Pipelines/Passes.h.inc"
} // namespace bench

static OpPassManager parseModulePipeline(const Twine &text) {
  OpPassManager passes(ModuleOp::getOperationName());
  addPasses(passes, text);
  return passes;
}

/// Returns true if an op, or a function argument's element type, belongs to
/// `dialect`.
static bool usesDialect(ModuleOp module, StringRef dialect) {
  auto isDialectType = [&](Type type) {
    return getElementTypeOrSelf(type).getDialect().getNamespace() == dialect;
  };
  return containsOp(module, [&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    return op->getName().getDialectNamespace() == dialect ||
           (function &&
            llvm::any_of(function.getArgumentTypes(), isDialectType));
  });
}

static bool isAffineOpOnTensors(Operation *op) {
  return op->getName().getDialectNamespace() == "affine" &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

static bool hasBFloatResult(Operation *op) {
  return llvm::any_of(op->getResultTypes(), [](Type type) {
    return getElementTypeOrSelf(type).isBF16();
  });
}

/// Turns the named linalg ops on bf16 into generic ones, because the implicit
/// body of a named op must not be rewritten.
static void generalizeBFloatOps(ModuleOp module) {
  IRRewriter rewriter(module);
  module.walk([&](linalg::LinalgOp op) {
    if (llvm::none_of(op.getBlock()->getArgumentTypes(),
                      llvm::IsaPred<BFloat16Type>))
      return;
    SmallVector<NamedAttribute> benchAttributes;
    for (NamedAttribute attribute : op->getDiscardableAttrs())
      if (attribute.getName().getValue().starts_with("bench."))
        benchAttributes.push_back(attribute);
    rewriter.setInsertionPoint(op);
    FailureOr<linalg::GenericOp> generic =
        linalg::generalizeNamedOp(rewriter, op);
    if (succeeded(generic))
      (*generic)->setDiscardableAttrs(benchAttributes);
  });
}

namespace {
struct LowerTosaAndQuantPass
    : bench::impl::LowerTosaAndQuantBase<LowerTosaAndQuantPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    tosaPasses.getDependentDialects(registry);
    quantPasses.getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (usesDialect(module, "tosa") && failed(runPipeline(tosaPasses, module)))
      return signalPassFailure();
    if (usesDialect(module, "quant") &&
        failed(runPipeline(quantPasses, module)))
      signalPassFailure();
  }

  OpPassManager tosaPasses = parseModulePipeline(
      "func.func(tosa-optional-decompositions," + kCanonicalizeTensors +
      ",tosa-to-scf,tosa-to-linalg-named," + kCanonicalizeTensors +
      ",tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor," +
      kCanonicalizeTensors + ")");
  OpPassManager quantPasses =
      parseModulePipeline("func.func(lower-quant-ops),strip-func-quant-types," +
                          kCanonicalizeTensors);
};

struct LowerAffineOnTensorsPass
    : bench::impl::LowerAffineOnTensorsBase<LowerAffineOnTensorsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (containsOp(getOperation(), isAffineOpOnTensors) &&
        failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  OpPassManager passes = parseModulePipeline("lower-affine");
};

struct LowerRemainingOpsPass
    : bench::impl::LowerRemainingOpsBase<LowerRemainingOpsPass> {
  LowerRemainingOpsPass() {
    addPasses(passes, "convert-linalg-to-loops,convert-vector-to-scf,"
                      "expand-strided-metadata,lower-affine,arith-expand,"
                      "scf-forall-to-for,convert-scf-to-cf");
    passes.addPass(createExpandNarrowFloats());
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    auto isRemaining = [](Operation *op) {
      return op->getName().getDialectNamespace() != "llvm";
    };
    if (containsOp(getOperation(), isRemaining) &&
        failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  OpPassManager passes;
};

struct CanonicalizeSymbolUsersPass
    : bench::impl::CanonicalizeSymbolUsersBase<CanonicalizeSymbolUsersPass> {
  CanonicalizeSymbolUsersPass() { addPasses(passes, "canonicalize"); }

  void runOnOperation() override {
    if (containsOp(getOperation(),
                   llvm::IsaPred<memref::GetGlobalOp, func::CallOp>) &&
        failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  OpPassManager passes;
};

struct ExpandBFloatPass : bench::impl::ExpandBFloatBase<ExpandBFloatPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    emulationPasses.getDependentDialects(registry);
    expansionPasses.getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!containsOp(module, hasBFloatResult))
      return markAllAnalysesPreserved();
    generalizeBFloatOps(module);
    if (failed(runPipeline(emulationPasses, module)))
      return signalPassFailure();
    // Emulation sets `fastmath<contract>`, which would let the rounding between
    // two ops fold away.
    module.walk([](arith::TruncFOp op) { op.removeFastmathAttr(); });
    if (failed(runPipeline(expansionPasses, module)))
      signalPassFailure();
  }

  OpPassManager emulationPasses = parseModulePipeline(
      "func.func(math-extend-to-supported-types{extra-types=f16},"
      "arith-emulate-unsupported-floats{source-"
      "types=bf16 target-type=f32})");
  OpPassManager expansionPasses =
      parseModulePipeline("func.func(arith-expand{include-bf16})");
};
} // namespace
