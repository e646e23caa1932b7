//===- CodeInspection.h - Explains code and counts events -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_CODEINSPECTION_H
#define BENCH_LIB_DRIVER_CODEINSPECTION_H

#include "ResultRecords.h"

namespace bench {

/// Fails, with the reason, unless the machine can count each of `--counters`.
llvm::Error checkCounterEvents(const DriverOptions &options,
                               Executor &executor);

/// Adds what `--explain`, `--max-spills` and `--counters` request to `group`,
/// the timed results of `inputCase`. It starts runners of its own.
llvm::Error inspectCode(const DriverOptions &options, RunnerClient &runner,
                        const InputCase &inputCase,
                        llvm::MutableArrayRef<ResultRecords> group,
                        ProgressListener &progress);

/// Fails if `--explain` decodes a blob that has no explanation.
llvm::Error checkStoredExplanation(const DriverOptions &options,
                                   const Results &results);

} // namespace bench

#endif // BENCH_LIB_DRIVER_CODEINSPECTION_H
