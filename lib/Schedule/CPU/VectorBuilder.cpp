//===- VectorBuilder.cpp - Vector loads, stores and shuffles --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "VectorBuilder.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <bit>

using namespace mlir;
using namespace bench;

VectorBuilder::VectorBuilder(LoopBuilder &builder, Size activeLaneCount,
                             int64_t width)
    : builder(builder), activeLaneCount(activeLaneCount), width(width) {
  VectorType type = getType(builder.getI1Type());
  if (!activeLaneCount.isStatic())
    mask = vector::CreateMaskOp::create(builder, type,
                                        builder.toValue(activeLaneCount));
  else if (activeLaneCount != width)
    mask = vector::ConstantMaskOp::create(
        builder, type, ArrayRef(activeLaneCount.getStatic()));
}

Value VectorBuilder::broadcastIfScalar(Value value) const {
  if (isa<VectorType>(value.getType()))
    return value;
  return vector::BroadcastOp::create(builder, getType(value.getType()), value);
}

Value VectorBuilder::selectActiveLanes(Value active, Value inactive) const {
  return mask ? arith::SelectOp::create(builder, mask, active, inactive)
              : active;
}

Value VectorBuilder::extractStrided(Value wide, int64_t first, int64_t stride,
                                    Value next) const {
  SmallVector<int64_t> lanes;
  for (int64_t lane = 0; lane < width; ++lane)
    lanes.push_back(first + (lane * stride));
  return builder.createOrFold<vector::ShuffleOp>(wide, next ? next : wide,
                                                 lanes);
}

static int64_t roundDownToPowerOf2(Size size) {
  return static_cast<int64_t>(std::bit_floor<uint64_t>(size.getStatic()));
}

/// Returns a view of the i1 `buffer` as the bytes that store its elements.
static Value viewAsBytes(LoopBuilder &builder, Value buffer) {
  Type type = cast<MemRefType>(buffer.getType()).clone(builder.getI8Type());
  return UnrealizedConversionCastOp::create(builder, type, buffer).getResult(0);
}

Value VectorBuilder::load(Value buffer, Value address, int64_t stride) const {
  VectorType type = getType(getElementTypeOrSelf(buffer));
  if (type.getElementType().isInteger(1))
    return arith::TruncIOp::create(
        builder, type, load(viewAsBytes(builder, buffer), address, stride));
  if (!mask && stride == 1)
    return vector::LoadOp::create(builder, type, buffer, address);
  Size span = (activeLaneCount - 1) * stride + 1;
  // Few CPUs have masked loads of narrow elements, so load two vectors that
  // overlap. The inactive lanes repeat the last element.
  if (span.isStatic() && (stride != 1 || type.getElementTypeBitWidth() < 32)) {
    int64_t size = roundDownToPowerOf2(span);
    int64_t shift = span.getStatic() - size;
    VectorBuilder part(builder, size, size);
    Value low = part.load(buffer, address);
    Value high = part.load(buffer, builder.addOffset(address, shift));
    SmallVector<int64_t> lanes;
    for (int64_t lane = 0; lane < width; ++lane) {
      int64_t index = std::min(lane * stride, span.getStatic() - 1);
      lanes.push_back(index < size ? index : size + index - shift);
    }
    return vector::ShuffleOp::create(builder, low, high, lanes);
  }
  if (stride != 1) {
    VectorBuilder wide(
        builder, span,
        static_cast<int64_t>(llvm::PowerOf2Ceil(width * stride)));
    return extractStrided(wide.load(buffer, address), 0, stride);
  }
  Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  return vector::MaskedLoadOp::create(builder, type, buffer, address, mask,
                                      zero);
}

/// Interleaving the two halves of a square matrix's rows, log2(size) times,
/// transposes it.
SmallVector<Value> VectorBuilder::loadTransposed(Value buffer, Size offset,
                                                 Size stride,
                                                 int64_t rowCount) const {
  int64_t squareSize =
      std::max(width, static_cast<int64_t>(llvm::PowerOf2Ceil(rowCount)));
  VectorBuilder rowBuilder(builder, rowCount, squareSize);
  SmallVector<Value> square(
      squareSize,
      arith::ConstantOp::create(builder, builder.getZeroAttr(rowBuilder.getType(
                                             getElementTypeOrSelf(buffer)))));
  for (int64_t lane = 0; lane < activeLaneCount.getStatic(); ++lane)
    square[lane] =
        rowBuilder.load(buffer, builder.toValue(offset + stride * lane));

  int64_t half = squareSize / 2;
  SmallVector<int64_t> interleaveMask;
  for (int64_t lane = 0; lane < squareSize; ++lane)
    llvm::append_values(interleaveMask, lane, squareSize + lane);
  for (int64_t distance = 1; distance < squareSize; distance *= 2) {
    SmallVector<Value> next;
    for (int64_t row = 0; row < squareSize; ++row)
      next.push_back(vector::ShuffleOp::create(
          builder, square[row / 2], square[half + (row / 2)],
          ArrayRef(interleaveMask).slice(row % 2 * squareSize, squareSize)));
    square = std::move(next);
  }
  square.truncate(rowCount);
  for (Value &row : square)
    row = extractStrided(row, 0, 1);
  return square;
}

void VectorBuilder::store(Value value, Value buffer, Value address) const {
  if (getElementTypeOrSelf(buffer).isInteger(1))
    return store(
        arith::ExtUIOp::create(builder, getType(builder.getI8Type()), value),
        viewAsBytes(builder, buffer), address);
  if (!activeLaneCount.isStatic()) {
    vector::MaskedStoreOp::create(builder, buffer, address, mask, value);
    return;
  }
  // A masked store takes tens of cycles on some CPUs, so store two vectors that
  // overlap.
  int64_t size = roundDownToPowerOf2(activeLaneCount);
  VectorBuilder part(builder, size, size);
  vector::StoreOp::create(builder, part.extractStrided(value, 0, 1), buffer,
                          address);
  if (int64_t shift = activeLaneCount.getStatic() - size)
    part.store(part.extractStrided(value, shift, 1), buffer,
               builder.addOffset(address, shift));
}
