//===- ConstantEvaluator.cpp - Evaluates data movement --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An interpreter for the ops that rearrange a tensor. Upstream folds only some
// of them, element by element, and none once it is tiled.
//
// A tensor or vector is a strided view of reference-counted bytes, so a slice
// or a transposition copies nothing. A value is released at its last use, which
// lets a loop insert each tile in place.
//
//===----------------------------------------------------------------------===//

#include "ConstantEvaluator.h"

#include "DataMovement.h"
#include "bench/Analysis/Constants.h"
#include "bench/Runtime/ABI.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cstring>
#include <memory>

using namespace mlir;
using namespace bench;

namespace {
using IndexVector = SmallVector<int64_t>;

/// A view of elements. Its strides count elements, and are 0 for a splat.
struct StridedArray {
  /// This is null if the bytes belong to an attribute.
  std::shared_ptr<std::vector<char>> storage;
  const char *data = nullptr;
  int64_t elementBytes = 0;
  IndexVector shape, strides;
};

/// Each `evaluate` method defines the results of its op, or fails if the op has
/// an unsupported form or accesses elements out of bounds.
class ConstantEvaluator {
public:
  /// Evaluates the ops that `value` depends on, and then its own.
  LogicalResult evaluateDefinition(Value value);

  DenseMap<Value, StridedArray> arrays;

private:
  LogicalResult evaluateOp(Operation *op);
  LogicalResult evaluateBody(Block &block);
  LogicalResult evaluateScalar(Operation *op);
  LogicalResult evaluateReshape(Operation *op);
  LogicalResult evaluate(linalg::LinalgOp op);
  LogicalResult evaluate(linalg::PackOp op);
  LogicalResult evaluate(tensor::PadOp op);
  LogicalResult evaluate(tensor::ExtractSliceOp op);
  LogicalResult evaluate(vector::TransferReadOp op);
  LogicalResult evaluate(vector::TransferWriteOp op);
  LogicalResult evaluate(scf::ForOp op);
  LogicalResult evaluate(scf::ForallOp op);

  LogicalResult define(Value value, FailureOr<StridedArray> array);
  /// Returns the array of `operand`, and releases it if this is its last use.
  StridedArray takeOperand(OpOperand &operand);
  IndexVector getIndices(ArrayRef<OpFoldResult> values) const;
  FailureOr<StridedArray> getSplat(Value scalar, ArrayRef<int64_t> shape) const;
  FailureOr<StridedArray> getSlice(const StridedArray &array,
                                   OffsetSizeAndStrideOpInterface op) const;
  FailureOr<StridedArray> insertSlice(StridedArray target, Value source,
                                      OffsetSizeAndStrideOpInterface op) const;

  DenseMap<Value, Attribute> scalars;
  /// Counts the enclosing loops. Values outside all loops are never released.
  unsigned loopDepth = 0;
};
} // namespace

static int64_t countArrayElements(ArrayRef<int64_t> shape) {
  return llvm::product_of(shape);
}

/// Copies the elements of the dimensions from `dim` on. `target` has the same
/// shape as `source`, and owns its bytes.
static void copyElements(const StridedArray &source, const char *sourceData,
                         const StridedArray &target, char *targetData,
                         size_t dim) {
  int64_t bytes = source.elementBytes;
  if (dim == source.shape.size()) {
    std::memcpy(targetData, sourceData, bytes);
  } else if (dim + 1 == source.shape.size() && source.strides[dim] == 1 &&
             target.strides[dim] == 1) {
    std::memcpy(targetData, sourceData, bytes * source.shape[dim]);
  } else {
    for (int64_t index = 0; index < source.shape[dim]; ++index)
      copyElements(source, sourceData + (index * source.strides[dim] * bytes),
                   target, targetData + (index * target.strides[dim] * bytes),
                   dim + 1);
  }
}

static void copyArray(const StridedArray &source, const StridedArray &target) {
  if (countArrayElements(source.shape) == 0)
    return;
  char *base = target.storage->data();
  copyElements(source, source.data, target, base + (target.data - base), 0);
}

