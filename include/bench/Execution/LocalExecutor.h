//===- LocalExecutor.h - Starts bench-run on this machine -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_EXECUTION_LOCALEXECUTOR_H
#define BENCH_EXECUTION_LOCALEXECUTOR_H

#include "bench/Execution/Executor.h"
#include "bench/Runtime/Session.h"

#include <vector>

namespace bench {

class LocalExecutor final : public Executor {
public:
  /// `emulator` is the command line that precedes the runner's, or is empty.
  LocalExecutor(const std::string &runner, std::vector<std::string> emulator);
  LocalExecutor(const LocalExecutor &) = delete;
  ~LocalExecutor() override { gpuSession.stop(); }

  llvm::Expected<std::string> uploadFile(const std::string &path) override {
    return path;
  }
  llvm::Expected<ProcessResult> run(RunRequest request, bool usesGpuSession,
                                    unsigned timeoutSeconds) override;
  bool supportsConcurrency() const override { return true; }

private:
  llvm::Expected<ProcessResult> runInGpuSession(const RunRequest &request,
                                                unsigned timeoutSeconds);

  /// The emulator's command line, if any, followed by the runner's path.
  std::vector<std::string> commandPrefix;
  runtime::Session gpuSession;
};

} // namespace bench

#endif // BENCH_EXECUTION_LOCALEXECUTOR_H
