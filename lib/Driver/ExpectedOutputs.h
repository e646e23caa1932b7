//===- ExpectedOutputs.h - Implements --expected-output ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_EXPECTEDOUTPUTS_H
#define BENCH_LIB_DRIVER_EXPECTEDOUTPUTS_H

#include "ResultRecords.h"

namespace bench {

/// Fails if the values of `--expected-output` are malformed, or cannot apply to
/// `inputCaseCount` input cases.
llvm::Error verifyExpectedOutputs(const DriverOptions &options,
                                  size_t inputCaseCount);

/// Compares the outputs of each pending candidate in `group` with the values of
/// `--expected-output`, and finishes those that crash or have wrong outputs.
llvm::Error checkExpectedOutputs(const DriverOptions &options,
                                 RunnerClient &client,
                                 ProgressListener &progress,
                                 const InputCase &inputCase,
                                 llvm::MutableArrayRef<ResultRecords> group);

} // namespace bench

#endif // BENCH_LIB_DRIVER_EXPECTEDOUTPUTS_H