/// Returns `array` in row-major storage that no other array shares.
static StridedArray makeWritable(StridedArray array) {
  IndexVector strides = computeStrides(array.shape);
  if (array.storage.use_count() == 1 && array.strides == strides)
    return array;
  auto storage = std::make_shared<std::vector<char>>(
      countArrayElements(array.shape) * array.elementBytes);
  StridedArray copy{storage, storage->data(), array.elementBytes, array.shape,
                    strides};
  copyArray(array, copy);
  return copy;
}

static FailureOr<StridedArray> getAttributeArray(Attribute value,
                                                 ArrayRef<int64_t> shape) {
  if (failed(loadDeferredResource(value)))
    return failure();
  std::optional<ConstantBytes> bytes = getConstantBytes(value);
  if (!bytes)
    return failure();
  return StridedArray{
      nullptr, bytes->data.data(), static_cast<int64_t>(bytes->elementBytes),
      IndexVector(shape),
      bytes->isSplat ? IndexVector(shape.size()) : computeStrides(shape)};
}

/// Returns an array whose elements are `element`, or zero if that is null.
static FailureOr<StridedArray> makeSplatArray(Type type, Attribute element,
                                              ArrayRef<int64_t> shape) {
  if (!type.isIntOrFloat())
    return failure();
  if (!isa_and_present<IntegerAttr, FloatAttr>(element))
    element = Builder(type.getContext()).getZeroAttr(type);
  return getAttributeArray(
      DenseElementsAttr::get(RankedTensorType::get({2}, type), element), shape);
}

static FailureOr<StridedArray> sliceArray(StridedArray array,
                                          ArrayRef<int64_t> offsets,
                                          ArrayRef<int64_t> sizes,
                                          ArrayRef<int64_t> steps = {}) {
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    int64_t step = steps.empty() ? 1 : steps[dim];
    if (offsets[dim] < 0 || size < 0 || step < 1 ||
        offsets[dim] + ((size - 1) * step) >= array.shape[dim])
      return failure();
    array.data += offsets[dim] * array.strides[dim] * array.elementBytes;
    array.strides[dim] *= step;
    array.shape[dim] = size;
  }
  return array;
}

static FailureOr<StridedArray> reshapeArray(StridedArray array,
                                            ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }) ||
      countArrayElements(shape) != countArrayElements(array.shape))
    return failure();
  if (array.strides != computeStrides(array.shape))
    array = makeWritable(std::move(array));
  array.shape.assign(shape);
  array.strides = computeStrides(shape);
  return array;
}

static StridedArray permuteArray(StridedArray array,
                                 ArrayRef<int64_t> permutation) {
  array.shape = applyPermutation(array.shape, permutation);
  array.strides = applyPermutation(array.strides, permutation);
  return array;
}

/// Returns `background` with `source` written at `offsets`.
static FailureOr<StridedArray> overlayArray(FailureOr<StridedArray> background,
                                            FailureOr<StridedArray> source,
                                            ArrayRef<int64_t> offsets) {
  if (failed(background) || failed(source))
    return failure();
  if (background->shape == source->shape)
    return sliceArray(*source, offsets, source->shape);
  StridedArray result = makeWritable(std::move(*background));
  FailureOr<StridedArray> window = sliceArray(result, offsets, source->shape);
  if (failed(window))
    return failure();
  copyArray(*source, *window);
  return result;
}

LogicalResult ConstantEvaluator::define(Value value,
                                        FailureOr<StridedArray> array) {
  if (failed(array))
    return failure();
  arrays[value] = std::move(*array);
  return success();
}

StridedArray ConstantEvaluator::takeOperand(OpOperand &operand) {
  Block *block = operand.getOwner()->getBlock();
  bool isLastUse =
      loopDepth > 0 && operand.get().getParentBlock() == block &&
      llvm::all_of(operand.get().getUses(), [&](OpOperand &use) {
        return &use == &operand || block->findAncestorOpInBlock(*use.getOwner())
                                       ->isBeforeInBlock(operand.getOwner());
      });
  StridedArray &array = arrays[operand.get()];
  return isLastUse ? std::exchange(array, {}) : array;
}

