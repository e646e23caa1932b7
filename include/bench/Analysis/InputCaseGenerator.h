//===- InputCaseGenerator.h - Choosing valid inputs -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_INPUTCASEGENERATOR_H
#define BENCH_ANALYSIS_INPUTCASEGENERATOR_H

#include "bench/Metadata/InputCase.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace bench {

constexpr int64_t kMaxSize = int64_t{1} << 40;

/// Returns the shape of `type`, which is empty for a scalar or unranked type.
inline llvm::ArrayRef<int64_t> getShape(mlir::Type type) {
  auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  return shaped && shaped.hasRank() ? shaped.getShape()
                                    : llvm::ArrayRef<int64_t>();
}

inline bool isUnranked(mlir::Type type) {
  return mlir::isa<mlir::UnrankedMemRefType, mlir::UnrankedTensorType>(type);
}

/// Returns whether `type` is a tensor with a sparse encoding.
bool isSparse(mlir::Type type);

/// Returns the significand width of the elements of `type`, or 0 if they are
/// not floating-point.
unsigned getPrecision(mlir::Type type);

/// A user's constraint on one dynamic size or one integer argument.
struct DimConstraint {
  unsigned argument;
  /// The dimension, or -1 for the elements.
  int dim;
  /// The values to sweep over. If empty, a value is sampled from [low, high].
  std::vector<int64_t> values;
  int64_t low = 0, high = 0;
  /// The user supplies the elements, which lie in [low, high].
  bool isData = false;
};

struct CaseOptions {
  std::vector<DimConstraint> userConstraints;
  /// This applies to every dynamic size that has no entry in `userConstraints`.
  std::optional<DimConstraint> defaultSizeConstraint;
  /// The number of cases for each combination of swept values, if any size is
  /// sampled at random.
  unsigned samples = 1;
  uint64_t seed = 0;
  uint64_t memoryLimit = UINT64_MAX;
  /// Maps an argument index to the bounds that replace its inferred range. An
  /// integer argument also needs an entry in `userConstraints`.
  std::map<unsigned, std::pair<double, double>> userRanges;
  /// Accepts sparse arguments. Only the sizes of the cases are then meaningful.
  bool allowsSparseArguments = false;
};

/// Returns input cases for which all accesses of `function` are in bounds, or
/// emits an error that explains why there are none.
mlir::FailureOr<std::vector<InputCase>>
generateInputCases(mlir::func::FuncOp function, const CaseOptions &options);

/// Reports the first sparse tensor in `root`. Bufferization ignores the
/// encoding, so dense code would be timed in its place.
mlir::LogicalResult checkTensorsAreDense(mlir::Operation *root);

/// Attaches `inputCase` to the arguments of `function`, as the default inputs
/// of its harness.
void annotateArguments(mlir::func::FuncOp function, const InputCase &inputCase);

} // namespace bench

#endif // BENCH_ANALYSIS_INPUTCASEGENERATOR_H
