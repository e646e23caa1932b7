//===- SshExecutor.h - Starts bench-run on a remote host --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_EXECUTION_SSHEXECUTOR_H
#define BENCH_EXECUTION_SSHEXECUTOR_H

#include "bench/Execution/Executor.h"
#include "bench/Runtime/Remote.h"

#include <memory>

namespace bench {

/// Runs every request through one ssh connection.
class SshExecutor final : public Executor {
public:
  /// Opens a shell on `hostName`, which is a destination as ssh takes it.
  static llvm::Expected<std::unique_ptr<SshExecutor>>
  connect(std::string hostName);
  ~SshExecutor() override;

  /// Returns the host's architecture and operating system, as in
  /// `x86_64-linux`.
  const std::string &getTriple() const { return triple; }

  /// Uploads `runner`, which must be built for `getTriple`, and replaces the
  /// shell with it in server mode. It must precede `uploadFile` and `run`.
  llvm::Error startServer(const std::string &runner);

  llvm::Expected<std::string> uploadFile(const std::string &path) override;
  llvm::Error uploadNamedFiles(llvm::ArrayRef<std::string> paths) override;
  llvm::Expected<ProcessResult> run(RunRequest request, bool usesGpuSession,
                                    unsigned timeoutSeconds) override;
  llvm::Error checkConnection() const override;

private:
  llvm::Error spawnSsh();
  void writeBytes(llvm::StringRef bytes);
  /// Returns false if the connection closes before `size` bytes arrive.
  bool readBytes(void *buffer, size_t size);
  /// Returns the bootstrap script's next reply, or "" if the connection closes.
  std::string readScriptReply();
  void sendFrame(remote::Kind kind, llvm::StringRef payload,
                 uint64_t number = 0);
  /// Returns the next frame that is not an `Output` frame. Appends the payloads
  /// of `Output` frames to `output`, unless that is null.
  std::optional<remote::Frame> receiveReply(std::string *output = nullptr);
  /// Stores `contents` as the file `name`, unless the host has that.
  llvm::Error storeIfMissing(llvm::StringRef name, llvm::StringRef contents);
  /// Returns an error of `prefix` followed by the quoted host name.
  llvm::Error makeHostError(const llvm::Twine &prefix) const;
  llvm::Error makeUploadError(const llvm::Twine &cause) const;

  std::string hostName, triple, cacheDirectory;
  int socketFd = -1;
  std::optional<Subprocess> sshProcess;
  double lockTimeoutSeconds = 0;
  bool isClosed = false;
};

} // namespace bench

#endif // BENCH_EXECUTION_SSHEXECUTOR_H
