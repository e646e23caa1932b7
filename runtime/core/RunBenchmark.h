//===- RunBenchmark.h - Times or checks one library -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_CORE_RUNBENCHMARK_H
#define BENCH_RUNTIME_CORE_RUNBENCHMARK_H

#include "core/Arguments.h"

namespace bench::runtime {

struct RunConfig {
  blob::Protocol protocol;
  /// Stores the outputs' elements in the blob, besides their hashes.
  bool savesOutputs = false;
  /// The input of each argument; see `createInputs`.
  Input *inputs = nullptr;
  /// The text of a `MetadataUpdate` record, if the inputs are not the built-in
  /// ones.
  Bytes caseMetadata = {};
  /// Makes `runCheck` record what each node writes, instead of the outputs.
  bool tracesNodes = false;
  /// Omits the file header, because the result continues an existing blob.
  bool appendsToBlob = false;
};

/// Returns the inputs that `library` was compiled with, or null if memory runs
/// out.
Input *createInputs(Platform &platform, const abi::Library &library);

/// Measures `library` and writes all of a blob but its `End` record, for which
/// it returns the reason.
blob::StopReason runBenchmark(Platform &platform, const abi::Library &library,
                              const RunConfig &config);

/// Like `runBenchmark`, but makes one untimed call, on guarded arguments, and
/// keeps its outputs. Only the first call of a process writes a `Description`.
blob::StopReason runCheck(Platform &platform, const abi::Library &library,
                          const RunConfig &config, const blob::Machine &machine,
                          bool isFirstCall);

/// Opens a result with the metadata of `library`.
void writeDescription(Platform &platform, const abi::Library &library);

/// Writes the `End` record. It is async-signal-safe.
void writeEnd(Platform &platform, const abi::Library &library,
              blob::StopReason reason, const char *signal = "");

} // namespace bench::runtime

#endif // BENCH_RUNTIME_CORE_RUNBENCHMARK_H
