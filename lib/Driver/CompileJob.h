//===- CompileJob.h - The job of a compile worker ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_COMPILEJOB_H
#define BENCH_LIB_DRIVER_COMPILEJOB_H

#include "bench/Compiler/Compiler.h"

namespace bench {

/// One compilation, and the existing files that receive its outputs.
struct CompileTask {
  CompileOptions options;
  /// The result file stays empty if the compilation fails.
  std::string libraryPath, resultPath, logPath;
};

/// The tasks that one worker process runs in order, until one fails.
struct CompileJob {
  enum class Mode : uint8_t {
    /// Each result is a `CompileResult` as JSON, without the input data.
    Variants,
    /// The first result has the input data too.
    Case,
    /// As `Case`, but a task with the first one's source and options reuses its
    /// library.
    DeduplicatedCase,
    /// Each result is an encoded job that holds `functionNames` and `streams`.
    ListFunctions
  };

  std::vector<CompileTask> tasks;
  Mode mode = Mode::Variants;
  unsigned threadCount = 1;
  /// The streams of the `SourceManager` that the tasks share.
  std::map<std::string, std::string> streams;
  std::vector<std::string> functionNames;

  void copyStreamsFrom(const SourceManager &sources);
  void copyStreamsTo(SourceManager &sources) const;
};

/// The encoding is valid only between two processes of the same executable.
std::string encodeCompileJob(CompileJob job);
CompileJob decodeCompileJob(llvm::StringRef bytes);

} // namespace bench

#endif // BENCH_LIB_DRIVER_COMPILEJOB_H
