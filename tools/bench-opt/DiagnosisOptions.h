//===- DiagnosisOptions.h - --explain and --counters ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_TOOLS_BENCH_OPT_DIAGNOSISOPTIONS_H
#define BENCH_TOOLS_BENCH_OPT_DIAGNOSISOPTIONS_H

#include "bench/Driver/Driver.h"
#include "llvm/Support/CommandLine.h"

namespace bench {

struct DiagnosisOptions {
  explicit DiagnosisOptions(llvm::cl::OptionCategory &category);

  /// Validates the parsed values against `options`, which must have every other
  /// option already, and stores them there with the options that they imply.
  llvm::Error applyTo(DriverOptions &options);

  llvm::cl::opt<bool> explain;
  llvm::cl::list<std::string> counters;
};

} // namespace bench

#endif // BENCH_TOOLS_BENCH_OPT_DIAGNOSISOPTIONS_H
