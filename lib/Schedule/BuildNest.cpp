//===- BuildNest.cpp - From a linalg op to a nest -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BuildNest.h"

#include "bench/Analysis/Approximations.h"
#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/Nodes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace bench;

static bool isVectorizableScalarOp(Operation &op) {
  if (isa<arith::ConstantOp>(op))
    return op.getResult(0).getType().isIntOrFloat();
  // LLVM's integer powers take no vector of exponents, and an integer division
  // would trap on an unused lane.
  return isa<arith::ArithDialect, math::MathDialect>(op.getDialect()) &&
         OpTrait::hasElementwiseMappableTraits(&op) && isSpeculatable(&op) &&
         !isa<math::FPowIOp, math::IPowIOp, arith::RemSIOp, arith::RemUIOp,
              arith::FloorDivSIOp>(op) &&
         llvm::none_of(op.getOperandTypes(), llvm::IsaPred<ShapedType>);
}

/// Returns whether `type` is a power-of-two number of bytes. Narrower elements
/// are packed in a vector but not in a memref.
static bool isByteAligned(Type type) {
  return type.isIntOrFloat() && type.getIntOrFloatBitWidth() >= 8 &&
         llvm::isPowerOf2_32(type.getIntOrFloatBitWidth());
}

bool bench::isVectorizable(linalg::LinalgOp op, bool allowBooleans) {
  return op.getNumDpsInits() == 1 &&
         op.getBlock()->getNumArguments() == op->getNumOperands() &&
         llvm::all_of(op.getBlock()->without_terminator(),
                      isVectorizableScalarOp) &&
         llvm::all_of(op->getOperandTypes(), [&](Type type) {
           Type element = getElementTypeOrSelf(type);
           return isa<ShapedType>(type)
                      ? !isa<VectorType>(type) &&
                            (isByteAligned(element) ||
                             (allowBooleans && element.isInteger(1)))
                      : type.isIntOrIndexOrFloat();
         });
}

OpOperand *bench::getCopySource(linalg::LinalgOp op) {
  Block &body = *op.getBlock();
  if (op.getNumDpsInputs() != 1 || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() != 0 || !llvm::hasSingleElement(body) ||
      body.front().getOperand(0) != body.getArgument(0) ||
      !op.getIndexingMapsArray()[0].isProjectedPermutation(true) ||
      !op.getIndexingMapsArray()[1].isPermutation())
    return nullptr;
  return op.getDpsInputOperand(0);
}

void bench::relaxArithmetic(Block &body) {
  using arith::FastMathFlags;
  for (Operation &op : body) {
    auto fastMathOp = dyn_cast<arith::ArithFastMathInterface>(op);
    if (!fastMathOp || !fastMathOp.getFastMathFlagsAttr())
      continue;
    FastMathFlags flags = fastMathOp.getFastMathFlagsAttr().getValue();
    Type type = op.getResult(0).getType();
    if (hasAccurateApproximation(&op))
      flags = flags | FastMathFlags::afn;
    else if (isa<arith::AddFOp, arith::MulFOp>(op) &&
             (type.isF32() || type.isF64()))
      flags = flags | FastMathFlags::contract;
    op.setAttr(fastMathOp.getFastMathAttrName(),
               arith::FastMathFlagsAttr::get(op.getContext(), flags));
  }
}

linalg::LinalgOp bench::findInitOp(linalg::LinalgOp op) {
  Operation *previous = op->getPrevNode();
  while (previous && (getOpKind(previous) == OpKind::NoCost ||
                      getOpKind(previous) == OpKind::Allocation))
    previous = previous->getPrevNode();
  auto copy = dyn_cast_if_present<linalg::LinalgOp>(previous);
  bool initializesOutput = copy && op.getNumReductionLoops() != 0 &&
                           getCopySource(copy) &&
                           isVectorizable(copy, /*allowBooleans=*/true) &&
                           copy.getDpsInits()[0] == op.getDpsInits()[0] &&
                           op.getMatchingIndexingMap(op.getDpsInitOperand(0))
                               .isProjectedPermutation();
  return initializesOutput ? copy : nullptr;
}

