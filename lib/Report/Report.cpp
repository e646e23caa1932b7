//===- Report.cpp - The table of report formats ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Report/Report.h"

#include "Printers.h"
#include "SuiteReport.h"

using namespace llvm;
using namespace bench;

ArrayRef<ReportFormatInfo> bench::getReportFormats() {
  using enum ReportFormat;
  static constexpr ReportFormatInfo kFormats[] = {
      {Table, "table", "for people (the default)", printTable},
      {Json, "json", "with every sample", printJson},
      {Html, "html", "one page, with plots", printHtml},
      {Markdown, "markdown", "for a pull request", printMarkdown},
      {Csv, "csv", "for a spreadsheet", printCsv},
      {Trace, "trace", "for Perfetto", printTrace},
      {GBench, "gbench", "as Google Benchmark's JSON", printGBench},
      {Lnt, "lnt", "for an LNT server", printLnt},
      {Tvm, "tvm", "as TVM's summary", printTvm}};
  return kFormats;
}

void bench::printReport(const AnalyzedResults &results, ReportFormat format,
                        const TableOptions &options, raw_ostream &os) {
  if (isSuite(results) && format == ReportFormat::Table)
    return printSuiteTable(results, options, os);
  if (isSuite(results) && format == ReportFormat::Markdown)
    return printSuiteMarkdown(results, options, os);
  for (const ReportFormatInfo &info : getReportFormats())
    if (info.format == format)
      info.print(results, options, os);
}
