//===- Tuner.h - Runs the search of --tune ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_TUNER_H
#define BENCH_LIB_DRIVER_TUNER_H

#include "ExecutorSetup.h"
#include "Variants.h"

namespace bench {

/// Searches the knobs for the fastest variant, and compares the finalists on
/// fresh samples. Returns a blob of all the variants that were evaluated.
llvm::Expected<std::string> tuneKnobs(const DriverOptions &options,
                                      const TargetMachine &machine,
                                      BaselineKind baselineKind,
                                      ProgressListener &progress);

} // namespace bench

#endif // BENCH_LIB_DRIVER_TUNER_H
