//===- EmitNest.cpp - From a nest to scf and vector ops -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The body of the parallel loops is one tile, which has a copy of the op's body
// for each iteration of the unrolled loops. The tile's outputs are loaded,
// carried through the reduction loops, and stored. A value is broadcast only
// when it is combined with a vector, so uniform values are computed once.
//
//===----------------------------------------------------------------------===//

#include "EmitNest.h"

#include "VectorBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace bench;

namespace {
class TileEmitter {
public:
  TileEmitter(LoopBuilder &builder, const Nest &tile);
  void emit();
  /// Runs the reduction loops on the accumulators `values`, or if there are
  /// none, on neutral elements.
  SmallVector<Value> accumulate(SmallVector<Value> values);
  /// Reduces each of `values` to a scalar, and stores it.
  void storeLaneReductions(SmallVector<Value> values);

private:
  /// Returns the offset of `operand` from the tile's base in each unrolled
  /// copy.
  SmallVector<Size> getUnrolledOffsets(unsigned operand) const;
  /// Returns the value of `operand` in each unrolled copy. `iteration` is the
  /// tile at one iteration of its reduction loops.
  SmallVector<Value> loadOperand(const Nest &iteration, unsigned operand);
  void storeOutputs(ValueRange values);
  void emitPrefetch(const Prefetch &prefetch);
  SmallVector<Value> emitIteration(const Nest &iteration, ValueRange outputs);
  Value emitBody(ValueRange arguments);
  Value emitCombiner(Value a, Value b);
  Value convertFloat(Value value, Type elementType);
  SmallVector<Value> loadInitialValues();

  LoopBuilder &builder;
  const Nest &tile;
  const Loop *vectorLoop;
  std::optional<VectorBuilder> vectors;
  /// This is set if the lanes hold terms of one output, and not separate
  /// outputs.
  Operation *combiner = nullptr;
};
} // namespace

TileEmitter::TileEmitter(LoopBuilder &builder, const Nest &tile)
    : builder(builder), tile(tile),
      vectorLoop(tile.findLoop(Loop::Vectorized)) {
  if (!vectorLoop || vectorLoop->width == 1)
    return;
  vectors.emplace(builder, vectorLoop->extent, vectorLoop->width);
  if (!vectorLoop->isVariant(tile.getOutputIndex())) {
    combiner = getCombiner(tile.body);
    assert(combiner && "a vectorized reduction must have a combiner");
  }
}

SmallVector<Size> TileEmitter::getUnrolledOffsets(unsigned operand) const {
  SmallVector<Size> offsetsInTile{0};
  for (const Loop &loop : tile.loops) {
    if (loop.kind != Loop::Unrolled)
      continue;
    SmallVector<Size> expanded;
    for (Size offsetInTile : offsetsInTile)
      for (int64_t step = 0; step < loop.extent.getStatic(); ++step)
        expanded.push_back(offsetInTile + loop.strides[operand] * step);
    offsetsInTile = std::move(expanded);
  }
  return offsetsInTile;
}

/// Converts `value` to `elementType`, if it has another floating-point type.
Value TileEmitter::convertFloat(Value value, Type elementType) {
  Type sourceType = getElementTypeOrSelf(value);
  if (sourceType == elementType)
    return value;
  Type type = isa<VectorType>(value.getType()) ? vectors->getType(elementType)
                                               : elementType;
  if (sourceType.getIntOrFloatBitWidth() < elementType.getIntOrFloatBitWidth())
    return arith::ExtFOp::create(builder, type, value);
  return arith::TruncFOp::create(builder, type, value);
}

SmallVector<Value> TileEmitter::loadOperand(const Nest &iteration,
                                            unsigned operand) {
  SmallVector<Size> offsetsInTile = getUnrolledOffsets(operand);
  Value source = iteration.operands[operand];
  if (!source || !isa<MemRefType>(source.getType()))
    return SmallVector<Value>(offsetsInTile.size(), source);
  if (vectors && !vectorLoop->hasSmallStride(operand))
    return vectors->loadTransposed(source, iteration.offsets[operand],
                                   vectorLoop->strides[operand],
                                   static_cast<int64_t>(offsetsInTile.size()));

  Value tileBase = builder.toValue(iteration.offsets[operand]);
  SmallVector<Value> values;
  for (Size offsetInTile : offsetsInTile) {
    if (size_t first =
            llvm::find(offsetsInTile, offsetInTile) - offsetsInTile.begin();
        first < values.size()) {
      values.push_back(values[first]);
      continue;
    }
    Value address = builder.addOffset(tileBase, offsetInTile);
    values.push_back(
        vectors && vectorLoop->isVariant(operand)
            ? vectors->load(source, address,
                            vectorLoop->strides[operand].getStatic())
            : memref::LoadOp::create(builder, source, address));
  }
  return values;
}

void TileEmitter::storeOutputs(ValueRange values) {
  Value tileBase = builder.toValue(tile.offsets.back());
  for (auto [value, offsetInTile] :
       llvm::zip(values, getUnrolledOffsets(tile.getOutputIndex()))) {
    Value address = builder.addOffset(tileBase, offsetInTile);
    Value buffer = tile.operands.back();
    Value result = convertFloat(value, getElementTypeOrSelf(buffer));
    if (vectors && !combiner)
      vectors->store(result, buffer, address);
    else
      memref::StoreOp::create(builder, result, buffer, address);
  }
}

