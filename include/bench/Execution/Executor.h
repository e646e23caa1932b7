//===- Executor.h - Starts bench-run on a machine ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_EXECUTION_EXECUTOR_H
#define BENCH_EXECUTION_EXECUTOR_H

#include "bench/Runtime/Host.h"
#include "bench/Runtime/RunRequest.h"
#include "bench/Support/Subprocess.h"

#include <optional>
#include <string>

namespace bench {

/// Holds the termination status and the standard output of a runner.
struct ProcessResult {
  ProcessStatus status;
  std::string output;
};

struct GpuInfo {
  /// The compute capability, as in `sm_90`.
  std::string architecture;
  /// The driver's CUDA version, as in 12080.
  int cudaVersion = 0;
};

/// Uploads files to a machine and starts `bench-run`, the runner, on it.
class Executor {
public:
  virtual ~Executor() = default;

  /// Makes the local file at `path` available to runners, and returns the path
  /// by which they open it. The file must not change afterwards.
  virtual llvm::Expected<std::string> uploadFile(const std::string &path) = 0;

  /// Makes files whose names are checksums available under these names, in the
  /// directory of the other uploads.
  virtual llvm::Error uploadNamedFiles(llvm::ArrayRef<std::string>) {
    return llvm::Error::success();
  }

  /// Runs `request` and waits for it. The runner terminates with this process,
  /// and is killed after `timeoutSeconds` unless that is 0. If `usesGpuSession`
  /// is set, a persistent runner that keeps its CUDA context serves it.
  virtual llvm::Expected<ProcessResult>
  run(RunRequest request, bool usesGpuSession, unsigned timeoutSeconds) = 0;

  /// Returns whether several threads may call `run` at once, without a session.
  virtual bool supportsConcurrency() const { return false; }

  /// Returns an error if the connection to the machine has been lost.
  virtual llvm::Error checkConnection() const { return llvm::Error::success(); }
  bool isDisconnected() const { return llvm::errorToBool(checkConnection()); }

  /// Asks a runner for the properties of the machine's CPU and memory.
  llvm::Expected<abi::HostInfo> queryHostInfo();

  /// Asks a runner for the properties of the machine's GPU. Returns nothing if
  /// there is no usable GPU, in which case the runner has printed the cause.
  llvm::Expected<std::optional<GpuInfo>> queryGpuInfo();

  /// Returns the local path of the runner's executable.
  const std::string &getRunnerPath() const { return runnerPath; }

protected:
  std::string runnerPath;
};

} // namespace bench

#endif // BENCH_EXECUTION_EXECUTOR_H
