//===- ImplementationOptions.h - Validates --implementation -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_IMPLEMENTATIONOPTIONS_H
#define BENCH_LIB_DRIVER_IMPLEMENTATIONOPTIONS_H

#include "bench/Driver/Driver.h"
#include "llvm/Support/Error.h"

namespace bench {

/// Fails if `--implementation` or `--baseline-implementation` conflicts with
/// another option.
llvm::Error checkImplementationOptions(const DriverOptions &options);

} // namespace bench

#endif // BENCH_LIB_DRIVER_IMPLEMENTATIONOPTIONS_H
