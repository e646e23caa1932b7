//===- Packing.cpp - Packing operands in access order ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Packing.h"

#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/Constants.h"
#include "bench/Runtime/ABI.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Threading.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace bench;

/// Gives `operand` dense strides in `nest`, and returns the nest that copies it
/// to that layout. The caller sets the copy's output buffer.
static Nest makeDense(Nest &nest, unsigned operand) {
  Nest copy{
      nullptr, {nest.operands[operand], Value()}, {nest.offsets[operand], 0}};
  Size denseStride = 1;
  for (Loop &loop : llvm::reverse(nest.loops)) {
    if (!loop.isVariant(operand))
      continue;
    Size &stride = loop.strides[operand];
    copy.loops.push_back({Loop::Parallel, loop.extent, {stride, denseStride}});
    stride = denseStride;
    denseStride =
        denseStride * (loop.extent.isStatic() || loop.kind != Loop::Vectorized
                           ? loop.extent
                           : loop.width);
  }
  nest.offsets[operand] = 0;
  copy.normalize();
  return copy;
}

Nest bench::packInScratch(LoopBuilder &builder, Nest &nest, unsigned operand,
                          bool widen) {
  Nest copy = makeDense(nest, operand);
  Size size = 1;
  for (const Loop &loop : nest.loops)
    size = size + loop.strides[operand] * (loop.extent - 1);
  // A loop with no iterations can make `size` negative.
  Value elements = builder.createOrFold<arith::MaxSIOp>(builder.toValue(size),
                                                        builder.toValue(1));
  auto buffer = memref::AllocOp::create(
      builder, getAsOpFoldResult(elements),
      widen ? builder.getF32Type() : getElementTypeOrSelf(copy.operands[0]));
  buffer.setAlignment(bench::abi::kAlignment);
  nest.operands[operand] = copy.operands[1] = buffer;
  return copy;
}

Nest bench::reverseCopy(Nest copy) {
  std::swap(copy.operands[0], copy.operands[1]);
  std::swap(copy.offsets[0], copy.offsets[1]);
  for (Loop &loop : copy.loops)
    std::swap(loop.strides[0], loop.strides[1]);
  copy.normalize();
  return copy;
}

/// Returns the global that `buffer` is a view of, or null.
static memref::GlobalOp getGlobal(SymbolTable &symbols, Value buffer) {
  auto getGlobalOp = getRootBuffer(buffer).getDefiningOp<memref::GetGlobalOp>();
  return getGlobalOp ? symbols.lookup<memref::GlobalOp>(getGlobalOp.getName())
                     : nullptr;
}

bool ConstantPacker::canPack(const Nest &nest, unsigned operand) const {
  Value buffer = nest.operands[operand];
  memref::GlobalOp global = getGlobal(symbols, buffer);
  return global && global.getType().getLayout().isIdentity() &&
         global.getType().getElementType() == getElementTypeOrSelf(buffer) &&
         getConstantBytes(global.getConstantInitValue()) &&
         nest.offsets[operand].isStatic() &&
         llvm::all_of(nest.loops, [&](const Loop &loop) {
           return !loop.isVariant(operand) ||
                  (loop.extent.isStatic() && loop.strides[operand].isStatic());
         });
}

/// Executes the copy that `loops` describe, on elements of `Bytes` bytes.
template <size_t Bytes>
static void copyStrided(ArrayRef<Loop> loops, const char *source,
                        char *target) {
  if (loops.empty()) {
    memcpy(target, source, Bytes);
    return;
  }
  int64_t extent = loops[0].extent.getStatic();
  size_t sourceStride = loops[0].strides[0].getStatic() * Bytes;
  size_t targetStride = loops[0].strides[1].getStatic() * Bytes;
  for (int64_t step = 0; step < extent; ++step) {
    if (loops.size() == 1)
      memcpy(target + (step * targetStride), source + (step * sourceStride),
             Bytes);
    else
      copyStrided<Bytes>(loops.drop_front(), source + (step * sourceStride),
                         target + (step * targetStride));
  }
}