/// An index that is not an integer constant is negative, so no slice takes it.
IndexVector ConstantEvaluator::getIndices(ArrayRef<OpFoldResult> values) const {
  return llvm::map_to_vector(values, [&](OpFoldResult index) -> int64_t {
    auto value = dyn_cast<Value>(index);
    auto integer = dyn_cast_if_present<IntegerAttr>(
        value ? scalars.lookup(value) : cast<Attribute>(index));
    return integer ? integer.getValue().getSExtValue() : -1;
  });
}

FailureOr<StridedArray>
ConstantEvaluator::getSplat(Value scalar, ArrayRef<int64_t> shape) const {
  Attribute element = scalars.lookup(scalar);
  if (!element && !matchPattern(scalar, m_Constant(&element)))
    return failure();
  return makeSplatArray(scalar.getType(), element, shape);
}

FailureOr<StridedArray>
ConstantEvaluator::getSlice(const StridedArray &array,
                            OffsetSizeAndStrideOpInterface op) const {
  return sliceArray(array, getIndices(op.getMixedOffsets()),
                    getIndices(op.getMixedSizes()),
                    getIndices(op.getMixedStrides()));
}

FailureOr<StridedArray>
ConstantEvaluator::insertSlice(StridedArray target, Value source,
                               OffsetSizeAndStrideOpInterface op) const {
  target = makeWritable(std::move(target));
  FailureOr<StridedArray> window = getSlice(target, op);
  if (failed(window))
    return failure();
  FailureOr<StridedArray> elements =
      reshapeArray(arrays.lookup(source), window->shape);
  if (failed(elements))
    return failure();
  copyArray(*elements, *window);
  return target;
}

LogicalResult ConstantEvaluator::evaluate(tensor::ExtractSliceOp op) {
  FailureOr<StridedArray> slice =
      getSlice(takeOperand(op.getSourceMutable()), op);
  if (failed(slice))
    return failure();
  llvm::SmallBitVector droppedDims = op.getDroppedDims();
  for (unsigned dim = droppedDims.size(); dim-- > 0;) {
    if (!droppedDims[dim])
      continue;
    slice->shape.erase(slice->shape.begin() + dim);
    slice->strides.erase(slice->strides.begin() + dim);
  }
  return define(op, slice);
}

LogicalResult ConstantEvaluator::evaluateReshape(Operation *op) {
  StridedArray source = takeOperand(op->getOpOperand(0));
  IndexVector shape(cast<ShapedType>(op->getResult(0).getType()).getShape());
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    shape = getIndices(expand.getMixedOutputShape());
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    for (auto [size, dims] :
         llvm::zip(shape, collapse.getReassociationIndices()))
      size = countArrayElements(
          ArrayRef(source.shape).slice(dims.front(), dims.size()));
  return define(op->getResult(0), reshapeArray(std::move(source), shape));
}

LogicalResult ConstantEvaluator::evaluate(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics())
    return failure();
  OpOperand *init = op.getDpsInitOperand(0);
  IndexVector shape = takeOperand(*init).shape;
  Value input = op.getDpsInputs()[0];
  if (isa<linalg::FillOp>(op) &&
      input.getType() == getElementTypeOrSelf(init->get()))
    return define(op->getResult(0), getSplat(input, shape));
  if (!isPermutingCopy(op))
    return failure();
  AffineMap map = op.getMatchingIndexingMap(init).compose(
      inversePermutation(op.getIndexingMapsArray()[0]));
  IndexVector permutation;
  for (unsigned dim : llvm::seq(map.getNumResults()))
    permutation.push_back(map.getDimPosition(dim));
  return define(op->getResult(0),
                permuteArray(takeOperand(op->getOpOperand(0)), permutation));
}

