//===- ProgressListener.h - Observes the driver's stages --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_DRIVER_PROGRESSLISTENER_H
#define BENCH_DRIVER_PROGRESSLISTENER_H

#include "llvm/ADT/StringRef.h"

namespace bench {

/// Receives what the driver is doing, for a progress display and for crash
/// messages. Each `stage` is a string literal, as in "linking".
class ProgressListener {
public:
  virtual ~ProgressListener() = default;

  /// Ends the current stage and begins `stage`, unless that is empty.
  virtual void beginStage(llvm::StringRef stage) = 0;
  /// Ends the current stage. It is called before anything else is printed.
  void endStage() { beginStage(""); }

  /// Shows `detail`, such as "57 of 200 cases", with every stage until it is
  /// replaced. An empty one shows nothing.
  virtual void setDetail(llvm::StringRef detail) = 0;

  /// Attributes any later crash of this process to `stage` and the user's file
  /// at `path`. MLIR and LLVM abort on some IR that they do not expect.
  virtual void setCrashContext(llvm::StringRef path, llvm::StringRef stage) = 0;
};

} // namespace bench

#endif // BENCH_DRIVER_PROGRESSLISTENER_H
