//===- PerturbRounding.cpp - Monte Carlo arithmetic -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each op that rounds is computed in a wider type, multiplied by a
// pseudo-random factor near 1, and rounded to its own type. Over several seeds,
// the spread of an output element estimates its rounding error. The mean
// approximates the exact value, so it also shows a systematic error, such as
// that of a sum whose terms are too small for its accumulator.
//
// The factor is a hash of the seed, the value and the enclosing loop indices.
// It needs no state, so the default schedule can still vectorize the op.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Dialect/Bench.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/DebugLog.h"

#include <cmath>

#define DEBUG_TYPE "bench-perturb-rounding"

namespace bench {
#define GEN_PASS_DEF_PERTURBROUNDING
#include "bench/Transforms/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

/// This is the precision of f32, in bits. This and higher precisions count as
/// wide.
static constexpr unsigned kWidePrecision = 24;

/// Returns whether `op` is an IEEE operation that a wider type computes without
/// a significant error.
static bool isBasicOperation(Operation *op) {
  return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
             math::FmaOp, vector::FMAOp>(op);
}

static bool roundsResult(Operation *op) {
  if (op->getNumResults() != 1)
    return false;
  Type type = op->getResult(0).getType();
  Type element = getElementTypeOrSelf(type);
  if (isa<TensorType, BaseMemRefType>(type) || !isa<FloatType>(element) ||
      !getElement(element) || isa<Float8E8M0FNUType>(element))
    return false;
  if (isa<math::MathDialect>(op->getDialect()))
    return !isa<math::AbsFOp, math::CopySignOp, math::FloorOp, math::CeilOp,
                math::RoundOp, math::RoundEvenOp, math::TruncOp>(op);
  auto isArithmetic = [](vector::CombiningKind kind) {
    return kind == vector::CombiningKind::ADD ||
           kind == vector::CombiningKind::MUL;
  };
  if (auto reduction = dyn_cast<vector::ReductionOp>(op))
    return isArithmetic(reduction.getKind());
  if (auto reduction = dyn_cast<vector::MultiDimReductionOp>(op))
    return isArithmetic(reduction.getKind());
  return isBasicOperation(op) ||
         isa<arith::TruncFOp, vector::ContractionOp, vector::OuterProductOp>(
             op);
}

namespace {
/// Rewrites the ops of one function.
class RoundingPerturber {
public:
  explicit RoundingPerturber(func::FuncOp function);
  void perturbOp(Operation *op);

private:
  Value broadcastLike(Value scalar, Type shapeType);
  Value createInteger(uint32_t value, Type shapeType);
  Value createFloat(double value, Type type);
  Value convertFloat(Value value, Type element);
  Value hashLoopIndices(Operation *op);
  Value createRandomUnit(Operation *op, Value value);
  Value computeUnrounded(Operation *op, Type wideType);

  ImplicitLocOpBuilder builder;
  Value seed;
  /// The array is indexed by the arguments of `bench_get_rounding_amplitude`.
  Value amplitudes[2][2];
  DenseMap<Operation *, uint32_t> opCounts;
};
} // namespace

RoundingPerturber::RoundingPerturber(func::FuncOp function)
    : builder(ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                 &function.front())) {
  Type i32 = builder.getI32Type();
  seed = createRuntimeCall(builder, "bench_get_rounding_seed", {}, i32);
  for (uint32_t isWide : {0, 1})
    for (uint32_t isOpaque : {0, 1})
      amplitudes[isWide][isOpaque] = createRuntimeCall(
          builder, "bench_get_rounding_amplitude",
          {createInteger(isWide, i32), createInteger(isOpaque, i32)},
          builder.getF32Type());
}

Value RoundingPerturber::broadcastLike(Value scalar, Type shapeType) {
  if (!isa<VectorType>(shapeType))
    return scalar;
  return vector::BroadcastOp::create(
      builder, getShapedLike(shapeType, scalar.getType()), scalar);
}

Value RoundingPerturber::createInteger(uint32_t value, Type shapeType) {
  return broadcastLike(
      arith::ConstantIntOp::create(builder, static_cast<int32_t>(value), 32),
      shapeType);
}

Value RoundingPerturber::createFloat(double value, Type type) {
  return broadcastLike(
      arith::ConstantOp::create(
          builder, builder.getFloatAttr(getElementTypeOrSelf(type), value)),
      type);
}

Value RoundingPerturber::convertFloat(Value value, Type element) {
  Type type = getShapedLike(value.getType(), element);
  if (type == value.getType())
    return value;
  if (getElementTypeOrSelf(value).getIntOrFloatBitWidth() <
      element.getIntOrFloatBitWidth())
    return arith::ExtFOp::create(builder, type, value);
  return arith::TruncFOp::create(builder, type, value);
}

