//===- SparseStorage.cpp - The index arrays of a sparse tensor ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SparseStorage.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/DenseSet.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace bench;

SparseStorage::SparseStorage(sparse_tensor::SparseTensorType type)
    : positions(type.getLvlRank()), coordinates(type.getLvlRank()), type(type),
      levelSizes(type.getLvlShape()), levelStrides(computeStrides(levelSizes)),
      dimStrides(computeStrides(type.getDimShape())) {
  for (size_t level = levelSizes.size();
       level > 0 && type.isDenseLvl(level - 1); --level)
    blockSize *= levelSizes[level - 1];
}

uint64_t SparseStorage::getElementAt(uint64_t index) const {
  if (type.isIdentity())
    return index;
  SmallVector<int64_t> dims =
      delinearize(static_cast<int64_t>(index), dimStrides);
  // An encoding maps a level to `d`, `d floordiv size` or `d mod size`.
  uint64_t element = 0;
  for (auto [level, stride] :
       llvm::zip(type.getDimToLvl().getResults(), levelStrides)) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(level);
    int64_t coordinate =
        dims[cast<AffineDimExpr>(binary ? binary.getLHS() : level)
                 .getPosition()];
    if (binary) {
      int64_t size = cast<AffineConstantExpr>(binary.getRHS()).getValue();
      coordinate = level.getKind() == AffineExprKind::Mod ? coordinate % size
                                                          : coordinate / size;
    }
    element += coordinate * stride;
  }
  return element;
}

std::vector<uint64_t>
SparseStorage::sampleElements(double density,
                              std::mt19937_64 &randomEngine) const {
  uint64_t blockCount = computeProduct(levelSizes) / blockSize;
  auto sampleCount = std::clamp<uint64_t>(
      std::llround(density * static_cast<double>(blockCount)), 1, blockCount);
  // Floyd's algorithm samples a subset in time linear in its size.
  llvm::DenseSet<uint64_t> blocks;
  for (uint64_t last = blockCount - sampleCount; last < blockCount; ++last)
    if (!blocks.insert(randomEngine() % (last + 1)).second)
      blocks.insert(last);
  std::vector<uint64_t> elements;
  for (uint64_t block : blocks)
    elements.push_back(block * blockSize);
  llvm::sort(elements);
  return elements;
}

std::vector<uint64_t>
SparseStorage::storeElements(ArrayRef<uint64_t> elements) {
  // These are the position of each element in the previous level, and the
  // number of positions there.
  std::vector<uint64_t> parents(elements.size());
  valueCount = 1;
  for (auto [level, size] : llvm::enumerate(levelSizes)) {
    uint64_t stride = levelStrides[level];
    auto getCoordinate = [&](size_t index) {
      return elements[index] / stride % size;
    };
    if (type.isDenseLvl(level)) {
      for (auto [index, parent] : llvm::enumerate(parents))
        parent = (parent * size) + getCoordinate(index);
      valueCount *= size;
      continue;
    }
    if (type.isSingletonLvl(level)) {
      coordinates[level].resize(valueCount);
      for (auto [index, parent] : llvm::enumerate(parents))
        coordinates[level][parent] = getCoordinate(index);
      continue;
    }
    // A non-unique level repeats its coordinate for each block below it.
    uint64_t span = type.isUniqueLvl(level) ? stride : blockSize;
    std::vector<uint64_t> &bounds = positions[level];
    bounds.resize(valueCount + 1);
    for (auto [index, parent] : llvm::enumerate(parents)) {
      if (index == 0 || elements[index] / span != elements[index - 1] / span) {
        coordinates[level].push_back(getCoordinate(index));
        ++bounds[parent + 1];
      }
      parent = coordinates[level].size() - 1;
    }
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    valueCount = coordinates[level].size();
  }
  return parents;
}
