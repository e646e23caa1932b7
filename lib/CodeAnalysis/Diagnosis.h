//===- Diagnosis.h - Names the problems of some code ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_DIAGNOSIS_H
#define BENCH_LIB_CODEANALYSIS_DIAGNOSIS_H

#include "AccessPattern.h"
#include "bench/Results/Code.h"

namespace bench {

/// The facts behind a diagnosis that a `CodeSummary` does not have.
struct Evidence {
  /// The loop that `CodeSummary::hotLoop` describes, or null.
  const CodeLoop *loop = nullptr;
  int64_t loopSampleCount = 0;
  AccessPattern accessPattern;
  /// The function of another library that has the most samples among those that
  /// `loop` calls, other than the allocator, and its share of the loop's.
  std::string callee;
  double calleeFraction = 0;
  /// The function's fastest sample divided by its median.
  double minToMedianRatio = 1;
};

bool isAllocationFunction(llvm::StringRef name);
/// Returns whether the function `name` allocates or frees memory.
bool isAllocatorFunction(llvm::StringRef name);

/// Sets the `findings` and the `diagnosis` of `code`.
void diagnoseCode(const Evidence &evidence, CodeSummary &code);

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_DIAGNOSIS_H
