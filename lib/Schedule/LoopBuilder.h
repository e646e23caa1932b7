//===- LoopBuilder.h - Building the loops of a nest -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_LOOPBUILDER_H
#define BENCH_LIB_SCHEDULE_LOOPBUILDER_H

#include "Nest.h"
#include "mlir/IR/Builders.h"

namespace bench {

/// Builds the loops of a `Nest`. It maps the symbols of each `Size` to SSA
/// values, and decides which loops are distributed over threads.
class LoopBuilder : public mlir::ImplicitLocOpBuilder {
public:
  LoopBuilder(mlir::Operation *op, int64_t threadCount)
      : ImplicitLocOpBuilder(op->getLoc(), op), threadCount(threadCount) {}

  Size toSize(mlir::OpFoldResult value);
  mlir::Value toValue(Size size);
  mlir::Value addOffset(mlir::Value address, Size offset);

  /// Builds the first `loopCount` loops, which must be parallel, and calls
  /// `buildInner` with the remaining nest of one iteration.
  void buildParallelLoops(const Nest &nest, unsigned loopCount,
                          llvm::function_ref<void(Nest)> buildInner);

  /// Builds one iteration from the remaining nest and the loop-carried values.
  using BodyBuilder = llvm::function_ref<llvm::SmallVector<mlir::Value>(
      const Nest &, mlir::ValueRange)>;
  /// Builds the reduction loops, which carry `iterArgs`, and returns their
  /// results.
  llvm::SmallVector<mlir::Value> buildReductionLoops(const Nest &nest,
                                                     mlir::ValueRange iterArgs,
                                                     BodyBuilder buildBody);

private:
  /// Returns `nest` without its first loop, at iteration `inductionVar`.
  Nest dropOuterLoop(Nest nest, mlir::Value inductionVar);
  llvm::SmallVector<mlir::Value> buildLoops(const Nest &nest,
                                            unsigned loopCount,
                                            mlir::ValueRange iterArgs,
                                            BodyBuilder buildBody);
  bool shouldParallelize(const Nest &nest, unsigned loopCount) const;

  llvm::SmallVector<mlir::Value> symbols;
  /// The number of available threads, which is 1 inside a parallelized loop.
  int64_t threadCount;
};

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_LOOPBUILDER_H
