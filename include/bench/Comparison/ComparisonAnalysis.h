//===- ComparisonAnalysis.h - From results to verdicts ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPARISON_COMPARISONANALYSIS_H
#define BENCH_COMPARISON_COMPARISONANALYSIS_H

#include "bench/Comparison/ComparisonSummary.h"
#include "llvm/Support/Error.h"

namespace bench {

/// Computes the verdicts, ranks and gates of `results`. The thresholds that
/// `overrides` leaves empty are taken from the results.
AnalyzedResults analyzeComparisons(Results results,
                                   const GateThresholds &overrides = {});

/// Returns the entry of the result at `index` in the ranking, or null.
const RankEntry *findRankEntry(const ComparisonGroup &group, size_t index);

/// Combines the results of two separate runs into one comparison group for each
/// input case. Fails if their signatures, shapes or settings differ.
llvm::Expected<Results> joinUnpaired(Results baseline, Results candidate,
                                     llvm::StringRef baselineName,
                                     llvm::StringRef candidateName,
                                     bool hasSpeedGate = false);

/// Fails if the two functions cannot run on the same arguments.
llvm::Error checkSignatures(const FunctionMetadata &baseline,
                            const FunctionMetadata &candidate);

/// Groups nodes of two variants by the source ops that they share, in the
/// candidate's order.
std::vector<NodeGroup> matchNodes(llvm::ArrayRef<const Node *> baseline,
                                  llvm::ArrayRef<const Node *> candidate);

} // namespace bench

#endif // BENCH_COMPARISON_COMPARISONANALYSIS_H