bool bench::acceptsEpilogue(linalg::LinalgOp op) {
  return op && op.getNumReductionLoops() != 0 && op.getNumDpsInputs() > 1 &&
         op.getIndexingMapsArray().back().isProjectedPermutation() &&
         isVectorizable(op, /*allowBooleans=*/true);
}

static bool isLinear(AffineMap map) {
  bool isLinear = map.getNumSymbols() == 0;
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr subExpr) {
      auto constant = dyn_cast<AffineConstantExpr>(subExpr);
      isLinear &= constant ? constant.getValue() >= 0
                           : isa<AffineDimExpr>(subExpr) ||
                                 subExpr.getKind() == AffineExprKind::Add ||
                                 subExpr.getKind() == AffineExprKind::Mul;
    });
  return isLinear;
}

/// Returns the trip count of `loop`, from an operand dimension that it indexes
/// directly. A static size is preferred, whichever operand has it. The operand
/// may be broadcast or convolved along its other dimensions.
static Size getExtent(LoopBuilder &builder, linalg::LinalgOp op,
                      unsigned loop) {
  AffineExpr loopDim = builder.getAffineDimExpr(loop);
  std::pair<Value, unsigned> dynamicSource;
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      if (index != loopDim)
        continue;
      if (int64_t size = op.getShape(&operand)[dim]; ShapedType::isStatic(size))
        return size;
      dynamicSource = {operand.get(), dim};
    }
  }
  // The linalg verifier requires such a dimension for every loop.
  return builder.toSize(memref::getMixedSize(
      builder, op.getLoc(), dynamicSource.first, dynamicSource.second));
}

/// Returns the strides and offset of `buffer`. Operands that are the same view
/// share one op, so that their dynamic layouts compare equal.
static memref::ExtractStridedMetadataOp
getOrCreateMetadata(LoopBuilder &builder, Value buffer) {
  for (auto op :
       builder.getInsertionBlock()->getOps<memref::ExtractStridedMetadataOp>())
    if (op.getSource() == buffer)
      return op;
  return memref::ExtractStridedMetadataOp::create(builder, buffer);
}

/// Returns the stride of each dimension of `buffer`, followed by its offset.
/// Strides are expressed in the loops' extents where possible, so that
/// contiguous loops can be collapsed.
static SmallVector<Size> getLayout(LoopBuilder &builder, const Nest &nest,
                                   Value buffer, AffineMap map) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<Size> layout(type.getRank() + 1);
  if (!type.getLayout().isIdentity()) {
    auto metadata = getOrCreateMetadata(builder, buffer);
    for (auto [size, stride] :
         llvm::zip(layout, metadata.getConstifiedMixedStrides()))
      size = builder.toSize(stride);
    layout.back() = builder.toSize(metadata.getConstifiedMixedOffset());
    return layout;
  }
  Size stride = 1;
  for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
    layout[dim] = stride;
    auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
    stride = stride * (loop && type.isDynamicDim(dim)
                           ? nest.loops[loop.getPosition()].extent
                           : builder.toSize(memref::getMixedSize(
                                 builder, buffer.getLoc(), buffer, dim)));
  }
  return layout;
}

/// Adds `operand`, which is indexed through `map`, to `nest` as a flat buffer.
static LogicalResult addOperand(LoopBuilder &builder, Nest &nest, Value operand,
                                AffineMap map) {
  nest.operands.push_back(operand);
  nest.offsets.emplace_back();
  for (Loop &loop : nest.loops)
    loop.strides.emplace_back();
  auto type = operand ? dyn_cast<MemRefType>(operand.getType()) : nullptr;
  if (!type)
    return success();
  if (!isLinear(map) || !type.isStrided())
    return failure();

  SmallVector<Size> layout = getLayout(builder, nest, operand, map);
  SmallVector<int64_t> point(nest.loops.size(), 0);
  SmallVector<int64_t> origin(map.compose(point));
  Size offset = layout.back();
  for (auto [index, stride] : llvm::zip(origin, layout))
    offset = offset + stride * index;
  Size end = offset + 1;
  for (auto [index, loop] : llvm::enumerate(nest.loops)) {
    point[index] = 1;
    Size &loopStride = loop.strides.back();
    for (auto [steppedIndex, originIndex, stride] :
         llvm::zip(map.compose(point), origin, layout))
      loopStride = loopStride + stride * (steppedIndex - originIndex);
    point[index] = 0;
    if (loopStride.getEstimate() < 0)
      return failure();
    end = end + loopStride * (loop.extent - 1);
  }

  OpFoldResult size = getAsOpFoldResult(builder.toValue(end));
  auto flatType =
      MemRefType::get(end.isStatic() ? end.getStatic() : ShapedType::kDynamic,
                      type.getElementType(), MemRefLayoutAttrInterface(),
                      type.getMemorySpace());
  nest.offsets.back() = offset;
  nest.operands.back() = memref::ReinterpretCastOp::create(
      builder, flatType, operand, builder.getIndexAttr(0), size,
      OpFoldResult(builder.getIndexAttr(1)));
  return success();
}

