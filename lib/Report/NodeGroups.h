//===- NodeGroups.h - Sums of the times of related nodes --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_NODEGROUPS_H
#define BENCH_LIB_REPORT_NODEGROUPS_H

#include "TextTable.h"
#include "bench/Report/Report.h"
#include "llvm/Support/JSON.h"

namespace bench {

/// A parsed value of `--group-by`.
struct Grouping {
  enum Key : uint8_t { Layer, Shapes, Kind, Line };

  /// Returns nothing if `text` is empty or invalid.
  static std::optional<Grouping> parse(llvm::StringRef text);

  std::string getGroupName(const NodeInfo &node) const;
  /// Returns the heading of a column of group names, such as `by layer`.
  std::string getTitle() const;

  Key key;
  /// The number of leading levels of a layer's path that name its group.
  size_t depth = SIZE_MAX;
};

struct GroupTotal {
  std::string name;
  std::vector<int64_t> nodeIds;
  /// The sum of the nodes' median seconds.
  double time = 0;
};

/// Partitions the timed nodes of `result`, and sorts the groups by decreasing
/// time. A loop or call that was expanded is not timed, so no time counts
/// twice.
std::vector<GroupTotal> groupNodes(const Result &result, Grouping grouping);

/// Returns the grouping by the longest layer prefixes that give at most
/// `maxGroupCount` groups, or else by the shortest that give several. Returns
/// nothing if layers do not distinguish the nodes.
std::optional<Grouping> chooseLayerGrouping(const Result &result,
                                            size_t maxGroupCount);

/// Returns a table of `groups`. One row sums those after the first `rowLimit`,
/// unless that is 0.
TextTable makeGroupTable(const Result &result, Grouping grouping,
                         std::vector<GroupTotal> groups, size_t rowLimit);

/// Returns the times of the groups on both sides of `comparison`. The table has
/// no rows without `--group-by`.
TextTable makeGroupDifferenceTable(const AnalyzedResults &results,
                                   const Comparison &comparison,
                                   const TableOptions &options);

/// Prints that table for each comparison of `group`.
void printGroupDifferences(const AnalyzedResults &results,
                           const ComparisonGroup &group,
                           const TableOptions &options, llvm::raw_ostream &os);

/// Prints the key `groups` of a result, if `options` has a grouping.
void printGroups(llvm::json::OStream &json, const Result &result,
                 const TableOptions &options);

/// Returns `time` divided by the function's median, if both are known.
std::optional<double> getTimeFraction(const Result &result,
                                      std::optional<double> time);

} // namespace bench

#endif // BENCH_LIB_REPORT_NODEGROUPS_H
