//===- SimplifyMath.cpp - Expand small powers and approximate -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Polynomials.h"
#include "bench/Analysis/Approximations.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/DebugLog.h"

#include <cmath>
#include <limits>
#include <numbers>

#define DEBUG_TYPE "bench-simplify-math"

namespace bench {
#define GEN_PASS_DEF_SIMPLIFYMATH
#include "bench/Transforms/Passes.h.inc"
} // namespace bench

using namespace mlir;

/// Returns whether `op` has an inline form that needs a vector.
static bool hasVectorForm(Operation *op) {
  if (!isa<math::SinOp, math::CosOp, math::TanOp, arith::RemFOp>(op))
    return false;
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  return type && type.getRank() == 1 && type.getElementTypeBitWidth() <= 32;
}

static bool mayApproximate(Operation *op) {
  auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op);
  // A tensor op is approximated once it has become a loop body.
  return fastMath && fastMath.getFastMathFlagsAttr() &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
         (bench::hasAccurateApproximation(op) || hasVectorForm(op)) &&
         bitEnumContainsAll(fastMath.getFastMathFlagsAttr().getValue(),
                            arith::FastMathFlags::afn);
}

/// Makes an f16 or bf16 `op` compute in f32, which the polynomials require.
static void promoteToF32(Operation *op) {
  Value result = op->getResult(0);
  Type narrowType = result.getType();
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type wideType = builder.getF32Type();
  if (auto shaped = dyn_cast<ShapedType>(narrowType))
    wideType = shaped.clone(wideType);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(arith::ExtFOp::create(builder, wideType, operand.get()));
  result.setType(wideType);
  builder.setInsertionPointAfter(op);
  auto truncated = arith::TruncFOp::create(builder, narrowType, result);
  result.replaceAllUsesExcept(truncated, truncated);
}

/// Surrounds the f32 `op` with corrections for the arguments on which MLIR's
/// polynomial is wrong: `log` clamps subnormal arguments, and `erf` drops the
/// sign of -0.
static void extendRange(Operation *op) {
  assert(getElementTypeOrSelf(op->getResult(0)).isF32() &&
         "the corrections are for f32");
  Value argument = op->getOperand(0);
  Value result = op->getResult(0);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto createConstant = [&](double value) {
    return bench::createFloatConstant(builder, result.getType(), value);
  };
  auto createIsBelow = [&](double limit) -> Value {
    return arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT, argument,
                                 createConstant(limit));
  };
  auto createSelect = [&](Value condition, double ifTrue,
                          double ifFalse) -> Value {
    Value trueValue = createConstant(ifTrue);
    return arith::SelectOp::create(builder, condition, trueValue,
                                   createConstant(ifFalse));
  };

  // This shift makes every subnormal argument a normal number.
  constexpr int kShift = 32;
  Operation *corrected = nullptr;
  if (isa<math::LogOp, math::Log2Op>(op)) {
    Value isSubnormal = createIsBelow(std::numeric_limits<float>::min());
    Value scale = createSelect(isSubnormal, std::ldexp(1.0, kShift), 1);
    op->setOperand(0, arith::MulFOp::create(builder, argument, scale));
    builder.setInsertionPointAfter(op);
    corrected = arith::SubFOp::create(
        builder, result,
        createSelect(isSubnormal,
                     kShift * (isa<math::LogOp>(op) ? std::numbers::ln2 : 1),
                     0));
  } else if (isa<math::ErfOp>(op)) {
    builder.setInsertionPointAfter(op);
    corrected = math::CopySignOp::create(builder, result, argument);
  }
  if (corrected)
    result.replaceAllUsesExcept(corrected->getResult(0), corrected);
}

/// Expresses `op` through `math.log`, since MLIR has no polynomial for it.
static void expandLog10(math::Log10Op op) {
  if (!mayApproximate(op) ||
      getElementTypeOrSelf(op.getType()).getIntOrFloatBitWidth() > 32)
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value log = math::LogOp::create(builder, op.getOperand(), op.getFastmath());
  Value scale =
      bench::createFloatConstant(builder, op.getType(), std::numbers::log10e);
  IRRewriter(builder).replaceOpWithNewOp<arith::MulFOp>(op, log, scale);
}

/// Replaces `op` with a polynomial and returns true, or else prepares it for
/// MLIR's patterns.
static bool replaceOrPrepare(Operation *op) {
  LDBG() << "approximating " << op->getName() << " at " << op->getLoc();
  if (getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() < 32)
    promoteToF32(op);
  Type type = getElementTypeOrSelf(op->getResult(0));
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value result;
  if (isa<math::ExpOp>(op) && (type.isF32() || type.isF64()))
    result = bench::createExp(builder, op->getOperand(0));
  else if (isa<math::AtanOp>(op) && type.isF32())
    result = bench::createArctangent(builder, op->getOperand(0));
  else if (hasVectorForm(op))
    result = isa<arith::RemFOp>(op) ? bench::createRemainder(builder, op)
                                    : bench::createTrigonometric(builder, op);
  else if (type.isF32())
    extendRange(op);
  if (result)
    IRRewriter(builder).replaceOp(op, result);
  return bool(result);
}

namespace {
struct SimplifyMath : bench::impl::SimplifyMathBase<SimplifyMath> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet patternSet(context);
    populateMathAlgebraicSimplificationPatterns(patternSet);
    populateMathPolynomialApproximationPatterns(patternSet,
                                                [](StringRef) { return true; });
    patterns = std::move(patternSet);
    return success();
  }

  void runOnOperation() override {
    getOperation()->walk(expandLog10);
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (mayApproximate(op) || isa<math::FPowIOp, math::IPowIOp>(op))
        ops.push_back(op);
    });
    llvm::erase_if(ops, [](Operation *op) {
      return mayApproximate(op) && replaceOrPrepare(op);
    });
    (void)applyOpPatternsGreedily(
        ops, patterns,
        GreedyRewriteConfig().setStrictness(
            GreedyRewriteStrictness::ExistingAndNewOps));
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
