//===- Importer.h - Converts other formats and dialects ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_FRONTEND_IMPORTER_H
#define BENCH_LIB_FRONTEND_IMPORTER_H

#include "bench/Frontend/ModelFormat.h"
#include "bench/Frontend/Options.h"
#include "bench/Support/Cache.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace bench {

/// Converts a model to the dialects of MLIR 22 with torch-mlir or IREE, and
/// caches the output of each program that it runs.
class Importer {
public:
  Importer(const FrontendOptions &options, bool useCache,
           llvm::raw_ostream &diagnostics)
      : options(options), useCache(useCache), diagnostics(diagnostics) {}

  /// Returns the model, whose `bytes` are not MLIR, as text in the torch
  /// dialect. Passes its large tensors to `setImportedWeights`.
  llvm::Expected<std::string> importFile(llvm::StringRef bytes,
                                         ModelFormat format);

  /// Lowers the dialects of `text`, or of `model` if `text` is not set, and
  /// sets `text` to the result. Leaves a dialect in text whose converter is
  /// missing, because the entry function may not use it.
  llvm::Error lowerDialects(llvm::StringRef model,
                            std::optional<std::string> &text);

  /// Returns an MLIR comment that identifies the weights, or an empty string.
  /// It makes a cache key that covers the text also cover them.
  const std::string &getKeyComment() const { return keyComment; }

private:
  /// Runs `python` on the model. Returns nothing if it lacks a package.
  llvm::Expected<std::optional<std::string>>
  runPythonImporter(const std::string &python, llvm::StringRef bytes,
                    llvm::StringRef formatName);
  llvm::Error makeImportError(const llvm::Twine &cause) const;
  Cache &getCache();

  const FrontendOptions &options;
  bool useCache;
  llvm::raw_ostream &diagnostics;
  std::optional<Cache> cache;
  std::string keyComment;
  /// The errors of the interpreters that lack a package.
  std::string missingPackageLog;
};

/// Returns the note that tells how to install the converter of `dialect`, or an
/// empty string if it has none or that is installed.
std::string describeMissingConverter(llvm::StringRef dialect);

} // namespace bench

#endif // BENCH_LIB_FRONTEND_IMPORTER_H