static void executePackingCopy(MLIRContext *context, const Nest &copy,
                               size_t elementBytes, const char *source,
                               char *target) {
  auto *copyFunction =
      std::array{copyStrided<1>, copyStrided<2>, copyStrided<4>, copyStrided<8>,
                 copyStrided<16>}[llvm::Log2_64(elementBytes)];
  Loop outer =
      copy.loops.empty() ? Loop{Loop::Parallel, 1, {0, 0}} : copy.loops.front();
  ArrayRef<Loop> inner =
      ArrayRef(copy.loops).drop_front(copy.loops.empty() ? 0 : 1);
  parallelFor(context, 0, outer.extent.getStatic(), [&](size_t step) {
    Size sourceOffset =
        copy.offsets[0] + outer.strides[0] * static_cast<int64_t>(step);
    copyFunction(inner, source + (sourceOffset.getStatic() * elementBytes),
                 target + (outer.strides[1].getStatic() * step * elementBytes));
  });
}

/// Returns the result of `copy` on `bytes`. `layout` identifies the copy.
static Attribute foldPackingCopy(const Nest &copy, ArrayRef<int64_t> layout,
                                 const ConstantBytes &bytes,
                                 RankedTensorType type) {
  if (bytes.isSplat)
    return DenseElementsAttr::getFromRawBuffer(type, bytes.data);
  MLIRContext *context = type.getContext();
  auto computeKey = [bytes, layout = layout.vec()] {
    return llvm::formatv("{0} packed by {1} {2:$[ ]}", bytes.computeKey(),
                         bytes.elementBytes, llvm::iterator_range(layout))
        .str();
  };
  auto write = [context, copy, bytes](char *target) {
    std::shared_ptr<const char> source = bytes.getOrComputeData();
    if (source)
      executePackingCopy(context, copy, bytes.elementBytes, source.get(),
                         target);
    return success(bool(source));
  };
  DenseResourceElementsHandle handle =
      DenseResourceElementsHandle::getManagerInterface(context).insert(
          "packed");
  // Only a deferred source can fail, and then this resource is deferred too.
  std::ignore = setResourceBytes(
      *context,
      {{handle.getKey(),
        {type.getNumElements() * bytes.elementBytes, computeKey, write}}});
  return DenseResourceElementsAttr::get(type, handle);
}

void ConstantPacker::pack(Nest &nest, unsigned operand,
                          Operation *insertionPoint) {
  assert(canPack(nest, operand) && "expected a packable constant");
  memref::GlobalOp source = getGlobal(symbols, nest.operands[operand]);
  Nest copy = makeDense(nest, operand);
  auto type = MemRefType::get(copy.countElements(1).getStatic(),
                              source.getType().getElementType());
  std::vector<int64_t> layout{copy.offsets[0].getStatic()};
  for (const Loop &loop : copy.loops)
    llvm::append_values(layout, loop.extent.getStatic(),
                        loop.strides[0].getStatic());

  ImplicitLocOpBuilder builder(insertionPoint->getLoc(),
                               insertionPoint->getContext());
  Operation *&global = packed[{source, layout}];
  if (!global) {
    Attribute value = foldPackingCopy(
        copy, layout,
        getConstantBytes(source.getConstantInitValue())
            .value_or(ConstantBytes()),
        RankedTensorType::get(type.getShape(), type.getElementType()));
    global = memref::GlobalOp::create(
        builder, (source.getName() + ".packed").str(),
        builder.getStringAttr("private"), type, value, /*constant=*/true,
        builder.getI64IntegerAttr(bench::abi::kAlignment));
    symbols.insert(global, source->getIterator());
  }
  builder.setInsertionPoint(insertionPoint);
  nest.operands[operand] = memref::GetGlobalOp::create(
      builder, type, SymbolTable::getSymbolName(global));
}
