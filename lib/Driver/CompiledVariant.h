//===- CompiledVariant.h - A variant and its kernel library -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_COMPILEDVARIANT_H
#define BENCH_LIB_DRIVER_COMPILEDVARIANT_H

#include "bench/Driver/Driver.h"
#include "bench/Execution/RunnerClient.h"
#include "bench/Support/TempFile.h"

#include <variant>

namespace bench {

class CompilePool;

/// Holds the output of a successful compilation, or a stored kernel library.
struct CompileOutput {
  /// Names the output file, which for `--emit` can be any artifact.
  KernelLibrary library;
  /// A stored library has only `result.metadata`.
  CompileResult result;
  /// Owns the output file, unless it is a stored library.
  std::optional<TempFile> tempFile;
};

struct CompileFailure {
  /// The first error among the diagnostics.
  std::string message;
};

/// One variant of the model, with the outcome of compiling it.
struct CompiledVariant {
  bool isPending() const { return outcome.index() == 0; }
  /// Returns whether the variant is a library that `--baseline` names.
  bool isStoredLibrary() const { return options.frontend.model.empty(); }
  bool hasOutput() const {
    return std::holds_alternative<CompileOutput>(outcome);
  }

  /// These accessors require `hasOutput`.
  CompileOutput &getOutput() { return std::get<CompileOutput>(outcome); }
  const CompileOutput &getOutput() const {
    return std::get<CompileOutput>(outcome);
  }
  const KernelLibrary &getLibrary() const { return getOutput().library; }

  /// Returns the error of a compilation that has failed.
  const std::string &getFailureMessage() const {
    return std::get<CompileFailure>(outcome).message;
  }

  /// Returns the library's metadata, or default values if there is no library.
  const LibraryMetadata &getMetadata() const;

  /// Returns a pending variant with the same model and schedule, but no probes.
  CompiledVariant cloneUninstrumented() const;

  /// Sets `outcome` from the result of compiling into `file`, which is empty
  /// after a failure. `diagnostics` must already be set.
  void setOutcome(std::optional<CompileResult> result, TempFile file);

  CompileOptions options;
  Variant info;
  std::string diagnostics;
  std::variant<std::monostate, CompileOutput, CompileFailure> outcome;
  /// If set, it compiles the libraries of this variant and of its clones, so
  /// that a crash of the compiler does not end this process.
  CompilePool *pool = nullptr;
};

/// Calls `compile`, and reports its stages to `progress`. Unless `showsStages`
/// is set, they serve only as the crash context.
std::optional<CompileResult>
runCompiler(const CompileOptions &options, Artifact artifact,
            llvm::StringRef outputPath, llvm::raw_ostream &diagnostics,
            ProgressListener &progress, bool showsStages);

/// Compiles `variant` to `artifact`, in this process unless it has a pool. If
/// the model does not compile, the outcome is a `CompileFailure`, and no error
/// is returned.
llvm::Error compileInProcess(CompiledVariant &variant,
                             ProgressListener &progress,
                             Artifact artifact = Artifact::Library,
                             bool showsStages = true);

} // namespace bench

#endif // BENCH_LIB_DRIVER_COMPILEDVARIANT_H
