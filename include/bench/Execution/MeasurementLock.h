//===- MeasurementLock.h - Serializes measurements --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_EXECUTION_MEASUREMENTLOCK_H
#define BENCH_EXECUTION_MEASUREMENTLOCK_H

#include "llvm/Support/Error.h"

#include <functional>

namespace bench {

/// A machine-wide readers-writer lock: compiling takes it shared, and measuring
/// takes it exclusively. It locks the file that `BENCH_OPT_LOCK` names, or else
/// `/tmp/bench-opt.lock`. If that variable is empty, or the file cannot be
/// opened, locking does nothing. A wait prints the lock's holders to standard
/// error, and fails after `getLockTimeoutSeconds`.
class MeasurementLock {
public:
  /// `onStage` receives a progress text during a wait, and an empty one before
  /// anything is printed.
  explicit MeasurementLock(std::function<void(llvm::StringRef)> onStage);
  MeasurementLock(const MeasurementLock &) = delete;
  ~MeasurementLock();

  /// Waits until no other command measures.
  llvm::Error lockShared();
  /// Waits until no other command compiles or measures. For a remote run it
  /// only unlocks, because the server takes the lock of its own host.
  llvm::Error lockForMeasuring(bool isRemote);
  /// Releases the lock, before work that does not load this machine.
  void unlock();

private:
  llvm::Error acquireLock(int flockOperation);

  std::function<void(llvm::StringRef)> onStage;
  std::string path;
  int fd = -1;
};

/// Returns the value of `BENCH_OPT_LOCK_TIMEOUT`, or its default.
llvm::Expected<double> getLockTimeoutSeconds();

/// Returns the error for an expired wait. `lockDescription` is a noun phrase.
llvm::Error makeLockTimeoutError(const llvm::Twine &lockDescription,
                                 double timeoutSeconds);

} // namespace bench

#endif // BENCH_EXECUTION_MEASUREMENTLOCK_H
