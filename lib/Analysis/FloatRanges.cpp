//===- FloatRanges.cpp - Valid values for floating-point inputs -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An input's elements are followed forward through views, copies, calls and
// sign-preserving arithmetic. The domains of the ops that they reach determine
// the range.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/FloatRanges.h"

#include "ElementFlow.h"
#include "bench/Dialect/Bench.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace bench;

namespace {
class FloatRangeAnalysis {
public:
  explicit FloatRangeAnalysis(SymbolTableCollection &symbols)
      : symbols(symbols) {}
  FloatRange deriveRange(Value input);

private:
  /// Adds `value` to the worklist. `isUnmodified` is true if it holds the
  /// input's elements, and false if it holds values computed from them.
  void enqueueValue(Value value, bool isUnmodified);
  void visit(OpOperand &use, bool isUnmodified);
  void visitScalar(OpOperand &use, bool isUnmodified);

  SymbolTableCollection &symbols;
  SetVector<llvm::PointerIntPair<Value, 1, bool>> worklist;
  double fanIn = 1;
  bool mustBePositive = false;
  bool mustBeBelowOne = false;
  bool mustBeAboveOne = false;
};
} // namespace

/// This bounds the search in a long chain of elementwise ops. Later ops depend
/// too little on one input for its range to matter.
static constexpr size_t kMaxWorklistSize = 256;
/// The assumed length of a reduction over a dynamic dimension.
static constexpr int64_t kEstimatedReductionLength = 64;

/// Returns whether `value` is an argument or a constant, or a view or
/// transposition of one.
static bool isInput(Value value) {
  while (Operation *op = value.getDefiningOp()) {
    if (op->hasTrait<OpTrait::ConstantLike>() || isa<memref::GetGlobalOp>(op))
      return true;
    auto linalg = dyn_cast<linalg::LinalgOp>(op);
    if (op->getNumOperands() == 0 || isa<memref::AllocOp>(op) ||
        (linalg && !llvm::hasSingleElement(*linalg.getBlock())))
      return false;
    value = op->getOperand(0);
  }
  return true;
}

/// Returns the number of terms in each sum of `op` if `use` is the weight of a
/// contraction or a convolution, and otherwise 1. Of two inputs, the second is
/// the weight.
static double getFanIn(linalg::LinalgOp op, OpOperand &use) {
  unsigned index = use.getOperandNumber();
  if (op.getNumDpsInputs() < 2 || index > 1 ||
      op.getBlock()->getOps<arith::MulFOp>().empty() ||
      (index == 0 && isInput(op->getOperand(1))))
    return 1;
  double termCount = 1;
  for (auto [size, iterator] :
       llvm::zip(op.getStaticLoopRanges(), op.getIteratorTypesArray()))
    if (iterator == utils::IteratorType::reduction)
      termCount *= static_cast<double>(
          ShapedType::isDynamic(size) ? kEstimatedReductionLength : size);
  return termCount;
}

static bool readsDiagonal(Operation *op) {
  if (auto load = dyn_cast<affine::AffineLoadOp>(op)) {
    AffineMap map = load.getAffineMap();
    SmallVector<Value> operands(load.getMapOperands());
    affine::canonicalizeMapAndOperands(&map, &operands);
    return map.getNumResults() == 2 && !map.isConstant() &&
           llvm::all_equal(map.getResults());
  }
  return isa<memref::LoadOp, tensor::ExtractOp>(op) &&
         op->getNumOperands() == 3 && op->getOperand(1) == op->getOperand(2);
}

void FloatRangeAnalysis::enqueueValue(Value value, bool isUnmodified) {
  if (isa<FloatType, ComplexType>(getElementTypeOrSelf(value)))
    worklist.insert({value, isUnmodified});
}

void FloatRangeAnalysis::visitScalar(OpOperand &use, bool isUnmodified) {
  Operation *op = use.getOwner();
  bool isFirstOperand = use.getOperandNumber() == 0;
  FloatAttr exponent;
  bool hasIntegerExponent =
      isa<math::PowFOp>(op) &&
      matchPattern(op->getOperand(1), m_Constant(&exponent)) &&
      exponent.getValue().isInteger();
  mustBePositive |=
      isa<math::LogOp, math::Log2Op, math::Log10Op, math::Log1pOp, math::SqrtOp,
          math::RsqrtOp>(op) ||
      (isa<math::PowFOp>(op) && isFirstOperand && !hasIntegerExponent) ||
      (isa<arith::DivFOp, arith::RemFOp>(op) && !isFirstOperand);
  mustBeBelowOne |= isa<math::AsinOp, math::AcosOp, math::AtanhOp>(op);
  mustBeAboveOne |= isa<math::AcoshOp>(op);

  // A square is positive whatever the input.
  bool isSquare =
      isa<arith::MulFOp>(op) && op->getOperand(0) == op->getOperand(1);
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    enqueueValue(op->getResult(0), isUnmodified);
  else if (!isSquare &&
           isa<arith::AddFOp, arith::MulFOp, arith::DivFOp, arith::SelectOp,
               arith::MinimumFOp, arith::MaximumFOp, arith::MinNumFOp,
               arith::MaxNumFOp, math::FmaOp, math::TanhOp, math::ErfOp>(op))
    enqueueValue(op->getResult(0), false);
}

void FloatRangeAnalysis::visit(OpOperand &use, bool isUnmodified) {
  Operation *op = use.getOwner();
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op); linalg && isUnmodified)
    fanIn = std::max(fanIn, getFanIn(linalg, use));
  if (isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return visitScalar(use, isUnmodified);
  for (Value receiver : getReceivers(use, symbols))
    enqueueValue(receiver, isUnmodified);
}

FloatRange FloatRangeAnalysis::deriveRange(Value input) {
  enqueueValue(input, true);
  for (size_t i = 0; i < std::min(worklist.size(), kMaxWorklistSize); ++i)
    for (OpOperand &use : worklist[i].getPointer().getUses())
      visit(use, worklist[i].getInt());

  if (mustBeAboveOne)
    return {1.25, 2};
  // Uniform weights in ±sqrt(3 / fan-in) preserve the variance of the input.
  double bound = std::min(mustBeBelowOne ? 0.875 : 1, std::sqrt(3 / fanIn));
  // In a narrow float, most values in such a range could round to zero.
  Element element = getElement(getElementTypeOrSelf(input)).value_or(Element());
  if (const NarrowFloat *format = element.getNarrowFloat();
      format && !mustBeBelowOne)
    bound = std::max(bound, std::ldexp(1, 2 - format->bias));
  return {mustBePositive ? bound / 4 : -bound, bound,
          mustBePositive && llvm::any_of(input.getUsers(), readsDiagonal)};
}

FloatRange bench::deriveFloatRange(Value input,
                                   SymbolTableCollection &symbols) {
  return FloatRangeAnalysis(symbols).deriveRange(input);
}
