//===- ExpandNarrowFloats.cpp - Emulates fp8, fp6 and fp4 -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The conversion to the LLVM dialect stores these types as integers, but has no
// arithmetic for them. Upstream's `arith-expand` covers two of the formats, and
// `convert-arith-to-apfloat` calls a library for each element, which would
// dominate the time.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/IRUtils.h"
#include "bench/Dialect/Bench.h"
#include "bench/Pipelines/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#define DEBUG_TYPE "bench-expand-narrow-floats"

using namespace mlir;
using namespace bench;

namespace bench {
#define GEN_PASS_DEF_EXPANDNARROWFLOATS
#include "bench/Pipelines/Passes.h.inc"
} // namespace bench

/// Returns the format of a scalar or vector of narrow floats, or else null.
static const NarrowFloat *getNarrowFormat(Type type) {
  auto scalar = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  if (!scalar || scalar.getWidth() > 8 || !isa<FloatType, VectorType>(type))
    return nullptr;
  return getElement(scalar).value_or(Element()).getNarrowFloat();
}

namespace {
/// Converts between a narrow float and f32 or f64, without branches.
class NarrowFloatConverter {
public:
  NarrowFloatConverter(ImplicitLocOpBuilder &builder, Type narrowType,
                       FloatType wideScalar)
      : builder(builder), format(*getNarrowFormat(narrowType)),
        narrowType(narrowType), wideType(getShapedLike(narrowType, wideScalar)),
        wideBits(wideScalar.getWidth()),
        wideFractionBits(wideScalar.getFPMantissaWidth() - 1),
        wideBias(wideScalar.isF64() ? 1023 : 127),
        shift(wideFractionBits - format.fractionBits) {}

  Value extend(Value narrow);
  Value truncate(Value wide);

private:
  using Predicate = arith::CmpIPredicate;

  Type getIntegerType(unsigned width) {
    return getShapedLike(narrowType, builder.getIntegerType(width));
  }
  Type getStorageType() {
    return getIntegerType(
        getElementTypeOrSelf(narrowType).getIntOrFloatBitWidth());
  }
  Value createConstant(uint64_t value) {
    Type type = getIntegerType(wideBits);
    APInt bits(wideBits, value);
    if (auto vector = dyn_cast<VectorType>(type))
      return arith::ConstantOp::create(builder,
                                       DenseElementsAttr::get(vector, bits));
    return arith::ConstantOp::create(builder, IntegerAttr::get(type, bits));
  }
  template <typename Op> Value apply(Value lhs, uint64_t rhs) {
    return Op::create(builder, lhs, createConstant(rhs));
  }
  /// Returns `lhs predicate rhs ? trueValue : falseValue`.
  Value selectIf(Value lhs, Predicate predicate, uint64_t rhs, Value trueValue,
                 Value falseValue) {
    return arith::SelectOp::create(
        builder,
        arith::CmpIOp::create(builder, predicate, lhs, createConstant(rhs)),
        trueValue, falseValue);
  }
  Value castToFloat(Value bits) {
    return arith::BitcastOp::create(builder, wideType, bits);
  }
  Value castToBits(Value wide) {
    return arith::BitcastOp::create(builder, getIntegerType(wideBits), wide);
  }
  /// Returns the wide bits of 2 to the power of `exponent`.
  uint64_t getPowerBits(int exponent) const {
    return static_cast<uint64_t>(wideBias + exponent) << wideFractionBits;
  }
  uint64_t getInfinityBits() const { return getPowerBits(wideBias + 1); }
  /// Returns the wide float whose unit in the last place is the smallest narrow
  /// subnormal. Adding it rounds, and leaves the narrow bits in its fraction.
  Value createSubnormalOffset() {
    return createConstant(getPowerBits(shift + 1 - format.bias));
  }
  int getSignShift() const {
    return wideBits - 1 - format.exponentBits - format.fractionBits;
  }

  ImplicitLocOpBuilder &builder;
  const NarrowFloat &format;
  Type narrowType, wideType;
  int wideBits, wideFractionBits, wideBias;
  /// The number of fraction bits that only the wide type has.
  int shift;
};
} // namespace

