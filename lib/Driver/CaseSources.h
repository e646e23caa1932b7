//===- CaseSources.h - The files and chunks of a suite ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_CASESOURCES_H
#define BENCH_LIB_DRIVER_CASESOURCES_H

#include "bench/Support/SourceManager.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace bench {

/// The options in the `// BENCH-OPT:` comments of a model.
struct CaseComment {
  /// The value of `--name`, which is not among `arguments`, or empty.
  std::string name;
  std::vector<std::string> arguments;
};

llvm::Expected<CaseComment> parseCaseComment(llvm::StringRef path,
                                             llvm::StringRef text);

/// A model file, or one chunk of it.
struct CaseSource {
  /// Returns the chunk at its own line numbers.
  std::string getChunkText() const {
    return std::string(precedingLineCount, '\n') + chunk;
  }

  std::string path;
  /// The value of `--name`, or the path below the directory that was searched,
  /// without its extension.
  std::string stem;
  /// The function that distinguishes the case from others with its stem.
  std::string function;
  /// The chunks are numbered from 1. It is 0 for a whole file.
  unsigned chunkNumber = 0;
  size_t precedingLineCount = 0;
  std::string chunk;
  std::string sourceHash;
  CaseComment comment;
  /// The reason why the file or its comment cannot be read, or empty.
  std::string error;
};

struct SourceSearch {
  bool splitsInputFile = false;
  /// Whether a kernel library stands in for a model that a directory lacks.
  bool includesLibraries = false;
};

/// Returns the cases in `paths`, which are files and directories. Fails if one
/// of them does not exist or has no case.
llvm::Expected<std::vector<CaseSource>>
findCaseSources(SourceManager &sources, llvm::ArrayRef<std::string> paths,
                SourceSearch search);

/// Returns the name of each case: `STEM`, `STEM@FUNCTION`, or, if a chunk's
/// function does not identify it, `STEM#NUMBER@FUNCTION`. Fails if two are
/// equal.
llvm::Expected<std::vector<std::string>>
nameCases(llvm::ArrayRef<const CaseSource *> sources);

} // namespace bench

#endif // BENCH_LIB_DRIVER_CASESOURCES_H
