//===- Profiler.h - Samples the program counter -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_INSPECT_PROFILER_H
#define BENCH_RUNTIME_INSPECT_PROFILER_H

#include "inspect/BatchRunner.h"

namespace bench::runtime {

/// Runs batches until the main thread has been sampled `sampleCount` times
/// inside spans, or a CPU time limit expires, and writes a `Profile` record.
void recordProfile(BatchRunner &runner, uint64_t sampleCount);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_INSPECT_PROFILER_H
