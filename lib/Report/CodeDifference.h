//===- CodeDifference.h - How the code of two variants differs --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_CODEDIFFERENCE_H
#define BENCH_LIB_REPORT_CODEDIFFERENCE_H

#include "bench/Comparison/ComparisonSummary.h"

namespace bench {

struct CodeDifference {
  /// The code that is compared: that of the matching nodes whose times differ
  /// the most, or else that of the functions.
  const CodeSummary *baseline, *candidate;
  /// Each entry is a property with its two values, as in `spills 0 -> 21`.
  std::vector<std::string> changes;
};

/// Returns nothing unless both variants of `comparison` are explained.
std::optional<CodeDifference> compareCode(const AnalyzedResults &results,
                                          const Comparison &comparison);

/// Returns the names and the values of the properties that characterize `code`.
/// The names depend only on `isOnDevice`. An unknown value is `?`.
std::vector<std::pair<llvm::StringRef, std::string>>
getCodeProperties(const CodeSummary &code, bool isOnDevice);

inline bool isExplained(const Result &result) {
  return result.code && result.code->isExplained;
}

} // namespace bench

#endif // BENCH_LIB_REPORT_CODEDIFFERENCE_H
