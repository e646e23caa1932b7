//===- ToolProcess.h - Runs a program that prints MLIR ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_FRONTEND_TOOLPROCESS_H
#define BENCH_LIB_FRONTEND_TOOLPROCESS_H

#include "bench/Support/Subprocess.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace bench {

struct ToolResult {
  /// Fails unless the program succeeded and printed something.
  llvm::Error check(unsigned timeoutSeconds = 0) const;

  ProcessStatus status;
  /// The standard output and the standard error.
  std::string output, log;
};

/// Runs `argv` without standard input. A `timeoutSeconds` of 0 means no limit.
llvm::Expected<ToolResult> captureTool(llvm::ArrayRef<std::string> argv,
                                       unsigned timeoutSeconds = 0);

/// Prints a tool's `log`, with its long lines truncated.
void printToolLog(llvm::StringRef log, llvm::raw_ostream &os);

/// The MLIR text or bytecode that a tool reads.
struct ToolInput {
  llvm::StringRef bytes;
  /// Whether this is the user's file. The locations in the output are then
  /// positions in `kOptToolInputName`. Otherwise the tool sees those in
  /// `bytes`.
  bool isModel;
};

/// Runs the `mlir-opt`-like `command` on a temporary copy of `input`, and
/// returns its output in generic syntax. Its diagnostics refer to the path
/// `model`.
llvm::Expected<std::string> transformModule(llvm::ArrayRef<std::string> command,
                                            ToolInput input,
                                            llvm::StringRef model,
                                            unsigned timeoutSeconds,
                                            llvm::raw_ostream &diagnostics);

} // namespace bench

#endif // BENCH_LIB_FRONTEND_TOOLPROCESS_H
