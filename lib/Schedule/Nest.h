//===- Nest.h - A linalg op as a loop nest ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each operand's address is a linear function of the induction variables. In
// that form a matmul, a convolution in any layout and a pooling differ only in
// their strides, so one set of rules serves them all.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_LIB_SCHEDULE_NEST_H
#define BENCH_LIB_SCHEDULE_NEST_H

#include "Size.h"
#include "mlir/IR/Block.h"

namespace bench {

struct Loop {
  /// The kinds of loop, from outermost to innermost.
  enum Kind : uint8_t { Parallel, Reduction, Unrolled, Vectorized };
  Kind kind;
  Size extent;
  /// The stride of each operand per iteration, in elements.
  llvm::SmallVector<Size, 4> strides;
  /// For a `Vectorized` loop, the vector length, which may exceed `extent`.
  int64_t width = 1;
  /// The increment of `Prefetch::position` per iteration.
  int64_t prefetchStride = 0;
  /// Whether LLVM may unroll this loop. Otherwise the schedule has already
  /// unrolled it as far as the registers allow.
  bool mayUnroll = false;

  /// Returns whether the address of `operand` varies with this loop.
  bool isVariant(unsigned operand) const { return strides[operand] != 0; }
  /// Returns whether the stride of `operand` is small enough for vector loads.
  bool hasSmallStride(unsigned operand) const;
};

/// Describes the cache lines that each iteration of a reduction prefetches.
struct Prefetch {
  /// `position` is in fixed point, since it may advance by less than an element
  /// per iteration.
  static constexpr int64_t kFixedPointScale = 256;
  static constexpr int64_t kLineBits = 512;
  mlir::Value buffer;
  Size position;
  int64_t lineCount = 0;
};

/// Returns the op that accumulates into the single output of `body`, if the
/// terms may be reordered, and otherwise null.
mlir::Operation *getCombiner(mlir::Block *body);

struct Nest {
  /// The block that computes one element, or null for a plain copy.
  mlir::Block *body;
  /// The flat buffers and scalars: the inputs, the operands of `epilogue`, the
  /// initial value of a reduction if it is not read from the output, and the
  /// output. An operand that the body does not read is null.
  llvm::SmallVector<mlir::Value, 4> operands;
  llvm::SmallVector<Size, 4> offsets;
  /// The loops, outermost first.
  llvm::SmallVector<Loop, 8> loops;
  Prefetch prefetch;
  /// The body of an elementwise op that reads the output of this reduction, or
  /// null. Its operands are tiled with the others.
  mlir::Block *epilogue = nullptr;

  unsigned getInputCount() const {
    return body ? body->getNumArguments() - 1 : 1;
  }
  /// Returns the index of the operand that holds the output's initial value.
  unsigned getInitIndex() const {
    return getInputCount() + (epilogue ? epilogue->getNumArguments() : 0);
  }
  unsigned getOutputIndex() const { return operands.size() - 1; }
  bool isEpilogueOperand(unsigned operand) const {
    return operand >= getInputCount() && operand < getInitIndex();
  }
  /// Returns the nest that applies `epilogue` to the outputs of this nest.
  Nest getEpilogueNest() const;

  const Loop *findLoop(Loop::Kind kind) const;
  unsigned countLoops(Loop::Kind kind) const;
  double estimateIterations() const;
  /// Returns the product of the extents of the loops in which `operand` varies.
  Size countElements(unsigned operand) const;

  /// Drops unit loops, sorts the parallel loops by the output's stride, and
  /// collapses contiguous loops. The order of a reduction's terms is preserved.
  void normalize();

  /// Tiles loop `index` by `size`. The intra-tile loop gets `kind`, and becomes
  /// the innermost loop of that kind. The second nest, if any, is the
  /// remainder. In both, `index` remains the loop over the tiles.
  llvm::SmallVector<Nest, 2> tileLoop(unsigned index, int64_t size,
                                      Loop::Kind kind) const;
};

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_NEST_H