Value TileEmitter::emitBody(ValueRange arguments) {
  IRMapping mapping;
  mapping.map(tile.body->getArguments(), arguments);
  for (Operation &op : tile.body->without_terminator()) {
    auto operands = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
      return mapping.lookupOrDefault(operand);
    });
    // Packing may already have extended the operand.
    if (auto extension = dyn_cast<arith::ExtFOp>(op)) {
      mapping.map(extension.getResult(),
                  convertFloat(operands[0], extension.getType()));
      continue;
    }
    bool isVector = vectors && llvm::any_of(ValueRange(operands).getTypes(),
                                            llvm::IsaPred<VectorType>);
    if (isVector)
      for (Value &operand : operands)
        operand = vectors->broadcastIfScalar(operand);
    Operation *clone = builder.clone(op, mapping);
    clone->setOperands(operands);
    if (isVector)
      for (Value result : clone->getResults())
        result.setType(vectors->getType(result.getType()));
    // Polynomials, and products for constant powers, are accurate on a CPU.
    if (isVector &&
        isa<math::SinOp, math::CosOp, math::TanOp, math::PowFOp, arith::RemFOp>(
            op))
      clone->setAttr("fastmath",
                     arith::FastMathFlagsAttr::get(op.getContext(),
                                                   arith::FastMathFlags::afn));
  }
  return mapping.lookupOrDefault(tile.body->getTerminator()->getOperand(0));
}

void TileEmitter::emitPrefetch(const Prefetch &prefetch) {
  Value position = builder.toValue(prefetch.position);
  Value first = arith::DivUIOp::create(
      builder, position, builder.toValue(Prefetch::kFixedPointScale));
  int64_t elementsPerLine =
      Prefetch::kLineBits /
      getElementTypeOrSelf(prefetch.buffer).getIntOrFloatBitWidth();
  for (int64_t i = 0; i < prefetch.lineCount; ++i)
    memref::PrefetchOp::create(builder, prefetch.buffer,
                               builder.addOffset(first, i * elementsPerLine),
                               /*isWrite=*/false, /*localityHint=*/2,
                               /*isDataCache=*/true);
}

SmallVector<Value> TileEmitter::emitIteration(const Nest &iteration,
                                              ValueRange outputs) {
  if (iteration.prefetch.buffer)
    emitPrefetch(iteration.prefetch);
  SmallVector<SmallVector<Value>> inputs;
  for (unsigned input = 0; input < iteration.getInputCount(); ++input)
    inputs.push_back(loadOperand(iteration, input));
  SmallVector<Value> results;
  for (auto [unrollIndex, output] : llvm::enumerate(outputs)) {
    SmallVector<Value> arguments;
    for (ArrayRef<Value> input : inputs)
      arguments.push_back(input[unrollIndex]);
    arguments.push_back(output);
    Value result = iteration.body ? emitBody(arguments) : arguments[0];
    if (vectors)
      result = combiner ? vectors->selectActiveLanes(result, output)
                        : vectors->broadcastIfScalar(result);
    results.push_back(result);
  }
  return results;
}

Value TileEmitter::emitCombiner(Value a, Value b) {
  Operation *clone = builder.clone(*combiner);
  clone->setOperands({a, b});
  clone->getResult(0).setType(a.getType());
  return clone->getResult(0);
}

SmallVector<Value> TileEmitter::loadInitialValues() {
  SmallVector<Value> values = loadOperand(tile, tile.getInitIndex());
  for (Value &value : values)
    value = convertFloat(value, tile.body->getArguments().back().getType());
  return values;
}

SmallVector<Value> TileEmitter::accumulate(SmallVector<Value> values) {
  if (values.empty())
    values.assign(getUnrolledOffsets(tile.getOutputIndex()).size(),
                  vectors->broadcastIfScalar(arith::ConstantOp::create(
                      builder, *arith::getNeutralElement(combiner))));
  return builder.buildReductionLoops(
      tile, values, [&](const Nest &iteration, ValueRange outputs) {
        return emitIteration(iteration, outputs);
      });
}

/// Each step combines adjacent lanes of two vectors into one vector, so the
/// outputs of the tile share the shuffles.
void TileEmitter::storeLaneReductions(SmallVector<Value> values) {
  int64_t width = vectorLoop->width;
  for (int64_t termCount = width; termCount > 1; termCount /= 2) {
    width /= values.size() == 1 ? 2 : 1;
    VectorBuilder halves(builder, width, width);
    SmallVector<Value> next;
    for (size_t i = 0; i < values.size(); i += 2) {
      Value second = values[std::min(i + 1, values.size() - 1)];
      Value even = halves.extractStrided(values[i], 0, 2, second);
      next.push_back(
          emitCombiner(even, halves.extractStrided(values[i], 1, 2, second)));
    }
    values = std::move(next);
  }
  SmallVector<Value> results = loadInitialValues();
  for (int64_t i = 0; i < std::ssize(results); ++i)
    results[i] = emitCombiner(
        results[i],
        vector::ExtractOp::create(builder, values[i / width], i % width));
  storeOutputs(results);
}

void TileEmitter::emit() {
  SmallVector<Value> values(getUnrolledOffsets(tile.getOutputIndex()).size());
  if (tile.findLoop(Loop::Reduction) ||
      (tile.body && !tile.body->getArguments().back().use_empty())) {
    values = loadInitialValues();
    for (Value &value : values)
      value = vectors ? vectors->broadcastIfScalar(value) : value;
  }
  storeOutputs(accumulate(values));
}

void bench::emitNest(LoopBuilder &builder, const Nest &nest) {
  builder.buildParallelLoops(
      nest, nest.countLoops(Loop::Parallel),
      [&](const Nest &tile) { TileEmitter(builder, tile).emit(); });
}

void bench::emitLaneReduction(LoopBuilder &builder, ArrayRef<Nest> parts) {
  SmallVector<Value> values;
  for (const Nest &part : parts)
    values = TileEmitter(builder, part).accumulate(values);
  TileEmitter(builder, parts.front()).storeLaneReductions(values);
}
