//===- Report.h - Printing results ------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_REPORT_REPORT_H
#define BENCH_REPORT_REPORT_H

#include "bench/Comparison/ComparisonSummary.h"
#include "llvm/Support/Error.h"

namespace bench {

enum class ReportFormat : uint8_t {
  Table,
  Json,
  Html,
  Markdown,
  Csv,
  Trace,
  GBench,
  Lnt,
  Tvm
};

struct TableOptions {
  /// The names of the node table's columns, or empty for the default ones.
  std::vector<std::string> columns;
  std::string sortBy = "time";
  /// The maximum number of node rows, or 0 for no limit. If it is empty, only
  /// long tables are truncated.
  std::optional<size_t> top;
  /// The unparsed value of `--group-by`, or empty.
  std::string groupBy;
};

/// Fails if `options` names a column or a grouping that does not exist.
llvm::Error checkTableOptions(const TableOptions &options);

using ReportPrinter = void(const AnalyzedResults &results,
                           const TableOptions &options, llvm::raw_ostream &os);

struct ReportFormatInfo {
  ReportFormat format;
  /// The value of `--format`, and its description in `--help`.
  llvm::StringLiteral name, description;
  ReportPrinter *print;
};

/// Returns one entry for each `ReportFormat`.
llvm::ArrayRef<ReportFormatInfo> getReportFormats();

void printReport(const AnalyzedResults &results, ReportFormat format,
                 const TableOptions &options, llvm::raw_ostream &os);

/// Prints the nodes that `--instrument-nodes` would time.
void printNodeList(const LibraryMetadata &metadata, llvm::raw_ostream &os);
void printNodeListJson(const LibraryMetadata &metadata, llvm::raw_ostream &os);

/// Writes an output that has its elements as a NumPy file. NumPy has no bf16,
/// so that becomes the f32 of the same value.
void printNpy(const Output &output, llvm::raw_ostream &os);

/// Returns a reference to `node`, as in `node 3 (linalg.matmul, line 7)`.
std::string describeNode(const NodeInfo &node);

/// Returns why sampling stopped, or which failure occurred and where, as in
/// `crashed with SIGSEGV in node 3 (...)`.
std::string describeStopReason(const Result &result);

/// Returns a diagnostic for each result that crashed, timed out or has wrong
/// outputs, and for each gate that did not pass.
std::string describeFailures(const AnalyzedResults &results);

} // namespace bench

#endif // BENCH_REPORT_REPORT_H
