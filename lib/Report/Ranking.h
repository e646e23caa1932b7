//===- Ranking.h - The ranking of a sweep -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_RANKING_H
#define BENCH_LIB_REPORT_RANKING_H

#include "bench/Report/Report.h"

namespace bench {

/// Returns the results of a sweep in the order of their ranks, followed by
/// those that were not timed.
std::vector<size_t> getRankedResults(const ComparisonGroup &group);

/// Formats a rank, with `=` for a tie. `entry` is null for a result without
/// one.
std::string formatRank(const RankEntry *entry);

/// Returns how many combinations `--tune` evaluated, or "" for any other group.
std::string describeSearch(const AnalyzedResults &results,
                           const ComparisonGroup &group);

void printRanking(const AnalyzedResults &results, const ComparisonGroup &group,
                  const TableOptions &options, llvm::raw_ostream &os);

/// Prints the line `winner: NAME` with its gain, if `group` has a winner.
void printWinner(const AnalyzedResults &results, const ComparisonGroup &group,
                 llvm::raw_ostream &os);

} // namespace bench

#endif // BENCH_LIB_REPORT_RANKING_H
