//===- CheckRunner.h - Runs the calls of an output check --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_CHECKRUNNER_H
#define BENCH_LIB_DRIVER_CHECKRUNNER_H

#include "CompiledVariant.h"
#include "bench/Runtime/CheckCall.h"
#include "bench/Support/Cache.h"

namespace bench {

/// Holds the outputs or the failure of one call. `result` points into `blob`.
struct CallResult {
  std::unique_ptr<std::string> blob;
  Result result;

  bool isOk() const { return result.getStatus() == Status::Ok; }
};

/// Compiles the variants that a check needs on demand, and calls them.
class CheckRunner {
public:
  CheckRunner(RunnerClient &client, ProgressListener &progress,
              const RunRequest &baseRequest,
              const InputCase *inputCase = nullptr)
      : client(client), progress(progress), inputCase(inputCase),
        baseRequest(baseRequest) {}

  /// Compiles `variant`, unless that was attempted before.
  llvm::Error ensureCompiled(CompiledVariant &variant);

  /// Makes `calls` on `inputCase` in one new process, in order, until one
  /// fails. Returns at least one result. If `tracesNodes` is set, the results
  /// include the outputs of each node.
  llvm::Expected<std::vector<CallResult>>
  runCalls(const CompiledVariant &variant, llvm::ArrayRef<CheckCall> calls,
           bool tracesNodes = false);

  /// Does the same for a variant that only supplies expected outputs or their
  /// tolerances. Its results may come from the cache, or from several
  /// processes unless `sharesProcess` is set.
  llvm::Expected<std::vector<CallResult>>
  runReferenceCalls(const CompiledVariant &variant,
                    llvm::ArrayRef<CheckCall> calls,
                    bool sharesProcess = false);

  RunnerClient &client;
  ProgressListener &progress;
  const InputCase *inputCase;

private:
  /// Returns the key of the blob of `request`.
  std::string getCacheKey(const CompiledVariant &variant,
                          const RunRequest &request) const;
  llvm::Expected<std::vector<CallResult>>
  loadOrRunCalls(const CompiledVariant &variant,
                 llvm::ArrayRef<CheckCall> calls);
  RunRequest makeRequest(llvm::ArrayRef<CheckCall> calls) const;

  RunRequest baseRequest;
  /// Holds the outputs of references, which are the same for every schedule of
  /// a model.
  std::optional<Cache> sampleCache;
};

} // namespace bench

#endif // BENCH_LIB_DRIVER_CHECKRUNNER_H