LogicalResult ConstantEvaluator::evaluate(linalg::PackOp op) {
  StridedArray source = takeOperand(op.getSourceMutable());
  IndexVector shape = takeOperand(op.getDestMutable()).shape;
  size_t rank = source.shape.size();
  IndexVector tiles(rank, 1), outerDims(op.getOuterDimsPerm());
  for (auto [index, dim] : llvm::enumerate(op.getInnerDimsPos()))
    tiles[dim] = shape[rank + index];
  if (outerDims.empty())
    llvm::append_range(outerDims,
                       llvm::seq<int64_t>(static_cast<int64_t>(rank)));
  IndexVector paddedShape(rank);
  for (auto [index, dim] : llvm::enumerate(outerDims))
    paddedShape[dim] = shape[index] * tiles[dim];
  FailureOr<StridedArray> packed =
      overlayArray(op.getPaddingValue()
                       ? getSplat(op.getPaddingValue(), paddedShape)
                       : makeSplatArray(getElementTypeOrSelf(op.getSource()),
                                        {}, paddedShape),
                   source, IndexVector(rank));
  if (failed(packed))
    return failure();
  IndexVector strides;
  for (int64_t dim : outerDims)
    strides.push_back(packed->strides[dim] * tiles[dim]);
  for (int64_t dim : op.getInnerDimsPos())
    strides.push_back(packed->strides[dim]);
  packed->shape = shape;
  packed->strides = strides;
  return define(op->getResult(0), packed);
}

LogicalResult ConstantEvaluator::evaluate(tensor::PadOp op) {
  StridedArray source = takeOperand(op.getSourceMutable());
  IndexVector low = getIndices(op.getMixedLowPad());
  IndexVector high = getIndices(op.getMixedHighPad());
  IndexVector shape = source.shape;
  for (auto [size, before, after] : llvm::zip(shape, low, high)) {
    if (before < 0 || after < 0)
      return failure();
    size += before + after;
  }
  Value padding = op.getConstantPaddingValue();
  return padding
             ? define(op, overlayArray(getSplat(padding, shape), source, low))
             : failure();
}

/// Returns the shape of the window that `op` accesses in `array`, with the
/// array's rank, and the part of that shape that is within bounds.
static std::pair<IndexVector, IndexVector>
getTransferShapes(VectorTransferOpInterface op, const StridedArray &array,
                  ArrayRef<int64_t> offsets) {
  IndexVector shape(array.shape.size(), 1);
  for (auto [index, size] : llvm::enumerate(op.getVectorType().getShape()))
    shape[op.getPermutationMap().getDimPosition(index)] = size;
  IndexVector clampedShape = shape;
  for (auto [size, limit, offset] :
       llvm::zip(clampedShape, array.shape, offsets))
    size = std::min(size, limit - offset);
  return {shape, clampedShape};
}

/// Returns the dimensions of the array that `op` accesses: first those that the
/// vector lacks, and then the vector's.
static IndexVector getTransferOrder(VectorTransferOpInterface op) {
  AffineMap map = op.getPermutationMap();
  IndexVector order;
  for (unsigned dim : llvm::seq(map.getNumDims()))
    if (!map.isFunctionOfDim(dim))
      order.push_back(dim);
  for (unsigned index : llvm::seq(map.getNumResults()))
    order.push_back(map.getDimPosition(index));
  return order;
}

LogicalResult ConstantEvaluator::evaluate(vector::TransferReadOp op) {
  StridedArray source = takeOperand(op.getBaseMutable());
  IndexVector offsets = getIndices(getAsOpFoldResult(op.getIndices()));
  auto [shape, clampedShape] = getTransferShapes(op, source, offsets);
  FailureOr<StridedArray> window = overlayArray(
      getSplat(op.getPadding(), shape),
      sliceArray(source, offsets, clampedShape), IndexVector(shape.size()));
  if (op.getMask() || failed(window))
    return failure();
  return define(op, reshapeArray(permuteArray(*window, getTransferOrder(op)),
                                 op.getVectorType().getShape()));
}

