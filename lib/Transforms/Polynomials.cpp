//===- Polynomials.cpp - Inline forms of math functions -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `exp` and `sin` subtract a multiple n of ln(2) or pi from the argument, in
// two parts of which the first is exact (Cody-Waite reduction), and evaluate a
// Taylor polynomial. n is rounded by adding a constant whose unit in the last
// place is 1, which also leaves n in the low bits of the sum.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <numbers>

using namespace mlir;

static Value createSplat(ImplicitLocOpBuilder &builder, Type type,
                         TypedAttr value) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    value = DenseElementsAttr::get(shaped, ArrayRef<Attribute>(value));
  return arith::ConstantOp::create(builder, value);
}

Value bench::createFloatConstant(ImplicitLocOpBuilder &builder, Type type,
                                 double value) {
  return createSplat(builder, type,
                     builder.getFloatAttr(getElementTypeOrSelf(type), value));
}

namespace {
/// Builds arithmetic on floats of `type`, and on integers of the same size.
struct FloatBuilder {
  ImplicitLocOpBuilder &builder;
  Type type;

  Value createConstant(double value) const {
    return bench::createFloatConstant(builder, type, value);
  }
  Value createMultiplyAdd(Value a, Value b, Value c) const {
    constexpr auto kFlags = arith::FastMathFlags::contract;
    return arith::AddFOp::create(
        builder, arith::MulFOp::create(builder, a, b, kFlags), c, kFlags);
  }
  /// Returns `x - n * (high + low)`.
  Value reduceArgument(Value x, Value n, double high, double low) const {
    x = createMultiplyAdd(n, createConstant(-high), x);
    return createMultiplyAdd(n, createConstant(-low), x);
  }
  Value createPolynomial(Value x, int degree,
                         function_ref<double(int)> getCoefficient) const {
    Value sum;
    for (int i = degree; i >= 0; --i) {
      Value coefficient = createConstant(getCoefficient(i));
      sum = sum ? createMultiplyAdd(sum, x, coefficient) : coefficient;
    }
    return sum;
  }
  /// Returns the sum of `x^i / (first + step * i)!` for i up to `degree`.
  Value createSeries(Value x, int degree, int first, int step) const {
    return createPolynomial(x, degree, [&](int index) {
      return 1 / std::tgamma(first + (step * index) + 1);
    });
  }
  Value castToInteger(Value value) const {
    Type integer = builder.getIntegerType(
        getElementTypeOrSelf(type).getIntOrFloatBitWidth());
    auto shaped = dyn_cast<ShapedType>(type);
    return arith::BitcastOp::create(
        builder, shaped ? shaped.clone(integer) : integer, value);
  }
  template <typename ShiftOp> Value createShift(Value bits, int count) const {
    return ShiftOp::create(
        builder, bits,
        createSplat(builder, bits.getType(),
                    builder.getIntegerAttr(getElementTypeOrSelf(bits), count)));
  }
};
} // namespace

/// The polynomial is multiplied by 2^n in two halves, so that subnormal results
/// and overflows round correctly. At the lower limit both halves are zero.
Value bench::createExp(ImplicitLocOpBuilder &builder, Value x) {
  FloatBuilder floats{builder, x.getType()};
  bool isF32 = getElementTypeOrSelf(x).isF32();
  int mantissaBits = isF32 ? 23 : 52;
  double bias = isF32 ? 127 : 1023;
  for (auto [predicate, exponent] :
       {std::pair(arith::CmpFPredicate::OLT, -2 * bias),
        std::pair(arith::CmpFPredicate::OGT, bias + 2)}) {
    Value limit = floats.createConstant(exponent * std::numbers::ln2);
    x = arith::SelectOp::create(
        builder, arith::CmpFOp::create(builder, predicate, x, limit), limit, x);
  }
  Value rounder =
      floats.createConstant(std::ldexp(1.5, mantissaBits) + (2 * bias));
  Value sum = floats.createMultiplyAdd(
      x, floats.createConstant(std::numbers::log2e), rounder);
  Value reduced =
      floats.reduceArgument(x, arith::SubFOp::create(builder, sum, rounder),
                            0.693359375, -2.1219444005469058e-4);
  Value result = floats.createSeries(reduced, isF32 ? 7 : 13, 0, 1);
  Value bits = floats.castToInteger(sum);
  Value half = floats.createShift<arith::ShRUIOp>(bits, 1);
  for (Value exponent :
       {half, Value(arith::SubIOp::create(builder, bits, half))}) {
    Value scale = floats.createShift<arith::ShLIOp>(exponent, mantissaBits);
    result = arith::MulFOp::create(
        builder, result, arith::BitcastOp::create(builder, floats.type, scale));
  }
  return result;
}

/// Returns the result of `op`. The C library computes it if any lane of
/// `needsLibrary` is set, and otherwise `buildInline` does.
static Value createUnlessAnyLane(ImplicitLocOpBuilder &builder, Operation *op,
                                 Value needsLibrary,
                                 function_ref<Value()> buildInline) {
  auto branch =
      scf::IfOp::create(builder, op->getResultTypes(),
                        vector::ReductionOp::create(
                            builder, vector::CombiningKind::OR, needsLibrary),
                        /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  Operation *call =
      builder.create(builder.getLoc(), op->getName().getIdentifier(),
                     op->getOperands(), op->getResultTypes());
  scf::YieldOp::create(builder, call->getResults());
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder, buildInline());
  return branch.getResult(0);
}