Value NarrowFloatConverter::extend(Value narrow) {
  Value bits = arith::ExtUIOp::create(
      builder, getIntegerType(wideBits),
      arith::BitcastOp::create(builder, getStorageType(), narrow));
  Value magnitude = apply<arith::AndIOp>(bits, format.getSignBit() - 1);
  Value result = apply<arith::AddIOp>(apply<arith::ShLIOp>(magnitude, shift),
                                      getPowerBits(-format.bias));
  // In f32, the smallest f8E8M0FNU is subnormal.
  Value subnormal = createConstant(uint64_t{1} << (wideFractionBits - 1));
  if (!format.isExponentOnly()) {
    Value offset = createSubnormalOffset();
    subnormal = castToBits(arith::SubFOp::create(
        builder, castToFloat(arith::OrIOp::create(builder, offset, magnitude)),
        castToFloat(offset)));
  }
  result = selectIf(magnitude, Predicate::ult, 1U << format.fractionBits,
                    subnormal, result);

  Value nan = createConstant(getInfinityBits() | (getInfinityBits() >> 1));
  uint32_t maxBits = format.getMaxFiniteBits();
  if (format.nonFinite == NonFinite::NegativeZero)
    result = selectIf(bits, Predicate::eq, format.getSignBit(), nan, result);
  else if (format.nonFinite != NonFinite::None)
    result = selectIf(magnitude, Predicate::ugt, maxBits, nan, result);
  if (format.nonFinite == NonFinite::Ieee)
    result = selectIf(magnitude, Predicate::eq, maxBits + 1,
                      createConstant(getInfinityBits()), result);
  if (format.isExponentOnly())
    return castToFloat(result);
  Value sign = apply<arith::ShLIOp>(
      apply<arith::AndIOp>(bits, format.getSignBit()), getSignShift());
  return castToFloat(arith::OrIOp::create(builder, result, sign));
}

Value NarrowFloatConverter::truncate(Value wide) {
  Value bits = castToBits(wide);
  Value magnitude = apply<arith::AndIOp>(bits, llvm::maxIntN(wideBits));
  auto castToNarrow = [&](Value result) -> Value {
    return arith::BitcastOp::create(
        builder, narrowType,
        arith::TruncIOp::create(builder, getStorageType(), result));
  };
  // As in upstream's `arith-expand`, f8E8M0FNU takes the exponent of an f32.
  if (format.isExponentOnly())
    return castToNarrow(apply<arith::ShRUIOp>(magnitude, shift));

  // Add just under half a unit, or exactly half if the result would be odd.
  Value isOdd =
      apply<arith::AndIOp>(apply<arith::ShRUIOp>(magnitude, shift), 1);
  Value rounded =
      apply<arith::AddIOp>(arith::AddIOp::create(builder, magnitude, isOdd),
                           (uint64_t{1} << (shift - 1)) - 1);
  Value normal = apply<arith::ShRUIOp>(
      apply<arith::SubIOp>(rounded, getPowerBits(-format.bias)), shift);
  Value offset = createSubnormalOffset();
  Value subnormal = arith::SubIOp::create(
      builder,
      castToBits(arith::AddFOp::create(builder, castToFloat(magnitude),
                                       castToFloat(offset))),
      offset);
  Value result = selectIf(magnitude, Predicate::ult,
                          getPowerBits(1 - format.bias), subnormal, normal);

  // The pattern after the largest finite one is an infinity or a NaN.
  result =
      apply<arith::MinUIOp>(result, format.getMaxFiniteBits() +
                                        (format.nonFinite != NonFinite::None));
  if (format.nonFinite == NonFinite::Ieee)
    result = selectIf(magnitude, Predicate::ugt, getInfinityBits(),
                      createConstant(format.getSignBit() - 1), result);
  Value signedResult = arith::OrIOp::create(
      builder, result,
      apply<arith::AndIOp>(apply<arith::ShRUIOp>(bits, getSignShift()),
                           format.getSignBit()));
  return castToNarrow(
      format.nonFinite == NonFinite::NegativeZero
          ? selectIf(result, Predicate::eq, 0, result, signedResult)
          : signedResult);
}

/// Converts the float `value` to `type`, with a single rounding.
static Value convertFloatTo(ImplicitLocOpBuilder &builder, Value value,
                            Type type) {
  Type scalar = getElementTypeOrSelf(value);
  if (value.getType() == type)
    return value;
  if (getNarrowFormat(value.getType()))
    return convertFloatTo(
        builder,
        NarrowFloatConverter(builder, value.getType(), builder.getF32Type())
            .extend(value),
        type);
  if (const NarrowFloat *format = getNarrowFormat(type)) {
    FloatType wide = scalar.isF64() && !format->isExponentOnly()
                         ? builder.getF64Type()
                         : builder.getF32Type();
    return NarrowFloatConverter(builder, type, wide)
        .truncate(convertFloatTo(builder, value, getShapedLike(type, wide)));
  }
  if (scalar.getIntOrFloatBitWidth() <
      getElementTypeOrSelf(type).getIntOrFloatBitWidth())
    return arith::ExtFOp::create(builder, type, value);
  return arith::TruncFOp::create(builder, type, value);
}

