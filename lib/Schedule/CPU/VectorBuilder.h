//===- VectorBuilder.h - Vector loads, stores and shuffles ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_CPU_VECTORBUILDER_H
#define BENCH_LIB_SCHEDULE_CPU_VECTORBUILDER_H

#include "LoopBuilder.h"
#include "mlir/IR/BuiltinTypes.h"

namespace bench {

/// Builds ops on vectors of `width` lanes, of which the first `activeLaneCount`
/// are active. Inactive lanes never load stale bits, which could be
/// denormals, which are slow.
class VectorBuilder {
public:
  VectorBuilder(LoopBuilder &builder, Size activeLaneCount, int64_t width);

  mlir::VectorType getType(mlir::Type element) const {
    return mlir::VectorType::get(width, element);
  }
  /// Broadcasts `value` to all lanes, unless it is already a vector.
  mlir::Value broadcastIfScalar(mlir::Value value) const;
  /// Returns `active` in the active lanes, and `inactive` in the others.
  mlir::Value selectActiveLanes(mlir::Value active, mlir::Value inactive) const;
  /// Extracts the lanes `first`, `first + stride` and so on from `wide`,
  /// followed by `next` unless that is null.
  mlir::Value extractStrided(mlir::Value wide, int64_t first, int64_t stride,
                             mlir::Value next = nullptr) const;

  mlir::Value load(mlir::Value buffer, mlir::Value address,
                   int64_t stride = 1) const;
  /// Loads `rowCount` vectors that start at adjacent elements, and whose lanes
  /// are `stride` elements apart.
  llvm::SmallVector<mlir::Value> loadTransposed(mlir::Value buffer, Size offset,
                                                Size stride,
                                                int64_t rowCount) const;
  void store(mlir::Value value, mlir::Value buffer, mlir::Value address) const;

private:
  LoopBuilder &builder;
  Size activeLaneCount;
  int64_t width;
  /// The mask of the active lanes, or null if all are active.
  mlir::Value mask;
};

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_CPU_VECTORBUILDER_H
