//===- SuiteReport.h - The table and Markdown of a suite --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_SUITEREPORT_H
#define BENCH_LIB_REPORT_SUITEREPORT_H

#include "bench/Comparison/Suite.h"
#include "bench/Report/Report.h"

namespace bench {

/// These replace `printTable` and `printMarkdown` for a suite.
ReportPrinter printSuiteTable, printSuiteMarkdown;

/// Returns the status of the row's failure, `identical`, its verdict, or `ok`.
llvm::StringRef getOutcomeName(const SuiteRow &row);

/// Returns the line that starts with `geomean: `, or nothing without ratios.
std::string describeGeomean(const SuiteSummary &summary);

} // namespace bench

#endif // BENCH_LIB_REPORT_SUITEREPORT_H
