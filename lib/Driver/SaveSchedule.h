//===- SaveSchedule.h - Writes the winner's script --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_SAVESCHEDULE_H
#define BENCH_LIB_DRIVER_SAVESCHEDULE_H

#include "bench/Driver/Driver.h"

namespace bench {

/// Fails if `--save-schedule` is set, but could not write one script.
llvm::Error checkScheduleCanBeSaved(const DriverOptions &options);

/// If `--save-schedule` is set, writes the script of the fastest correct
/// candidate in `blob`, with that candidate's knob values selected.
llvm::Error saveSchedule(const DriverOptions &options, llvm::StringRef blob);

} // namespace bench

#endif // BENCH_LIB_DRIVER_SAVESCHEDULE_H