LogicalResult ConstantEvaluator::evaluate(vector::TransferWriteOp op) {
  StridedArray target = takeOperand(op.getBaseMutable());
  IndexVector offsets = getIndices(getAsOpFoldResult(op.getIndices()));
  auto [shape, clampedShape] = getTransferShapes(op, target, offsets);
  IndexVector order = getTransferOrder(op);
  FailureOr<StridedArray> window = reshapeArray(
      takeOperand(op->getOpOperand(0)), applyPermutation(shape, order));
  if (op.getMask() || failed(window))
    return failure();
  return define(
      op->getResult(0),
      overlayArray(
          std::move(target),
          sliceArray(permuteArray(*window, invertPermutationVector(order)),
                     IndexVector(shape.size()), clampedShape),
          offsets));
}

LogicalResult ConstantEvaluator::evaluateBody(Block &block) {
  return success(llvm::all_of(block.without_terminator(), [&](Operation &op) {
    return succeeded(evaluateOp(&op));
  }));
}

LogicalResult ConstantEvaluator::evaluate(scf::ForOp op) {
  IndexVector bounds =
      getIndices({op.getLowerBound(), op.getUpperBound(), op.getStep()});
  if (bounds[0] < 0 || bounds[1] < 0 || bounds[2] < 1 ||
      !llvm::all_of(op.getResultTypes(), llvm::IsaPred<ShapedType>))
    return failure();
  auto take = [&](OpOperand &operand) { return takeOperand(operand); };
  auto values = llvm::map_to_vector(op.getInitArgsMutable(), take);
  ++loopDepth;
  Value inductionVar = op.getInductionVar();
  for (int64_t index = bounds[0]; index < bounds[1]; index += bounds[2]) {
    scalars[inductionVar] = IntegerAttr::get(inductionVar.getType(), index);
    for (auto [argument, value] : llvm::zip(op.getRegionIterArgs(), values))
      arrays[argument] = std::move(value);
    if (failed(evaluateBody(*op.getBody())))
      return failure();
    values = llvm::map_to_vector(op.getBody()->back().getOpOperands(), take);
  }
  --loopDepth;
  for (auto [result, value] : llvm::zip(op.getResults(), values))
    arrays[result] = std::move(value);
  return success();
}

LogicalResult ConstantEvaluator::evaluate(scf::ForallOp op) {
  IndexVector lowerBounds = getIndices(op.getMixedLowerBound());
  IndexVector steps = getIndices(op.getMixedStep());
  IndexVector tripCounts = getIndices(op.getMixedUpperBound());
  for (auto [count, lower, step] : llvm::zip(tripCounts, lowerBounds, steps)) {
    if (lower < 0 || count <= lower || step < 1)
      return failure();
    count = llvm::divideCeilSigned(count - lower, step);
  }
  for (auto [argument, output] :
       llvm::zip(op.getRegionOutArgs(), op.getOutputsMutable()))
    arrays[argument] = takeOperand(output);
  ++loopDepth;
  IndexVector basis = computeStrides(tripCounts);
  for (int64_t iteration : llvm::seq(countArrayElements(tripCounts))) {
    for (auto [inductionVar, index, lower, step] :
         llvm::zip(op.getInductionVars(), delinearize(iteration, basis),
                   lowerBounds, steps))
      scalars[inductionVar] =
          IntegerAttr::get(inductionVar.getType(), lower + (index * step));
    if (failed(evaluateBody(*op.getBody())))
      return failure();
    for (Operation &yielding : op.getTerminator().getYieldingOps()) {
      auto insert = dyn_cast<tensor::ParallelInsertSliceOp>(yielding);
      if (!insert || insert.getSource() == insert.getDest() ||
          failed(define(insert.getDest(),
                        insertSlice(std::exchange(arrays[insert.getDest()], {}),
                                    insert.getSource(), insert))))
        return failure();
    }
  }
  --loopDepth;
  for (auto [result, argument] :
       llvm::zip(op.getResults(), op.getRegionOutArgs()))
    arrays[result] = arrays.lookup(argument);
  return success();
}

