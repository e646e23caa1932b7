//===- IterationCounters.h - Counts loop iterations -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_INSPECT_ITERATIONCOUNTERS_H
#define BENCH_RUNTIME_INSPECT_ITERATIONCOUNTERS_H

#include "bench/Runtime/Inspection.h"
#include "inspect/BatchRunner.h"

#include <span>

namespace bench::runtime {

/// Makes one call, and writes an `IterationCounts` record with the number of
/// times that it executed each of `sites`. Writes nothing if the system does
/// not let the code be patched, or if the model has threads of its own.
void recordIterationCounts(BatchRunner &runner,
                           std::span<const PatchSite> sites);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_INSPECT_ITERATIONCOUNTERS_H
