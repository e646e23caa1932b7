//===- NodeTable.h - The table of nodes -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_NODETABLE_H
#define BENCH_LIB_REPORT_NODETABLE_H

#include "TextTable.h"
#include "bench/Report/Report.h"

namespace bench {

struct NodeReport {
  /// The tables of groups, of the nodes' times, and of their rooflines.
  std::vector<TextTable> tables;
  std::vector<std::string> legend;
};

NodeReport makeNodeReport(const Result &result, const TableOptions &options);

/// Prints the timed nodes, their sums, and the legend.
void printNodes(const Result &result, const TableOptions &options,
                llvm::raw_ostream &os);

} // namespace bench

#endif // BENCH_LIB_REPORT_NODETABLE_H
