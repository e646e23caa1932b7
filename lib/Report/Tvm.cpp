//===- Tvm.cpp - TVM's summary --------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Printers.h"
#include "SuiteReport.h"
#include "Verdicts.h"
#include "bench/Report/Format.h"

#include <cmath>
#include <format>

using namespace llvm;

void bench::printTvm(const AnalyzedResults &results, const TableOptions &,
                     raw_ostream &os) {
  for (auto [index, result] : enumerate(results.results)) {
    if (results.results.size() > 1 || isSuite(results))
      os << (index ? "\n@" : "@")
         << makePrintable(result.function + describeSubject(results, index))
         << '\n';
    if (result.getStatus() != Status::Ok ||
        result.stopReason == blob::StopReason::Identical) {
      os << describeStopReason(result) << '\n';
      continue;
    }
    auto formatCell = [](std::optional<double> seconds) {
      return std::format("{:^12.4f}", seconds.value_or(NAN) * 1000);
    };
    const Timing &time = result.time;
    os << std::format("Execution time summary:\n{:^12} {:^12} {:^12} {:^12} "
                      "{:^12}\n{} {} {} {} {}\n",
                      "mean (ms)", "median (ms)", "max (ms)", "min (ms)",
                      "std (ms)", formatCell(time.mean),
                      formatCell(time.median), formatCell(time.max),
                      formatCell(time.min), formatCell(time.std));
    if (result.machine.isSimulated)
      os << "note: these times are simulated\n";
  }
  if (isSuite(results))
    os << '\n' << describeGeomean(summarizeSuite(results));
}
