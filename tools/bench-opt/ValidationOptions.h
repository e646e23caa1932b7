//===- ValidationOptions.h - Comparison and gate options --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_TOOLS_BENCH_OPT_VALIDATIONOPTIONS_H
#define BENCH_TOOLS_BENCH_OPT_VALIDATIONOPTIONS_H

#include "bench/Driver/Driver.h"
#include "llvm/Support/CommandLine.h"

namespace bench {

struct ValidationOptions {
  using StringOption = llvm::cl::opt<std::string>;

  /// Validates the parsed values against `options`, and stores them there.
  llvm::Error applyTo(DriverOptions &options);
  /// Returns whether `option` is a member that has an effect with `--decode`.
  bool appliesToDecode(const llvm::cl::Option *option) const;

  llvm::cl::OptionCategory category;
  llvm::cl::list<std::string> params;
  llvm::cl::opt<bool> tune;
  StringOption saveSchedule, baseline, baselineSchedule, baselinePassPipeline,
      baselineOptTool, baselineImplementation;
  llvm::cl::opt<bool> measureIdentical;
  llvm::cl::list<std::string> expectedOutputs;
  llvm::cl::opt<bool> noCheck;
  StringOption rtol, atol, resolution, maxSlowdown, minSpeedup, maxAllocs,
      maxCopies, maxSpills;

  ValidationOptions();
};

} // namespace bench

#endif // BENCH_TOOLS_BENCH_OPT_VALIDATIONOPTIONS_H
