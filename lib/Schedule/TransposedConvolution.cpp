//===- TransposedConvolution.cpp - Skipping interleaved zeros -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Exporters write a transposed convolution as a convolution of an input that
// is nonzero only at `offset + stride * i`. The polyphase decomposition skips
// the other terms. It splits the output index o and the filter index k as
//
//   o = stride * o' + phase - (stride - 1 - offset % stride)
//   k = stride * k' + (stride - 1 - phase)
//
// so that o + k = stride * (o' + k') + offset % stride in each phase.
//
//===----------------------------------------------------------------------===//

#include "TransposedConvolution.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using linalg::GenericOp;
using Shape = SmallVector<int64_t>;

void bench::skipInterleavedZeros(IRRewriter &rewriter, GenericOp op) {
  auto insert = op->getOperand(0).getDefiningOp<tensor::InsertSliceOp>();
  auto fill =
      insert ? insert.getDest().getDefiningOp<linalg::FillOp>() : nullptr;
  auto isSumOfProducts = [](Operation *product, Operation *sum) {
    return isa<arith::MulFOp>(product) && isa<arith::AddFOp>(sum);
  };
  if (!fill || !matchPattern(fill.value(), m_AnyZeroFloat()) ||
      insert->getNumOperands() != 2 || insert.getDroppedDims().any() ||
      insert.hasUnitStride() || op.hasDynamicShape() ||
      !linalg::isaConvolutionOpInterface(op) ||
      !llvm::all_of(
          op.getBody()->without_terminator(),
          llvm::IsaPred<arith::MulFOp, arith::AddFOp, arith::ExtFOp>) ||
      !linalg::detail::isContractionBody(*op.getBody(), isSumOfProducts))
    return;
  auto getShape = [](Value value) {
    return Shape(cast<ShapedType>(value.getType()).getShape());
  };
  Value filter = op->getOperand(1);
  Value init = op->getOperand(2);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  // Each of the `rank` output dimensions gets a phase, of size 1 by default.
  // The phases are new last loops, and new first dimensions of the filter.
  unsigned rank = maps[2].getNumResults();
  unsigned loopCount = op.getNumLoops() + rank;
  Shape inputShape = getShape(insert), inputOffsets(insert.getStaticOffsets());
  Shape outputShape = getShape(init), outputOffsets(rank);
  Shape paddedShape = getShape(filter), filterShape(rank, 1);
  filterShape.append(paddedShape);
  AffineMap identity = rewriter.getMultiDimIdentityMap(filterShape.size());
  // The parts exclude the filter's padding, which would turn an infinite input
  // into NaN. Each has its offsets and sizes in the phased filter.
  SmallVector<std::pair<Shape, Shape>> parts{
      {Shape(filterShape.size()), filterShape}};
  SmallVector<AffineExpr> sourceIndices(identity.getResults().drop_front(rank));
  for (auto [dim, stride] : llvm::enumerate(insert.getStaticStrides())) {
    if (stride == 1)
      continue;
    auto sum = dyn_cast<AffineBinaryOpExpr>(maps[0].getResult(dim));
    auto o = sum ? maps[2].getResultPosition(sum.getLHS()) : std::nullopt;
    auto k = sum ? maps[1].getResultPosition(sum.getRHS()) : std::nullopt;
    if (stride < 1 || !o || !k || sum.getKind() != AffineExprKind::Add)
      return;
    int64_t tapCount = llvm::divideCeilSigned(paddedShape[*k], stride);
    // The first `padding` phases lack the last tap.
    int64_t padding = (tapCount * stride) - paddedShape[*k];
    for (auto [offsets, sizes] : std::exchange(parts, {})) {
      sizes[*o] = padding;
      sizes[rank + *k] = tapCount - 1;
      if (padding > 0 && tapCount > 1)
        parts.emplace_back(offsets, sizes);
      offsets[*o] = padding;
      sizes[*o] = stride - padding;
      sizes[rank + *k] = tapCount;
      parts.emplace_back(offsets, sizes);
    }
    paddedShape[*k] = tapCount * stride;
    filterShape[*o] = stride;
    filterShape[rank + *k] = tapCount;
    sourceIndices[*k] =
        sourceIndices[*k] * stride + (stride - 1) - identity.getResult(*o);
    outputOffsets[*o] = stride - 1 - (inputOffsets[dim] % stride);
    outputShape[*o] =
        llvm::divideCeilSigned(outputShape[*o] + outputOffsets[*o], stride);
    inputOffsets[dim] /= stride;
    inputShape[dim] = std::max(outputShape[*o] + tapCount - 1,
                               inputOffsets[dim] + insert.getStaticSize(dim));
  }
  Shape phasedShape;
  SmallVector<ReassociationIndices> groups;
  for (AffineMap &map : maps)
    map = map.replaceDimsAndSymbols({}, {}, loopCount, 0);
  for (int64_t dim = 0; dim < rank; ++dim) {
    AffineExpr phase = rewriter.getAffineDimExpr(op.getNumLoops() + dim);
    maps[1] = maps[1].insertResult(phase, dim);
    maps[2] = maps[2].insertResult(phase, (2 * dim) + 1);
    phasedShape.append({outputShape[dim], filterShape[dim]});
    groups.push_back({2 * dim, (2 * dim) + 1});
  }

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto createEmpty = [&](const Shape &shape, Value like) -> Value {
    return tensor::EmptyOp::create(builder, shape, getElementTypeOrSelf(like));
  };
  auto createZeros = [&](const Shape &shape, Value like) -> Value {
    Value zero = arith::ConstantOp::create(
        builder, builder.getZeroAttr(getElementTypeOrSelf(like)));
    return linalg::FillOp::create(builder, zero, createEmpty(shape, like))
        .getResult(0);
  };
  ValueRange none;
  auto createPadded = [&](Value source, const Shape &shape,
                          const Shape &offsets) -> Value {
    return tensor::InsertSliceOp::create(
        builder, source, createZeros(shape, source), none, none, none, offsets,
        getShape(source), Shape(shape.size(), 1));
  };
  // The filter's copy and the final sum have rows of their own in the report.
  builder.setLoc(filter.getLoc());
  filter = createPadded(filter, paddedShape, Shape(paddedShape.size()));
  Value empty = createEmpty(filterShape, filter);
  auto copy = GenericOp::create(
      builder, empty.getType(), filter, empty,
      ArrayRef{
          AffineMap::get(filterShape.size(), 0, sourceIndices, op.getContext()),
          identity},
      SmallVector(filterShape.size(), utils::IteratorType::parallel),
      [](OpBuilder &nested, Location loc, ValueRange arguments) {
        linalg::YieldOp::create(nested, loc, arguments[0]);
      });
  builder.setLoc(op.getLoc());
  Value input = createPadded(insert.getSource(), inputShape, inputOffsets);
  Value phases = createZeros(phasedShape, init);
  auto iterators = op.getIteratorTypesArray();
  iterators.resize(loopCount, utils::IteratorType::parallel);
  auto createSlice = [&](Value source, const Shape &offsets,
                         const Shape &sizes) -> Value {
    return builder.createOrFold<tensor::ExtractSliceOp>(
        cast<RankedTensorType>(source.getType()).clone(sizes), source, none,
        none, none, offsets, sizes, Shape(sizes.size(), 1));
  };
  for (const auto &[filterOffsets, filterSizes] : parts) {
    Shape offsets(phasedShape.size()), sizes = phasedShape;
    for (int64_t dim = 0; dim < rank; ++dim) {
      offsets[(2 * dim) + 1] = filterOffsets[dim];
      sizes[(2 * dim) + 1] = filterSizes[dim];
    }
    Value taps = createSlice(copy.getResult(0), filterOffsets, filterSizes);
    Value zeros = createZeros(sizes, init);
    auto convolution =
        GenericOp::create(builder, zeros.getType(), ValueRange{input, taps},
                          zeros, maps, iterators);
    IRMapping mapping;
    op.getRegion().cloneInto(&convolution.getRegion(), mapping);
    phases = builder.createOrFold<tensor::InsertSliceOp>(
        convolution.getResult(0), phases, none, none, none, offsets, sizes,
        Shape(sizes.size(), 1));
  }
  Value result =
      createSlice(tensor::CollapseShapeOp::create(builder, phases, groups),
                  outputOffsets, getShape(init));
  builder.setLoc(init.getLoc());
  rewriter.replaceOp(op,
                     linalg::AddOp::create(builder, ValueRange{result, init},
                                           createEmpty(getShape(init), init)));
}
