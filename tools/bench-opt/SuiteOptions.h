//===- SuiteOptions.h - Options of suites -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_TOOLS_BENCH_OPT_SUITEOPTIONS_H
#define BENCH_TOOLS_BENCH_OPT_SUITEOPTIONS_H

#include "bench/Driver/Driver.h"
#include "llvm/Support/CommandLine.h"

namespace bench {

/// The options that divide a suite into cases and shards, and label a run.
struct SuiteOptions {
  SuiteOptions(llvm::cl::OptionCategory &modelCategory,
               llvm::cl::OptionCategory &outputCategory);

  /// Validates the values, and stores them and the `RunInfo` in `options`.
  llvm::Error applyTo(DriverOptions &options);

  llvm::cl::opt<bool> splitInputFile;
  llvm::cl::opt<std::string> shard;
  llvm::cl::list<std::string> labels;
};

/// Returns the value of `DriverOptions::applyCaseArguments` for the command
/// with `options`. `readOptions` converts the current values of LLVM's options.
decltype(DriverOptions::applyCaseArguments) makeCaseArgumentParser(
    const DriverOptions &options,
    std::function<llvm::Expected<DriverOptions>()> readOptions);

} // namespace bench

#endif // BENCH_TOOLS_BENCH_OPT_SUITEOPTIONS_H
