//===- CodeReport.h - Explanations and event counts in reports --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_CODEREPORT_H
#define BENCH_LIB_REPORT_CODEREPORT_H

#include "bench/Report/Report.h"
#include "llvm/Support/JSON.h"

namespace bench {

/// These print nothing unless a result has event counts, or an explanation.
void printCounters(const AnalyzedResults &results, const TableOptions &options,
                   llvm::raw_ostream &os);
void printExplanations(const AnalyzedResults &results,
                       const TableOptions &options, llvm::raw_ostream &os);

/// These add `counters` and `code` to the JSON report, where there are any.
void printResultCode(llvm::json::OStream &json, const AnalyzedResults &results,
                     size_t index);
void printNodeCode(llvm::json::OStream &json, const Result &result,
                   const Node &node);

} // namespace bench

#endif // BENCH_LIB_REPORT_CODEREPORT_H
