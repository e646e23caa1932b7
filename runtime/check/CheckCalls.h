//===- CheckCalls.h - The calls of an output check --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_CHECK_CHECKCALLS_H
#define BENCH_RUNTIME_CHECK_CHECKCALLS_H

#include "bench/Runtime/CheckCall.h"
#include "core/RunBenchmark.h"

#include <span>

namespace bench::runtime {

/// Calls `runCheck` for each of `calls`, until one fails. An empty list means
/// one call on the timed inputs. Each call is a result of the blob; the last
/// result is left open, and the reason for its `End` record is returned. The
/// results share the first one's `Description`.
blob::StopReason runCheckCalls(Platform &platform, const abi::Library &library,
                               RunConfig config,
                               std::span<const CheckCall> calls);

} // namespace bench::runtime

#endif // BENCH_RUNTIME_CHECK_CHECKCALLS_H
