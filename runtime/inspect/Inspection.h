//===- Inspection.h - Observes untimed calls --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These modes run in a process of their own, so they cannot affect a time.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_INSPECT_INSPECTION_H
#define BENCH_RUNTIME_INSPECT_INSPECTION_H

#include "bench/Runtime/RunRequest.h"
#include "core/RunBenchmark.h"

namespace bench::runtime {

inline bool isInspection(RunMode mode) {
  return mode == RunMode::Profile || mode == RunMode::CountIterations ||
         mode == RunMode::CountEvents;
}

/// Executes a request for which `isInspection` holds. It writes all of a blob
/// but its `End` record, for which it returns the reason.
blob::StopReason runInspection(Platform &platform, const abi::Library &library,
                               const RunConfig &config,
                               const RunRequest &request);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_INSPECT_INSPECTION_H