LogicalResult ConstantEvaluator::evaluateScalar(Operation *op) {
  Value result = op->getResult(0);
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    IndexVector shape = arrays.lookup(dim.getSource()).shape;
    auto index = static_cast<size_t>(getIndices({dim.getIndex()})[0]);
    if (index >= shape.size())
      return failure();
    scalars[result] = IntegerAttr::get(result.getType(), shape[index]);
    return success();
  }
  SmallVector<OpFoldResult> folded;
  if (failed(op->fold(llvm::map_to_vector(op->getOperands(),
                                          [&](Value operand) {
                                            return scalars.lookup(operand);
                                          }),
                      folded)) ||
      folded.size() != 1)
    return failure();
  auto value = dyn_cast<Value>(folded[0]);
  Attribute scalar = value ? scalars.lookup(value) : cast<Attribute>(folded[0]);
  scalars[result] = scalar;
  return success(bool(scalar));
}

LogicalResult ConstantEvaluator::evaluateOp(Operation *op) {
  auto isSupportedType = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return type.isIntOrIndexOrFloat() || isa<RankedTensorType>(type) ||
           (vector && !vector.isScalable());
  };
  if (op->getNumResults() == 0 ||
      !llvm::all_of(op->getResultTypes(), isSupportedType))
    return failure();
  Value result = op->getResult(0);
  auto type = dyn_cast<ShapedType>(result.getType());
  if (!type && op->getNumRegions() == 0)
    return evaluateScalar(op);
  if (Attribute value; type && matchPattern(result, m_Constant(&value)))
    return define(result, getAttributeArray(value, type.getShape()));
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<linalg::LinalgOp, linalg::PackOp, tensor::PadOp,
            tensor::ExtractSliceOp, vector::TransferReadOp,
            vector::TransferWriteOp, scf::ForOp, scf::ForallOp>(
          [&](auto typedOp) { return evaluate(typedOp); })
      .Case<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::ReshapeOp,
            vector::ShapeCastOp>([&](auto) { return evaluateReshape(op); })
      .Case([&](tensor::CastOp) {
        return define(result, takeOperand(op->getOpOperand(0)));
      })
      .Case([&](tensor::EmptyOp empty) -> LogicalResult {
        IndexVector shape = getIndices(empty.getMixedSizes());
        if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
          return failure();
        return define(result, makeSplatArray(type.getElementType(), {}, shape));
      })
      .Case([&](tensor::InsertSliceOp insert) {
        return define(result, insertSlice(takeOperand(insert.getDestMutable()),
                                          insert.getSource(), insert));
      })
      .Case([&](vector::TransposeOp transpose) {
        return define(result, permuteArray(takeOperand(op->getOpOperand(0)),
                                           transpose.getPermutation()));
      })
      .Default([](Operation *) { return failure(); });
}

LogicalResult ConstantEvaluator::evaluateDefinition(Value value) {
  if (arrays.contains(value) || scalars.contains(value))
    return success();
  Operation *op = value.getDefiningOp();
  SetVector<Value> operands(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), operands);
  for (Value operand : operands)
    if (failed(evaluateDefinition(operand)))
      return failure();
  return evaluateOp(op);
}

TypedAttr bench::evaluateConstant(Value tensor) {
  ConstantEvaluator evaluator;
  auto type = cast<RankedTensorType>(tensor.getType());
  if (failed(evaluator.evaluateDefinition(tensor)) ||
      evaluator.arrays[tensor].shape != type.getShape())
    return nullptr;
  StridedArray array = makeWritable(evaluator.arrays[tensor]);
  ArrayRef<char> bytes = *array.storage;
  // The elements are all equal if shifting them by one changes nothing.
  if (bytes.drop_front(array.elementBytes) ==
      bytes.drop_back(array.elementBytes))
    return cast<TypedAttr>(DenseElementsAttr::getFromRawBuffer(
        type, bytes.take_front(array.elementBytes)));
  return cast<TypedAttr>(DenseResourceElementsAttr::get(
      type, "folded",
      HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes,
                                                    bench::abi::kAlignment)));
}
