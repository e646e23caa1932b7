//===- Nest.cpp - A linalg op as a loop nest ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Nest.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace bench;

static constexpr int64_t kMaxSmallStride = 4;

bool Loop::hasSmallStride(unsigned operand) const {
  return strides[operand].isStatic() &&
         strides[operand].getStatic() <= kMaxSmallStride;
}

Nest Nest::getEpilogueNest() const {
  auto slice = [&](const auto &values) {
    return llvm::to_vector<4>(
        ArrayRef(values).slice(getInputCount(), epilogue->getNumArguments()));
  };
  Nest nest{epilogue, slice(operands), slice(offsets)};
  for (const Loop &loop : loops)
    if (loop.isVariant(getOutputIndex()))
      nest.loops.push_back({Loop::Parallel, loop.extent, slice(loop.strides)});
  nest.normalize();
  return nest;
}

Operation *bench::getCombiner(Block *body) {
  Value accumulator = body->getArguments().back();
  Operation *op = body->getTerminator()->getOperand(0).getDefiningOp();
  if (!op || !accumulator.hasOneUse() || *accumulator.user_begin() != op ||
      !op->hasOneUse())
    return nullptr;
  // Reordering could make a partial result overflow.
  if (auto overflowOp = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    if (overflowOp.hasNoSignedWrap() || overflowOp.hasNoUnsignedWrap())
      return nullptr;
  // In 16 bits, reordering changes the result by far more than one rounding.
  if (isa<arith::AddFOp, arith::MulFOp>(op))
    return accumulator.getType().getIntOrFloatBitWidth() >= 32 ? op : nullptr;
  return isa<arith::AddIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp,
             arith::XOrIOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp,
             arith::MinUIOp, arith::MaximumFOp, arith::MinimumFOp,
             arith::MaxNumFOp, arith::MinNumFOp>(op)
             ? op
             : nullptr;
}

const Loop *Nest::findLoop(Loop::Kind kind) const {
  const Loop *match =
      llvm::find_if(loops, [&](const Loop &loop) { return loop.kind == kind; });
  return match == loops.end() ? nullptr : match;
}

unsigned Nest::countLoops(Loop::Kind kind) const {
  return llvm::count_if(loops,
                        [&](const Loop &loop) { return loop.kind == kind; });
}

double Nest::estimateIterations() const {
  double count = 1;
  for (const Loop &loop : loops)
    count *= loop.extent.getEstimate();
  return count;
}

Size Nest::countElements(unsigned operand) const {
  Size count = 1;
  for (const Loop &loop : loops)
    if (loop.isVariant(operand))
      count = count * loop.extent;
  return count;
}

void Nest::normalize() {
  llvm::erase_if(loops, [](const Loop &loop) { return loop.extent == 1; });
  llvm::stable_sort(loops, [](const Loop &a, const Loop &b) {
    return a.kind != b.kind ? a.kind < b.kind
                            : a.strides.back().getEstimate() >
                                  b.strides.back().getEstimate();
  });
  for (size_t i = loops.size(); i > 1; --i) {
    Loop &outer = loops[i - 2];
    Loop &inner = loops[i - 1];
    bool isContiguous = llvm::equal(
        outer.strides, inner.strides, [&](Size outerStride, Size innerStride) {
          return outerStride == innerStride * inner.extent;
        });
    if (outer.kind == inner.kind && isContiguous) {
      inner.extent = inner.extent * outer.extent;
      loops.erase(&outer);
    }
  }
}

SmallVector<Nest, 2> Nest::tileLoop(unsigned index, int64_t size,
                                    Loop::Kind kind) const {
  assert(index < loops.size() && size > 0 && "invalid loop or tile size");
  const Loop &originalLoop = loops[index];
  SmallVector<Nest, 2> nests;
  auto addNest = [&](Size firstIteration, Size tileCount, Size tileSize) {
    if (tileCount == 0 || tileSize == 0)
      return;
    Nest &tiledNest = nests.emplace_back(*this);
    tiledNest.loops[index].extent = tileCount;
    for (auto [operand, stride] : llvm::enumerate(originalLoop.strides)) {
      tiledNest.offsets[operand] = offsets[operand] + firstIteration * stride;
      tiledNest.loops[index].strides[operand] = stride * tileSize;
    }
    if (originalLoop.prefetchStride != 0) {
      tiledNest.prefetch.position =
          prefetch.position + firstIteration * originalLoop.prefetchStride;
      tiledNest.loops[index].prefetchStride *= tileSize.getStatic();
    }
    auto width = static_cast<int64_t>(
        llvm::PowerOf2Ceil(tileSize.isStatic() ? tileSize.getStatic() : size));
    tiledNest.loops.insert(
        llvm::find_if(tiledNest.loops,
                      [&](const Loop &loop) { return loop.kind > kind; }),
        {kind, tileSize, originalLoop.strides, width});
  };
  Size tileCount = originalLoop.extent / size;
  Size remainder = originalLoop.extent % size;
  addNest(0, tileCount, size);
  // Only a static trip count can be unrolled.
  if (kind == Loop::Unrolled && !remainder.isStatic())
    addNest(tileCount * size, remainder, 1);
  else
    addNest(tileCount * size, (remainder + (size - 1)) / size, remainder);
  return nests;
}