/// Returns the f64 sine of `argument + phase * pi`, where `phase` is 0 or 0.5.
static Value createWideSine(ImplicitLocOpBuilder &builder, Value argument,
                            double phase) {
  auto type = cast<VectorType>(argument.getType());
  FloatBuilder floats{builder, type.clone(builder.getF64Type())};
  Value offset = floats.createConstant(phase);
  Value rounder = floats.createConstant(0x1.8p52);
  Value x = arith::ExtFOp::create(builder, floats.type, argument);
  Value sum = arith::AddFOp::create(
      builder,
      floats.createMultiplyAdd(x, floats.createConstant(std::numbers::inv_pi),
                               offset),
      rounder);
  Value n = arith::SubFOp::create(
      builder, arith::SubFOp::create(builder, sum, rounder), offset);
  x = floats.reduceArgument(x, n, 0x1.921fb54p1, 1.9841871593610809e-9);
  Value square =
      arith::MulFOp::create(builder, x, arith::NegFOp::create(builder, x));
  Value sine =
      arith::MulFOp::create(builder, x, floats.createSeries(square, 6, 1, 2));
  Value sign = floats.createShift<arith::ShLIOp>(floats.castToInteger(sum), 63);
  return arith::BitcastOp::create(
      builder, floats.type,
      arith::XOrIOp::create(builder, floats.castToInteger(sine), sign));
}

/// This computes in f64, so that results near 0 and 1 are accurate. A vector
/// with an argument that is too large to reduce goes to the C library.
Value bench::createTrigonometric(ImplicitLocOpBuilder &builder, Operation *op) {
  Value x = op->getOperand(0);
  Value limit = createFloatConstant(builder, x.getType(), 0x1p22);
  Value isLarge =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OGT,
                            math::AbsFOp::create(builder, x), limit);
  return createUnlessAnyLane(builder, op, isLarge, [&]() -> Value {
    Value result = createWideSine(builder, x, isa<math::CosOp>(op) ? 0.5 : 0);
    if (isa<math::TanOp>(op))
      result = arith::DivFOp::create(builder, result,
                                     createWideSine(builder, x, 0.5));
    return arith::TruncFOp::create(builder, x.getType(), result);
  });
}

/// The arctangent of a magnitude above tan(pi / 8) is pi / 4 or pi / 2 plus
/// that of a smaller one.
Value bench::createArctangent(ImplicitLocOpBuilder &builder, Value x) {
  FloatBuilder floats{builder, x.getType()};
  Value magnitude = math::AbsFOp::create(builder, x);
  Value one = floats.createConstant(1);
  Value reduction[] = {magnitude, one, floats.createConstant(0)};
  auto reduceAbove = [&](double limit, Value numerator, Value denominator,
                         double angle) {
    Value isAbove =
        arith::CmpFOp::create(builder, arith::CmpFPredicate::OGT, magnitude,
                              floats.createConstant(limit));
    Value replacements[] = {numerator, denominator,
                            floats.createConstant(angle)};
    for (auto [value, replacement] : llvm::zip(reduction, replacements))
      value = arith::SelectOp::create(builder, isAbove, replacement, value);
  };
  Value difference = arith::SubFOp::create(builder, magnitude, one);
  reduceAbove(std::numbers::sqrt2 - 1, difference,
              arith::AddFOp::create(builder, magnitude, one),
              std::numbers::pi / 4);
  reduceAbove(std::numbers::sqrt2 + 1, floats.createConstant(-1), magnitude,
              std::numbers::pi / 2);
  auto [numerator, denominator, angle] = reduction;
  Value reduced = arith::DivFOp::create(builder, numerator, denominator);
  Value square = arith::MulFOp::create(builder, reduced, reduced);
  Value sum = floats.createPolynomial(square, 8, [](int index) {
    return (index % 2 ? -1.0 : 1.0) / ((2 * index) + 1);
  });
  return math::CopySignOp::create(
      builder, floats.createMultiplyAdd(sum, reduced, angle), x);
}

/// In f64 the product of the divisor and a quotient below 2^28 is exact, and so
/// is the result. Other vectors go to the C library.
Value bench::createRemainder(ImplicitLocOpBuilder &builder, Operation *op) {
  auto type = cast<VectorType>(op->getResult(0).getType());
  FloatBuilder floats{builder, type.clone(builder.getF64Type())};
  Value x = arith::ExtFOp::create(builder, floats.type, op->getOperand(0));
  Value y = arith::ExtFOp::create(builder, floats.type, op->getOperand(1));
  Value quotient =
      math::TruncOp::create(builder, arith::DivFOp::create(builder, x, y));
  Value remainder = arith::SubFOp::create(
      builder, x, arith::MulFOp::create(builder, quotient, y));
  Value magnitude = math::AbsFOp::create(builder, quotient);
  Value isLarge =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OGE, magnitude,
                            floats.createConstant(0x1p28));
  Value needsLibrary = arith::OrIOp::create(
      builder, isLarge,
      arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, remainder,
                            remainder));
  return createUnlessAnyLane(builder, op, needsLibrary, [&]() -> Value {
    return math::CopySignOp::create(
        builder, arith::TruncFOp::create(builder, type, remainder),
        op->getOperand(0));
  });
}
