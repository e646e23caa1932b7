//===- SuiteCases.h - The options of each case ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_SUITECASES_H
#define BENCH_LIB_DRIVER_SUITECASES_H

#include "CompilePool.h"

namespace bench {

/// Returns whether the command runs a suite instead of a single model.
bool isSuiteCommand(const DriverOptions &options);

/// Returns `options` with those in the comments of its single model.
llvm::Expected<DriverOptions> applyModelComment(const DriverOptions &options);

/// One case of a suite, as the command that would run it alone.
struct CaseCommand {
  SuiteCase suiteCase;
  DriverOptions options;
  /// The reason why the case cannot run, or empty.
  std::string error;
};

/// Returns the cases of the command's shard. `hasStoredBaseline` is set if
/// `options.baseline` is a blob. The `pool` lists the functions of a model that
/// `--entry` has a pattern for.
llvm::Expected<std::vector<CaseCommand>>
listSuiteCases(const DriverOptions &options, bool hasStoredBaseline,
               CompilePool &pool);

} // namespace bench

#endif // BENCH_LIB_DRIVER_SUITECASES_H
