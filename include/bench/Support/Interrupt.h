//===- Interrupt.h - Deferred termination signals ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_SUPPORT_INTERRUPT_H
#define BENCH_SUPPORT_INTERRUPT_H

#include "bench/Support/TempFile.h"
#include "llvm/Support/Error.h"

#include <csignal>
#include <optional>
#include <sys/types.h>
#include <vector>

namespace bench {

/// Defers SIGINT, SIGTERM and SIGHUP while it exists, so that a long command
/// can report the results that it has. The first signal kills the child process
/// that is being waited for, and sets `isInterrupted`. Another one, at least a
/// second later, ends the process. Scopes must not be nested.
class InterruptScope {
public:
  InterruptScope();
  InterruptScope(const InterruptScope &) = delete;
  ~InterruptScope();

private:
  std::optional<TempFile> tempFile;
  std::vector<std::pair<int, struct sigaction>> previousActions;
};

/// Returns whether an `InterruptScope` has deferred a signal.
bool isInterrupted();

/// Ends the process with the deferred signal, if there is one, so that a
/// calling shell stops too.
void raiseDeferredSignal();

/// Sets the child process that an interrupt kills, or none if `pid` is 0.
void setInterruptTarget(pid_t pid);

/// The error of an operation that a deferred signal has cancelled.
struct InterruptedError : llvm::ErrorInfo<InterruptedError> {
  void log(llvm::raw_ostream &os) const override { os << "interrupted"; }
  std::error_code convertToErrorCode() const override {
    return std::make_error_code(std::errc::interrupted);
  }

  // NOLINTNEXTLINE(readability-identifier-naming): `ErrorInfo` requires it.
  static inline char ID = 0;
};

} // namespace bench

#endif // BENCH_SUPPORT_INTERRUPT_H
