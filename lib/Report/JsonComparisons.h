//===- JsonComparisons.h - Comparisons and gates as JSON --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_JSONCOMPARISONS_H
#define BENCH_LIB_REPORT_JSONCOMPARISONS_H

#include "bench/Comparison/ComparisonSummary.h"

namespace bench {

void printTiming(llvm::json::OStream &json, llvm::StringRef key,
                 const Timing &time);

/// Prints the report's attributes `comparisons` and `gates`.
void printComparisonSummary(llvm::json::OStream &json,
                            const AnalyzedResults &results);

/// Prints the attributes that come from the result's `validation`.
void printValidation(llvm::json::OStream &json, const AnalyzedResults &results,
                     size_t index);

/// Prints the value of `ratio` under `key`, and its bounds as `low` and `high`.
void printRatio(llvm::json::OStream &json, const std::optional<Ratio> &ratio,
                llvm::StringRef key = "ratio");

} // namespace bench

#endif // BENCH_LIB_REPORT_JSONCOMPARISONS_H