static bool computesOnNarrowFloats(Operation *op) {
  bool isArithmetic =
      isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect())
          ? !isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp>(op)
          : isa<vector::ContractionOp, vector::OuterProductOp, vector::FMAOp,
                vector::ReductionOp, vector::MultiDimReductionOp>(op);
  return isArithmetic &&
         (llvm::any_of(op->getOperandTypes(), getNarrowFormat) ||
          llvm::any_of(op->getResultTypes(), getNarrowFormat));
}

static LogicalResult expandNarrowOp(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto truncation = dyn_cast<arith::TruncFOp>(op);
      truncation && truncation.getRoundingmode().value_or(
                        arith::RoundingMode::to_nearest_even) !=
                        arith::RoundingMode::to_nearest_even)
    return op->emitError() << "only the rounding mode to_nearest_even is "
                              "supported for "
                           << truncation.getType();
  if (isa<arith::ExtFOp, arith::TruncFOp>(op)) {
    op->getResult(0).replaceAllUsesWith(
        convertFloatTo(builder, op->getOperand(0), op->getResultTypes()[0]));
    op->erase();
    return success();
  }

  // The operands of a contraction must not be wider than its accumulator.
  Type wide = getElementTypeOrSelf(op->getResultTypes()[0]);
  if (!isa<FloatType>(wide) || getNarrowFormat(wide))
    wide = builder.getF32Type();
  for (OpOperand &operand : op->getOpOperands())
    if (Type type = operand.get().getType(); getNarrowFormat(type))
      operand.set(
          convertFloatTo(builder, operand.get(), getShapedLike(type, wide)));
  builder.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    Type type = result.getType();
    if (!getNarrowFormat(type))
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    result.setType(getShapedLike(type, wide));
    Value narrow = convertFloatTo(builder, result, type);
    for (OpOperand *use : uses)
      use->set(narrow);
  }
  return success();
}

static bool hasSubByteFloats(Type type) {
  auto scalar = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return scalar && scalar.getWidth() < 8;
}

static bool accessesSubByteVector(Operation *op) {
  return isa_and_present<vector::VectorDialect>(op->getDialect()) &&
         !isMemoryEffectFree(op) &&
         llvm::any_of(op->getOperandTypes(), [](Type type) {
           return isa<MemRefType>(type) && hasSubByteFloats(type);
         });
}

/// Makes the vector load or store `op` access bytes. A memref has one element
/// in each byte, but LLVM would pack the elements of a vector.
static void accessBytes(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type byte = builder.getI8Type();
  auto getBitsType = [&](Type type) {
    return getShapedLike(
        type, builder.getIntegerType(
                  getElementTypeOrSelf(type).getIntOrFloatBitWidth()));
  };
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    if (!hasSubByteFloats(type))
      continue;
    // Both memref types have the same descriptor, so the cast folds away.
    if (auto memref = dyn_cast<MemRefType>(type))
      operand.set(UnrealizedConversionCastOp::create(
                      builder, memref.clone(byte), operand.get())
                      .getResult(0));
    else
      operand.set(arith::ExtUIOp::create(
          builder, getShapedLike(type, byte),
          arith::BitcastOp::create(builder, getBitsType(type), operand.get())));
  }
  builder.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    Type type = result.getType();
    result.setType(getShapedLike(type, byte));
    auto bits = arith::TruncIOp::create(builder, getBitsType(type), result);
    result.replaceAllUsesExcept(arith::BitcastOp::create(builder, type, bits),
                                bits);
  }
}

namespace {
struct ExpandNarrowFloatsPass
    : bench::impl::ExpandNarrowFloatsBase<ExpandNarrowFloatsPass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (computesOnNarrowFloats(op))
        ops.push_back(op);
      else if (accessesSubByteVector(op))
        accessBytes(op);
    });
    for (Operation *op : ops)
      if (failed(expandNarrowOp(op)))
        return signalPassFailure();
  }
};
} // namespace
