//===- Html.cpp - The HTML report -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The page holds the JSON report and the source, and the scripts in page/ draw
// them.
//
//===----------------------------------------------------------------------===//

#include "Printers.h"
#include "ReportPage.inc"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

/// Prints `json` as a script element. It escapes each `<`, so that no user text
/// can close the element.
static void printJsonScript(StringRef id, StringRef json, raw_ostream &os) {
  os << R"(<script type="application/json" id=")" << id << "\">";
  interleave(split(json, '<'), os, "\\u003c");
  os << "</script>\n";
}

void bench::printHtml(const AnalyzedResults &results,
                      const TableOptions &options, raw_ostream &os) {
  std::string report, sources;
  raw_string_ostream reportStream(report);
  printIndentedJson(results, options, /*indent=*/0, reportStream);
  json::Object sourcesByModel;
  for (const Result &result : results.results)
    if (!result.sourceLines.empty())
      sourcesByModel[result.build.model] = result.sourceLines;
  raw_string_ostream(sources) << json::Value(std::move(sourcesByModel));

  os << R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>bench-opt</title>
<style>)"
     << kStyle
     << "</style>\n<body>\n<noscript>This report needs "
        "JavaScript.</noscript>\n";
  printJsonScript("report", report, os);
  printJsonScript("sources", sources, os);
  os << "<script>" << kScript << "</script>\n";
}
