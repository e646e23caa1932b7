//===- AccessPattern.h - How a loop walks through memory --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_ACCESSPATTERN_H
#define BENCH_LIB_CODEANALYSIS_ACCESSPATTERN_H

#include "LibraryCode.h"
#include "llvm/ADT/DenseSet.h"

namespace bench {

struct AccessPattern {
  /// The cache lines that one iteration moves on to and uses a quarter of, or
  /// less.
  int64_t sparseLineCount = 0;
  /// The median distance from an access to such a line to the next access.
  int64_t strideBytes = 0;
  /// The accesses to such lines.
  llvm::DenseSet<const Instruction *> stridedAccesses;
  /// Some access moves through memory and uses most of each cache line.
  bool hasDenseAccess = false;
  /// The vector or floating-point values that each iteration loads from a fixed
  /// address and stores back, other than spills.
  int64_t memoryAccumulatorCount = 0;
};

/// Emulates the integer arithmetic of some iterations of an innermost loop,
/// from `sample`, which must be at one of its unconditional instructions. An
/// address that depends on loaded data is unknown, and is left out.
AccessPattern findAccessPattern(const CodeLoop &loop,
                                const blob::ProfileSample &sample);

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_ACCESSPATTERN_H
