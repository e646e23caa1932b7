//===- JsonSuite.h - Suites and labels as JSON ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_JSONSUITE_H
#define BENCH_LIB_REPORT_JSONSUITE_H

#include "bench/Comparison/Suite.h"
#include "llvm/Support/JSON.h"

namespace bench {

/// Prints the attributes `version`, `date`, `host` and `labels`.
void printRunInfo(llvm::json::OStream &json, const RunInfo &info);

/// Prints the attribute `name`, and in a suite also `case` and `host`.
void printResultName(llvm::json::OStream &json, const Result &result);

/// Prints the attribute `suite`, if `results` are those of a suite.
void printSuiteSummary(llvm::json::OStream &json,
                       const AnalyzedResults &results);

} // namespace bench

#endif // BENCH_LIB_REPORT_JSONSUITE_H
