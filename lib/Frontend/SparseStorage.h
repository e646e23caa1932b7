//===- SparseStorage.h - The index arrays of a sparse tensor ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_FRONTEND_SPARSESTORAGE_H
#define BENCH_LIB_FRONTEND_SPARSESTORAGE_H

#include "mlir/Dialect/SparseTensor/IR/SparseTensorType.h"

#include <random>

namespace bench {

/// The arrays that `sparse_tensor.assemble` takes for one tensor. An element is
/// identified by its row-major index in the space of the tensor's levels.
class SparseStorage {
public:
  /// `type` has a static shape, and only dense, compressed and singleton
  /// levels.
  explicit SparseStorage(mlir::sparse_tensor::SparseTensorType type);

  /// Returns the element at the row-major `index` of the tensor's dimensions.
  uint64_t getElementAt(uint64_t index) const;
  /// Returns sorted elements, sampled uniformly, that cover the fraction
  /// `density`. Trailing dense levels are sampled as whole blocks.
  std::vector<uint64_t> sampleElements(double density,
                                       std::mt19937_64 &randomEngine) const;
  /// Stores the sorted `elements`, and returns the index of each one's value.
  std::vector<uint64_t> storeElements(llvm::ArrayRef<uint64_t> elements);

  /// The arrays of each level. A level that has none has an empty one.
  std::vector<std::vector<uint64_t>> positions, coordinates;
  uint64_t valueCount = 0;

private:
  mlir::sparse_tensor::SparseTensorType type;
  llvm::SmallVector<int64_t> levelSizes, levelStrides, dimStrides;
  /// The number of elements in the trailing dense levels.
  uint64_t blockSize = 1;
};

} // namespace bench

#endif // BENCH_LIB_FRONTEND_SPARSESTORAGE_H
