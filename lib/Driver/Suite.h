//===- Suite.h - Runs many cases as one command -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_SUITE_H
#define BENCH_LIB_DRIVER_SUITE_H

#include "bench/Driver/Driver.h"

namespace bench {

/// Runs the cases of the command's shard, and returns their blob. A case that
/// fails or is interrupted has a result too. `storedBaseline` is null unless
/// `options.baseline` is a blob.
llvm::Expected<std::string> runSuite(DriverOptions options,
                                     const Results *storedBaseline,
                                     ProgressListener &progress);

} // namespace bench

#endif // BENCH_LIB_DRIVER_SUITE_H
