//===- CompilePool.h - Compiles in worker processes -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_COMPILEPOOL_H
#define BENCH_LIB_DRIVER_COMPILEPOOL_H

#include "CompileJob.h"
#include "CompiledVariant.h"

namespace bench {

/// Runs compilations in worker processes, one for each CPU, so that a model or
/// a script that crashes the compiler fails only its own variant.
class CompilePool {
public:
  /// The variants that one worker compiles in order. They must share their
  /// `SourceManager`. After one fails, the others stay pending.
  using Batch = std::vector<CompiledVariant *>;

  /// `commandLine` is `DriverOptions::commandLine`, and must outlive the pool.
  explicit CompilePool(llvm::ArrayRef<std::string> commandLine);
  ~CompilePool();

  /// Compiles each batch, and then calls `onFinish` with its index. Fails if a
  /// worker cannot start, the disk is full, or the command is interrupted.
  llvm::Error compile(llvm::ArrayRef<Batch> batches, CompileJob::Mode mode,
                      llvm::function_ref<void(size_t)> onFinish = {});

  /// Compiles each variant to a library, without its input data, and shows
  /// their count in `progress`.
  llvm::Error compileVariants(llvm::MutableArrayRef<CompiledVariant> variants,
                              ProgressListener &progress);

  /// Returns the public functions of each variant's model, and keeps the output
  /// of its tool. A variant whose model cannot be read gets a `CompileFailure`.
  llvm::Expected<std::vector<std::vector<std::string>>>
  listFunctions(llvm::ArrayRef<CompiledVariant *> variants);

  /// Ends the workers, which frees their memory. They restart on demand.
  void stopWorkers();

private:
  struct Worker;
  /// Receives a batch's index, a variant, its result file's contents and its
  /// library file.
  using ResultHandler = llvm::function_ref<llvm::Error(
      size_t, CompiledVariant &, llvm::StringRef, TempFile)>;

  llvm::Error runBatches(llvm::ArrayRef<Batch> batches, CompileJob::Mode mode,
                         ResultHandler onResult,
                         llvm::function_ref<void(size_t)> onFinish);

  llvm::ArrayRef<std::string> commandLine;
  std::vector<std::unique_ptr<Worker>> workers;
};

/// Calls `compileVariants` on a new pool.
llvm::Error
compileInSubprocesses(llvm::MutableArrayRef<CompiledVariant> variants,
                      llvm::ArrayRef<std::string> commandLine,
                      ProgressListener &progress);

} // namespace bench

#endif // BENCH_LIB_DRIVER_COMPILEPOOL_H
