//===- Linker.h - Links a kernel library ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_CODEGEN_LINKER_H
#define BENCH_CODEGEN_LINKER_H

#include "bench/CodeGen/Options.h"
#include "bench/CodeGen/Weights.h"
#include "bench/Support/Subprocess.h"
#include "bench/Support/TempFile.h"
#include "mlir/IR/BuiltinOps.h"

namespace bench {

/// Fails at the first use of a function or a global that is only declared, and
/// that neither the runner, the C library nor a `--shared-libs` file defines.
mlir::LogicalResult checkExternalSymbols(mlir::ModuleOp module,
                                         const TargetOptions &options);

/// Links one shared library with lld. lld takes longer to load than to link, so
/// it can be started early, and then waits for its arguments on a pipe.
class LibraryLinker {
public:
  LibraryLinker() = default;
  LibraryLinker(const LibraryLinker &) = delete;
  ~LibraryLinker() { closePipe(); }

  /// Starts lld for the existing file at `path`, unless it is running.
  llvm::Error start(const TargetOptions &options, llvm::StringRef path);
  /// Links `objects` and the stored `weights` into the library at `path`.
  /// `options` and `path` must be those of an earlier `start`, if any. If
  /// `importStub` names a shared library, the result depends on its soname.
  llvm::Error link(llvm::ArrayRef<std::string> objects,
                   llvm::ArrayRef<Weight> weights, const TargetOptions &options,
                   llvm::StringRef path, llvm::StringRef importStub = "");

private:
  /// Sends `arguments` to lld, and waits for it.
  ProcessStatus finish(llvm::ArrayRef<std::string> arguments);
  void closePipe();

  std::optional<TempFile> log;
  std::optional<Subprocess> process;
  /// The read end stays open, so a write cannot raise SIGPIPE if lld has died.
  int pipeFds[2] = {-1, -1};
};

} // namespace bench

#endif // BENCH_CODEGEN_LINKER_H