/// Returns whether reordering the iterations could change what `operand` reads
/// of the elements that are written to `output`.
static bool overlaps(const Nest &nest, unsigned operand, unsigned output) {
  Value buffer = nest.operands[operand];
  if (!buffer || getRootBuffer(buffer) != getRootBuffer(nest.operands[output]))
    return false;
  return (nest.findLoop(Loop::Reduction) && !nest.isEpilogueOperand(operand)) ||
         nest.offsets[operand] != nest.offsets[output] ||
         llvm::any_of(nest.loops, [&](const Loop &loop) {
           return loop.strides[operand] != loop.strides[output];
         });
}

std::optional<Nest> bench::buildNest(LoopBuilder &builder, FusionGroup group) {
  linalg::LinalgOp op = group.op;
  OpOperand *output = op.getDpsInitOperand(0);
  AffineMap outputMap = op.getMatchingIndexingMap(output);
  if (!outputMap.isProjectedPermutation(/*allowZeroInResults=*/true))
    return std::nullopt;

  Nest nest{op.getBlock()};
  for (auto [index, iterator] : llvm::enumerate(op.getIteratorTypesArray()))
    nest.loops.push_back({iterator == utils::IteratorType::reduction
                              ? Loop::Reduction
                              : Loop::Parallel,
                          getExtent(builder, op, index)});
  if (nest.estimateIterations() == 0)
    return std::nullopt;

  SmallVector<std::pair<Value, AffineMap>> operands;
  // An op that is fused with `op` iterates over the elements of its output.
  auto appendOperands = [&](linalg::LinalgOp owner, bool withOutput) {
    SmallVector<AffineMap> maps = owner.getIndexingMapsArray();
    for (auto [operand, map] : llvm::zip(owner->getOpOperands(), maps)) {
      bool isInput = owner.isDpsInput(&operand);
      bool isUnused = isInput && !owner.payloadUsesValueFromOperand(&operand);
      if (isInput || withOutput)
        operands.emplace_back(isUnused ? Value() : operand.get(),
                              owner == op
                                  ? map
                                  : map.compose(inversePermutation(maps.back()))
                                        .compose(outputMap));
    }
  };
  appendOperands(op, /*withOutput=*/false);
  if (group.epilogueOp) {
    nest.epilogue = group.epilogueOp.getBlock();
    appendOperands(group.epilogueOp, /*withOutput=*/true);
  }
  if (group.initOp)
    appendOperands(group.initOp, /*withOutput=*/false);
  operands.emplace_back(output->get(), outputMap);
  for (auto [operand, map] : operands)
    if (failed(addOperand(builder, nest, operand, map)))
      return std::nullopt;

  nest.normalize();
  // The output must vary with every parallel loop and with no other.
  for (const Loop &loop : nest.loops)
    if ((loop.kind == Loop::Parallel) != loop.isVariant(nest.getOutputIndex()))
      return std::nullopt;
  for (unsigned operand = 0; operand < nest.getOutputIndex(); ++operand)
    if (overlaps(nest, operand, nest.getOutputIndex()) ||
        (nest.epilogue && overlaps(nest, operand, nest.getInitIndex() - 1)))
      return std::nullopt;
  return nest;
}