Value RoundingPerturber::hashLoopIndices(Operation *op) {
  SmallVector<Value> indices;
  for (Operation *parent = op->getParentOp(); !isa<func::FuncOp>(parent);
       parent = parent->getParentOp()) {
    // Only a reduction index can see the same value twice in one element.
    if (auto generic = dyn_cast<linalg::GenericOp>(parent);
        generic && parent == op->getParentOp()) {
      SmallVector<unsigned> dims;
      generic.getReductionDims(dims);
      for (unsigned dim : dims)
        indices.push_back(linalg::IndexOp::create(builder, dim));
    } else if (auto loop = dyn_cast<LoopLikeOpInterface>(parent)) {
      llvm::append_range(
          indices, loop.getLoopInductionVars().value_or(SmallVector<Value>()));
    }
  }
  // Ops are numbered within each linalg op, so that equal nodes share their
  // code.
  uint32_t opNumber =
      ++opCounts[isa<linalg::GenericOp>(op->getParentOp()) ? op->getParentOp()
                                                           : nullptr];
  Type i32 = builder.getI32Type();
  Value hash = arith::AddIOp::create(
      builder, seed, createInteger(opNumber * 0x9E3779B9U, i32));
  for (Value index : indices) {
    if (!index.getType().isIndex())
      index =
          arith::IndexCastOp::create(builder, builder.getIndexType(), index);
    hash = arith::AddIOp::create(
        builder, hash, arith::IndexCastOp::create(builder, i32, index));
    hash = arith::MulIOp::create(builder, hash, createInteger(0x2C1B3C6D, i32));
  }
  return hash;
}

/// Returns a pseudo-random f32 in [-1, 1] for each element of `value`.
Value RoundingPerturber::createRandomUnit(Operation *op, Value value) {
  Value valueAsF32 = convertFloat(value, builder.getF32Type());
  Type floatType = valueAsF32.getType();
  Value hash = arith::BitcastOp::create(
      builder, getShapedLike(floatType, builder.getI32Type()), valueAsF32);
  hash = arith::AddIOp::create(builder, hash,
                               broadcastLike(hashLoopIndices(op), floatType));
  for (uint32_t multiplier : {0x85EBCA6BU, 0xC2B2AE35U}) {
    Value highBits =
        arith::ShRUIOp::create(builder, hash, createInteger(15, floatType));
    hash = arith::XOrIOp::create(builder, hash, highBits);
    hash = arith::MulIOp::create(builder, hash,
                                 createInteger(multiplier, floatType));
  }
  Value random = arith::SIToFPOp::create(builder, floatType, hash);
  return arith::MulFOp::create(builder, random,
                               createFloat(std::exp2(-31), floatType));
}

Value RoundingPerturber::computeUnrounded(Operation *op, Type wideType) {
  if (isa<arith::TruncFOp>(op))
    return convertFloat(op->getOperand(0), wideType);
  if (!isBasicOperation(op))
    return convertFloat(builder.clone(*op)->getResult(0), wideType);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(convertFloat(operand, wideType));
  return builder
      .create(OperationState(op->getLoc(), op->getName(), operands,
                             operands.front().getType()))
      ->getResult(0);
}

void RoundingPerturber::perturbOp(Operation *op) {
  assert(roundsResult(op) && "an exact op must not be perturbed");
  LDBG() << "perturbing " << op->getName() << " at " << op->getLoc();
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  auto element = cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  unsigned precision = element.getFPMantissaWidth();
  bool isWide = precision >= kWidePrecision;
  bool isOpaque =
      element.isF64() || !(isBasicOperation(op) || isa<arith::TruncFOp>(op));
  Type wideType = isWide ? builder.getF64Type() : builder.getF32Type();

  Value value = computeUnrounded(op, wideType);
  Type type = value.getType();
  Value amplitude = arith::MulFOp::create(
      builder, amplitudes[isWide][isOpaque],
      createFloat(std::exp2(1.0 - precision), builder.getF32Type()));
  Value error = arith::MulFOp::create(builder, createRandomUnit(op, value),
                                      broadcastLike(amplitude, type));
  Value factor = arith::AddFOp::create(builder, createFloat(1, type),
                                       convertFloat(error, wideType));
  Value perturbed = arith::MulFOp::create(builder, value, factor);
  // Adding zero is exact in any order, which keeps sparse sums precise.
  if (isa<arith::AddFOp, arith::SubFOp>(op)) {
    for (Value operand : op->getOperands()) {
      Value isZero = arith::CmpFOp::create(builder, arith::CmpFPredicate::OEQ,
                                           convertFloat(operand, wideType),
                                           createFloat(0, type));
      perturbed = arith::SelectOp::create(builder, isZero, value, perturbed);
    }
  }
  op->getResult(0).replaceAllUsesWith(convertFloat(perturbed, element));
  op->erase();
}

namespace {
struct PerturbRounding : bench::impl::PerturbRoundingBase<PerturbRounding> {
  void runOnOperation() override {
    for (func::FuncOp function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      // The body of a named op is implicit, so it must not be changed.
      IRRewriter rewriter(function);
      function.walk([&](linalg::LinalgOp op) {
        if (llvm::none_of(llvm::make_pointer_range(*op.getBlock()),
                          roundsResult))
          return;
        rewriter.setInsertionPoint(op);
        (void)linalg::generalizeNamedOp(rewriter, op);
      });
      SmallVector<Operation *> ops;
      function.walk([&](Operation *op) {
        // A mask region must hold exactly one op.
        if (roundsResult(op) && !isa<vector::MaskOp>(op->getParentOp()))
          ops.push_back(op);
      });
      if (ops.empty())
        continue;
      RoundingPerturber perturber(function);
      for (Operation *op : ops)
        perturber.perturbOp(op);
    }
  }
};
} // namespace
